"""Disks that could be taken for one another: named twice, swapped, or with the same label."""

from __future__ import annotations

from pathlib import Path

from ..host.mount_table import mounted_at
from . import luks, signatures
from .volume_survey import Survey


def aliases(found: list[signatures.Disk]) -> list[str]:
    first: dict[str, str] = {}
    objections = []
    for disk in found:
        for node in filter(None, [disk.node, *disk.partitions]):
            if first.setdefault(node, disk.path) != disk.path:
                objections.append(f"{disk.path} and {first[node]} are one disk ({node}). Name each disk once.")
    return objections


def swapped(surveys: list[Survey]) -> list[str]:
    """A label holds only the start of a name, so it cannot tell all volumes apart."""
    owners = {each.outer_uuid: each for each in surveys if each.recorded}
    return [
        f"{each.disks[0].path} holds volume {owner.name}, and the inventory gives it to {each.name}. Put it back."
        for each in surveys
        if each.volume["device"] and not each.is_drive
        if (owner := owners.get(each.disks[0].uuid)) and owner is not each and owner.outer_label == each.outer_label
    ]


def namesakes(drives: list[Survey]) -> list[str]:
    """A drive is mounted by its label, so no other disk may have that."""
    labels = signatures.labels() if drives else {}
    ours = {drive.disks[0].node for drive in drives}
    return [
        _namesake(drive, node)
        for drive in drives
        for node, label in labels.items()
        if label == drive.label and luks.beneath(node) not in ours
    ]


def _namesake(drive: Survey, node: str) -> str:
    mount = mounted_at(drive.volume["mount"])
    if mount and Path(mount.source).resolve().name == node:
        disk = luks.beneath(node)
        return (
            f"Slot {drive.slot} is served from /dev/{disk}, and the inventory says {drive.disks[0].path}. "
            f"Put lab_drives back. To replace the disk, first unmount {mount.path} and take it out."
        )
    if name := luks.mapping_name(node):
        return (
            f"The former disk of slot {drive.slot} is still unlocked, and could be mounted in its place. Run "
            f"`cryptsetup close {name}`."
        )
    return (
        f"/dev/{node} has the label {drive.label} too, and could be mounted in its place. Take that disk out, or run "
        f"`wipefs --all /dev/{node}` if it is of no more use."
    )
