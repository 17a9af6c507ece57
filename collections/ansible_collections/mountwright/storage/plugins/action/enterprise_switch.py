"""Converge or verify a switch with Dell Enterprise SONiC, from the controller."""

from pathlib import Path
from typing import Any

from ansible.module_utils.connection import Connection
from ansible.plugins.action import ActionBase

from ..module_utils.fabric.jobs import do_job
from ..module_utils.faults import Fault
from ..module_utils.run import Run
from ..plugin_utils.enterprise.driver import EnterpriseSwitch


class ActionModule(ActionBase):  # type: ignore[misc]
    def run(self, *, task_vars: dict[str, Any]) -> dict[str, Any]:
        def run_module(name: str, arguments: dict[str, Any]) -> dict[str, Any]:
            return dict(self._execute_module(f"dellemc.enterprise_sonic.{name}", arguments, task_vars=task_vars))

        arguments, run = dict(self._task.args), Run(check_mode=self._task.check_mode)
        send = Connection(self._connection.socket_path).edit_config
        switch = EnterpriseSwitch(arguments["plan"], send, run_module, Path(arguments.pop("backup_folder")))
        failure = {}
        try:
            do_job(run, switch, **arguments)
        except (Fault, OSError) as error:
            failure = {"failed": True, "msg": str(error)}
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        for warning in run.warnings:
            self._display.warning(f"{arguments['plan']['name']}: {warning}")
        return run.outcome(self._task.diff) | failure
