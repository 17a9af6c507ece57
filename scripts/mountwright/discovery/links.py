"""Networks and links: addresses that hosts have are kept, and a host without one gets its best spare NIC."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from ipaddress import IPv4Address, IPv4Interface, IPv4Network

from ansible_collections.mountwright.storage.plugins.module_utils.core.wording import format_speed
from ansible_collections.mountwright.storage.plugins.module_utils.discovery.nics import Nic
from ansible_collections.mountwright.storage.plugins.module_utils.discovery.survey import Survey
from ansible_collections.mountwright.storage.plugins.module_utils.net.gb10 import NETDEV
from ansible_collections.mountwright.storage.plugins.plugin_utils.core import spellings
from ansible_collections.mountwright.storage.plugins.plugin_utils.core.problems import some
from ansible_collections.mountwright.storage.plugins.plugin_utils.ground.free_addresses import CLUSTERING_RANGE, overlap
from mountwright.discovery.commented import DECIDE, Noted
from mountwright.discovery.names import name_for
from mountwright.discovery.roles import Surveys

_GB10_PORT = "enp1s0f0np0"
_HOST_OFFSET = 10
_JUMBO = 9000
_PRIVATE = ("10.20.0.0/14", "172.24.0.0/14", "192.168.128.0/17")


@dataclass
class Network:
    name: str
    subnet: IPv4Network
    notes: list[str] = field(default_factory=list)
    mtus: Counter[int] = field(default_factory=Counter)
    vlan: int | None = None
    hosts: dict[str, IPv4Address] = field(default_factory=dict)

    def entry(self) -> Noted:
        mtu, notes = min(self.mtus, default=_JUMBO), list(self.notes)
        if len(self.mtus) > 1:
            notes.append(f"{DECIDE}Its hosts have the MTUs {', '.join(map(str, sorted(self.mtus)))}, and need one.")
        return Noted({"subnet": str(self.subnet), "mtu": mtu, **({"vlan": self.vlan} if self.vlan else {})}, notes)


class Links:
    def __init__(self, surveys: Surveys, servers: Sequence[str], clients: Sequence[str]) -> None:
        self.surveys, self.servers = surveys, servers
        self.networks: dict[str, Network] = {}
        self.entries: dict[str, list[Noted]] = {host: [] for host in surveys}
        self.notes: dict[str, list[str]] = {host: [] for host in surveys}
        self.without_rdma: set[str] = set()
        hosts = list(dict.fromkeys([*servers, *clients]))
        for host in hosts:
            for nic, address in addresses_of(surveys[host]):
                if not nic["is_management"] and not _is_for_clustering(surveys[host], nic, address):
                    self._keep(host, nic, address)
        # A host may have its default route, or be reached, over the network that others use for storage alone.
        for host in hosts:
            for nic, address in addresses_of(surveys[host]):
                if nic["is_management"] and any(each.subnet == address.network for each in self.networks.values()):
                    self._keep(host, nic, address)
        self._propose([host for host in hosts if not self.entries[host]])
        for server in servers:
            for client in clients:
                if not self.are_joined(server, client):
                    self._join_by_management(server, client)
        for host in hosts:
            if not self.entries[host]:
                self.notes[host].append(f"{DECIDE}No NIC was found for storage. Cable one, and add it as lab_links.")

    def are_joined(self, one: str, other: str) -> bool:
        return any(one in network.hosts and other in network.hosts for network in self.networks.values())

    def leads_to(self, host: str, address: str) -> bool:
        """A server outside our networks is reached through a router."""
        return all(host in each.hosts for each in self.networks.values() if overlap(address, each.subnet))

    def _keep(self, host: str, nic: Nic, address: IPv4Interface) -> None:
        network = next((each for each in self.networks.values() if each.subnet.overlaps(address.network)), None)
        if network and network.subnet == address.network and host in network.hosts:
            return
        if why := _objection(nic, address, network):
            if (note := f"{DECIDE}{address} on {nic['name']} is left out: {why}.") not in self.notes[host]:
                self.notes[host].append(note)
            return
        if not network:
            network = self._add_network("management" if nic["is_management"] else "storage", address.network)
        network.mtus[nic["mtu"]] += 1
        link: dict[str, object] = {"interface": nic["name"], "network": network.name, "address": str(address.ip)}
        if nic["is_ours"] and nic["vlan"]:
            network.vlan = nic["vlan"]
            link |= {"interface": nic["parent"], "tagged": True}
        if not nic["is_ours"]:
            link["managed"] = False
        notes = [] if nic["is_ours"] else ["Something else configures this link, so it is only verified."]
        self._add_link(host, network, address.ip, Noted(link, notes), nic["rdma"])

    def _add_network(self, name: str, subnet: IPv4Network) -> Network:
        name = name_for(name, self.networks, name)
        return self.networks.setdefault(name, Network(name, subnet))

    def _add_link(self, host: str, network: Network, address: IPv4Address, entry: Noted, has_rdma: bool) -> None:
        network.hosts[host] = address
        self.entries[host].append(entry)
        if not has_rdma:
            self.without_rdma.add(host)

    def _propose(self, hosts: list[str]) -> None:
        spares = {host: spare for host in hosts if (spare := _best_spare(self.surveys[host]))}
        if not spares:
            return
        if self.networks:
            network = max(self.networks.values(), key=lambda each: (self._has_server(each), len(each.hosts)))
            risk = "Check that they are cabled to it, and that no machine which was not named has those addresses"
            network.notes.append(f"{DECIDE}{some(spares)} would join this network at new addresses. {risk}.")
        else:
            network = self._add_network("storage", self._free_subnet(len(spares)))
            network.notes.append(f"{DECIDE}Nothing else may use this new range, and the switch must allow this MTU.")
        taken = {address.ip for survey in self.surveys.values() for _, address in addresses_of(survey)}
        named = {mount["address"] for survey in self.surveys.values() for mount in survey["mounts"]}
        for host, (name, has_rdma, notes) in spares.items():
            wishes = _wishes(host, host in self.servers, network.subnet)
            if address := next((each for each in wishes if each not in taken and str(each) not in named), None):
                taken.add(address)
                link = {"interface": name, "network": network.name, "address": str(address)}
                self._add_link(host, network, address, Noted(link, notes), has_rdma)
            else:
                self.notes[host].append(f"{DECIDE}{network.subnet} has no address left for {name}.")

    def _has_server(self, network: Network) -> bool:
        return any(server in network.hosts for server in self.servers)

    def _free_subnet(self, hosts: int) -> IPv4Network:
        used = {address.network for survey in self.surveys.values() for _, address in addresses_of(survey)}
        prefix = min(24, 32 - (hosts + 2 * _HOST_OFFSET).bit_length())
        choices = [each for block in _PRIVATE for each in list(IPv4Network(block).subnets(new_prefix=prefix))[1:]]
        return next((each for each in choices if not any(map(each.overlaps, used))), choices[0])

    def _join_by_management(self, server: str, client: str) -> None:
        for nic, address in addresses_of(self.surveys[server]):
            for own_nic, own in addresses_of(self.surveys[client]):
                if own.network == address.network and nic["is_management"] and own_nic["is_management"]:
                    self._keep(server, nic, address)
                    self._keep(client, own_nic, own)
                    return


def addresses_of(survey: Survey) -> Iterator[tuple[Nic, IPv4Interface]]:
    for nic in survey["nics"]:
        for address in map(IPv4Interface, nic["addresses"]):
            if not address.is_link_local and not address.is_loopback:
                yield nic, address


def _is_for_clustering(survey: Survey, nic: Nic, address: IPv4Interface) -> bool:
    port = NETDEV.fullmatch(nic["name"])
    is_likely = bool(port and (port[2] == "1" or overlap(address.ip, CLUSTERING_RANGE)))
    return survey["is_gb10"] and is_likely and not nic["is_ours"]


def _objection(nic: Nic, address: IPv4Interface, network: Network | None) -> str | None:
    try:
        spellings.interface_name(nic["name"])
        spellings.subnet(str(address.network))
    except spellings.BadValue as bad:
        return bad.reason
    if not 1280 <= nic["mtu"] <= 9216:
        return f"a storage network cannot have its MTU of {nic['mtu']}"
    if network and network.subnet != address.network:
        return f"other links have the subnet {network.subnet}"
    owners = [host for host, own in network.hosts.items() if own == address.ip] if network else []
    return f"{owners[0]} has this address too" if owners else None


def _best_spare(survey: Survey) -> tuple[str, bool, list[str]] | None:
    """Its name, whether it has RDMA, and what to say of it."""
    if survey["absent_nic"]:
        return _GB10_PORT, True, [f"{DECIDE}This NIC is absent. {survey['absent_nic']}"]
    # A NIC that is down cannot tell whether it is cabled.
    spares = [nic for nic in survey["nics"] if nic["is_spare"] and (nic["carrier"] or nic["rdma"])]
    spares = [nic for nic in spares if not survey["is_gb10"] or nic["name"] == _GB10_PORT]
    if not spares:
        return None
    best = max(
        spares, key=lambda nic: (nic["rdma"] and (nic["carrier"] or not nic["up"]), nic["carrier"], nic["speed"] or 0)
    )
    notes = (
        [] if best["carrier"] else [f"{DECIDE}{best['name']} has no link now. Check that it is the one with the cable."]
    )
    return best["name"], best["rdma"], notes


def _wishes(host: str, is_server: bool, subnet: IPv4Network) -> Iterator[IPv4Address]:
    """First the address that the planner would derive from a desktop's name."""
    number = re.search(r"\d{1,9}$", host.partition(".")[0])
    if number and not is_server and _HOST_OFFSET + int(number[0]) < subnet.num_addresses - 1:
        yield subnet[_HOST_OFFSET + int(number[0])]
    positions = range(1, subnet.num_addresses - 1)
    yield from (subnet[position] for position in (positions if is_server else reversed(positions)))


def describe(nic: Nic) -> str:
    state = "down" if not nic["up"] else "up" if nic["carrier"] else "no carrier"
    facts = [state, format_speed(nic["speed"]) if nic["speed"] else "", "RDMA" if nic["rdma"] else "no RDMA"]
    facts += [*nic["addresses"], "management" if nic["is_management"] else ""]
    if neighbour := nic["neighbour"]:
        facts.append(f"cabled to port {neighbour['port']} of {neighbour['system']}")
        # Only Enterprise SONiC's three-part names are sure to hold the cage.
        if cage := re.fullmatch(r"Eth1/(\d+/\d+)", neighbour["port"]):
            facts.append(f'which is `port: "{neighbour["system"]}:{cage[1]}"` once that switch is in the inventory')
    return f"{nic['name']}: {', '.join(filter(None, facts))}"
