"""A GB10's port is two NICs on one cable. `other_half` on the link of one gives the link of the other."""

from ipaddress import IPv4Address

from ...module_utils.net import gb10
from ..core.model import Link, Network
from ..core.problems import Problems, suggest
from ..lab import Lab

HALF_SPEED = 100_000
"""In Mb/s: what the PCIe link of each half carries, whatever the port shows."""


def cable_of(interface: str) -> str:
    """One name for both halves."""
    return min(interface, gb10.other_half(interface), key=len) if gb10.NETDEV.fullmatch(interface) else interface


def other_half_of(lab: Lab, host: str, link: Link, path: str, problems: Problems) -> Link | None:
    """Without an address. The cable has room for one untagged VLAN, which is left to the first half."""
    if not link.other_half:
        return None
    if not gb10.NETDEV.fullmatch(link.interface):
        reason = f"{link.interface} is not half of a GB10's port, as enp1s0f0np0 is"
        problems.error(path, reason, "Give the other NIC a link of its own.", found=link.other_half, host=host)
    elif link.other_half == link.network:
        reason, fix = "the two halves need different subnets", "Add a second network, with the server on it too."
        problems.error(path, reason, fix, found=link.other_half, host=host)
    elif network := lab.networks.get(link.other_half):
        half = {"interface": gb10.other_half(link.interface), "network": link.other_half, "tagged": bool(network.vlan)}
        return link.model_copy(update={**half, "address": None, "other_half": None})
    elif not problems.reported("lab_networks"):
        fix = suggest(link.other_half, lab.networks, "Declare it in lab_networks.")
        problems.error(path, "there is no such network", fix, found=link.other_half, host=host)
    return None


def at_same_place(address: IPv4Address, network: Network, other: Network) -> IPv4Address:
    """192.0.2.7 in its subnet gives 198.51.100.7 in the other."""
    return IPv4Address((int(other.subnet[0]) + int(address) - int(network.subnet[0])) % 2**32)
