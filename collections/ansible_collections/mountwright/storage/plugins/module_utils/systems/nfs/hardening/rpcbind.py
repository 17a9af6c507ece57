"""rpcbind and rpc.statd listen on every address, and NFS 4 needs neither. They are off unless something needs them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ....core.commands import execute, installed
from ....core.faults import Fault
from ....core.files import OwnedFiles, read
from ....core.options import as_mapping
from ....core.plan.nfs import NfsPart
from ....core.run import Run
from ....core.verdicts import Verdict
from ....host import systemd
from ....host.mount_table import mounts, unescape
from .. import exports, old_versions

_SOCKET, _RPCBIND, _STATD = UNITS = ("rpcbind.socket", "rpcbind.service", "rpc-statd.service")
_SERVER = "nfs-server.service"
# autofs may get its maps from a directory, so we cannot tell which version they ask for.
_DEPENDANTS = ("autofs.service", "ypbind.service", "ypserv.service")
# rpcbind and statd, and what the kernel's NFS registers: nfs, mountd, lockd and ACLs. Those are judged by themselves.
_OWN_PROGRAMS = ("100000", "100024", "100003", "100005", "100021", "100227")
_ROLE = "nfs_hardening"


def _drop_in(unit: str) -> Path:
    return systemd.UNITS / f"{unit}.d/mountwright.conf"


def _condition(unit: str) -> str:
    # Not a mask: this is known to be ours, and fails no unit that requires it.
    return (
        "# Off while this file exists. For NFS 3, put the mount in /etc/fstab, even as noauto, and run site.yml.\n"
        f"[Unit]\nConditionPathExists=!{_drop_in(unit)}\n"
    )


def _declared_mounts() -> Iterator[tuple[str, str, str]]:
    """The path, type and options of those in fstab and in the administrator's units."""
    for fields in map(str.split, read("/etc/fstab").splitlines()):
        if len(fields) > 2 and not fields[0].startswith("#"):
            yield unescape(fields[1]).rstrip("/"), fields[2], "".join(fields[3:4])
    for unit in sorted(systemd.UNITS.glob("*.mount")):
        settings = dict(re.findall(r"^\s*(\w+)[ \t]*=[ \t]*(.*?)\s*$", read(unit), re.MULTILINE))
        yield settings.get("Where", unit.name), settings.get("Type", ""), settings.get("Options", "")


def _old_mounts() -> Iterator[str]:
    live = mounts()
    yield from (f"{mount.path} is mounted with NFS 3" for mount in live if mount.kind == "nfs")
    known = {mount.path for mount in live if mount.kind in ("nfs", "nfs4")}
    for path, kind, text in _declared_mounts():
        options = as_mapping(text.split(","))
        flags = [option[1:] for option in options if re.fullmatch(r"v\d(\.\d)?", option)]
        version = options.get("vers") or options.get("nfsvers") or "".join(flags)
        # One that names no version takes what its server offers.
        if kind == "nfs" and not version.startswith("4") and (version or path not in known):
            yield f"{path} {'is set up for' if version else 'names no version, and may need'} NFS 3"


def _old_server(part: NfsPart, keep_old_versions: bool, in_use: set[str]) -> Iterator[str]:
    versions = read("/proc/fs/nfsd/versions").split()
    if keep_old_versions:
        yield "`keep_old_versions` is set"
    elif part == "server":
        if old_versions.stay_for_other_exports() and not old_versions.version_3_is_off():
            yield "the server's other exports may need NFS 3"
        # With no exports, this run restarts it without NFS 3.
        elif "+3" in versions and systemd.active([_SERVER]) and exports.live_table():
            yield "the NFS server offers version 3 until its next restart"
    elif "-3" not in versions and _SERVER in in_use:
        yield "this host runs an NFS server of its own"


def _registered() -> Iterator[str]:
    # Asking a stopped rpcbind would start it.
    if systemd.active([_RPCBIND]) and installed("rpcinfo"):
        rows = (line.split() for line in execute("rpcinfo", "-s", check=False).text.splitlines())
        for row in (row for row in rows if row and row[0].isdecimal() and row[0] not in _OWN_PROGRAMS):
            yield f"the RPC program {row[0]} is registered"


def why_needed(part: NfsPart, keep_old_versions: bool) -> list[str]:
    in_use = systemd.in_use([*_DEPENDANTS, _SERVER])
    dependants = [f"{unit} is in use" for unit in _DEPENDANTS if unit in in_use]
    return [*_old_server(part, keep_old_versions, in_use), *_old_mounts(), *dependants, *_registered()]


def converge(run: Run, part: NfsPart, keep_old_versions: bool, staged: bool) -> None:
    files = OwnedFiles(run, _ROLE)
    is_off = part != "none" and not why_needed(part, keep_old_versions)
    edited = [
        files.write(_drop_in(unit), _condition(unit)) if is_off else files.remove(_drop_in(unit)) for unit in UNITS
    ]
    if staged or not installed("rpcbind"):
        return
    if any(edited) or (is_off and systemd.has_missed_changes(UNITS)):
        systemd.reload(run)
    if is_off:
        _stop(run)
    elif part != "none":
        _start(run, serves=keep_old_versions)


def _stop(run: Run) -> None:
    if running := sorted(systemd.active(UNITS)):
        run.command(f"stop {', '.join(running)}, which NFS 4 does not need", "systemctl", "stop", "--", *running)
        if not run.check_mode and (running := sorted(systemd.active(UNITS))):
            raise Fault(f"{running[0]} runs again. See what starts it with `systemctl status {running[0]}`.")


def _start(run: Run, serves: bool) -> None:
    """One that the administrator has disabled stays so. A client's first NFS 3 mount starts rpc.statd itself."""
    wanted = [_SOCKET, _STATD] if serves and installed("rpc.statd") else [_SOCKET]
    if systemd.is_enabled(_SOCKET) and (stopped := [unit for unit in wanted if not systemd.active([unit])]):
        run.do(f"start {', '.join(stopped)}, for NFS 3", partial(systemd.start, *stopped))


def check(part: NfsPart, keep_old_versions: bool) -> Verdict:
    files, reasons = OwnedFiles(Run(check_mode=True), _ROLE), why_needed(part, keep_old_versions)
    is_off = [files.is_current(_drop_in(unit), _condition(unit)) for unit in UNITS]
    if reasons and any(is_off):
        return "warning", f"rpcbind is off, though {reasons[0]}. Run site.yml to turn it on."
    if reasons:
        return "ok", f"left on, since {reasons[0]}"
    if running := sorted(systemd.active(UNITS)):
        return "warning", f"{running[0]} listens on every address, and nothing here needs it. Run site.yml."
    if not all(is_off):
        return "warning", "rpcbind may start at the next boot, and nothing here needs it. Run site.yml."
    return "ok", "off, with rpc.statd"
