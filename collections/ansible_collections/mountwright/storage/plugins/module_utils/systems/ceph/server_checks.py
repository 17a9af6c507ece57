"""One server's own daemons, disks and links."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ...core.files import read
from ...core.plan.ceph import CephCluster, CephServer
from ...core.plan.hosts import HostPlan
from ...core.verdicts import Check, Verdict
from ...core.wording import for_some
from ...disks.backing import disks_under
from ...host import systemd
from ...net import link_checks
from .places import DAEMONS
from .reports import SHELL, Reports, address_in

_SSH_PORT = 22
"""cephadm needs it on every server."""
_OSD_VOLUME = re.compile(r"-osd--block--([0-9a-f-]+)$")
"""ceph-volume names it after the OSD's UUID, and the device mapper doubles each dash."""


def daemons() -> dict[str, str]:
    """The unit of each that cephadm has put on this host, by its name, such as `osd.3`."""
    folders = sorted(each.parent for each in DAEMONS.glob("*/*.*/unit.run"))
    return {folder.name: f"ceph-{folder.parent.name}@{folder.name}.service" for folder in folders}


def ids_of(service: str) -> list[str]:
    return [name.partition(".")[2] for name in daemons() if name.startswith(f"{service}.")]


def of_host(cluster: CephCluster, plan: HostPlan) -> Iterator[Check]:
    """Those that need no quorum."""
    yield "ceph", "daemons", partial(_daemons, cluster["servers"][plan["name"]])
    yield from _frames(_following(cluster, plan["name"]), plan)


def in_cluster(reports: Reports, cluster: CephCluster, plan: HostPlan) -> Iterator[Check]:
    for disk in cluster["servers"][plan["name"]]["disks"]:
        yield "osd", Path(disk).name, partial(_osd_on, disk, reports)
    # Only the OSDs know each other's addresses on their own network.
    following = _following(cluster, plan["name"])
    theirs = (each for each in reports.osd_map["osds"] if address_in(each["public_addr"]) == following)
    if following and (osd := next(theirs, None)) and address_in(osd["cluster_addr"]) != following:
        yield from _frames(address_in(osd["cluster_addr"]), plan)


def _following(cluster: CephCluster, host: str) -> str:
    """The next server's address. In a ring, each link is tried from both sides. Empty with one server."""
    names = list(cluster["servers"])
    return cluster["servers"][names[(names.index(host) + 1) % len(names)]]["address"] if names[1:] else ""


def _frames(address: str, plan: HostPlan) -> Iterator[Check]:
    if link := link_checks.link_towards(address, plan["links"]):
        yield "frames", address, partial(link_checks.frames, address, link["mtu"], _SSH_PORT)


def _daemons(server: CephServer) -> Verdict:
    units = daemons()
    if not units or (absent := [service for service in server["services"] if not ids_of(service)]):
        return "fault", f"This host has no {', '.join(absent) if units else 'daemon of Ceph'}. Run site.yml."
    running = systemd.active(list(units.values()))
    if stopped := [name for name, unit in units.items() if unit not in running]:
        return "fault", f"{for_some('These do not run:', stopped)}. See `journalctl -u {units[stopped[0]]}`."
    for target in ("ceph.target", *sorted({f"{unit.partition('@')[0]}.target" for unit in units.values()})):
        if not systemd.is_enabled(target):
            return "fault", f"Nothing of Ceph would start after a reboot. Run `systemctl enable {target}`."
    return "ok", f"all {len(units)} running"


def _osd_on(disk: str, reports: Reports) -> Verdict:
    """From sysfs, since LVM's tools would read a disk that may be dying."""
    if not (nodes := disks_under(disk)):
        return "fault", f"{disk} is not there. Reseat it, or replace it as docs/ceph-cluster.md says."
    block = Path("/sys/class/block", Path(disk).resolve().name)
    names = (read(each).strip() for each in block.glob("holders/*/dm/name"))
    uuids = {found[1].replace("--", "-") for name in names if (found := _OSD_VOLUME.search(name))}
    if not (osd := next((each for each in reports.osd_map["osds"] if each["uuid"] in uuids), None)):
        return "fault", f"{disk} ({', '.join(nodes)}) is no OSD of this cluster. Run site.yml."
    name = f"osd.{osd['osd']}"
    if not osd["up"]:
        return "fault", f"{name} is down. See `cephadm logs --name {name}`, and the disk's own health."
    if not osd["in"]:
        return "fault", f"{name} is out. Finish draining it, or run `{SHELL} osd in {osd['osd']}`."
    return "ok", f"{name}, up and in"
