"""Hand the surveys of the servers that are still in the play to the host that speaks for the cluster."""

from typing import Any

from ..plugin_utils.core.adapter import HostAction, surveys_of


class ActionModule(HostAction):
    def run(self, *, task_vars: dict[str, Any]) -> dict[str, Any]:
        arguments = dict(self._task.args)
        surveys = surveys_of(task_vars, arguments.pop("surveys_in"))
        for host, disks in surveys_of(task_vars, arguments.pop("disks_in", [])).items():
            surveys[host] = {**surveys[host], "disks": disks}
        try:
            return self.run_module("mountwright.storage.ceph_cluster", {**arguments, "surveys": surveys}, task_vars)
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)
