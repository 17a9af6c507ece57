"""What is checked on an NFS client."""

from __future__ import annotations

from collections import Counter
from functools import cached_property, partial

from ...core.commands import wait_until, within
from ...core.faults import Fault, TimedOut
from ...core.files import read
from ...core.options import as_mapping, security_of
from ...core.plan.links import Link
from ...core.plan.shares import NfsMount
from ...core.verdicts import Verdict, verdict_of
from ...host import automounts
from ...host.mount_table import mounted_at, parse_transports
from ...net import rdma
from ...net.link_checks import frames, link_towards
from ...shares import share_probe
from ...shares.use_checks import use
from . import nfs_state, trial_mount
from .nfs_options import NFS_PORT
from .nfs_state import server_of

_MOUNT_SECONDS, _QUICK_MOUNT_SECONDS = 45, 10


def neighbours(mounts: list[NfsMount], planned_links: list[Link]) -> list[tuple[str, int]]:
    """The servers of these mounts that are on one of the host's storage networks, each with its MTU."""
    servers = sorted({server_of(mount["source"]) for mount in mounts})
    return [(server, link["mtu"]) for server in servers if (link := link_towards(server, planned_links))]


class MountChecks:
    def __init__(self, mounts: list[NfsMount], is_quick: bool = False) -> None:
        self.seconds = _QUICK_MOUNT_SECONDS if is_quick else _MOUNT_SECONDS
        self.patience = 15
        self.paths = [mount["path"] for mount in mounts]
        self.silent_servers: set[str] = set()
        self.usable: set[str] = set()
        self.first_mount_of: dict[tuple[str, int], NfsMount] = {}
        self.timeouts: Counter[str] = Counter()
        self.without_frames: set[str] = set()

    @cached_property
    def _armed(self) -> set[str]:
        return automounts.armed(self.paths)

    def frames(self, server: str, mtu: int) -> Verdict:
        status, detail = frames(server, mtu, NFS_PORT)
        if status == "fault":
            self.without_frames.add(server)
        return status, detail

    def use(self, planned: NfsMount, users: list[str]) -> Verdict:
        try:
            return use(planned, users)
        except TimedOut:
            self.timeouts[server_of(planned["source"])] += 1
            raise

    def mount(self, planned: NfsMount) -> Verdict:
        path, server = planned["path"], server_of(planned["source"])
        if unarmed := automounts.why_not_armed(path, self._armed):
            return "fault", unarmed
        if server in self.silent_servers:
            return "fault", f"Not tried, because {server} does not answer."
        if server in self.without_frames:
            return "fault", f"Not tried, because frames do not get through to {server}."
        # So that the time does not grow with the number of shares.
        if self.timeouts[server] >= 2:
            return "fault", f"Not tried, because two other shares of {server} did not answer."
        try:
            is_stale = within(self.seconds, path, partial(share_probe.is_stale, path))
        except Fault as fault:
            if isinstance(fault, TimedOut):
                self.timeouts[server] += 1
            if not rdma.answers_on_tcp(server, NFS_PORT):
                self.silent_servers.add(server)
            return "fault", f"{str(fault).rstrip('.')}. {self._diagnosis(planned)}"
        if is_stale:
            return "fault", share_probe.STALE
        if mount := mounted_at(path):
            # A folder that was moved, and is exported under its new name, never goes stale.
            filesystem, inode = within(self.seconds, path, partial(nfs_state.folder_at, mount))
            first = self.first_mount_of.setdefault((filesystem, inode), planned)
            if first["source"] != planned["source"]:
                fix = "End the work in both, and run site.yml on this host and its server."
                return "fault", f"It is the same folder as {first['path']}, which was moved on the server. {fix}"
            self.usable.add(path)
        return self._compare(planned)

    def snapshots(self, planned: NfsMount) -> Verdict:
        """No job needs this mount, and a scheduler takes a host with a fault out of service."""
        status, detail = verdict_of(partial(self.mount, planned))
        return "warning" if status == "fault" else status, detail

    def _diagnosis(self, planned: NfsMount) -> str:
        server = server_of(planned["source"])
        if server in self.silent_servers:
            return f"{server} does not answer: check the server, the cable and the VLAN."
        if "proto=rdma" in planned["options"] and (
            missing := trial_mount.missing_part(planned["source"], planned["options"])
        ):
            return f"RDMA is missing its {missing}"
        if security_of(planned["options"]) != "sys":
            return "See this host's and the server's `kerberos` checks, and that the server exports it to this host."
        return "Check that the server has the volume mounted and exports it to this host."

    def _compare(self, planned: NfsMount) -> Verdict:
        path = planned["path"]
        wrong = nfs_state.differences(planned, planned["options"])
        if wrong and not nfs_state.fell_back(planned):
            fix = nfs_state.blame(server_of(planned["source"]), self.paths) or " Run site.yml."
            return "fault", f"It does not match the plan: {'; '.join(wrong)}.{fix}"
        # The service that sets it starts with the mount, which may have been just now.
        if not wait_until(lambda: nfs_state.read_ahead_kib(path) == planned["read_ahead_kib"], self.patience):
            self.patience = 0  # so that the time does not grow with the number of shares
            found = nfs_state.read_ahead_kib(path)
            return "fault", f"It reads ahead {found} KiB, not {planned['read_ahead_kib']}. Run site.yml."
        if wrong:
            return "warning", "It runs over TCP, not RDMA, as `fallback` allows. site.yml tries RDMA again."
        options = as_mapping(planned["options"])
        count = len(parse_transports(read("/proc/self/mountstats")).get(path, ()))
        transport = f"{options['proto'].upper()} x{count}" + (f" with {options['sec']}" if "sec" in options else "")
        return "ok", f"NFS {options['vers']} over {transport}, read-ahead {planned['read_ahead_kib']} KiB"
