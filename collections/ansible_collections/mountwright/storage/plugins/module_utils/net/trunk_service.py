"""The service that keeps a client's trunks, as others see it: its files, its report, and stopping it safely."""

from __future__ import annotations

import json
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from ..core.commands import execute, wait_until
from ..core.faults import Fault, raise_all
from ..core.files import read
from ..core.plan.nfs import Trunk
from ..core.run import Run
from ..host import systemd
from . import nfs_transports
from .nfs_transports import Transport

SERVICE = "mountwright-trunk.service"
SETTINGS = Path("/etc/mountwright/trunks")
"""Our marker line, and then JSON."""
REPORT = Path("/run/mountwright-trunk/obstacles.json")
REQUEST = Path("/run/mountwright-trunk/look-again")


def configured() -> list[Trunk]:
    try:
        trunks: list[Trunk] = json.loads(read(SETTINGS).partition("\n")[2])
    except ValueError:
        return []
    return trunks


def obstacles() -> dict[str, str]:
    """By the server's address, why the service last left that link out."""
    found: dict[str, str] = json.loads(read(REPORT) or "{}")
    return found


def _strays(trunk: Trunk) -> list[tuple[Transport, str]]:
    return nfs_transports.moves(nfs_transports.transports_of(trunk), [trunk["links"][0]["server"]])


def _needs_further_links(trunk: Trunk) -> bool:
    """A server that answers on none is waited for as well on the first."""
    first, *further = trunk["links"]
    return not nfs_transports.carries_frames(first) and any(map(nfs_transports.carries_frames, further))


def gather(trunk: Trunk) -> bool:
    """Bring all transports back to the first link. If that one alone is dead, they are better off where they are."""

    def try_once() -> bool:
        for transport, address in _strays(trunk):
            nfs_transports.move(transport, address)
        return not _strays(trunk)

    return not _strays(trunk) or (not _needs_further_links(trunk) and wait_until(try_once, 45))


def stop(run: Run, purpose: str) -> None:
    """Only with every transport on its first link, since nothing would take it off another that goes."""
    raise_all(
        f"On this kernel, the connections to {trunk['links'][0]['server']} cannot be told from those of a mount with "
        f"another NFS version, so {SERVICE} is not stopped {purpose}. Unmount that one, and run again."
        for trunk in configured()
        if nfs_transports.is_out_of_sight(trunk)
    )
    spread = [trunk for trunk in configured() if _strays(trunk)]
    raise_all(
        f"{first['server']} does not answer on {first['device']}, so jobs depend on its other links, and {SERVICE} is "
        f"not stopped {purpose}. Check the cable and the VLAN, and run again."
        for first in (trunk["links"][0] for trunk in spread if _needs_further_links(trunk))
    )
    if spread or systemd.active([SERVICE]):
        run.do(f"stop {SERVICE} {purpose}", partial(_stop, spread))


def _stop(spread: list[Trunk]) -> None:
    execute("systemctl", "stop", SERVICE, seconds=240)
    if not all(map(gather, spread)):
        systemd.start(SERVICE)
        raise Fault(f"Not all NFS connections went back to their first link, so {SERVICE} runs on. Run again.")


def release(run: Run, leaving: Iterable[str]) -> None:
    """Before these addresses go. From any other address, the server would refuse a job's requests."""
    going = {address.partition("/")[0] for address in leaving}
    if any(link["client"] in going for trunk in configured() for link in trunk["links"][1:]):
        stop(run, "before a link changes")
