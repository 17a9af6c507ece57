"""Mounts that depend on an address which is about to go. A hard mount with no route hangs its users."""

from __future__ import annotations

from collections.abc import Iterator
from ipaddress import ip_address, ip_interface

from ..core.files import OwnedFiles
from ..core.run import Run
from ..host.automounts import unmount
from ..host.mount_table import Mount, mounts
from ..host.mount_users import holders
from ..host.systemd import UNITS
from ..host.unit_names import unit_name
from . import network, nfs_sessions


def _on_subnet(peer: str, addresses: list[str]) -> bool:
    return any(ip_address(peer) in ip_interface(address).network for address in addresses)


def _goes_through(mount: Mount, addresses: list[str]) -> bool:
    if mount.kind == "lustre" and "@" in mount.source and addresses:
        # Its servers may be behind a router.
        own = network.address_towards(mount.source.partition("@")[0])
        return any(address.startswith(f"{own}/") for address in addresses)
    return mount.kind == "nfs4" and _on_subnet(mount.options["addr"], addresses)


def _mounts_through(addresses: list[str]) -> list[str]:
    return [each.path for each in mounts() if _goes_through(each, addresses)]


def at_work(addresses: list[str]) -> Iterator[str]:
    change = f"The address {', '.join(addresses)} is not taken away while"
    for path in _mounts_through(addresses):
        if users := holders(path):
            yield f"{change} {path} is in use by {', '.join(users[:8])}. End that work, and run again."
    for peer, has_files_open in nfs_sessions.connected().items():
        if has_files_open and _on_subnet(peer, addresses):
            yield f"{change} {peer} has files open. End that work, unmount there, and run again."


def unmount_idle(run: Run, addresses: list[str]) -> None:
    roles = [OwnedFiles(run, role) for role in ("nfs_client", "lustre_client")]
    units = {path: UNITS / unit_name(path, "mount") for path in _mounts_through(addresses)}
    ours = [path for path, unit in units.items() if any(files.owns(unit) for files in roles)]
    unmount(run, ours, "before its link changes")
