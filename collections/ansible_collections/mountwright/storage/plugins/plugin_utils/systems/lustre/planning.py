"""Lustre's part of the plan: the filesystem that we build, those that others run, and each host's end of them."""

import re
from pathlib import PurePosixPath

from ....module_utils.core.plan.lab import Plan
from ....module_utils.core.plan.lustre import (
    Component,
    Grant,
    LustreCluster,
    LustreFileSystem,
    LustreFolder,
    LustreHost,
    LustrePackages,
    LustreTarget,
    Pool,
)
from ....module_utils.core.plan.shares import Mount
from ....module_utils.systems.lustre.places import ROOT
from ....module_utils.systems.lustre.pools import disks_of
from ...core.problems import Problems
from ...core.reader import Reader
from ...core.spellings import format_size, is_lustre_source
from ...ground.ceilings import DataPath, total
from ...ground.links import PlannedLink, addresses_on, choose_network, subnet_of
from ...ground.paths import overlap
from ...ground.shares import Place, PlannedShare, ShareCheck
from ...ground.system import Ground, Part
from ...ground.volumes import Volumes
from ...lab import Lab
from .settings import GROUPS, PROGRESSIVE, Lustre, Stripe
from .targets import plan_targets, read_targets

TITLE = "Lustre"
_NETS = {"tcp": "tcp", "rdma": "o2ib"}
_OF_THE_SERVER = ("quota", "write_group", "owner", "group", "mode", "stripe")
_BYTES_FOR_A_FILE = 11_000  # of a metadata pool with 4 KiB sectors
_MOST_FILESETS = 255


def place_share(check: ShareCheck, _volumes: Volumes) -> Place | None:
    share = check.share
    for key in ("server", "volume", "path"):
        if value := getattr(share, key):
            check.refuse(key, "a Lustre share is a folder of its name, or has a `source`", "Remove it.", value)
    if not check.given("source"):
        return Place(TITLE, f"{ROOT}/{check.name}", ROOT)
    for key in _OF_THE_SERVER:
        if (value := getattr(share, key)) is not None:
            check.refuse(key, "with `source`, others run the servers", f"Remove `{key}` or `source`.", value)
    if share.source and is_lustre_source(share.source):
        nids, _, path = share.source.partition(":/")
        return Place(nids, f"/{path}", None)
    check.refuse("source", "this is not a Lustre source", "Write it like 192.0.2.5@tcp:/campus/lab.", share.source)
    return None


def plan_lustre(lab: Lab, ground: Ground, problems: Problems) -> Part:
    written, declared = lab.declared.lab.get("lab_lustre"), read_targets(lab, problems)
    servers = sorted({host for group in GROUPS for host in lab.group(group)})
    ours = [share for share in ground.shares if share.volume_mount]
    is_built = bool(servers or ours or any(declared.values()))
    settings = Reader(problems, None).entry(Lustre, written, "lab_lustre") or Lustre()
    if not (is_built or ground.shares):
        return Part()
    clients = sorted({host for share in ground.shares for host in share.clients})
    network = choose_network(lab, settings.network, "lab_lustre.network", problems)
    addresses = addresses_on(lab, ground.links, network, dict.fromkeys([*servers, *clients]), problems)
    nids = {host: f"{address}@{_NETS[settings.transport]}" for host, address in addresses.items()}
    system: LustreFileSystem | None = None
    pools: dict[str, list[Pool]] = {}
    if is_built:
        _check_servers(lab, servers, problems)
        targets, pools = plan_targets(lab, settings.name, declared, ground.volumes, nids, problems)
        folders = [_folder(ground, share, targets, problems) for share in ours]
        system = _file_system(lab, settings, targets, folders, _grants(ours, nids, problems))
        system["retired"] = _retired(lab, ground, network, _NETS[settings.transport])
        _check_shares(lab, ours, system, problems)
    cluster: LustreCluster = {
        "network": network or "",
        "subnet": subnet_of(lab, network),
        "packages": _packages(lab, settings, problems),
        "file_system": system,
        "clients": clients,
    }
    mounts = {name: _mounts(name, system, ground.shares) for name in clients}
    hosts = {
        name: _host(name, cluster, ground.links[name], mounts.get(name, []), pools.get(name, [])) for name in addresses
    }
    return Part(
        cluster={"lustre": cluster},
        hosts={name: {"lustre": own} for name, own in hosts.items()},
        mounts=mounts,
        taken={host: list(own) for host, own in declared.items()},
        data_paths=_data_paths(system, pools, ground.volumes) if system else [],
        rdma_hosts={name for name, own in hosts.items() if own["rdma"]},
    )


def file_system_of(plan: Plan) -> LustreFileSystem | None:
    return plan["lustre"]["file_system"] if plan["lustre"] else None


def usable_bytes(plan: Plan) -> list[int | None]:
    return _sizes(system["targets"], "ost") if (system := file_system_of(plan)) else []


def disks_by_host(plan: Plan) -> dict[str, list[str]]:
    parts = {name: own["pools"] for name, host in plan["hosts"].items() if (own := host["lustre"])}
    return {name: [disk for pool in pools for disk in disks_of(pool)] for name, pools in parts.items() if pools}


def _sizes(targets: list[LustreTarget], role: str) -> list[int | None]:
    return [target["usable_bytes"] for target in targets if target["role"] == role]


def _check_servers(lab: Lab, servers: list[str], problems: Problems) -> None:
    if len(managers := lab.group("lustre_mgs")) > 1:
        reason = "Lustre has one management host, as there is no failover"
        problems.error("groups.lustre_mgs", reason, "Keep one of them in the group.", found=managers)
    for host in servers:
        if lab.hosts[host].retired:
            fix = "Take its targets away as docs/lustre.md says, and then take it out of the Lustre groups."
            problems.error("lab_state", "a Lustre server cannot be retired", fix, host=host)
    if 0 < len(staged := [host for host in servers if lab.hosts[host].staged]) < len(servers):
        reason = "Lustre starts on all its servers or on none"
        problems.error("lab_staged", reason, "Stage all or none.", host=staged[0])


def _file_system(
    lab: Lab, settings: Lustre, targets: list[LustreTarget], folders: list[LustreFolder], grants: list[Grant]
) -> LustreFileSystem:
    servers = {target["host"]: target["nid"] for target in targets}
    manager = next(iter(lab.group("lustre_mgs")), "")
    metadata_bytes = total(_sizes(targets, "mdt"))
    return {
        "name": settings.name,
        "transport": settings.transport,
        "mgs": manager,
        "mgs_nid": servers.get(manager, ""),
        "servers": servers,
        "targets": targets,
        "capacity_bytes": total(_sizes(targets, "ost")),
        "files": metadata_bytes and metadata_bytes // _BYTES_FOR_A_FILE,
        "folders": folders,
        "grants": grants,
        "retired": [],
    }


def _packages(lab: Lab, settings: Lustre, problems: Problems) -> LustrePackages:
    source = settings.packages or ""
    if not source and not problems.reported("lab_lustre.packages"):
        fix = "Name a folder of packages, or a repository with its `key`. See docs/lustre.md."
        problems.error("lab_lustre.packages", "no distribution has Lustre's packages", fix)
    is_url = "://" in source
    if is_url and not settings.key:
        problems.error("lab_lustre.key", "a repository must be signed", "Name the file of its key.")
    return {
        "url": source if is_url else None,
        "key": lab.path(settings.key or "") if is_url else None,
        "suite": settings.suite,
        "component": settings.component,
        "folder": None if is_url else lab.path(source),
        "version": settings.version,
        "any_kernel": settings.any_kernel,
    }


def _folder(ground: Ground, share: PlannedShare, targets: list[LustreTarget], problems: Problems) -> LustreFolder:
    path, count = f"lab_shares.{share.name}.stripe", len(_sizes(targets, "ost"))
    stripe = Reader(problems, None).entry(Stripe, share.declared.stripe, path) or Stripe()
    if stripe.targets and 0 < count < stripe.targets:
        reason = f"there are {count} object targets, so files are spread over no more"
        problems.warn(f"{path}.targets", reason, "Lower it, unless more are to come.", found=stripe.targets)
    layout: list[Component] = [
        {"end_bytes": end, "targets": width, "chunk_bytes": stripe.chunk}
        for end, width in (((None, stripe.targets),) if stripe.targets else PROGRESSIVE)
    ]
    return {**ground.folder_of(share), "layout": layout}


def _grants(shares: list[PlannedShare], nids: dict[str, str], problems: Problems) -> list[Grant]:
    grants: list[Grant] = []
    for host, nid in sorted(nids.items()):
        filesets = {f"/{share.name}": host not in share.writers for share in shares if host in share.clients}
        if len(filesets) > _MOST_FILESETS:
            problems.error("lab_shares", f"Lustre grants a host at most {_MOST_FILESETS} shares", "Merge some.")
        if filesets:
            grants.append({"host": host, "nid": nid, "filesets": filesets})
    return grants


def _retired(lab: Lab, ground: Ground, network: str | None, net: str) -> list[str]:
    links = (link for name, host in lab.hosts.items() if host.retired for link in ground.links[name])
    return sorted(f"{link.address}@{net}" for link in links if link.declared.network == network)


def _check_shares(lab: Lab, shares: list[PlannedShare], system: LustreFileSystem, problems: Problems) -> None:
    private, capacity = str(PurePosixPath(ROOT).parent), system["capacity_bytes"]
    for name, declared in lab.shares.items():
        if overlap(declared.mount, private):
            reason = f"Lustre itself is mounted in {private}"
            problems.error(f"lab_shares.{name}.mount", reason, "Use another folder.", found=declared.mount)
    for share in shares:
        if capacity and (quota := share.declared.quota or 0) > capacity:
            path, reason = f"lab_shares.{share.name}.quota", f"the filesystem holds only {format_size(capacity)}"
            problems.warn(path, reason, "Lower it.", found=format_size(quota), kind="too-large")
    for grant in system["grants"]:
        if grant["host"] in system["servers"]:
            reason = "root is not squashed on a Lustre server, and a job there can starve the server of memory"
            fix = "Take it out of `clients`, or give Lustre's shares a group of `clients` without it."
            problems.error("groups.clients", f"the host mounts Lustre and serves it; {reason}", fix, host=grant["host"])


def _mounts(name: str, system: LustreFileSystem | None, shares: list[PlannedShare]) -> list[Mount]:
    top = f"{system['mgs_nid']}:/{system['name']}" if system else ""
    return [
        {
            "type": "lustre",
            "share": share.name,
            "path": share.declared.mount,
            "source": share.declared.source or f"{top}/{share.name}",
            "options": ["rw" if name in share.writers else "ro", "flock", "user_xattr", "nosuid", "nodev"],
            "access": share.declared.access,
            "per_user": share.declared.per_user,
            "is_foreign": not share.volume_mount,
            "quota_bytes": share.declared.quota,
        }
        for share in shares
        if name in share.clients
    ]


def _host(
    name: str, cluster: LustreCluster, links: list[PlannedLink], mounts: list[Mount], pools: list[Pool]
) -> LustreHost:
    link = next(link for link in links if link.declared.network == cluster["network"])
    system = cluster["file_system"]
    servers = system["servers"] if system else {}
    # Of a server's several addresses, the first is the one that the lab is meant to reach.
    dialled = [servers.get(name, ""), *(re.split("[,:]", mount["source"])[0] for mount in mounts)]
    nets = sorted({nid.partition("@")[2] for nid in dialled if nid})
    return {
        "device": link.as_json()["device"],
        "address": str(link.address),
        "nets": nets,
        "rdma": any(net.startswith("o2ib") for net in nets),
        "is_server": name in servers,
        "pools": pools,
        "folders": [each["path"] for each in system["folders"]] if system and name == system["mgs"] else [],
    }


def _data_paths(system: LustreFileSystem, pools: dict[str, list[Pool]], volumes: Volumes) -> list[DataPath]:
    targets = [target for target in system["targets"] if target["role"] == "ost"]
    if not targets or not system["grants"]:
        return []
    by_pool = {pool["name"]: volumes[host][pool["volume"]] for host, own in pools.items() for pool in own}
    path = DataPath(
        name=TITLE,
        shares=[folder["share"] for folder in system["folders"]],
        routes={grant["host"]: system["mgs_nid"].partition("@")[0] for grant in system["grants"]},
        ends=[(target["host"], target["nid"].partition("@")[0]) for target in targets],
        volumes=[by_pool[target["pool"]] for target in targets],
    )
    return [path]
