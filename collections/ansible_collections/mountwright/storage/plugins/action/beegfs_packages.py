"""Install BeeGFS's packages, and send a host the files that it lacks when they come from a folder."""

from pathlib import Path
from typing import Any

from ..module_utils.core.plan.beegfs import BeegfsCluster
from ..plugin_utils.core.package_uploads import PackageAction
from ..plugin_utils.systems.beegfs.package_files import pick


class ActionModule(PackageAction):
    def run(self, *, task_vars: dict[str, Any]) -> dict[str, Any]:
        cluster: BeegfsCluster = self._task.args["cluster"]

        def files(names: list[str], architecture: str) -> dict[str, Path]:
            return pick(Path(cluster["packages"]["folder"] or ""), names, cluster["version"], architecture)

        return self.install("mountwright.storage.beegfs_packages", self._task.args, files, task_vars)
