"""What is on a disk that is, or is to be, an OSD."""

from __future__ import annotations

import json
import os
import re
import struct
from pathlib import Path
from typing import TypedDict

from ...core.commands import execute, installed, within
from ...core.faults import Fault
from ...disks import signatures

_LVM = "LVM2_member"
_AREA_MAGIC = b" LVM2 x[5A%r0N*>"
_AREA_HEADER = struct.Struct("<4x16x4xQQQQ")
_FORMATS_ALL_NAMESPACES = 1
_HEADER_BYTES, _MOST_BYTES = 512, 2**20


class Osd(TypedDict):
    cluster: str
    number: int
    uuid: str
    volume_group: str


class SeenDisk(TypedDict):
    node: str
    fault: str | None
    """Why it could not be looked at."""
    osd: Osd | None
    half_made: str | None
    """The UUID of the OSD that a run began on it, if it holds nothing else."""
    contents: str
    """Empty for a blank disk."""
    is_in_use: bool
    may_erase: bool
    formatted_with: list[str]
    """The other namespaces that making an OSD of it would erase."""


def look(path: str, begun: str | None, may_erase: bool) -> SeenDisk:
    seen = SeenDisk(
        node="",
        fault=None,
        osd=None,
        half_made=None,
        contents="",
        is_in_use=False,
        may_erase=may_erase,
        formatted_with=[],
    )
    if not Path(path).is_block_device():
        return {**seen, "fault": "is not on this server"}
    seen["node"] = Path(path).resolve().name
    try:
        metadata = _metadata(path)
    except Fault as fault:
        return {**seen, "fault": f"cannot be read ({fault})"}
    seen["osd"] = osd = _osd_in(metadata)
    if osd and not begun and not may_erase:
        return {**seen, "contents": f"osd.{osd['number']}"}
    disk = signatures.probe(path)
    if disk.unreadable:
        return {**seen, "fault": f"cannot be read ({disk.unreadable})"}
    seen["formatted_with"] = formatted_with(disk.node)
    # ceph-volume makes a physical volume, a group and a volume in that order, and tags the last.
    volumes = _sections(metadata, "logical_volumes")
    is_cephs = (
        disk.signatures == [_LVM] and metadata.startswith("ceph-") and not _sections(metadata, "physical_volumes")[1:]
    )
    is_begun = is_cephs and volumes in ([], [f"osd-block-{begun}"])
    if begun and (is_begun or not disk.contents or (disk.signatures == [_LVM] and not metadata)):
        seen["half_made"] = begun
    seen["contents"] = f"osd.{osd['number']}" if osd else disk.contents
    if is_cephs and disk.holders:
        seen["is_in_use"] = any(
            signatures.is_busy(f"/dev/{node}") for node in _built_on(disk.node) if not _built_on(node)
        )
    else:
        seen["is_in_use"] = disk.busy or bool(disk.holders)
    return seen


def formatted_with(node: str) -> list[str]:
    """Ceph 20 runs the host's `nvme format --force` on a new OSD. Some drives then format all their namespaces."""
    if not (drive := re.fullmatch(r"(nvme\d+n)\d+", node)) or not installed("nvme"):
        return []
    names = (each.name for each in Path("/sys/class/block").glob(f"{drive[1]}*"))
    if not (others := sorted(name for name in names if name != node and "p" not in name)):
        return []
    told = execute("nvme", "id-ctrl", "--output-format=json", f"/dev/{node}", check=False)
    return others if told.code or json.loads(told.text)["fna"] & _FORMATS_ALL_NAMESPACES else []


def osd_on(path: str) -> Osd | None:
    return _osd_in(_metadata(path))


def every_osd() -> list[Osd]:
    """Also on disks that the inventory does not list. Only those that udev knows as LVM's are read."""
    listed = json.loads(execute("lsblk", "--list", "--json", "--output=PATH,FSTYPE").text or "{}")
    osds = []
    for path in sorted({each["path"] for each in listed.get("blockdevices", ()) if each["fstype"] == _LVM}):
        try:
            osds.append(osd_on(path))
        except Fault:
            continue  # a dead disk must not keep its successor out
    return list(filter(None, osds))


def is_active(path: str) -> bool:
    return bool(_built_on(Path(path).resolve().name))


def erase(path: str) -> None:
    """The kernel refuses both steps for whatever is open."""
    for node in _built_on(Path(path).resolve().name):
        name = Path("/sys/class/block", node, "dm/name").read_text().strip()
        execute("dmsetup", "remove", "--retry", name)
    signatures.erase(signatures.probe(path))


def _built_on(node: str) -> list[str]:
    """The topmost first."""
    holders = sorted(holder.name for holder in Path("/sys/class/block", node).glob("holders/*"))
    return [each for holder in holders for each in (*_built_on(holder), holder)]


def _metadata(path: str) -> str:
    return within(30, path, lambda: _read_metadata(path))


def _read_metadata(path: str) -> str:
    """LVM's current text. A reinstalled host has no LVM yet, and is judged before it gets any package."""
    with open(path, "rb") as disk:
        os.posix_fadvise(disk.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        edge = disk.read(_MOST_BYTES)
        header = edge.find(_AREA_MAGIC) - 4
        if b"LABELONE" not in edge[:2048] or header < 0:
            return ""
        start, area_size, offset, size = _AREA_HEADER.unpack_from(edge, header)
        size = min(size, _MOST_BYTES)
        disk.seek(start + offset)
        text = disk.read(max(min(size, area_size - offset), 0))
        disk.seek(start + _HEADER_BYTES)  # the area is a ring
        return (text + disk.read(size - len(text))).decode(errors="replace")


def _sections(metadata: str, parent: str) -> list[str]:
    names: list[str] = []
    path: list[str] = []
    for name in re.findall(r"^\s*(\S+ \{|\})$", metadata, re.MULTILINE):
        if name == "}":
            path = path[:-1]
            continue
        if path[1:] == [parent]:
            names.append(name[:-2])
        path.append(name[:-2])
    return names


def _osd_in(metadata: str) -> Osd | None:
    tags = dict(re.findall(r'"ceph\.(\w+)=([^"]*)"', metadata))
    if not tags.get("osd_id", "").isdigit() or not {"cluster_fsid", "osd_fsid"} <= tags.keys():
        return None
    return Osd(
        cluster=tags["cluster_fsid"],
        number=int(tags["osd_id"]),
        uuid=tags["osd_fsid"],
        volume_group=metadata.split()[0],
    )
