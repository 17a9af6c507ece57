"""A client's trunks: installing the service that keeps them, and reading what each link carries."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ...core import packing
from ...core.commands import wait_until
from ...core.files import Opaque, OwnedFiles, keep_opaque
from ...core.options import as_mapping
from ...core.plan.nfs import Trunk
from ...core.plan.shares import NfsMount
from ...core.run import Run
from ...core.verdicts import Verdict
from ...host import systemd
from ...net import nfs_transports, trunk_service
from ...net.trunk_service import REPORT, REQUEST, SERVICE, SETTINGS
from . import nfs_state, trunk_watcher

_PROGRAM = Path("/usr/local/lib/mountwright/trunk.pyz")
_TARGET = "multi-user.target"
_UNIT = f"""\
[Unit]
Description=Spread NFS connections over the storage links that work
After=network.target
StartLimitIntervalSec=0

[Service]
ExecStart=/usr/bin/python3 -I {_PROGRAM}
# With nobody to move them off a dead link, connections are safest all on one.
ExecStopPost=/usr/bin/python3 -I {_PROGRAM} gather
RuntimeDirectory={REPORT.parent.name}
Restart=always
RestartSec=5

[Install]
WantedBy={_TARGET}
"""


def trunks_of(mounts: Sequence[NfsMount]) -> list[Trunk]:
    """One for each server that is reached by several links."""
    found: dict[str, Trunk] = {}
    for mount in mounts:
        if links := mount.get("trunk"):
            found[links[0]["server"]] = {"version": as_mapping(mount["options"])["vers"], "links": links}
    return [found[server] for server in sorted(found)]


def converge(run: Run, trunks: list[Trunk], staged: bool) -> None:
    files, unit = OwnedFiles(run, "nfs_client"), systemd.UNITS / SERVICE
    if not trunks:
        _remove(files, unit)
        return
    texts = {SETTINGS: json.dumps(trunks, indent=2, sort_keys=True) + "\n", unit: _UNIT}
    program = Opaque(packing.program(trunk_watcher), 0o644)
    is_outdated = not program.is_at(_PROGRAM) or not all(files.is_current(*each) for each in texts.items())
    # First, since only the old settings say where its connections are.
    if is_outdated:
        trunk_service.stop(run, "for its new settings")
    keep_opaque(run, _PROGRAM, program)
    files.write(SETTINGS, texts[SETTINGS])
    if files.write(unit, _UNIT) or systemd.has_missed_changes([SERVICE]):
        systemd.reload(run)
    systemd.enable(run, SERVICE, _TARGET)
    if staged:
        return
    if is_outdated or not systemd.active([SERVICE]):
        run.do(f"start {SERVICE}", partial(systemd.start, SERVICE))
    if not run.check_mode:
        _read_back(run, trunks)


def _remove(files: OwnedFiles, unit: Path) -> None:
    if not files.owns(unit) and not _PROGRAM.exists():
        return
    trunk_service.stop(files.run, "because no server has several links")
    systemd.disable(files.run, SERVICE, _TARGET)
    if files.remove(unit):
        systemd.reload(files.run)
    files.remove(SETTINGS)
    keep_opaque(files.run, _PROGRAM, None)


def _read_back(run: Run, trunks: list[Trunk]) -> None:
    """A link that is left out costs speed and no job, so it fails no run."""
    if all(map(_is_spread, trunks)):
        return
    REQUEST.parent.mkdir(exist_ok=True)
    REQUEST.touch()  # the server may have just begun to export to that link
    wait_until(lambda: not REQUEST.exists() and REPORT.exists(), 180)
    for trunk in trunks:
        status, detail = check(trunk, 10)
        if status == "warning":
            run.warn(detail)


def _is_spread(trunk: Trunk) -> bool:
    addresses = nfs_transports.addresses_of(trunk)
    at_work = [each for each in nfs_transports.transports_of(trunk) if not each.is_offline]
    return len(at_work) >= len(addresses) and not nfs_transports.moves(at_work, addresses)


def _unconnected(trunk: Trunk) -> list[str]:
    """Addresses to which connections are tried, and none is up."""
    transports = nfs_transports.transports_of(trunk)
    tried = {each.address for each in transports if each.is_connecting}
    return sorted(tried - {each.address for each in transports if each.is_connected})


def _lacks_room(trunk: Trunk) -> bool:
    return any(nfs_state.lacks_room(mount, len(trunk["links"])) for mount in nfs_transports.mounts_on(trunk))


def check(trunk: Trunk, patience: int) -> Verdict:
    """Never a fault: jobs go on, and a scheduler takes a host with a fault out of service."""
    addresses = nfs_transports.addresses_of(trunk)
    if not nfs_transports.mounts_on(trunk):
        return "unchecked", f"Nothing of {addresses[0]} is mounted."
    if not systemd.active([SERVICE]) or not systemd.is_enabled(SERVICE):
        return "warning", f"{SERVICE} is not active and enabled, so a dead link would stop jobs. Run site.yml."

    def known() -> dict[str, str]:
        return {address: why for address, why in trunk_service.obstacles().items() if address in addresses}

    # The shares may have been mounted just now.
    wait_until(lambda: _is_spread(trunk) or _lacks_room(trunk) or known(), patience)
    if not (transports := nfs_transports.transports_of(trunk)):
        fix = "Before Linux 6.5, it must have no mount of another NFS version."
        return "warning", f"The connections to {addresses[0]} are not found in /sys/kernel/sunrpc. {fix}"
    counts = Counter(each.address for each in transports if not each.is_offline)
    spread = ", ".join(f"{counts[link['server']]} to {link['server']} on {link['device']}" for link in trunk["links"])
    silent = [link["server"] for link in trunk["links"] if not nfs_transports.carries_frames(link)]
    if left_out := dict.fromkeys(silent, "it does not answer") | known():
        reasons = " ".join(f"{address} is left out: {why}." for address, why in left_out.items())
        return "warning", f"Connections: {spread}. {reasons}"
    if _lacks_room(trunk):
        fix = "More need a new mount, which comes with the next boot, or the next run that finds the shares idle."
        return "warning", f"Connections: {spread}. {fix}"
    if not _is_spread(trunk):
        return "warning", f"Connections: {spread}, which is uneven. See `journalctl -u {SERVICE}`."
    if not wait_until(lambda: not _unconnected(trunk), patience) and (stuck := _unconnected(trunk)):
        return "warning", f"Connections: {spread}. None to {stuck[0]} comes up. Check that server's NFS listener."
    return "ok", f"connections: {spread}"
