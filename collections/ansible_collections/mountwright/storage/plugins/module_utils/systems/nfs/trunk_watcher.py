"""Spreads each NFS session over the links that work, for as long as it runs.

The kernel never moves a request off a dead link. Without this, any one link of a trunk would stop every job.
"""

from __future__ import annotations

import json
import sys
import time
from dataclasses import dataclass, field

from ...core.commands import wait_until
from ...core.files import MARKER, read, replace
from ...core.plan.nfs import Trunk
from ...core.plan.shares import TrunkLink
from ...core.wording import format_speed
from ...host.mount_table import Mount
from ...host.systemd import UNITS
from ...host.unit_names import unit_name
from ...net import network, nfs_transports, trunk_service
from ...net.nfs_transports import Transport
from . import trial_mount

_PAUSE_SECONDS, _RETRY_SECONDS = 5, 60
_FAILURES_BEFORE_REST, _REST_SECONDS = 3, 600


@dataclass
class _Proof:
    """That the server gives these mounts to the client's address on a link. If it did not, jobs would get errors."""

    sources: set[str] = field(default_factory=set)
    refusal: str | None = None
    made_at: float = field(default_factory=time.monotonic)


@dataclass
class _Failures:
    """Of one link since it last worked for long. Each of them stalls all jobs until its connections have moved."""

    count: int = 0
    is_down: bool = False
    last_down_at: float = 0

    def note(self, is_down: bool) -> None:
        if is_down:
            self.count += not self.is_down
            self.last_down_at = time.monotonic()
        elif time.monotonic() - self.last_down_at > _REST_SECONDS:
            self.count = 0
        self.is_down = is_down


def _not_of_shares(mounts: list[Mount]) -> list[Mount]:
    """A trial cannot show that their export is as writable, or squashes as little, for another address."""

    def folder(mount: Mount) -> str:
        return f"{mount.source.partition(':')[2].rstrip('/')}/"

    ours = tuple(folder(each) for each in mounts if read(UNITS / unit_name(each.path, "mount")).startswith(MARKER))
    return [each for each in mounts if not folder(each).startswith(ours)]


class Watcher:
    def __init__(self, trunk: Trunk) -> None:
        self.trunk, self.first = trunk, trunk["links"][0]
        self.proofs: dict[str, _Proof] = {}
        self.obstacles: dict[str, str] = {}
        self.failures = {link["server"]: _Failures() for link in trunk["links"]}

    def look(self) -> bool:
        """Whether all was as it should be."""
        mounts = nfs_transports.mounts_on(self.trunk)
        if not mounts:
            self.proofs, self.obstacles = {}, {}
            return True
        if not (transports := nfs_transports.transports_of(self.trunk)):
            return True
        silent = {link["server"] for link in self.trunk["links"] if not nfs_transports.carries_frames(link)}
        found = {link["server"]: self._obstacle(link, silent, mounts, transports) for link in self.trunk["links"]}
        found.update(self._resting(silent, working={address for address in found if not found[address]}))
        for address, obstacle in found.items():
            if obstacle != self.obstacles.get(address):
                print(f"{address} is left out: {obstacle}." if obstacle else f"{address} works again.", flush=True)
        self.obstacles = {address: obstacle for address, obstacle in found.items() if obstacle}
        usable = [address for address in found if address not in self.obstacles]
        # With none, the server is away, and one link is as good as another to wait on.
        return not usable or self._spread(usable, mounts[0])

    def _resting(self, silent: set[str], working: set[str]) -> dict[str, str]:
        if silent != self.failures.keys():  # or it is the server that is away
            for address, failures in self.failures.items():
                failures.note(address in silent)
        flapping = {address for address in working if self.failures[address].count >= _FAILURES_BEFORE_REST}
        why = (
            f"it keeps failing, and is used again after {_REST_SECONDS // 60} minutes without a fault. Check the cable"
        )
        return dict.fromkeys(flapping, why) if working - flapping else {}

    def _obstacle(
        self, link: TrunkLink, silent: set[str], mounts: list[Mount], transports: list[Transport]
    ) -> str | None:
        if link["server"] in silent:
            self.proofs.pop(link["server"], None)
            return f"it does not answer a ping of {link['mtu']} bytes. Check the cable, the VLAN and the MTU"
        if link is self.first:
            return None
        speed, needed = network.speed_of(link["device"]), network.speed_of(self.first["device"])
        if speed and needed and speed < needed:
            fix = "Check its cable, or give both links their `speed`"
            return f"at {format_speed(speed)} it would hold back the first link's {format_speed(needed)}. {fix}"
        if foreign := _not_of_shares(mounts):
            return f"{foreign[0].path} is not a share of the inventory, and may be exported differently to this link"
        connected = {each.address for each in transports if each.is_connected}
        # Pings pass where RDMA does not, so a link that has lost its connections must prove itself again.
        return self._refusal(link["server"], mounts, is_suspect=bool(connected) and link["server"] not in connected)

    def _refusal(self, address: str, mounts: list[Mount], is_suspect: bool) -> str | None:
        proof = self.proofs.setdefault(address, _Proof())
        if (proof.refusal or is_suspect) and time.monotonic() - proof.made_at > _RETRY_SECONDS:
            proof = self.proofs[address] = _Proof()
        for mount in mounts:
            if not proof.refusal and mount.source not in proof.sources:
                proof.refusal, proof.made_at = trial_mount.refusal_at(address, mount), time.monotonic()
                proof.sources.add(mount.source)
        return proof.refusal

    def _spread(self, usable: list[str], mount: Mount) -> bool:
        transports = nfs_transports.transports_of(self.trunk)  # anew, since a trial takes time
        if needed := nfs_transports.moves(transports, usable):
            for transport, address in needed:
                nfs_transports.move(transport, address)
            return False
        for transport in (each for each in transports if each.is_offline):
            nfs_transports.set_online(transport)
        unused = [address for address in usable if all(each.address != address for each in transports)]
        for address in unused[: max(int(mount.options.get("max_connect", 1)) - len(transports), 0)]:
            trial_mount.join(address, mount)
        return True


def look_at_all(watchers: list[Watcher]) -> None:
    if trunk_service.REQUEST.exists():
        trunk_service.REPORT.unlink(missing_ok=True)
        trunk_service.REQUEST.unlink()
        for watcher in watchers:
            watcher.proofs.clear()
    # A transport that is busy reconnecting cannot be moved, and is free only for moments.
    wait_until(lambda: all([watcher.look() for watcher in watchers]), 60)  # noqa: C419 - none may be skipped
    found = {address: obstacle for watcher in watchers for address, obstacle in watcher.obstacles.items()}
    if not trunk_service.REPORT.exists() or found != trunk_service.obstacles():
        replace(trunk_service.REPORT, json.dumps(found), 0o644)


def main() -> None:
    trunks = trunk_service.configured()
    if sys.argv[1:] == ["gather"]:
        for trunk in trunks:
            if not trunk_service.gather(trunk):
                print(f"Not all connections went back to {trunk['links'][0]['server']}.")
        return
    watchers = list(map(Watcher, trunks))
    while True:
        look_at_all(watchers)
        wait_until(trunk_service.REQUEST.exists, _PAUSE_SECONDS, pause=1)
