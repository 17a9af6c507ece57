"""Probe hosts over SSH at once, so that a task is not delegated to one that is down."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ansible.plugins.action import ActionBase

from ..plugin_utils.core.ssh import NO_LOGIN, Endpoint

_SECONDS = 15


def _answers(endpoint: Endpoint | None) -> bool:
    if endpoint is None or endpoint.answers_on_open_connection(_SECONDS):
        return True
    code, said = endpoint.run(NO_LOGIN, seconds=_SECONDS)
    # The probe is strict about host keys, and Ansible may not be.
    return not code or "Permission denied" in said or "Host key verification failed" in said


class ActionModule(ActionBase):  # type: ignore[misc]
    _requires_connection = False

    def run(self, *, task_vars: dict[str, Any]) -> dict[str, Any]:
        hosts: list[str] = self._task.args["hosts"]
        endpoints = [Endpoint.of(task_vars["hostvars"][host]) for host in hosts]
        with ThreadPoolExecutor(len(hosts) or 1) as pool:
            answers = list(pool.map(_answers, endpoints))
        return {"changed": False, "hosts": [host for host, does in zip(hosts, answers, strict=True) if does]}
