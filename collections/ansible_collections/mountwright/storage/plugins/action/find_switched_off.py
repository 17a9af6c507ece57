"""Probe all desktops over SSH at once, so that those that are off cost seconds however many they are."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils.core.plan.hosts import HostPlan
from ..module_utils.core.plan.lab import Plan
from ..plugin_utils.core.problems import some
from ..plugin_utils.core.ssh import NO_LOGIN, Endpoint, is_switched_off

_SECONDS = 4
_AT_ONCE = 128


def _may_be_off(host: HostPlan) -> bool:
    return not host["is_server"] or (host["retired"] and not host["nfs_server"])


def _probe(endpoint: Endpoint) -> tuple[int, str]:
    return (0, "") if endpoint.answers_on_open_connection(_SECONDS) else endpoint.run(NO_LOGIN, seconds=_SECONDS)


class ActionModule(ActionBase):  # type: ignore[misc]
    _requires_connection = False

    def run(self, *, task_vars: dict[str, Any]) -> dict[str, Any]:
        in_run: list[str] = task_vars["ansible_play_hosts_all"]
        planned: Plan = task_vars["mountwright_lab"]["plan"]
        desktops = [host for host in in_run if host in planned["hosts"] and _may_be_off(planned["hosts"][host])]
        endpoints = {host: found for host in desktops if (found := Endpoint.of(task_vars["hostvars"][host]))}
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            answers = dict(zip(endpoints, pool.map(_probe, endpoints.values()), strict=True))
        off = {
            host: "It is switched off or unplugged, and was left out."
            for host, (_, said) in answers.items()
            if is_switched_off(said)
        }
        for host, (code, said) in answers.items():
            # It may be dead, or someone else's by now.
            if planned["hosts"][host]["retired"] and code and "Permission denied" not in said:
                off[host] = "It is retired and cannot be reached, so only the rest of the lab was changed."
        rows = [
            {"host": host, "check": "power", "subject": "ssh", "status": "off", "detail": off[host]} for host in off
        ]
        in_lab = [host for host in in_run if host in planned["hosts"] or host in planned["switches"]]
        on = [host for host in in_lab if host not in off and host in task_vars["ansible_play_hosts"]]
        result = {"changed": False, "on": on, "off": list(off), "checks": rows}
        if off and all(host in off for host in in_lab):
            return result | {
                "failed": True,
                "msg": f"No host of this run answers: {some(off)}. Check power and network.",
            }
        if off:
            self._display.warning(f"Switched off, and left out: {some(off, 200)}")
        return result
