"""A client's one BeeGFS mount, and its shares, which are folders of that. Nothing is ever unmounted by force."""

from __future__ import annotations

import os
import re
from functools import partial
from pathlib import Path
from typing import TypedDict

from ...core.commands import execute, within
from ...core.faults import Fault, raise_all
from ...core.files import OwnedFiles, keep_opaque, read
from ...core.plan.beegfs import BeegfsCluster
from ...core.plan.shares import BeegfsMount
from ...core.run import Run
from ...core.verdicts import Verdict
from ...host import automounts, firewall, systemd
from ...host.automounts import Automounts
from ...host.mount_table import mounted_at, why_not_free
from ...host.unit_names import unit_name
from ...net import rdma
from ...shares import share_probe
from . import configs, credentials
from .places import CERTIFICATE, CLIENT_CONFIG, CLIENT_PORT, CONFIGS, MANAGEMENT_PORT, ROOT, SECRET

ROOT_UNIT = unit_name(ROOT, "mount")
SECONDS = 60


class ClientFiles(TypedDict):
    config: str
    unit: str


class MountWithFiles(BeegfsMount):
    files: dict[str, str]
    """Its units, by kind."""


def _files(run: Run) -> OwnedFiles:
    return OwnedFiles(run, "beegfs_client")


def _units(run: Run) -> Automounts:
    return Automounts(_files(run), ("automount", "mount"))


def connect(run: Run, cluster: BeegfsCluster, host: str, files: ClientFiles, sealed: str, staged: bool) -> None:
    owned = _files(run)
    texts = {
        CLIENT_CONFIG: configs.config_for("client", files["config"]),
        CONFIGS / "client-networks": f"{cluster['subnet']}\n",
        systemd.UNITS / ROOT_UNIT: files["unit"],
    }
    secrets = {} if host in cluster["servers"] else credentials.outdated(run, cluster, host, sealed)
    is_current = configs.are_current(owned, texts) and SECRET not in secrets
    if not staged:
        if not run.check_mode and not (is_current and mounted_at(ROOT)):
            _require_way(cluster)
        if not is_current:
            # First, so that no run can leave a mount with older settings than its files.
            shares = _units(run).paths()
            automounts.unmount(run, [*shares, ROOT], "for its new settings")
            for automount in sorted(systemd.active([unit_name(path, "automount") for path in shares])):
                run.command(f"stop {automount} meanwhile", "systemctl", "stop", automount)
        ports = [(CLIENT_PORT, "udp"), *([firewall.SOFT_ROCE] if cluster["transport"] == "rdma" else [])]
        firewall.keep_if_active(run, [cluster["subnet"]], ports, "mountwright beegfs client")
    credentials.write(run, secrets)
    automounts.keep_private(run, Path(ROOT).parent)
    written = [owned.write(path, text) for path, text in texts.items()]
    if any(written):
        systemd.reload(run)
    if staged:
        return
    if not is_current:
        run.do("mount BeeGFS", _mount)
    elif not mounted_at(ROOT):
        _mount()  # not yet used since boot; any `ls` of a share would do the same, so it is no change
    if not run.check_mode:
        status, detail = transport(cluster)
        if status == "fault":
            raise Fault(detail)
        if status != "ok":
            run.warn(detail)


def _require_way(cluster: BeegfsCluster) -> None:
    address = cluster["management"]["address"]
    if not rdma.answers_on_tcp(address, MANAGEMENT_PORT):
        raise Fault(f"BeeGFS's management service at {address} does not answer. Check it, the cable and the VLAN.")
    if cluster["transport"] == "rdma" and not cluster["fallback"]:
        remote = [node["address"] for node in cluster["nodes"]]
        raise_all(
            {f"BeeGFS cannot use RDMA. Missing {missing}" for each in remote if (missing := rdma.no_device(each))}
        )


def _mount() -> None:
    execute("modprobe", "beegfs", seconds=120)
    try:
        systemd.start(ROOT_UNIT, seconds=180)
    except Fault as fault:
        log = execute("journalctl", "--dmesg", "--output=cat", "--lines=200", check=False).text
        ours = [line for line in log.splitlines() if "beegfs" in line.lower()]
        said = ([line for line in ours if re.search("fail|unable|error", line, re.IGNORECASE)] or ours)[-5:]
        raise Fault("\n".join([str(fault), *said])) from None


def connections(listing: str) -> dict[str, set[str]]:
    """For each node in a list of /proc/fs/beegfs, the protocols of its open connections."""
    found = re.findall(r"^(\S+) \[ID: .*\n(?:\s+Root:.*\n)?\s+Connections: (.*)", listing, re.MULTILINE)
    return {node: set(re.findall(r"\b(TCP|RDMA): ", text)) for node, text in found}


def live(*names: str) -> str:
    """What the module says of our mount."""
    ours = [each for each in Path("/proc/fs/beegfs").glob("*") if f"= {CLIENT_CONFIG}" in read(each / "config")]
    return "".join(read(each / name) for each in ours for name in names)


def _use_root() -> None:
    share_probe.reach(ROOT)
    os.listdir(ROOT)


def transport(cluster: BeegfsCluster) -> Verdict:
    """Connections open at first use. Listing asks a metadata server, and statvfs every storage server."""
    within(SECONDS, "BeeGFS", _use_root)
    nodes = connections(live("meta_nodes", "storage_nodes"))
    used = sorted({protocol for protocols in nodes.values() for protocol in protocols})
    if not used:
        return "fault", "BeeGFS is mounted, and has no connection to any server. See `journalctl -k`."
    on_tcp = [node for node, protocols in nodes.items() if "TCP" in protocols]
    if cluster["transport"] == "rdma" and on_tcp:
        if cluster["fallback"]:
            return "warning", f"BeeGFS reaches {', '.join(on_tcp)} over TCP, not RDMA, as `fallback` allows."
        return "fault", f"BeeGFS fell back to TCP for {', '.join(on_tcp)}. See `rdma link` at both ends."
    return "ok", f"{'+'.join(used)}, to {len(nodes)} services"


def offer(run: Run, shares: list[MountWithFiles], staged: bool) -> None:
    """With no shares, BeeGFS itself is unmounted too."""
    units = _units(run)
    ours, paths = units.paths(), [share["path"] for share in shares]
    for path in ours:
        if path not in paths:
            units.withdraw(path, staged)
    raise_all(filter(None, (why_not_free(path) for path in paths if path not in ours)))
    for share in shares:
        _offer(run, share, staged)
    if not shares:
        _disconnect(run, staged)
    elif not staged and not run.check_mode:
        raise_all(detail for status, detail in map(share_check, shares) if status == "fault")


def _offer(run: Run, share: MountWithFiles, staged: bool) -> None:
    path, units = share["path"], _units(run)
    units.require_free(path)
    is_ready = units.is_current(path, share["files"]) and (staged or bool(automounts.armed([path])))
    if not is_ready and not staged:
        # systemd would make a missing folder itself, as root's alone, and that mode would then count as chosen.
        if not run.check_mode and not within(SECONDS, path, partial(os.path.isdir, share["source"])):
            raise Fault(
                f"BeeGFS has no folder {share['share']} yet. Mend what failed on the first client, and run again."
            )
        automounts.unmount(run, [path], "for its new settings")
    if units.write(path, share["files"]):
        systemd.reload(run)
    units.enable(path)
    if not is_ready and not staged:
        run.do(f"mount share {share['share']} at {path}", partial(automounts.arm, path))


def _disconnect(run: Run, staged: bool) -> None:
    if not _files(run).owns(CLIENT_CONFIG):
        return
    if not staged:
        automounts.unmount(run, [ROOT], "because this host has no BeeGFS share")
        firewall.keep_if_active(run, [], [], "mountwright beegfs client")
    if not (CONFIGS / "server-networks").exists() and not (CONFIGS / "mgmtd.toml").exists():
        for path in (SECRET, CERTIFICATE):
            keep_opaque(run, path, None)
    for path in (systemd.UNITS / ROOT_UNIT, CONFIGS / "client-networks", CLIENT_CONFIG):
        _files(run).remove(path)
    systemd.reload(run)


def share_check(share: BeegfsMount) -> Verdict:
    path = share["path"]
    if unarmed := automounts.why_not_armed(path):
        return "fault", unarmed
    within(SECONDS, path, partial(share_probe.reach, path))
    mount, whole, access = mounted_at(path), mounted_at(ROOT), share["options"][0]
    # Not by inode: BeeGFS gives the top of every mount the same number.
    wanted = whole and (whole.device, share["source"].removeprefix(ROOT))
    if not mount or (mount.device, mount.root) != wanted or access not in mount.options:
        return (
            "fault",
            f"{path} is not BeeGFS's folder {share['share']}, mounted {access}. Unmount it, and run site.yml.",
        )
    return "ok", f"BeeGFS, {'read-write' if access == 'rw' else 'read-only'}"
