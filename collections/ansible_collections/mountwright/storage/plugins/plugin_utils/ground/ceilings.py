"""Upper bounds on throughput, in bytes a second, from the declared speeds of links and disks. None is unknown."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from netaddr import IPNetwork

from ...module_utils.core.plan.ceilings import Bound, Bounds, Ceiling, Direction
from ...module_utils.core.plan.hosts import HostPlan
from ...module_utils.core.plan.links import Link
from ...module_utils.core.plan.volumes import Filesystem
from ...module_utils.net import gb10
from .halves import HALF_SPEED, cable_of

DIRECTIONS: tuple[Direction, ...] = ("read", "write")


@dataclass(frozen=True)
class DataPath:
    """What lies between some clients and the disks of some shares."""

    name: str
    shares: list[str]
    routes: dict[str, str]
    """The address that each client dials."""
    ends: list[tuple[str, str]]
    """Each server, with an address that it serves at."""
    volumes: Sequence[Filesystem]
    further_routes: dict[str, list[str]] = field(default_factory=dict)
    """The addresses that a client with several links dials too."""
    received_per_byte: float = 1
    """What the servers' links take in for each byte that is written, with the copies that they send each other."""


def plan_ceiling(path: DataPath, hosts: Mapping[str, HostPlan]) -> Ceiling:
    clients = [
        total(_cables(hosts, ((client, each) for each in (address, *path.further_routes.get(client, ())))))
        for client, address in path.routes.items()
    ]
    servers = _cables(hosts, path.ends)
    for_writes = [rate and int(rate / path.received_per_byte) for rate in servers]
    return {
        "name": path.name,
        "shares": path.shares,
        "clients": len(path.routes),
        "read": _bounds(clients, servers, [volume["read_rate"] for volume in path.volumes]),
        "write": _bounds(clients, for_writes, [volume["write_rate"] for volume in path.volumes]),
    }


def link_rate(host: HostPlan, link: Link | None) -> int | None:
    if not link or not (speed := host["link_speeds"][link["interface"]]):
        return None
    return _bytes_a_second(min(speed, HALF_SPEED) if _is_half(host, link["interface"]) else speed)


def _is_half(host: HostPlan, interface: str) -> bool:
    """A server's whole NIC may have the name that the first half has on a GB10."""
    is_gb10 = not host["is_server"] or any(name != cable_of(name) for name in host["link_speeds"])
    return is_gb10 and bool(gb10.NETDEV.fullmatch(interface))


def _bytes_a_second(speed: int) -> int:
    return speed * 10**6 // 8


def _bounds(clients: list[int | None], servers: list[int | None], disks: list[int | None]) -> Bounds:
    one = max(filter(None, clients), default=None) if all(clients) else None
    shared: dict[Bound, int | None] = {"server_links": total(servers), "disks": total(disks)}
    return {
        "client_link": one,
        "all_client_links": total(clients),
        "server_links": shared["server_links"],
        "disks": shared["disks"],
        "binds_one": _lowest({"client_link": one, **shared}),
        "binds_all": _lowest({"all_client_links": total(clients), **shared}),
    }


def _cables(hosts: Mapping[str, HostPlan], ends: Iterable[tuple[str, str]]) -> list[int | None]:
    """A NIC with several VLANs counts once, and the halves of a port carry no more than its cable."""
    nics: dict[tuple[str, str], dict[str, int | None]] = {}
    for host, address in ends:
        link = next((each for each in hosts[host]["links"] if address in IPNetwork(each["address"])), None)
        interface = link["interface"] if link else ""
        nics.setdefault((host, cable_of(interface)), {})[interface] = link_rate(hosts[host], link)
    return [_together(hosts[host], rates) for (host, _), rates in nics.items()]


def _together(host: HostPlan, rates: dict[str, int | None]) -> int | None:
    if not (summed := total(list(rates.values()))):
        return None
    return min(summed, _bytes_a_second(max(host["link_speeds"][interface] or 0 for interface in rates)))


def total(rates: list[int | None]) -> int | None:
    """Unknown if any of them is."""
    return sum(filter(None, rates)) if all(rates) else None


def _lowest(bounds: dict[Bound, int | None]) -> Bound | None:
    """Of those that are known."""
    known = {name: bound for name, bound in bounds.items() if bound}
    return min(known, key=lambda name: known[name], default=None)
