"""Hand a monitor's host the gateways' certificate and the users' keys. The lab's CA is made when that host asks."""

from typing import Any

from ..module_utils.core.run import Run
from ..plugin_utils.core.adapter import HostAction, attempt
from ..plugin_utils.systems.ceph.s3_secrets import certificates_of, offer


class ActionModule(HostAction):
    def run(self, *, task_vars: dict[str, Any]) -> dict[str, Any]:
        arguments, on_host = dict(self._task.args), dict[str, Any]()
        s3, folder, keys = arguments["cluster"]["s3"], arguments.pop("folder"), arguments.pop("secret_keys")

        def on_the_host(run: Run) -> None:
            on_host.update(
                self.run_module("mountwright.storage.ceph_s3", arguments | offer(s3, folder, keys), task_vars)
            )
            run.changes += on_host.pop("changes", [])
            run.diffs += on_host.pop("diff", [])

        def converge(run: Run) -> None:
            on_the_host(run)
            if on_host.pop("lacks", None):
                certificates_of(s3, folder).make_authority(run)
                on_the_host(run)

        here = attempt(self, converge, "Ceph")
        return on_host | here | {"notes": on_host.get("notes", [])}
