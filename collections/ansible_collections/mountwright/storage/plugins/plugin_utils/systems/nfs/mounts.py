"""What each client mounts, from which address, and with which options."""

from dataclasses import dataclass, replace

from ....module_utils.core.plan.shares import NfsMount, TrunkLink
from ....module_utils.core.plan.snapshots import SnapshotShare, place_of
from ....module_utils.systems.nfs.nfs_options import mount_options
from ...core.model import NfsOptions
from ...core.problems import Problems, suggest
from ...core.spellings import KIB
from ...ground.links import PlannedLink, within
from ...ground.shares import PlannedShare
from ...lab import Host, Lab
from .snapshots import mount_point
from .trunks import Way, trunk_of, ways_between

_TCP_CONNECTIONS = 8


@dataclass(frozen=True)
class Route:
    """How one client reaches one server. The kernel makes all mounts of a server share it."""

    address: str
    link: PlannedLink | None
    """The client's own link; None for a server of others that is reached through a router."""
    options: NfsOptions
    ways: tuple[Way, ...] = ()
    """All that lead to a server of ours. It exports to each, so that no change of `trunk` can cut a job off."""
    trunk: tuple[Way, ...] = ()
    """Those that are used, if they are several."""


@dataclass(frozen=True)
class PlannedMount:
    share: PlannedShare
    route: Route
    writable: bool

    def as_json(self) -> NfsMount:
        nfs, security = self.route.options, self.share.declared.security
        trunk: list[TrunkLink] = [way.as_json() for way in self.route.trunk]
        on_tcp = mount_options(
            nfs.version, "tcp", nfs.nconnect or _TCP_CONNECTIONS, self.writable, security, len(trunk)
        )
        on_rdma = mount_options(nfs.version, "rdma", nfs.nconnect or 1, self.writable, security, len(trunk))
        return {
            "type": "nfs",
            "share": self.share.name,
            "path": self.share.declared.mount,
            "source": f"{self.route.address}:{self.share.path}",
            "options": on_rdma if nfs.transport == "rdma" else on_tcp,
            "fallback_options": on_tcp if nfs.transport == "rdma" and nfs.fallback else None,
            "trunk": trunk,
            "read_ahead_kib": nfs.read_ahead // KIB // 4 * 4,  # the kernel rounds down to whole pages
            "quota_bytes": self.share.declared.quota,
            "access": self.share.declared.access,
            "per_user": self.share.declared.per_user,
        }

    def of_snapshots(self, snapshots: SnapshotShare) -> NfsMount:
        return {
            **replace(self, writable=False).as_json(),
            "path": mount_point(self.share),
            "source": f"{self.route.address}:{place_of(snapshots['volume'], snapshots['path'])}",
            "quota_bytes": None,
            "access": "read-only",
            "per_user": False,
        }


class MountPlanner:
    def __init__(
        self, lab: Lab, links: dict[str, list[PlannedLink]], shares: list[PlannedShare], problems: Problems
    ) -> None:
        self.lab, self.links, self.shares, self.problems = lab, links, shares, problems
        self.servers = set(lab.group("nfs_servers"))
        self.has_rdma = any(host.nfs.transport == "rdma" for host in lab.hosts.values())
        self.host_at = {str(link.address): host for host in links for link in links[host]}
        self.server_names = {share.server for share in shares} | self.servers
        self.server_names |= {address for address, host in self.host_at.items() if host in self.servers}

    def plan(self) -> dict[str, list[PlannedMount]]:
        for share in self.shares:
            owner = self.host_at.get(share.server)
            if share.volume_mount is None and owner and owner not in self.servers:
                path, fix = f"lab_shares.{share.name}.source", "Give one of them another address."
                self.problems.error(path, f"{owner} has this address too", fix, found=share.declared.source)
        return {name: self._client_mounts(self.lab.hosts[name]) for name in sorted(self.lab.group("clients"))}

    def _client_mounts(self, host: Host) -> list[PlannedMount]:
        self._check_overrides(host)
        routes: dict[str, Route | None] = {}
        mounts = []
        for share in self.shares:
            if host.name in share.clients:
                if share.server not in routes:
                    find = self._route_to_ours if share.volume_mount else self._route_to_theirs
                    routes[share.server] = find(host, share)
                if route := routes[share.server]:
                    mounts.append(PlannedMount(share, route, host.name in share.writers))
        self._check_halves(host, [route for route in routes.values() if route])
        return mounts

    def _check_halves(self, host: Host, routes: list[Route]) -> None:
        used = {way.here.declared.network for route in routes for way in route.trunk}
        used |= {route.link.declared.network for route in routes if route.link}
        for link in self.links[host.name]:
            if routes and (network := link.declared.other_half) and network in self.lab.networks.keys() - used:
                reason = "no NFS mount uses the other half"
                fix = f"That needs a server with as fast a link on {network}, no Kerberos share, and `trunk` left on."
                self.problems.warn(f"{link.path}.other_half", reason, fix, found=network, host=host.name)

    def _check_overrides(self, host: Host) -> None:
        if self.has_rdma and (given := host.nfs.model_fields_set) and "transport" not in given:
            reason = "it names no transport, and replaces the group's whole value, so this client uses TCP"
            self.problems.warn("lab_nfs", reason, "Repeat `transport` in it.", host=host.name)
        seen: dict[str, str] = {}
        for server in host.nfs_by_server:
            path = f"lab_nfs.servers.{server}"
            first = seen.setdefault(self.host_at.get(server, server), server)
            if server not in self.server_names:
                fix = suggest(server, self.server_names)
                self.problems.error(path, "there is no such server", fix, found=server, host=host.name)
            elif first != server:
                reason = f"{first} is the same server, and the kernel allows one set of options for it"
                self.problems.error(path, reason, "Keep one of the two.", found=server, host=host.name)

    def _options(self, host: Host, server: str) -> NfsOptions:
        for key, options in host.nfs_by_server.items():
            if self.host_at.get(key, key) == self.host_at.get(server, server):
                return options
        return host.nfs

    def _route_to_ours(self, host: Host, share: PlannedShare) -> Route | None:
        if ways := ways_between(self.links[host.name], self.links[share.server]):
            options = self._options(host, share.server)
            its_shares = [each for each in self.shares if each.server == share.server and host.name in each.clients]
            trunk = trunk_of(ways, its_shares) if options.trunk and host.name != share.server else ()
            return Route(str(ways[0].there.address), ways[0].here, options, ways, trunk)
        if not self._has_broken_links(share.server):
            self._no_path(host, share, [link.declared.network for link in self.links[share.server]])
        return None

    def _route_to_theirs(self, host: Host, share: PlannedShare) -> Route | None:
        options = self._options(host, share.server)
        for link in self.links[host.name]:
            if within(share.server, link.network.subnet):
                return Route(share.server, link, options)
        if networks := [name for name, network in self.lab.networks.items() if within(share.server, network.subnet)]:
            self._no_path(host, share, networks)
            return None
        if options.transport == "rdma":
            reason = "RDMA is asked for, but the server is not known to be on a storage network"
            fix = "Set `transport: tcp` for it under lab_nfs.servers, unless RDMA is routed there."
            self.problems.warn(f"lab_shares.{share.name}.source", reason, fix, found=share.server, host=host.name)
        return Route(share.server, None, options)

    def _has_broken_links(self, host: str) -> bool:
        written = self.lab.declared.hosts[host].get("lab_links") or []
        return self.problems.reported("lab_links", host) or len(self.links[host]) < len(written)

    def _no_path(self, host: Host, share: PlannedShare, networks: list[str]) -> None:
        if self._has_broken_links(host.name):
            return
        where = " or ".join(networks)
        self.problems.error(
            "lab_links",
            f"the client has no path to {share.server}, the server of share {share.name}",
            f"Give it a link on {where}." if where else f"Give {share.server} a link on the client's network.",
            found=[link.declared.network for link in self.links[host.name]],
            host=host.name,
        )
