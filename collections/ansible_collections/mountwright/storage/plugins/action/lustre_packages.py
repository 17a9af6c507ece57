"""Install Lustre's packages. The host chooses among the folder's files, and is sent those that it lacks."""

from pathlib import Path
from typing import Any

from ..module_utils.core.faults import Fault
from ..module_utils.core.plan.lustre import LustrePackages
from ..plugin_utils.core.package_uploads import PackageAction
from ..plugin_utils.systems.lustre.package_files import files_in, key_of


class ActionModule(PackageAction):
    def run(self, *, task_vars: dict[str, Any]) -> dict[str, Any]:
        source: LustrePackages = self._task.args["source"]

        def files(names: list[str], _architecture: str) -> dict[str, Path]:
            return {name.partition("_")[0]: Path(source["folder"] or "", name) for name in names}

        try:
            arguments = {**self._task.args, "key": key_of(source), "files": files_in(source)}
        except (Fault, OSError) as error:
            return {"failed": True, "msg": str(error)}
        return self.install("mountwright.storage.lustre_packages", arguments, files, task_vars)
