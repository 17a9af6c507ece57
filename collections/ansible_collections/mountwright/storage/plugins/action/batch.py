"""Send a host the tasks that have waited."""

from typing import Any

from ..plugin_utils.core.adapter import HostAction
from ..plugin_utils.core.batch import Batch


class ActionModule(HostAction):
    def run(self, *, task_vars: dict[str, Any]) -> dict[str, Any]:
        super().run(task_vars=task_vars)
        if not (steps := Batch(task_vars["inventory_hostname"]).take()):
            return {"changed": False, "is_empty": True, "msg": "No task is waiting."}
        try:
            return self.run_module("mountwright.storage.batch", {"steps": steps}, task_vars)
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)
