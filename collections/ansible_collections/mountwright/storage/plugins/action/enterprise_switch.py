"""Converge or verify a switch with Dell Enterprise SONiC, from the controller."""

from pathlib import Path
from typing import Any

from ansible.module_utils.connection import Connection
from ansible.plugins.action import ActionBase

from ..module_utils.fabric.jobs import do_job
from ..plugin_utils.acting import attempt
from ..plugin_utils.enterprise.driver import EnterpriseSwitch


class ActionModule(ActionBase):  # type: ignore[misc]
    def run(self, *, task_vars: dict[str, Any]) -> dict[str, Any]:
        def run_module(name: str, arguments: dict[str, Any]) -> dict[str, Any]:
            return dict(self._execute_module(f"dellemc.enterprise_sonic.{name}", arguments, task_vars=task_vars))

        arguments = dict(self._task.args)
        send = Connection(self._connection.socket_path).edit_config
        switch = EnterpriseSwitch(arguments["plan"], send, run_module, Path(arguments.pop("backup_folder")))
        return attempt(self, lambda run: do_job(run, switch, **arguments), arguments["plan"]["name"])
