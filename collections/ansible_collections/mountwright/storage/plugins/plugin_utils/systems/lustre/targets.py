"""Lustre's targets, and the ZFS pool that each volume becomes."""

from itertools import chain

from ....module_utils.core.plan.lustre import LustreRole, LustreTarget, Pool, Vdev, VdevKind
from ....module_utils.core.plan.volumes import Volume
from ....module_utils.systems.lustre.places import MANAGEMENT_TARGET
from ...core.problems import Problems
from ...core.reader import Reader
from ...ground.volumes import Volumes
from ...lab import Lab
from .settings import GROUP_OF, Target

Declared = dict[str, dict[str, Target]]
"""By host and volume."""

_KINDS: dict[int | None, VdevKind] = {None: "stripe", 0: "stripe", 1: "mirror", 5: "raidz1", 6: "raidz2"}
_NOT_FOR_ZFS = ("chunk", "data_disks", "threads", "stripe_cache")


def read_targets(lab: Lab, problems: Problems) -> Declared:
    declared: Declared = {}
    for host in lab.hosts.values():
        reader, own = Reader(problems, host.name), declared.setdefault(host.name, {})
        for name, volume in host.volumes.items():
            if volume.lustre is not None and (
                each := reader.entry(Target, volume.lustre, f"lab_volumes.{name}.lustre")
            ):
                own[name] = each
    return declared


def plan_targets(
    lab: Lab, name: str, declared: Declared, volumes: Volumes, nids: dict[str, str], problems: Problems
) -> tuple[list[LustreTarget], dict[str, list[Pool]]]:
    """The targets in the order in which they start, and each server's pools."""
    _check_roles(lab, declared, problems)
    _check_indexes(declared, problems)
    manager = next((nids.get(host, "") for host in lab.group("lustre_mgs")), "")
    targets: list[LustreTarget] = []
    pools: dict[str, list[Pool]] = {}
    for role, group in GROUP_OF.items():
        found = [
            (target.index or 0, host, key)
            for host in lab.group(group)
            for key, target in declared[host].items()
            if target.role == role
        ]
        for index, host, key in sorted(found):
            _check_volume(lab, host, key, problems)
            volume = volumes[host][key]
            own = role if role == "mgt" else f"{role}{index}"
            pool = _pool(f"mw-{name}-{own}", key, volume)
            pools.setdefault(host, []).append(pool)
            targets.append(
                {
                    "name": "MGS" if role == "mgt" else f"{name}-{role.upper()}{index:04x}",
                    "role": role,
                    "index": None if role == "mgt" else index,
                    "host": host,
                    "nid": nids.get(host, ""),
                    "file_system": name,
                    "mgs_nid": manager,
                    "pool": pool["name"],
                    "dataset": f"{pool['name']}/{own}",
                    "path": volume["mount"],
                    "usable_bytes": volume["usable_bytes"],
                }
            )
    targets = [*_beside_metadata(lab, targets), *targets]
    for pool in chain.from_iterable(pools.values()):
        pool["targets"] = [target for target in targets if target["pool"] == pool["name"]]
    return targets, pools


def _beside_metadata(lab: Lab, targets: list[LustreTarget]) -> list[LustreTarget]:
    """The management target is a dataset of its own, so that it says who may mount before any other starts."""
    first = next((each for each in targets if each["host"] in lab.group("lustre_mgs")), None)
    if not first or first["role"] != "mdt":
        return []
    own: LustreTarget = {**first, "name": "MGS", "role": "mgt", "index": None, "usable_bytes": None}
    return [{**own, "dataset": f"{first['pool']}/mgt", "path": MANAGEMENT_TARGET}]


def _pool(name: str, key: str, volume: Volume) -> Pool:
    disks = [volume["device"]] if volume["device"] else volume["disks"]
    vdevs: list[Vdev]
    if volume["raid"] == 10:
        vdevs = [{"kind": "mirror", "disks": disks[start : start + 2]} for start in range(0, len(disks), 2)]
    else:
        vdevs = [{"kind": _KINDS[volume["raid"]], "disks": disks}]
    return {"name": name, "volume": key, "vdevs": vdevs, "spares": volume["spares"], "targets": []}


def _check_volume(lab: Lab, host: str, key: str, problems: Problems) -> None:
    volume, reader, path = lab.hosts[host].volumes[key], Reader(problems, host), f"lab_volumes.{key}"
    if volume.existing:
        reader.error(f"{path}.existing", "a Lustre target is a pool that we make", "Give `disks` or `device`.", True)
    if volume.beegfs is not None:
        reader.error(f"{path}.beegfs", "a volume is a target of Lustre or of BeeGFS", "Remove one of the two.")
    if volume.encryption not in (None, False):
        reader.error(f"{path}.encryption", "Mountwright does not encrypt Lustre's pools", "Remove it.")
    for setting in _NOT_FOR_ZFS:
        if setting in volume.model_fields_set:
            reader.error(f"{path}.{setting}", "ZFS has no such setting", "Remove it.", getattr(volume, setting))
    if volume.raid == 10 and (count := len(volume.disks or ())) % 2:
        reader.error(f"{path}.disks", "RAID 10 on ZFS is made of pairs", "Add or remove a disk.", count)


def _check_roles(lab: Lab, declared: Declared, problems: Problems) -> None:
    for host, own in declared.items():
        for name, target in own.items():
            if host not in lab.group(group := GROUP_OF[target.role]):
                path = f"lab_volumes.{name}.lustre.role"
                problems.error(path, f"the host is not in {group}", "Add it there.", found=target.role, host=host)
    for role, group in GROUP_OF.items():
        if not lab.group(group):
            problems.error(f"groups.{group}", "Lustre needs a host in this group", "Add one; it may have other roles.")
        for host in lab.group(group):
            if any(each.host == host and each.path.startswith("lab_volumes") for each in problems.errors):
                continue
            roles = [target.role for target in declared[host].values()]
            if role == "mgt" and roles.count("mgt") > 1:
                problems.error("lab_volumes", "Lustre has one management target", "Keep one `mgt`.", host=host)
            elif role not in roles and not (role == "mgt" and "mdt" in roles):
                index = "" if role == "mgt" else f", index: {_next_index(declared, role)}"
                fix = f"Give one of its volumes `lustre: {{role: {role}{index}}}`."
                problems.error("lab_volumes", f"the host is in {group}, and has no such target", fix, host=host)


def _indexes(declared: Declared, role: LustreRole) -> list[int]:
    found = [target.index for own in declared.values() for target in own.values() if target.role == role]
    return [index for index in found if index is not None]


def _next_index(declared: Declared, role: LustreRole) -> int:
    """Above all others, since a gap may be that of a target that is gone."""
    return max(_indexes(declared, role), default=-1) + 1


def _check_indexes(declared: Declared, problems: Problems) -> None:
    owners: dict[tuple[LustreRole, int], str] = {}
    free = {role: _next_index(declared, role) for role in GROUP_OF}
    for host, own in declared.items():
        for name, target in own.items():
            path, role, owner = f"lab_volumes.{name}.lustre.index", target.role, f"volume {name} on {host}"
            if role == "mgt":
                if target.index is not None:
                    problems.error(path, "the management target has no index", "Remove it.", host=host)
                continue
            if problems.reported(path, host):
                continue
            if target.index is None:
                reason = "the index is missing, and is never derived, so that no change of the inventory moves it"
                problems.error(path, reason, f"Set it; {free[role]} is free.", host=host)
            elif (first := owners.setdefault((role, target.index), owner)) != owner:
                fix = f"Give the newer of the two a free one, such as {free[role]}."
                problems.error(path, f"{first} has this index too", fix, found=target.index, host=host)
            else:
                continue
            free[role] += 1
    is_complete = not any(".lustre" in each.path for each in problems.errors)
    if is_complete and (indexes := _indexes(declared, "mdt")) and 0 not in indexes:
        reason = "the metadata target with index 0 holds the top of the filesystem, and there is none"
        problems.error("groups.lustre_mds", reason, "Give the first one `index: 0`.", found=sorted(indexes))
