"""A client's pause. Its automount stays, and the mount waits behind a unit of ours, so programs only block."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import TypedDict

from ...core.commands import execute, wait_until
from ...core.faults import Fault, TimedOut, raise_all
from ...core.files import OwnedFiles
from ...core.run import Run
from ...host import mount_table, systemd
from ...host.automounts import Automounts
from ...host.mount_table import mounted_at
from ...host.mount_users import holders, other_mounts_of
from ...host.unit_names import unit_name
from ...systems.nfs import trial_mount
from .route import GATE

# It is starting for as long as it sleeps, and systemd starts no mount before it has finished.
_GATE_UNIT = """\
[Unit]
Description=Pause while a share moves
DefaultDependencies=no
Before={mounts}

[Service]
Type=oneshot
ExecStart=/bin/sleep {seconds}
SuccessExitStatus=TERM
"""
_ROLES = {"beegfs": "beegfs_client", "cephfs": "ceph_client"}
_UNMOUNT_SECONDS = 60
_GRACE_SECONDS = 900
"""The pause outlasts the server's, so that whoever waits finds an export."""


class NewMount(TypedDict):
    type: str
    path: str
    source: str
    options: list[str]
    fallback_options: list[str] | None
    files: dict[str, str]


def _in_use(mounts: dict[str, str]) -> list[str]:
    return [
        f"{path} is in use by {', '.join(users[:8])}. An open file cannot follow a share, and nothing is forced. "
        "The copy is kept: run again when that work is done, or with --wait."
        for path, source in mounts.items()
        if (users := [*(holders(path) if mounted_at(path) else ()), *other_mounts_of(source, path)])
    ]


def require_route(mounts: list[NewMount]) -> None:
    """Not by the NFS port, which a firewall opens only once the server has a share for this host."""
    raise_all(
        f"{address} does not answer, so this host would lose the share. Check the cable and the VLAN."
        for address in sorted({each["source"].partition(":")[0] for each in mounts if each["type"] == "nfs"})
        if execute("ping", "-n", "-c", "1", "-w", "10", address, check=False).code
    )


def await_idle(mounts: dict[str, str], seconds: int) -> None:
    """Before any client is paused. `mounts` has each mount point's source."""
    if not wait_until(lambda: not _in_use(mounts), seconds, pause=1):
        raise_all(_in_use(mounts))


def pause(run: Run, mounts: dict[str, str], seconds: int) -> None:
    units = " ".join(unit_name(path, "mount") for path in mounts)

    def close_gate() -> None:
        GATE.write_text(_GATE_UNIT.format(mounts=units, seconds=seconds + _GRACE_SECONDS))
        execute("systemctl", "daemon-reload", seconds=120)
        execute("systemctl", "start", "--no-block", GATE.name)

    devices = {mount.device for path in mounts if (mount := mounted_at(path))}
    run.do(f"make programs wait at {', '.join(mounts)}", close_gate)
    for path in mounts:
        if not wait_until(partial(_try_to_unmount, path), _UNMOUNT_SECONDS, pause=0.05):
            raise_all(_in_use(mounts))
            raise Fault(f"{path} was never idle for {_UNMOUNT_SECONDS} s. The copy is kept: run again later.")
    raise_all(_in_use(mounts))
    # The shares of one volume have one superblock, and only the last unmount flushes that.
    if any(mount.device in devices for mount in mount_table.mounts()):
        execute("sync", seconds=600)


def _try_to_unmount(path: str) -> bool:
    if mounted_at(path):
        with suppress(TimedOut):
            execute("umount", "--no-canonicalize", "--internal-only", path, check=False)
    return not mounted_at(path)


def repoint(run: Run, mounts: list[NewMount]) -> None:
    """Without stopping the automount, which would fail all who wait. What is still mounted is left to site.yml."""
    old = Automounts(OwnedFiles(run, "nfs_client"), ("mount", "automount", "read_ahead"))
    has_changed = False
    for mount in (each for each in mounts if each["path"] in old.paths() and not mounted_at(each["path"])):
        path, texts = mount["path"], mount["files"]
        if mount["type"] == "nfs":
            is_on_tcp = mount["fallback_options"] and trial_mount.missing_part(mount["source"], mount["options"], True)
            has_changed |= old.write(path, {**texts, "mount": texts["fallback" if is_on_tcp else "mount"]})
        else:
            for unit in old.of(path).values():
                old.files.remove(unit)
            has_changed |= Automounts(OwnedFiles(run, _ROLES[mount["type"]]), ("mount", "automount")).write(path, texts)
    if has_changed or is_paused():
        systemd.reload(run)


def is_paused() -> bool:
    return GATE.exists()


def resume(run: Run) -> None:
    def open_gate() -> None:
        execute("systemctl", "stop", GATE.name, check=False)
        GATE.unlink()

    if is_paused():
        run.do("let the waiting programs go on", open_gate)
