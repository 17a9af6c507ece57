"""Whether the plan keeps what the servers hold within reach: volumes, drives, targets and whole stores."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from ...module_utils.changes.store_traces import Traces
from ...module_utils.changes.stores_survey import Survey
from ...module_utils.core.plan.beegfs import BeegfsManagement, BeegfsNode
from ...module_utils.core.plan.lab import Plan
from ...module_utils.core.plan.object_store import ceph_s3
from ...module_utils.systems.archive.holdings import Archive
from ...module_utils.systems.beegfs.places import DATABASE
from ..core.problems import some, to_leave
from ..systems.lustre import precheck as lustre


@dataclass(frozen=True)
class Comparison:
    plan: Plan
    groups: Mapping[str, list[str]]
    surveys: Mapping[str, Survey]
    """Of the servers in this run, and of the hosts that still serve the archive."""
    traces: Mapping[str, Traces]
    consent: Collection[str]

    def objections(self) -> list[str]:
        refusals = [f"{host}: {survey['refusal']}" for host, survey in self.surveys.items() if survey["refusal"]]
        # They say why an edit is wrong, where the others would offer to go on without its data.
        return refusals or [
            *self._locked(),
            *self._archive_drives(),
            *self._archive_servers(),
            *self._catalogue(),
            *self._whole_archive(),
            *self._minio_servers(),
            *self._whole_object_store(),
            *self._ceph_servers(),
            *self._lustre(),
            *self._targets(),
            *self._registry(),
            *self._blank_targets(),
            *self._manager(),
        ]

    @property
    def _archives(self) -> dict[str, Archive]:
        return {host: archive for host, survey in self.surveys.items() if (archive := survey["archive"])}

    @property
    def _planned_archives(self) -> dict[str, str]:
        return self.plan["archive"]["servers"] if self.plan["archive"] else {}

    @property
    def _nodes(self) -> list[BeegfsNode]:
        return self.plan["beegfs"]["nodes"] if self.plan["beegfs"] else []

    @property
    def _management(self) -> BeegfsManagement | None:
        return self.plan["beegfs"]["management"] if self.plan["beegfs"] else None

    def _locked(self) -> Iterator[str]:
        for host, survey in self.surveys.items():
            for name in survey["dropped_while_locked"]:
                if host not in self.consent and f"{host}/{name}" not in self.consent:
                    yield (
                        f"{host} would no longer unlock {name}, which is locked, so this run cannot see what it holds. "
                        f"Put it back, and run once to unlock it. {to_leave(f'{host}/{name}')}"
                    )

    def _archive_drives(self) -> Iterator[str]:
        for host, archive in self._archives.items():
            dropped = [each for each in archive["dropped"] if f"{host}/drive-{each['slot']}" not in self.consent]
            if not dropped or host in self.consent:
                continue
            if host not in self._planned_archives:
                yield (
                    f"{host} would stop serving the archive, and has files in {some(each['mount'] for each in dropped)}"
                    f". Keep it in archive_servers, and active. {to_leave(host)}"
                )
                continue
            for drive in dropped:
                yield (
                    f"The archive would lose the files in {drive['mount']} on {host}. Keep slot {drive['slot']} in its "
                    "lab_drives as it was. To move the disk to another server, unmount it and move it first. "
                    + to_leave(f"{host}/drive-{drive['slot']}")
                )

    def _archive_servers(self) -> Iterator[str]:
        """Those that the run cannot look at. A server that was renamed is known by its address."""
        archives = self._archives
        keepers = [archive for archive in archives.values() if archive["has_catalogue"]]
        if not keepers and self.plan["archive"] and self.plan["archive"]["catalogue"] not in self.surveys:
            return  # the catalogue's list of servers stays as it is
        known = {name: url for archive in keepers or archives.values() for name, url in archive["servers"].items()}
        seen = [archive["url"] for archive in archives.values()]
        for name, url in known.items():
            if url not in seen and name not in (*self._planned_archives, *self.surveys, *self.consent):
                yield (
                    f"The archive would lose the server {name} ({url}) with any files that it holds, and this run "
                    f"cannot look at it. Keep it in archive_servers, and in the run. {to_leave(name)}"
                )

    def _catalogue(self) -> Iterator[str]:
        keeper = self.plan["archive"]["catalogue"] if self.plan["archive"] else None
        absent = sorted(self._planned_archives.keys() - self.surveys)
        if absent and any(each["has_catalogue"] != (host == keeper) for host, each in self._archives.items()):
            yield (
                f"The archive's catalogue would move to {keeper}, which must read every disk first, and this run lacks "
                f"{some(absent)}. Run it without --limit when all are up, or put lab_archive.catalogue back."
            )

    def _whole_archive(self) -> Iterator[str]:
        planned = self._planned_archives
        if self._archives or planned.keys() - self.surveys or "archive" in self.consent:
            return
        urls = {host: each["archive"] for host, each in self.traces.items()}
        if clients := [host for host, url in urls.items() if url and url not in planned.values()]:
            yield (
                f"{some(clients)} would lose the archive at {urls[clients[0]]}, and none of its servers is in this "
                f"run. Keep them in archive_servers. {to_leave('archive')}"
            )

    def _minio_servers(self) -> Iterator[str]:
        """MinIO's own precheck judges the hosts of its group."""
        for host, survey in self.surveys.items():
            is_judged = host in self.groups.get("minio_servers", ()) or host in self.consent
            if survey["dropped_minio_drives"] and self.plan["hosts"][host]["is_server"] and not is_judged:
                yield (
                    f"{host} would no longer mount {some(survey['dropped_minio_drives'])}, which hold MinIO's objects. "
                    f"Keep it in minio_servers, with its lab_drives. {to_leave(host)}"
                )

    def _whole_object_store(self) -> Iterator[str]:
        servers, s3 = self.plan["minio"]["servers"], ceph_s3(self.plan)
        # Without either group, a run leaves the clients' settings as they are.
        if not {"minio_servers", "ceph_servers"} & self.groups.keys() or {"minio", "s3"} & set(self.consent):
            return
        if any(host not in self.surveys or self.surveys[host]["has_minio"] for host in servers):
            return
        addresses = set(s3["gateways"].values()) if s3 else {server["address"] for server in servers.values()}
        clients = [
            host
            for host, each in self.traces.items()
            if (each["minio_addresses"] if addresses else each["minio"])
            and addresses.isdisjoint(each["minio_addresses"])
        ]
        if not clients:
            return
        fix = f"Keep them in minio_servers and lab_minio.pools. {to_leave('minio')}"
        if self.plan["ceph"]:
            fix = f"Put lab_ceph.s3 back, or MinIO's servers if it was theirs. {to_leave('s3')}"
        yield (
            f"{some(clients)} would lose the object store at {self.traces[clients[0]]['minio']}, since the "
            f"inventory has none of its servers. {fix}"
        )

    def _ceph_servers(self) -> Iterator[str]:
        """Ceph's own precheck judges the hosts of its group."""
        servers = self.plan["ceph"]["servers"] if self.plan["ceph"] else {}
        for host, each in self.traces.items():
            if each["ceph_daemons"] and host not in servers:
                yield (
                    f"{host} runs Ceph's {some(each['ceph_daemons'])}, and would no longer be looked after. Keep it in "
                    "ceph_servers, and active, or drain it first; see docs/ceph-cluster.md#removing-a-disk-or-a-host."
                )

    def _lustre(self) -> list[str]:
        held = {host: own for host, survey in self.surveys.items() if (own := survey["lustre"])}
        return lustre.objections(self.plan, held)

    @property
    def _registered(self) -> list[tuple[str, int, int]] | None:
        """None if the run does not show the database."""
        for host in [self._management["host"]] if self._management else self.surveys:
            if host in self.surveys and (rows := self.surveys[host]["registry"]) is not None:
                return [(role, number, node) for role, number, node in rows]
        return None

    def _targets(self) -> Iterator[str]:
        registered, nodes = self._registered, self._nodes
        for host, survey in self.surveys.items():
            for target in survey["targets"]:
                identity = target["role"], target["id"], target["node"]
                is_kept = any(
                    (node["host"], node["role"], each["id"], node["id"]) == (host, *identity)
                    and (each["volume"] == target["volume"] or each["path"] == target["mount"])
                    for node in nodes
                    for each in node["targets"]
                )
                is_deleted = registered is not None and identity not in registered
                if is_kept or is_deleted or (not nodes and host in self.consent):
                    continue
                node_id = f", and `lab_beegfs_id: {target['node']}`" if target["role"] == "storage" else ""
                yield (
                    f"BeeGFS would lose the files of {target['role']} target {target['id']}, at {target['mount']} on "
                    f"{host}. Keep volume {target['volume']} with `beegfs: {{role: {target['role']}, id: "
                    f"{target['id']}}}`{node_id}. " + (_to_remove(*identity[:2]) if nodes else to_leave(host))
                )

    def _registry(self) -> Iterator[str]:
        """Targets on hosts that the run cannot look at."""
        if not (nodes := self._nodes):
            return
        known: list[tuple[str, int, int]] = [
            (node["role"], each["id"], node["id"]) for node in nodes for each in node["targets"]
        ]
        known += [(each["role"], each["id"], each["node"]) for s in self.surveys.values() for each in s["targets"]]
        for role, number, node in self._registered or ():
            if (role, number, node) not in known:
                yield (
                    f"BeeGFS has {role} target {number} on node {node}, and the inventory does not, so its files would "
                    f"be lost. Keep its host in beegfs_{role}, with its volume and IDs. {_to_remove(role, number)}"
                )

    def _blank_targets(self) -> Iterator[str]:
        registered = [(role, number) for role, number, _ in self._registered or ()]
        for node in self._nodes:
            if node["host"] not in self.surveys:
                continue
            for target in node["targets"]:
                is_new = target["volume"] in self.surveys[node["host"]]["new_volumes"]
                if is_new and (node["role"], target["id"]) in registered:
                    yield (
                        f"Volume {target['volume']} on {node['host']} would start empty, in the place of BeeGFS's "
                        f"{node['role']} target {target['id']}. Keep that target's host and disks, and give a new "
                        "target a new ID. If it is lost, see docs/beegfs.md."
                    )

    def _manager(self) -> Iterator[str]:
        planned = self._management
        if not planned or planned["host"] not in self.surveys or self._registered is not None:
            return
        former = [host for host, survey in self.surveys.items() if survey["registry"] is not None]
        former += sorted(
            {each for survey in self.surveys.values() for each in survey["managers"]} - {planned["address"]}
        )
        if former:
            yield (
                f"BeeGFS is managed from {former[0]}, and {planned['host']} has no database, so no file could be "
                f"found. Put beegfs_mgmt back, or first copy {DATABASE} there; see docs/beegfs.md."
            )


def _to_remove(role: str, number: int) -> str:
    if role == "meta":
        return "It holds the names of files, and cannot be removed."
    return (
        f"To remove it, first move its files and run `beegfs target delete --yes s:{number}`. The run must then "
        "include the management host."
    )
