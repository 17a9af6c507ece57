"""Where the servers' certificates come from: the operator's folder, or the lab's CA."""

from collections.abc import Iterable

from ....module_utils.core.faults import Fault
from ....module_utils.core.plan.minio import MinioCluster
from ....module_utils.systems.minio.installation import AUTHORITY, certified_names
from ...core.problems import some
from ...s3.certificates import StoreCertificates
from ...secrets.certificates import Pair
from ...secrets.kept_secrets import KeptSecrets

_MARK = "# The Mountwright lab CA for MinIO\n"


class ServerCertificates(StoreCertificates):
    def __init__(self, cluster: MinioCluster, kept: KeptSecrets) -> None:
        super().__init__(kept, "minio", _MARK, cluster["certificates"], cluster["tls"])
        self.cluster = cluster

    def require_no_older(self, held: Iterable[tuple[str, str]]) -> None:
        """`held` has each server with the CA that it trusts."""
        holders = [host for host, text in held if text.startswith(_MARK)]
        if holders and self.lacks_authority():
            raise Fault(
                f"{self.own.path} is missing, and {some(holders)} trust that CA, so no new one is "
                f"made. Restore the folder from a backup. If it is lost, remove {AUTHORITY} from every MinIO server, "
                "and run site.yml on the whole lab."
            )

    def of(self, host: str) -> Pair | None:
        return self.pair(f"MinIO on {host}", certified_names(self.cluster, host), host)
