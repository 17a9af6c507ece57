"""The live state of network devices, and which of them carry our own connection."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..core.commands import execute
from ..core.files import read


@dataclass(frozen=True)
class Device:
    name: str
    mtu: int
    addresses: list[str]
    up: bool = True
    carrier: bool = True
    mac: str = ""
    parent: str | None = None
    vlan: int | None = None
    """Only where it was asked for."""

    @property
    def driver(self) -> str:
        return (Path("/sys/class/net") / self.name / "device/driver").resolve().name


def _ip(*words: str) -> list[dict[str, Any]]:
    return list(json.loads(execute("ip", "-json", *words, check=False).text or "[]"))


def _vlan_of(name: str) -> int | None:
    kinds = (row.get("linkinfo", {}) for row in _ip("-details", "link", "show", "dev", name))
    return next((kind["info_data"]["id"] for kind in kinds if kind.get("info_kind") == "vlan"), None)


def devices(with_vlan: Collection[str] = ()) -> dict[str, Device]:
    """Details are asked only of those named: Ubuntu 24.04's `ip` can crash on those of a VXLAN device."""
    found = {}
    for row in _ip("address", "show"):
        found[row["ifname"]] = Device(
            name=row["ifname"],
            mtu=row["mtu"],
            addresses=[f"{each['local']}/{each['prefixlen']}" for each in row["addr_info"] if each["family"] == "inet"],
            up="UP" in row["flags"],
            carrier="LOWER_UP" in row["flags"],
            mac=row.get("address", ""),
            parent=row.get("link"),
            vlan=_vlan_of(row["ifname"]) if row["ifname"] in with_vlan and "link" in row else None,
        )
    return found


def speed_of(interface: str) -> int | None:
    """In Mb/s. None without a link, and for virtual NICs."""
    with suppress(OSError, ValueError):
        return max(int(read(f"/sys/class/net/{interface}/speed")), 0) or None
    return None


def device_towards(address: str) -> str | None:
    routes = _ip("route", "get", address)
    return routes[0].get("dev") if routes else None


def address_towards(address: str) -> str | None:
    """Our own, from which it is reached."""
    return next((route.get("prefsrc") for route in _ip("route", "get", address)), None)


def device_with(address: str, live: dict[str, Device]) -> str | None:
    return next((name for name in live if any(own.startswith(f"{address}/") for own in live[name].addresses)), None)


def with_lower(name: str) -> set[str]:
    """A device and those under it, such as the members of a bond."""
    lower = [link.name[len("lower_") :] for link in (Path("/sys/class/net") / name).glob("lower_*")]
    return {name}.union(*map(with_lower, lower))


def ssh_connection() -> tuple[str, str] | None:
    """The controller's address and ours. sudo drops the variable, so look in our parents too."""
    process = os.getpid()
    while process > 1:
        with suppress(OSError):
            if found := re.search(r"(?:^|\0)SSH_CONNECTION=(\S+) \d+ (\S+) ", read(f"/proc/{process}/environ")):
                return found[1].partition("%")[0], found[2].partition("%")[0]
        parent = re.search(r"^PPid:\s*(\d+)", read(f"/proc/{process}/status"), re.MULTILINE)
        process = int(parent[1]) if parent else 0
    return None


def lifelines(live: dict[str, Device]) -> dict[str, str]:
    """The devices that a run must not change, each with the reason."""
    uses = {route.get("dev"): "it carries the default route" for route in _ip("route", "show", "default")}
    if connection := ssh_connection():
        for name in (device_towards(connection[0]), device_with(connection[1], live)):
            uses[name] = "Ansible came in by it"
    return {lower: reason for name, reason in uses.items() if name for lower in with_lower(name)}


def answers_ping(address: str, packet_bytes: int) -> bool:
    size = str(packet_bytes - 28)  # less the IP and ICMP headers
    return execute("ping", "-n", "-q", "-c", "1", "-w", "5", "-M", "do", "-s", size, address, check=False).code == 0
