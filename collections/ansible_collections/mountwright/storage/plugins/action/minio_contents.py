"""Converge or verify MinIO's buckets and users, from the controller."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils.core.faults import Fault, raise_all
from ..module_utils.core.plan.minio import MinioCluster
from ..module_utils.core.run import Run
from ..module_utils.s3.buckets import changes_from_nothing
from ..plugin_utils.core.adapter import attempt, relay_through, vault_secrets
from ..plugin_utils.secrets.kept_secrets import KeptSecrets
from ..plugin_utils.systems.minio.contents import Contents
from ..plugin_utils.systems.minio.logins import root_login, secret_keys
from ..plugin_utils.systems.minio.server_certificates import ServerCertificates
from ..plugin_utils.systems.minio.tunnel import http_through


class ActionModule(ActionBase):  # type: ignore[misc]
    def run(self, *, task_vars: dict[str, Any]) -> dict[str, Any]:
        arguments, host = self._task.args, task_vars["inventory_hostname"]
        cluster: MinioCluster = arguments["cluster"]

        def work(run: Run) -> None:
            root = root_login(arguments["root_user"], arguments["root_password"])
            if arguments["job"] == "precheck":
                raise_all(stranded(run, root))
                return
            keys = secret_keys(cluster["users"], arguments["secret_keys"], root[0])
            try:
                with reached(root, keys) as contents:
                    if arguments["job"] == "verify":
                        contents.verify(run)
                    else:
                        contents.converge(run)
            except Fault:
                if not (run.check_mode and arguments["awaits_start"]):
                    raise
                # With no server to ask, say what a new store would get.
                for change in changes_from_nothing(cluster, "MinIO"):
                    run.do(change, lambda: None)

        def stranded(run: Run, root: tuple[str, str]) -> list[str]:
            try:
                with reached(root, {}) as contents:
                    return contents.stranded()
            except Fault:
                run.warn("The store cannot be asked yet. Its buckets are compared once it runs with the new settings.")
                return []

        @contextmanager
        def reached(root: tuple[str, str], keys: dict[str, str]) -> Iterator[Contents]:
            authority = ServerCertificates(cluster, KeptSecrets(Path(arguments["folder"]), vault_secrets())).authority()
            relay = relay_through(
                self, task_vars["hostvars"][host], cluster["servers"][host]["address"], cluster["port"]
            )
            with http_through(relay, authority) as http:
                yield Contents(cluster, host, http, root, keys, arguments.get("leave_behind", ()))

        return attempt(self, work, "MinIO")
