"""Tell the switch who is on each storage cable, with one LLDP frame and no daemon."""

from __future__ import annotations

import socket
from collections.abc import Iterable
from contextlib import suppress

from ..core.plan.links import Link
from ..host import systemd

_NEAREST_BRIDGE, _LLDP = bytes.fromhex("0180c200000e"), bytes.fromhex("88cc")
_KEPT_SECONDS = 900  # until the run gets to verifying the switch


def frame(mac: bytes, host: str, interface: str) -> bytes:
    fields = {
        1: b"\x04" + mac,  # chassis, by its MAC address
        2: b"\x05" + interface.encode(),  # port, by its name
        3: _KEPT_SECONDS.to_bytes(2, "big"),
        5: host.encode()[:255],
        0: b"",
    }
    body = b"".join((kind << 9 | len(value)).to_bytes(2, "big") + value for kind, value in fields.items())
    return (_NEAREST_BRIDGE + mac + _LLDP + body).ljust(60, b"\0")


def announce(host: str, links: Iterable[Link]) -> None:
    """On the links that have a switch port. A NIC that is missing or down is reported by the check of its link."""
    # The halves of a GB10's port share a cable, which the switch knows by the first.
    by_port = {link["port"]: link["interface"] for link in reversed(list(links)) if link.get("port")}
    interfaces = sorted(set(by_port.values()))
    if not interfaces or systemd.active(["lldpd.service", "lldpad.service"]):
        return
    for interface in interfaces:
        with suppress(OSError), socket.socket(socket.AF_PACKET, socket.SOCK_RAW) as wire:
            wire.settimeout(5)
            wire.bind((interface, 0))
            wire.send(frame(wire.getsockname()[4], host, interface))
