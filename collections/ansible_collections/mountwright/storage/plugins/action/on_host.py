"""Run one of our modules as Ansible would, and tell it who is running. meta/runtime.yml sends them all here."""

from typing import Any

from ..plugin_utils.core.adapter import HostAction
from ..plugin_utils.core.batch import Batch


class ActionModule(HostAction):
    _supports_async = True

    def run(self, *, task_vars: dict[str, Any]) -> dict[str, Any]:
        super().run(task_vars=task_vars)
        if task_vars.get("mountwright_batch") is True:
            module = self._task.action.rpartition(".")[2]
            Batch(task_vars["inventory_hostname"]).add(self._task.name, module, self._task.args)
            return {"changed": False, "waits": True, "msg": "It runs with the host's next batch."}
        in_background = bool(self._task.async_val) and not self._connection.has_native_async
        try:
            return self.run_module(self._task.action, self._task.args, task_vars, wrap_async=in_background)
        finally:
            if not in_background:
                self._remove_tmp_path(self._connection._shell.tmpdir)
