"""Prepare a Ceph server, and send it the image's file if it lacks the image."""

from typing import Any

from ..plugin_utils.core.adapter import HostAction


class ActionModule(HostAction):
    def run(self, *, task_vars: dict[str, Any]) -> dict[str, Any]:
        def prepare(**more: str) -> dict[str, Any]:
            return self.run_module("mountwright.storage.ceph_host", {**self._task.args, **more}, task_vars)

        try:
            if "lacks" not in (first := prepare()):
                return first
            folder = self._connection._shell.tmpdir or self._make_tmp_path()
            second = prepare(upload=self._transfer_file(self._task.args["cluster"]["image"]["file"], f"{folder}image"))
            return second | {key: [*first.get(key, ()), *second.get(key, ())] for key in ("changes", "diff")}
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)
