"""Refuse a run that would put a volume, drive, target or store out of reach."""

from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils.core.faults import raise_all
from ..plugin_utils.changes.stranded_stores import Comparison
from ..plugin_utils.core.adapter import attempt, surveys_of


class ActionModule(ActionBase):  # type: ignore[misc]
    _requires_connection = False

    def run(self, *, task_vars: dict[str, Any]) -> dict[str, Any]:
        arguments = self._task.args
        machines = {host: task_vars["hostvars"][host]["preflight_machine"] for host in task_vars["ansible_play_hosts"]}
        comparison = Comparison(
            task_vars["mountwright_lab"]["plan"],
            task_vars["groups"],
            surveys_of(task_vars, arguments["surveys_in"]),
            {host: machine["stores"] for host, machine in machines.items()},
            arguments["leave_behind"],
        )
        return attempt(self, lambda _: raise_all(comparison.objections()), "Stores")
