"""Which clients get `labdata`, what it is told of the lab, and its checkpoint services."""

import re

from ...module_utils.core.plan import labdata as planned
from ...module_utils.core.plan.archive import ArchiveCluster
from ...module_utils.core.plan.hosts import HostStorage
from ...module_utils.core.plan.object_store import ObjectStore, ceph_client, object_store
from ...module_utils.core.plan.shares import Mount
from ...module_utils.core.plan.systems import Clusters
from ..core.problems import Problems, suggest
from ..ground.paths import contains
from ..lab import Lab
from .settings import DataTools, Drain


def plan_labdata(
    lab: Lab, host: HostStorage, clusters: Clusters, library: str, problems: Problems
) -> planned.Labdata | None:
    name, tools = host["name"], lab.hosts[host["name"]].data_tools
    if name not in lab.group("clients") or host["retired"]:
        return None
    archive = clusters["archive"]
    access = _access(host, archive) if archive else None
    if archive and name in archive["writers"] and (tools is False or not access):
        reason = "a writer needs `lab_data` and a link on the archive's network"
        problems.error("lab_archive.writers", reason, "Give it both, or take it out.", found=name)
    if tools is False or not (tools or access):
        return None
    tools = tools if isinstance(tools, DataTools) else DataTools()
    client = host["minio_client"] or ceph_client(clusters, name)
    check = _Check(host, object_store(clusters), bool(client), problems)
    check.on_local_disk("lab_data.cache", tools.settings.cache)
    return {
        "cache": tools.settings.cache,
        "cache_limit_bytes": tools.settings.cache_limit,
        "library": library,
        "s3_endpoint": client["endpoint"] if client else None,
        "archive": access,
        "drains": {key: check.drain(f"lab_data.drains.{key}", drain) for key, drain in tools.drains.items()},
    }


def _access(host: HostStorage, archive: ArchiveCluster) -> planned.ArchiveAccess | None:
    if not any(link["network"] == archive["network"] for link in host["links"]):
        return None
    return {
        "url": archive["servers"].get(archive["catalogue"], ""),
        "writes": host["name"] in archive["writers"],
        "writer_group": archive["writer_group"],
    }


class _Check:
    def __init__(self, host: HostStorage, store: ObjectStore | None, has_endpoint: bool, problems: Problems) -> None:
        self.host, self.store, self.has_endpoint, self.problems = host, store, has_endpoint, problems
        self.is_sound_so_far = not problems.errors

    def refuse(self, path: str, reason: str, fix: str, found: object) -> None:
        if not self.problems.reported(path, self.host["name"]):
            self.problems.error(path, reason, fix, found=found, host=self.host["name"])

    def mount_of(self, folder: str) -> Mount | None:
        return next((mount for mount in self.host["mounts"] if contains(mount["path"], folder)), None)

    def on_local_disk(self, path: str, folder: str) -> None:
        if mount := self.mount_of(folder):
            self.refuse(path, f"it lies in share {mount['share']}", "Use a folder on the local disk.", folder)

    def drain(self, path: str, drain: Drain) -> planned.Drain:
        self.on_local_disk(f"{path}.local", drain.local)
        mount = self.mount_of(drain.pool)
        options = mount["options"] if mount else []
        if "rw" not in options and self.is_sound_so_far:
            self.refuse(f"{path}.pool", "it lies in no share that this host may write to", "Use one.", drain.pool)
        if any(option.startswith("sec=krb5") for option in options):
            fix = "Run `labdata drain` in the job, or use another share."
            self.refuse(f"{path}.pool", "a service has no Kerberos ticket", fix, drain.pool)
        store = drain.store and re.sub(r"^(s3://|lake:)", "", drain.store).rstrip("/")
        if store:
            self._store(path, store, drain.minio_user)
        return {
            "user": drain.user,
            "local": drain.local,
            "pool": drain.pool,
            "runs": drain.runs,
            "marker": drain.marker,
            "keep": drain.keep,
            "keep_local": drain.keep_local,
            "store": f"s3://{store}" if store else None,
            "minio_user": drain.minio_user if store else None,
        }

    def _store(self, path: str, store: str, user: str | None) -> None:
        users = self.store.users if self.store else {}
        allowed = [name for name, rights in users.items() if store.partition("/")[0] in rights["write"]]
        if not self.has_endpoint or not allowed:
            setting = self.store.setting if self.store else "lab_minio"
            fix = f"Declare the bucket and a writer in {setting}, on a network of this host."
            self.refuse(f"{path}.store", "nobody can write to that bucket from here", fix, store)
        elif user not in allowed:
            self.refuse(f"{path}.minio_user", "it must be a writer of the bucket", suggest(user or "", allowed), user)
