"""BeeGFS's servers: their targets and IDs, and the service that each group of targets needs."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count

from ....module_utils.core.plan.beegfs import BeegfsNode, BeegfsTarget
from ....module_utils.core.plan.volumes import TargetRole, Volume, VolumeTarget
from ...core.problems import Problems
from ...core.reader import Reader
from ...ground.volumes import Volumes
from ...lab import Lab
from .settings import Target, read_id, without_paid

_ROLES: tuple[TargetRole, ...] = ("meta", "storage")
_PORTS = {"meta": 8005, "storage": 8003}
_MORE_META_PORTS = 8105


@dataclass(frozen=True)
class Server:
    """What the inventory says of BeeGFS on one host, whichever groups it is in."""

    name: str
    id: int | None
    targets: dict[str, Target]
    """By volume."""


Servers = dict[str, Server]


def read_server(lab: Lab, name: str, problems: Problems | None = None) -> Server:
    reader, targets = Reader(problems or Problems(), name), {}
    for key, volume in lab.hosts[name].volumes.items():
        if volume.beegfs is None:
            continue
        path = f"lab_volumes.{key}.beegfs"
        if target := reader.entry(Target, without_paid(volume.beegfs, path, reader), path):
            targets[key] = target
    return Server(name, reader.value(read_id, lab.declared.hosts[name].get("lab_beegfs_id"), "lab_beegfs_id"), targets)


def plan_nodes(
    lab: Lab, servers: Servers, volumes: Volumes, addresses: dict[str, str], problems: Problems
) -> list[BeegfsNode]:
    """A host's storage targets share one service. A metadata service has one target."""
    _check_roles(lab, servers, problems)
    nodes: list[BeegfsNode] = []
    for role in _ROLES:
        _check_ids(lab, servers, role, problems)
        for host in lab.group(f"beegfs_{role}"):
            targets = _targets(servers[host], role, volumes[host])
            if role == "meta":
                services = [(target["id"], [target]) for target in targets]
            else:
                services = [(servers[host].id or 0, targets)]
            for index, (number, own) in enumerate(services):
                nodes.append(
                    {
                        "host": host,
                        "role": role,
                        "id": number,
                        "address": addresses.get(host, ""),
                        "port": _MORE_META_PORTS + index if index else _PORTS[role],
                        "service": f"beegfs-{role}@{number}" if index else f"beegfs-{role}",
                        "targets": own,
                    }
                )
    return nodes


def _targets(server: Server, role: TargetRole, volumes: dict[str, Volume]) -> list[BeegfsTarget]:
    targets: list[BeegfsTarget] = [
        {"id": target.id, "volume": name, "path": volumes[name]["mount"], "usable_bytes": volumes[name]["usable_bytes"]}
        for name, target in server.targets.items()
        if target.role == role and target.id
    ]
    return sorted(targets, key=lambda target: target["id"])


def as_targets(server: Server, volumes: dict[str, Volume]) -> dict[str, Volume]:
    def planned(target: Target) -> VolumeTarget:
        return {"role": target.role, "id": target.id or 0, "sync": target.sync and target.role == "meta"}

    return {name: {**volumes[name], "beegfs": planned(target)} for name, target in server.targets.items()}


def _check_roles(lab: Lab, servers: Servers, problems: Problems) -> None:
    for host in servers.values():
        for name, target in host.targets.items():
            if host.name not in lab.group(f"beegfs_{target.role}"):
                reason, path = f"the host is not in beegfs_{target.role}", f"lab_volumes.{name}.beegfs.role"
                problems.error(path, reason, "Add it to that group.", found=target.role, host=host.name)
            if target.role == "storage" and "sync" in target.model_fields_set:
                reason, path = "only a metadata target has this setting", f"lab_volumes.{name}.beegfs.sync"
                problems.error(path, reason, "Remove it. A storage target obeys each fsync.", host=host.name)
    for role in _ROLES:
        if not lab.group(f"beegfs_{role}"):
            problems.error(
                f"groups.beegfs_{role}", "BeeGFS needs a host in this group", "Add one; it may have other roles."
            )
        for name in lab.group(f"beegfs_{role}"):
            is_broken = any(each.host == name and each.path.startswith("lab_volumes") for each in problems.errors)
            if not is_broken and all(target.role != role for target in servers[name].targets.values()):
                fix = f"Give one of its volumes `beegfs: {{role: {role}, id: {_free(_target_ids(servers, role))}}}`."
                problems.error("lab_volumes", f"the host is in beegfs_{role}, and has no such target", fix, host=name)


def _target_ids(servers: Servers, role: str) -> list[int | None]:
    return [target.id for host in servers.values() for target in host.targets.values() if target.role == role]


def _free(taken: Iterable[int | None]) -> int:
    """Above all others where there is room, since a gap may be that of a target that is gone."""
    used = {number for number in taken if number}
    highest = max(used, default=0)
    return highest + 1 if highest < 65535 else next(number for number in count(1) if number not in used)


def _check_ids(lab: Lab, servers: Servers, role: str, problems: Problems) -> None:
    hosts = [servers[name] for name in lab.group(f"beegfs_{role}")]
    of_hosts = [(host.name, "lab_beegfs_id", host.id) for host in hosts]
    of_targets = [
        (host.name, f"lab_volumes.{name}.beegfs.id", target.id)
        for host in hosts
        for name, target in host.targets.items()
        if target.role == role
    ]
    suggested = [each.host for each in problems.errors if each.path == "lab_beegfs_id"]
    highest = _free(host.id for host in servers.values()) + len(suggested) - 1
    for claims, taken in ((of_hosts, [highest]), (of_targets, _target_ids(servers, role))):
        owners: dict[int, str] = {}
        for host, path, number in claims:
            owner = f"{host} ({path})"
            if problems.reported(path, host) or (number and owners.setdefault(number, owner) == owner):
                continue
            taken.append(_free(taken))
            if number:
                fix = f"Give the newer of the two a free one, such as {taken[-1]}."
                problems.error(path, f"{owners[number]} has this ID too", fix, found=number, host=host)
            else:
                reason = "the ID is missing, and Mountwright does not choose one, since it must never change"
                problems.error(path, reason, f"Set it; {taken[-1]} is free.", host=host)
