"""The clients that the kernel's NFS server is in touch with."""

from __future__ import annotations

import json
import re
import socket
import sys
from collections.abc import Iterator
from pathlib import Path

from ..core.commands import execute, installed
from ..core.files import read

_LEASE_SECONDS = 100  # a client renews every 60 s. The kernel remembers a silent one for a day.


def connected() -> dict[str, bool]:
    """By address, whether it has files open."""
    found: dict[str, bool] = {}
    known = set()
    for client in Path("/proc/fs/nfsd/clients").glob("*"):
        info = read(client / "info")
        address = re.search(r'^address: "([0-9.]+):', info, re.MULTILINE)
        silence = re.search(r"^seconds from last renew: (\d+)", info, re.MULTILINE)
        known.add(address[1] if address else "")
        if address and not (silence and int(silence[1]) > _LEASE_SECONDS):
            found[address[1]] = found.get(address[1], False) or "type: open" in read(client / "states")
    # The kernel lists a client under one address, and one with several links uses others too.
    further = {*_tcp_peers(), *_rdma_peers()} - known if found else set()
    return found | dict.fromkeys(sorted(further.intersection(heard_lately())) if further else (), False)


def _tcp_peers() -> Iterator[str]:
    for peer in re.findall(r"^ *\d+: \w{8}:0801 (\w{8}):\w{4} 01 ", read("/proc/net/tcp"), re.MULTILINE):
        yield socket.inet_ntoa(int(peer, 16).to_bytes(4, sys.byteorder))  # of those established with port 2049


def _rdma_peers() -> list[str]:
    if not installed("rdma") or not any(Path("/sys/class/infiniband").glob("*")):
        return []
    listed = execute("rdma", "resource", "show", "cm_id", check=False).text
    return re.findall(r"src-addr [0-9.]+:20049 dst-addr ([0-9.]+):", listed)


def heard_lately() -> list[str]:
    """The connections of a desktop that lost its power stay for long."""
    if not installed("ip"):
        return []
    neighbours = json.loads(execute("ip", "-json", "-statistics", "-4", "neighbour").text or "[]")
    return [each["dst"] for each in neighbours if "lladdr" in each and each.get("confirmed", 0) <= _LEASE_SECONDS]
