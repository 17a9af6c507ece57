"""An action for packages that may come from a folder on the controller. A host is sent only the files that it lacks."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, cast

from ...module_utils.core.faults import Fault
from ...module_utils.core.returned import Result
from .adapter import HostAction

Picker = Callable[[list[str], str], Mapping[str, Path]]
"""From what a host lacks and its architecture, the file of each package."""


class PackageAction(HostAction):
    def install(
        self, module: str, arguments: Mapping[str, object], pick: Picker, task_vars: dict[str, Any]
    ) -> dict[str, Any]:
        """The module says what it `lacks`, and then runs again with the `uploads`."""
        try:
            result = self.run_module(module, {**arguments, "uploads": []}, task_vars)
            found = cast(Result, result)
            if "lacks" not in found or not found["lacks"] or result.get("failed"):
                return result
            files = pick(found["lacks"], found["architecture"])
            if self._task.check_mode:
                return result
            folder = self._make_tmp_path()
            uploads = [self._transfer_file(str(path), f"{folder}{name}.deb") for name, path in files.items()]
            return self.run_module(module, {**arguments, "uploads": uploads}, task_vars)
        except Fault as fault:
            return {"failed": True, "msg": str(fault)}
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)
