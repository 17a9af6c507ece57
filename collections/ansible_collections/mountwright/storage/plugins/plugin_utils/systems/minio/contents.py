"""Bring buckets and users to the plan through the SDK, and read them back."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

import urllib3
from minio.credentials.providers import StaticProvider
from minio.error import MinioAdminException, MinioException

from minio import Minio, MinioAdmin

from ....module_utils.core.commands import wait_until
from ....module_utils.core.faults import Fault, raise_all
from ....module_utils.core.plan.minio import MinioCluster
from ....module_utils.core.run import Run
from ....module_utils.core.verdicts import Verdict, report, verdict_of
from ....module_utils.s3 import buckets
from ...core.problems import some
from . import users
from .buckets import MinioBuckets


class Contents:
    def __init__(
        self,
        cluster: MinioCluster,
        host: str,
        http: urllib3.PoolManager,
        root: tuple[str, str],
        keys: Mapping[str, str],
        leave_behind: Collection[str] = (),
    ) -> None:
        self.leave_behind = leave_behind
        self.cluster, self.http, self.root, self.keys = cluster, http, root, keys
        self.endpoint = f"{cluster['servers'][host]['known_as']}:{cluster['port']}"
        self.region = cluster["environment"].get("MINIO_SITE_REGION", "us-east-1")

    def _log_in(self, user: str, secret: str) -> Minio:
        return Minio(self.endpoint, user, secret, secure=self.cluster["tls"], region=self.region, http_client=self.http)

    @contextmanager
    def _as_root(self) -> Iterator[tuple[Minio, MinioAdmin]]:
        admin = MinioAdmin(
            endpoint=self.endpoint,
            credentials=StaticProvider(*self.root),
            region=self.region,
            secure=self.cluster["tls"],
            http_client=self.http,
        )
        try:
            yield self._log_in(*self.root), admin
        except (MinioException, MinioAdminException) as error:  # the second is not one of the first
            fix = "If the root login has changed in the vault, run site.yml on the whole lab."
            raise Fault(f"MinIO refused a request: {error}. {fix}") from None

    def stranded(self) -> list[str]:
        with self._as_root() as (s3, admin):
            kept = [*self.cluster["buckets"], *self.leave_behind]
            return list(buckets.stranded(MinioBuckets(s3, admin), users.granted_buckets(admin), kept))

    def _compare(self, run: Run) -> list[str]:
        """Returns the buckets that are not in the inventory."""
        with self._as_root() as (s3, admin):
            # Users first, so that no fault of a bucket keeps a leaver's key alive.
            users.remove_leavers(run, admin, self.cluster["users"])
            # Again, since the store cannot be asked beforehand while it is stopped, or has another address or login.
            raise_all(self.stranded())
            users.converge(run, admin, self._log_in, self.cluster["users"], self.keys)
            return buckets.converge(run, MinioBuckets(s3, admin), self.cluster["buckets"])

    def _differences(self) -> list[str]:
        self._compare(trial := Run(check_mode=True))
        return trial.changes

    def converge(self, run: Run) -> None:
        self._compare(run)
        if run.changes and not run.check_mode and not wait_until(lambda: not self._differences(), 20, pause=2):
            raise Fault(f"MinIO did not keep these changes: {some(self._differences())}. See `journalctl -u minio`.")

    def _judge(self) -> Verdict:
        others = self._compare(trial := Run(check_mode=True))
        return buckets.judge(self.cluster, trial.changes, others)

    def verify(self, run: Run) -> None:
        report(run, [("minio", "contents", *verdict_of(self._judge))], accept_staged=False)
