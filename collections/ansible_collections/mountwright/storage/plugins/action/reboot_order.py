"""Put the hosts that may reboot in a safe order. Runs on the controller."""

from typing import Any

from ansible.plugins.action import ActionBase

from ..plugin_utils.core.adapter import surveys_of
from ..plugin_utils.core.problems import some
from ..plugin_utils.reboot.turns import rows, turns


class ActionModule(ActionBase):  # type: ignore[misc]
    _requires_connection = False

    def run(self, *, task_vars: dict[str, Any]) -> dict[str, Any]:
        plan, surveys = task_vars["mountwright_lab"]["plan"], surveys_of(task_vars, ["mountwright_reboot"])
        if silent := [host for host in task_vars["ansible_play_hosts_all"] if host not in surveys]:
            reason = f"Nothing was rebooted, since {some(silent)} could not be asked, and may not have come back."
            return {"failed": True, "msg": f"{reason} Mend that, or leave it out."}
        # With more hosts than forks, the last would go down long after it was found idle.
        order = turns(plan, surveys, max(min(int(self._task.args["at_once"]), task_vars["ansible_forks"]), 1))
        hosts = [host for turn in order for host in turn]
        return {"changed": False, "hosts": hosts, "sizes": list(map(len, order)), "measured": rows(surveys, order)}
