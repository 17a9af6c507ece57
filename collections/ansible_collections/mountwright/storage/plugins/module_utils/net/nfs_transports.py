"""The connections of an NFS session, which the kernel calls transports: where each leads, and moving it elsewhere.

`nconnect` opens them all to the mount's address, and `max_connect` adds just one for each further address. But sysfs
lets us give any of them another address of the server, under running jobs: it reconnects, and sends its requests again.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..core.commands import execute
from ..core.faults import TimedOut
from ..core.files import read
from ..core.plan.nfs import Trunk
from ..core.plan.shares import TrunkLink
from ..host.mount_table import Mount, mounts, parse_transports

_SWITCHES = Path("/sys/kernel/sunrpc/xprt-switches")
_BY_DEVICE = Path("/sys/fs/nfs")


@dataclass(frozen=True)
class Transport:
    folder: Path
    address: str
    is_main: bool
    """The one that recovers the session, and whose address the mount table shows. Known only while it is connected."""
    is_connected: bool
    is_connecting: bool
    is_offline: bool
    """The kernel sets aside those to further addresses when it resets a session, and may not take them back."""


def addresses_of(trunk: Trunk) -> list[str]:
    return [link["server"] for link in trunk["links"]]


def mounts_on(trunk: Trunk) -> list[Mount]:
    """All that share the session, other people's too."""
    return [
        mount
        for mount in mounts()
        if mount.kind == "nfs4"
        and mount.options.get("vers") == trunk["version"]
        and mount.options.get("addr") in addresses_of(trunk)
    ]


def transports_of(trunk: Trunk) -> list[Transport]:
    if not (mounted := mounts_on(trunk)):
        return []
    if (switch := _BY_DEVICE / mounted[0].device / "nfs_state_client/switch").exists():
        return _transports_in(switch)
    # Before Linux 6.5 nothing leads from a mount to its transports, so only their number tells them from others.
    if len(found := _groups_to(addresses_of(trunk))) > 1:
        count = len(parse_transports(read("/proc/self/mountstats")).get(mounted[0].path, ()))
        found = [group for group in found if len(group) == count]
    return found[0] if len(found) == 1 else []


def is_out_of_sight(trunk: Trunk) -> bool:
    """Its transports are not known, and may be on a further link."""
    return bool(mounts_on(trunk) and not transports_of(trunk) and _groups_to(addresses_of(trunk)[1:]))


def _groups_to(addresses: Sequence[str]) -> list[list[Transport]]:
    groups = map(_transports_in, _SWITCHES.glob("switch-*"))
    return [group for group in groups if any(each.address in addresses for each in group)]


def _transports_in(switch: Path) -> list[Transport]:
    found = []
    for folder in sorted(switch.glob("xprt-*")):
        state, is_main = _attribute(folder / "xprt_state"), "main_xprt=1" in _attribute(folder / "xprt_info")
        if address := _attribute(folder / "dstaddr"):
            found.append(
                Transport(folder, address, is_main, "CONNECTED" in state, "CONNECTING" in state, "OFFLINE" in state)
            )
    return found


def _attribute(path: Path) -> str:
    """Older kernels end it with a NUL, and fail the read while the transport is not connected."""
    try:
        return path.read_text().strip("\0\n")
    except OSError:
        return ""


def moves(transports: Sequence[Transport], addresses: Sequence[str]) -> list[tuple[Transport, str]]:
    """The fewest that spread them evenly, with the main one at the first address."""
    places = [addresses[index % len(addresses)] for index in range(len(transports))]
    needed, homeless = [], []
    for transport in sorted(transports, key=lambda each: not each.is_main):
        place = addresses[0] if transport.is_main else transport.address
        if place not in places:
            homeless.append(transport)
            continue
        places.remove(place)
        if place != transport.address:
            needed.append((transport, place))
    return [*needed, *zip(homeless, places)]


def move(transport: Transport, address: str) -> None:
    _write(transport.folder / "dstaddr", address)


def set_online(transport: Transport) -> None:
    _write(transport.folder / "xprt_state", "online")


def _write(path: Path, word: str) -> None:
    """It may do nothing, so read back. A write waits for the transport's lock, and is not always woken."""
    with suppress(TimedOut):
        execute("tee", str(path), stdin=f"{word}\n", seconds=3, check=False)


def carries_frames(link: TrunkLink) -> bool:
    """Of full size, and from the address that the server exports to."""
    own = ["-I", link["device"], "-I", link["client"]]
    size = ["-M", "do", "-s", str(link["mtu"] - 28)]  # less the IP and ICMP headers
    return not execute("ping", "-nq", "-c", "1", "-i", "0.5", "-w", "5", *own, *size, link["server"], check=False).code
