"""A host's disks, and the filesystems that are mounted from them."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TypedDict

from ..core.files import MARKER, read
from ..disks import arrays, graid, signatures, volume_record
from ..disks.backing import disks_under
from ..host import systemd
from ..host.mount_table import Mount, mounts
from ..host.unit_names import unit_name

_BLOCK = Path("/sys/class/block")
_SECTOR = 512
# These name what is on a disk, and go when that does.
_NOT_OF_THE_DISK = ("lvm-", "md-", "dm-")
_ONLY_A_NUMBER = ("wwn-", "scsi-", "nvme-eui.", "nvme-uuid.", "nvme-nvme.")


class Disk(TypedDict):
    node: str
    id: str
    """Its lasting path, or nothing."""
    model: str
    bytes: int
    rotational: bool
    contents: str
    """Empty only for a disk that is proven blank."""
    caveat: str
    """Why it does not belong in an md array even when blank."""


class Filesystem(TypedDict):
    mount: str
    kind: str
    disks: list[str]
    """Kernel names."""
    spares: list[str]
    """Those of them that its array only keeps ready."""
    is_degraded: bool
    raid: int | None
    is_encrypted: bool
    is_bind: bool
    our_name: str
    """That of the volume, if Mountwright built and mounts it."""


def disks() -> list[Disk]:
    names, virtual = _lasting_names(), graid.virtual_drives()
    found: list[Disk] = []
    for block in sorted(_BLOCK.glob("*")):
        node, size = block.name, int(read(block / "size") or 0) * _SECTOR
        is_whole = ((block / "device").exists() or node in virtual) and not (block / "partition").exists()
        if not is_whole or not size or _is_set(block / "hidden") or re.fullmatch(r"sr\d+", node):
            continue
        found.append(
            {
                "node": node,
                "id": names.get(node, ""),
                "model": " ".join(read(block / "device/model").split()),
                "bytes": size,
                "rotational": _is_set(block / "queue/rotational"),
                "contents": _contents(signatures.probe(names.get(node) or f"/dev/{node}")),
                "caveat": "Graid's virtual drive, to be given as `device`" if node in virtual else _caveat(block),
            }
        )
    return found


def _is_set(flag: Path) -> bool:
    return read(flag).strip() == "1"


def _contents(disk: signatures.Disk) -> str:
    return disk.contents if disk.present else f"what cannot be read ({disk.unreadable or 'it has no device node'})"


def _caveat(block: Path) -> str:
    route = str(block.resolve())
    if _is_set(block / "ro"):
        return "read-only"
    if _is_set(block / "removable") or "/usb" in route:
        return "removable"
    transports = {read(path).strip() for path in [block / "device/transport", *block.glob("device/nvme*/transport")]}
    if re.search(r"/(session\d+|rport-[^/]+)/", route) or transports - {"", "pcie"}:
        return "attached over a network, so another host may use it"
    return ""


def _lasting_names() -> dict[str, str]:
    """By kernel name. The best has the serial number that is printed on the disk, and an NVMe namespace's number."""
    links = [link for link in Path("/dev/disk/by-id").glob("*") if not link.name.startswith(_NOT_OF_THE_DISK)]
    links.sort(key=lambda link: (not link.name.startswith(_ONLY_A_NUMBER), len(link.name), link.name))
    return {link.resolve().name: str(link) for link in [*links, *Path("/dev").glob("gdg*n*")]}


def filesystems() -> list[Filesystem]:
    on_top = {mount.path: mount for mount in mounts() if mount.kind != "autofs"}
    return [_describe(mount) for _, mount in sorted(on_top.items()) if _is_on_disks(mount)]


def _is_on_disks(mount: Mount) -> bool:
    return mount.kind == "zfs" or (mount.source.startswith("/dev/") and mount.kind not in ("squashfs", "iso9660"))


def _describe(mount: Mount) -> Filesystem:
    layers = _layers(Path(mount.source).resolve().name) if mount.source.startswith("/dev/") else []
    levels = [re.fullmatch(r"raid(\d+)", read(layer / "md/level").strip()) for layer in layers]
    nodes = {layer.name for layer in layers}
    own = [array for array in arrays.live_arrays() if array.node in nodes]
    relieved = [member for array in own if not array.degraded for member in array.failed]
    return {
        "mount": mount.path,
        "kind": mount.kind,
        "disks": [disk for disk in disks_under(mount.source) if disk not in relieved],
        "spares": [disk for layer in layers for disk in _spares_of(layer)],
        "is_degraded": any(read(layer / "md/degraded").strip() not in ("", "0") for layer in layers),
        "raid": next((int(level[1]) for level in levels if level), None),
        "is_encrypted": any(read(layer / "dm/uuid").startswith("CRYPT-") for layer in layers),
        "is_bind": mount.root != "/" and mount.kind != "btrfs",
        "our_name": _our_name(mount),
    }


def _spares_of(layer: Path) -> list[str]:
    """A disk that is being rebuilt onto is called a spare too, but has a slot."""
    idle = [
        each for each in layer.glob("md/dev-*") if "spare" in read(each / "state") and "none" in read(each / "slot")
    ]
    return [disk for each in sorted(idle) for disk in disks_under(f"/dev/{each.name.removeprefix('dev-')}")]


def _layers(node: str) -> list[Path]:
    return [_BLOCK / node, *(layer for lower in (_BLOCK / node).glob("slaves/*") for layer in _layers(lower.name))]


def _our_name(mount: Mount) -> str:
    unit = unit_name(mount.path, "mount")
    if not any(path.name == unit and read(path).startswith(MARKER) for path in systemd.UNITS.glob("*.mount")):
        return ""
    device = Path(mount.source).resolve()
    for name, recorded in volume_record.load().entries.items():
        if Path("/dev/disk/by-uuid", recorded.get("fs_uuid") or "").resolve() == device:
            return name
    return Path(mount.path).name
