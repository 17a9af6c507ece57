"""Mounts that a change on a server or a link would cut off, and that their clients must therefore let go of first."""

from collections.abc import Iterator
from dataclasses import dataclass
from ipaddress import ip_address, ip_interface

from ...module_utils.core.options import security_of
from ...module_utils.shares.findings import Mounted
from ..core.problems import some
from .scene import CLUSTERS, Scene, bare, folder_in, folder_of, mounts_of_shares
from .stranded_folders import Move

_STEPS = {"beegfs": {"beegfs"}, "cephfs": {"subvolumes", "cephfs"}, "lustre": {"lustre"}}
_TAGS = {"nfs": "mounts", "beegfs": "beegfs", "cephfs": "ceph", "lustre": "lustre"}
"""By type of share, in the order in which a client's roles run."""


@dataclass(frozen=True)
class Interruption:
    host: str
    mount: Mounted
    changes_address: bool

    @property
    def steps(self) -> set[str]:
        """Those of site.yml that must run together, or the mount would stay away."""
        own = _STEPS.get(self.mount["type"], {"shares", "mounts"})
        return own | {"links"} if self.changes_address else own


def _within(peer: str, addresses: list[str]) -> bool:
    try:
        return any(ip_address(peer) in ip_interface(each).network for each in addresses)
    except ValueError:
        return False  # a name, not an address


def withdrawn_exports(scene: Scene, server: str) -> set[tuple[str, str]]:
    """Pairs of path and client address that go, or under which a job's reads or writes would begin to fail."""
    exports = scene.plan["hosts"][server]["exports"]
    planned = {(each["path"], client): each["options"] for each in exports for client in each["clients"]}
    return {
        (each["path"], client)
        for each in scene.surveys[server]["served"]
        for client, options in each["clients"].items()
        if (wanted := planned.get((each["path"], client))) is None
        or ("rw" in options and "rw" not in wanted)
        or security_of(options) != security_of(wanted)
    }


def _goes_with_its_link(scene: Scene, server: str, client: str) -> bool:
    """Then only a mount whose source lies on that link is cut off. A trunk goes on over its other links."""
    if client in scene.further_links and "mounts" in scene.steps:
        return True
    ends = [scene.surveys[host] for host in (server, scene.host_at.get(client, "")) if host in scene.surveys]
    return "links" in scene.steps and any(_within(client, survey["leaving"]) for survey in ends)


def narrowed_trunks(scene: Scene) -> Iterator[str]:
    """Clients that keep a share by their first link and lose it by another, where their requests would then fail."""
    withdrawn = {server: withdrawn_exports(scene, server) for server in scene.surveys if "shares" in scene.steps}
    for host, survey in scene.surveys.items():
        for first, *further in (trunk["links"] for trunk in survey["trunks"]):
            lost = withdrawn.get(scene.host_at.get(first["server"], ""), set())
            addresses = {link["client"] for link in further}
            if any(client in addresses and (path, first["client"]) not in lost for path, client in lost):
                yield host
                break


def interruptions(scene: Scene, moves: list[Move]) -> Iterator[Interruption]:
    left = {(move.old.server, move.old.path) for move in moves}
    withdrawn = {
        (server, path, scene.host_at.get(client))
        for server in scene.surveys
        for path, client in withdrawn_exports(scene, server)
        if not _goes_with_its_link(scene, server, client)
    }
    going = {bare(address) for survey in scene.surveys.values() for address in survey["leaving"]}
    for host, survey in scene.surveys.items():
        if scene.is_retiring and scene.plan["hosts"][host]["retired"]:
            continue  # `retire` takes a desktop's access away whatever runs there
        for mount in survey["mounts"]:
            server, path = scene.server_of(mount) or mount["peer"], folder_of(mount)
            changes_address = mount["peer"] in going or _within(mount["peer"], survey["leaving"])
            found = Interruption(host, mount, changes_address)
            is_cut = changes_address or (server, path) in left or (server, path, host) in withdrawn
            # A new VLAN on the switch cuts a link as surely as a new address does.
            is_begun = not found.steps.isdisjoint(scene.steps) or (changes_address and "switches" in scene.steps)
            if is_cut and is_begun:
                yield found


def objections(scene: Scene, found: list[Interruption]) -> Iterator[str]:
    for each in found:
        if users := scene.holders(each.host, each.mount):
            change = "its storage address" if each.changes_address else f"share {each.mount['share']}"
            yield (
                f"{each.host}: {each.mount['path']} is in use by {some(users, 8)}, and the change to {change} would "
                "end that work. Nothing is forced: run again when it is done."
            )
    if partial := sorted({each.mount["share"] for each in found if not each.steps.issubset(scene.steps)}):
        fix = "Run site.yml first, or undo it" if scene.is_retiring else "Run it without --tags or --skip-tags"
        yield f"The change to {some(partial)} must be made on servers and clients together. {fix}."
    yield from _mounts_in_the_way(scene)
    yield from _absent_from_cephfs(scene)
    yield from _absent_clients(scene)
    yield from _absent_servers(scene)


def _mounts_in_the_way(scene: Scene) -> Iterator[str]:
    """A role that runs after the heir's would give the mount point up too late."""
    turn = list(_TAGS).index
    for host, survey in scene.surveys.items() if "mounts" in scene.steps else ():
        heirs = {mount["path"]: mount["type"] for mount in scene.plan["hosts"][host]["mounts"]}
        for mount in survey["mounts"]:
            path, kind = mount["path"], mount["type"]
            if turn(heirs.get(path, kind)) < turn(kind):
                yield f"{path} leaves {CLUSTERS[kind]}. Run with `--tags {_TAGS[kind]}` first, and then without."


def _absent_from_cephfs(scene: Scene) -> Iterator[str]:
    """Such a client would go on writing to a folder that is no longer served."""
    hosts = scene.plan["hosts"]
    for survey in scene.surveys.values() if "subvolumes" in scene.steps else ():
        for share, users in survey.get("cephfs_users", {}).items():
            if absent := [
                each for each in users if each in hosts.keys() - scene.surveys and not hosts[each]["retired"]
            ]:
                yield (
                    f"Share {share} is mounted by {some(absent)}, which this run does not reach. Add that to --limit, "
                    "or fix the SSH login to it. If it was just switched off, wait five minutes."
                )


def _absent_clients(scene: Scene) -> Iterator[str]:
    """A desktop that is off has no lease, and catches up later. One with a lease may be at work."""
    # An address that the plan no longer has may be the present one of any of these.
    unasked = [name for name, host in scene.plan["hosts"].items() if host["mounts"] and name not in scene.surveys]
    for server, survey in scene.surveys.items():
        cut = {client for _, client in withdrawn_exports(scene, server)} if "shares" in scene.steps else set()
        sessions = survey["sessions"]
        if any(scene.host_at.get(address) in unasked for address in sessions):
            # A further link of such a client shows no connection while it is idle.
            sessions = dict.fromkeys(cut.intersection(survey["heard"]) - scene.host_at.keys(), False) | sessions
        for address, has_files_open in sorted(sessions.items()):
            host = scene.host_at.get(address)
            if host in scene.surveys or (host and scene.plan["hosts"][host]["retired"]):
                continue
            if not _within(address, list(cut)) and not ("links" in scene.steps and _within(address, survey["leaving"])):
                continue
            if host or unasked:
                yield (
                    f"{host or address} has shares of {server} mounted that this change would cut off, and is not in "
                    "this run. Add it to --limit, fix the SSH login to it, or list it with `lab_state: retired`. "
                    "If it was just switched off, wait two minutes."
                )
            elif has_files_open:
                yield (
                    f"{address} has files open on {server}, and is not in the inventory. End that work, or list it "
                    "with `lab_state: retired` to take its access away."
                )


def _absent_servers(scene: Scene) -> Iterator[str]:
    """A client may catch up with a change that its server has made, and may not run ahead of it."""
    hosts = scene.plan["hosts"]
    absent = {name for name, host in hosts.items() if host["nfs_server"] and name not in scene.surveys}
    planned_at = {bare(link["address"]): name for name in absent for link in hosts[name]["links"]}
    if not absent or {"links", "mounts"}.isdisjoint(scene.steps):
        return
    for host, survey in scene.surveys.items():
        if hosts[host]["retired"]:
            continue
        planned = [mount for mount in hosts[host]["mounts"] if mount["type"] == "nfs"]
        # An address that only moves to another NIC is nothing to the server.
        lost = sorted(set(survey["leaving"]) - {link["address"] for link in hosts[host]["links"]})
        # The peer of a CephFS or Lustre mount manages its cluster, and may be an NFS server too.
        for mount in (each for each in mounts_of_shares(survey) if each["type"] not in ("cephfs", "lustre")):
            heirs = [each for each in planned if mount["share"] == each["share"] or mount["path"] == each["path"]]
            addresses = {mount["peer"], *(each["source"].partition(":")[0] for each in heirs)}
            servers = sorted({planned_at[address] for address in addresses if address in planned_at})
            if not servers or _stays(scene, mount, lost, [each["source"] for each in heirs]):
                continue
            if scene.finds_files(host, mount) is not None:
                yield (
                    f"{host}: the change to {mount['path']} needs {some(servers)}, which has not made it and is not "
                    "in this run. Add it to --limit, or fix the failure that took it out of the run."
                )


def _stays(scene: Scene, mount: Mounted, leaving: list[str], new_sources: list[str]) -> bool:
    """Whether the server has nothing to do: the mount stays, or this client alone gives up a share that stays."""
    if new_sources:
        return mount["source"] in new_sources and not _within(mount["peer"], leaving)
    server = scene.plan["hosts"].get(scene.server_of(mount) or "")
    folders = server["folders"] if server else []
    return any(folder["path"] == folder_in(mount["source"]) for folder in folders)
