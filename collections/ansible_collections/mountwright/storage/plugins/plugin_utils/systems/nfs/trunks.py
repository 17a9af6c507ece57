"""The links that a client and a server have in common, and which of them one NFS session is spread over."""

from collections.abc import Iterable
from dataclasses import dataclass

from ....module_utils.core.plan.shares import TrunkLink
from ...ground.links import PlannedLink
from ...ground.shares import PlannedShare

_MOST_LINKS = 16  # the kernel's limit of connections


@dataclass(frozen=True)
class Way:
    here: PlannedLink
    there: PlannedLink

    @property
    def speed(self) -> int | None:
        return min(filter(None, (self.here.declared.speed, self.there.declared.speed)), default=None)

    def as_json(self) -> TrunkLink:
        return {
            "server": str(self.there.address),
            "client": str(self.here.address),
            "device": self.here.as_json()["device"],
            "mtu": self.here.network.mtu,
        }


def ways_between(client: list[PlannedLink], server: list[PlannedLink]) -> tuple[Way, ...]:
    """In the client's order."""
    offered = {link.declared.network: link for link in server}
    return tuple(Way(link, offered[link.declared.network]) for link in client if link.declared.network in offered)


def trunk_of(ways: tuple[Way, ...], shares: Iterable[PlannedShare]) -> tuple[Way, ...]:
    """A second VLAN of one NIC adds nothing, and a slower link would hold the others back."""
    # Kerberos knows the server by the name of one address.
    if any(share.declared.security != "sys" for share in shares):
        return ()
    by_nic: dict[str, Way] = {}
    for way in ways:
        if not (way.speed and ways[0].speed and way.speed < ways[0].speed):
            by_nic.setdefault(way.here.declared.interface, way)
    return tuple(by_nic.values())[:_MOST_LINKS] if len(by_nic) > 1 else ()
