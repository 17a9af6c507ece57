"""Networks, and the address that each host has on them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from ipaddress import IPv4Address, IPv4Interface, IPv4Network, ip_address

from ...module_utils.core.plan.links import Link as LinkPlan
from ..core.model import Link, Network
from ..core.problems import Problems, suggest
from ..lab import Host, Lab
from .free_addresses import CLUSTERING_RANGE, free_addresses, free_subnet, overlap
from .halves import at_same_place, other_half_of


@dataclass(frozen=True)
class PlannedLink:
    path: str
    declared: Link
    network: Network
    address: IPv4Address

    def as_json(self) -> LinkPlan:
        link = self.declared
        return {
            "interface": link.interface,
            # The parent's name plus a suffix would pass the kernel's 15 characters on a GB10.
            "device": f"vlan{self.network.vlan}" if link.tagged else link.interface,
            "network": link.network,
            "address": f"{self.address}/{self.network.subnet.prefixlen}",
            "mtu": self.network.mtu,
            "vlan": self.network.vlan,
            "tagged": link.tagged,
            "managed": link.managed,
            "port": link.port,
        }


def check_networks(lab: Lab, problems: Problems) -> None:
    offered: dict[str, str] = {}

    def such_as(name: str) -> str:
        if name not in offered and (free := free_subnet(lab, lab.networks[name].subnet, offered.values())):
            offered[name] = free
        return f", such as {offered[name]}" if name in offered else ""

    seen: dict[str, Network] = {}
    for name, network in lab.networks.items():
        path, subnet = f"lab_networks.{name}", str(network.subnet)
        for other_name, other in seen.items():
            if network.vlan and network.vlan == other.vlan:
                fix = "Give each network its own VLAN."
                problems.error(f"{path}.vlan", f"{other_name} has this VLAN too", fix, found=network.vlan)
            if overlap(subnet, other.subnet):
                reason = f"it overlaps {other_name} ({other.subnet})"
                fix = f"Give each network its own subnet{such_as(name)}."
                problems.error(f"{path}.subnet", reason, fix, found=subnet)
        if overlap(subnet, CLUSTERING_RANGE):
            reason = "NVIDIA's clustering guides use this range on the desktops' second port"
            problems.warn(f"{path}.subnet", reason, f"Prefer another range{such_as(name)}.", found=subnet)
        seen[name] = network


def plan_links(lab: Lab, problems: Problems) -> dict[str, list[PlannedLink]]:
    planned = {name: list(_host_links(lab, host, problems)) for name, host in lab.hosts.items()}
    owners: dict[IPv4Address, str] = {}

    @cache
    def free_in(subnet: IPv4Network) -> str:
        return free_addresses(lab, subnet, (link.address for links in planned.values() for link in links))

    for name in sorted(planned):
        _check_host(lab, name, planned[name], problems)
        for link in planned[name]:
            if owners.setdefault(link.address, name) != name:
                origin = "" if link.declared.address else " (it follows from the number in the host's name)"
                problems.error(
                    f"{link.path}.address",
                    f"{owners[link.address]} has this address too{origin}",
                    f"Give one of them another `address`. {free_in(link.network.subnet)}",
                    found=str(link.address),
                    host=name,
                )
    return planned


def _host_links(lab: Lab, host: Host, problems: Problems) -> Iterator[PlannedLink]:
    declared_networks = lab.declared.lab.get("lab_networks") or {}
    for index, link in host.links.items():
        path = f"lab_links[{index}]"
        network = lab.networks.get(link.network)
        if network is None:
            if not problems.reported("lab_networks") and link.network not in map(str, declared_networks):
                fix = suggest(link.network, lab.networks, "Declare it in lab_networks.")
                problems.error(f"{path}.network", "there is no such network", fix, found=link.network, host=host.name)
            continue
        if link.tagged and not network.vlan and not problems.reported(f"lab_networks.{link.network}.vlan"):
            fix = f"Give {link.network} a `vlan`, or remove `tagged`."
            problems.error(f"{path}.tagged", "the network has no VLAN to tag with", fix, found=True, host=host.name)
        if problems.reported(f"{path}.address", host.name):
            continue
        choose = _given_address if link.address else _derived_address
        if address := choose(host.name, link, network, f"{path}.address", problems):
            yield (planned := PlannedLink(path, link, network, address))
            yield from _other_half(lab, host.name, planned, problems)


def _other_half(lab: Lab, host: str, first: PlannedLink, problems: Problems) -> Iterator[PlannedLink]:
    path = f"{first.path}.other_half"
    if not (half := other_half_of(lab, host, first.declared, path, problems)):
        return
    network = lab.networks[half.network]
    if not first.declared.address:
        address = _derived_address(host, half, network, path, problems)
    elif network.subnet[0] < (address := at_same_place(first.address, first.network, network)) < network.subnet[-1]:
        half = half.model_copy(update={"address": str(address)})
    else:
        reason = f"{network.subnet} has no host at the place that {first.address} has in {first.network.subnet}"
        fix = f"Use a subnet as large, or give {half.interface} a link of its own."
        problems.error(path, reason, fix, found=half.network, host=host)
        return
    if address:
        yield PlannedLink(path, half, network, address)


def _given_address(host: str, link: Link, network: Network, path: str, problems: Problems) -> IPv4Address | None:
    written, subnet = IPv4Interface(link.address), network.subnet
    if not subnet[0] < written.ip < subnet[-1]:
        reason = f"it is not a host address in {link.network} ({subnet})"
        problems.error(path, reason, f"Use one from {subnet[1]} to {subnet[-2]}.", found=link.address, host=host)
        return None
    if "/" in str(link.address) and written.network != subnet:
        reason = f"the prefix differs from that of {link.network} ({subnet})"
        problems.error(path, reason, f"Write {written.ip}.", found=link.address, host=host)
    return written.ip


def _derived_address(host: str, link: Link, network: Network, path: str, problems: Problems) -> IPv4Address | None:
    short_name = host.partition(".")[0]
    number = re.search(r"[0-9]{1,18}$", short_name)
    if not number or short_name.isdigit():
        reason = "the link has no address, and the host's name does not end in a number to derive one from"
        problems.error(path, reason, f"Add an `address` in {network.subnet}.", found=host, host=host)
        return None
    position = network.host_offset + int(number[0])
    if not 0 < position < network.subnet.num_addresses - 1:
        reason = f"host_offset {network.host_offset} plus {int(number[0])} is no host address in {network.subnet}"
        fix = f"Add an `address`, or change the subnet or host_offset of {link.network}."
        problems.error(path, reason, fix, found=host, host=host)
        return None
    return network.subnet[position]


def _check_host(lab: Lab, host: str, links: list[PlannedLink], problems: Problems) -> None:
    def refuse(link: PlannedLink, key: str, reason: str, fix: str) -> None:
        problems.error(f"{link.path}.{key}", reason, fix, found=getattr(link.declared, key), host=host)

    networks: set[str] = set()
    untagged: dict[str, PlannedLink] = {}
    for link in links:
        if link.declared.network in networks:
            reason = "the host is on this network twice, and Linux would answer for both links through one"
            refuse(link, "network", reason, "Put each link on its own network.")
        elif not link.declared.tagged and untagged.setdefault(link.declared.interface, link) is not link:
            reason = "one link cannot carry two untagged networks"
            refuse(link, "interface", reason, "Set `tagged: true` on one, or use another interface.")
        networks.add(link.declared.network)
        if link.declared.managed and within(lab.declared.addresses.get(host, ""), link.network.subnet):
            reason = "Ansible reaches the host through this network, and a run never changes that link"
            fix = "Set `managed: false` on it."
            problems.warn(link.path, reason, fix, found=link.declared.network, host=host, kind="management")
    for link in links:
        parent = untagged.get(link.declared.interface, link)
        if link.declared.tagged and link.network.mtu > parent.network.mtu:
            reason = f"a VLAN's MTU cannot exceed that of its interface, {parent.network.mtu}"
            refuse(link, "network", reason, f"Tag {parent.declared.network} too, or give both the same MTU.")


def choose_network(lab: Lab, name: str | None, path: str, problems: Problems) -> str | None:
    """The network that a service names, or else the lab's only one."""
    if name in lab.networks or (name is None and len(lab.networks) == 1):
        return name or next(iter(lab.networks))
    declared = lab.declared.lab.get("lab_networks")
    declared = declared if isinstance(declared, dict) else {}
    if not problems.reported(path) and name not in [str(each) for each in declared]:
        fix = suggest(name or "", lab.networks, "Declare one in lab_networks.")
        if name:
            problems.error(path, "there is no such network", fix, found=name)
        else:
            problems.error(path, "the service needs a network to serve on", fix)
    return None


def subnet_of(lab: Lab, network: str | None) -> str:
    """Empty where `choose_network` has reported an error."""
    return str(lab.networks[network].subnet) if network else ""


def addresses_on(
    lab: Lab, links: dict[str, list[PlannedLink]], network: str | None, hosts: Iterable[str], problems: Problems
) -> dict[str, str]:
    """Of hosts that must be on the network."""
    if not network:
        return {}
    addresses = {}
    for host in hosts:
        if own := [link for link in links[host] if link.declared.network == network]:
            addresses[host] = str(own[0].address)
        elif not any(link.network == network for link in lab.hosts[host].links.values()):
            problems.error("lab_links", f"the host needs {network}, and has no link there", "Add one.", host=host)
    return addresses


def within(address: str, subnet: IPv4Network) -> bool:
    try:
        return ip_address(address) in subnet
    except ValueError:
        return False
