"""A client's automounts, of any kind of share: their units, arming and withdrawing. Nothing is unmounted by force."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..core.commands import execute
from ..core.faults import TimedOut, raise_all
from ..core.files import OwnedFiles, read
from ..core.run import Run
from . import systemd
from .mount_table import mounted_at
from .mount_users import holders
from .unit_names import read_ahead_service, unit_name

_TARGET = "remote-fs.target"


@dataclass(frozen=True)
class Automounts:
    """Those of one role."""

    files: OwnedFiles
    kinds: Sequence[str]
    """The units of each. The first is written first and removed last, so it is the one that they are found by."""

    def paths(self) -> list[str]:
        units = self.files.within(systemd.UNITS, f"*.{self.kinds[0]}")
        return [re.findall(r"^Where=(.*)$", read(unit), re.MULTILINE)[0] for unit in units]

    def of(self, path: str) -> dict[str, Path]:
        return {
            kind: systemd.UNITS / (read_ahead_service(path) if kind == "read_ahead" else unit_name(path, kind))
            for kind in self.kinds
        }

    def require_free(self, path: str) -> None:
        for unit in self.of(path).values():
            self.files.require_free(unit)

    def is_current(self, path: str, texts: Mapping[str, str]) -> bool:
        return all(self.files.is_current(unit, texts[kind]) for kind, unit in self.of(path).items())

    def write(self, path: str, texts: Mapping[str, str]) -> bool:
        written = [self.files.write(unit, texts[kind]) for kind, unit in self.of(path).items()]
        return any(written)

    def enable(self, path: str) -> None:
        systemd.enable(self.files.run, unit_name(path, "automount"), _TARGET)

    def withdraw(self, path: str, staged: bool) -> None:
        run = self.files.run
        if not staged:
            disarm(run, path, "because it left the inventory")
        systemd.disable(run, unit_name(path, "automount"), _TARGET)
        for unit in reversed(self.of(path).values()):
            self.files.remove(unit)
        systemd.reload(run)


def keep_private(run: Run, folder: Path) -> None:
    """For the folder above a mount that only root may reach."""

    def make_private() -> None:
        folder.mkdir(parents=True, exist_ok=True)
        folder.chmod(0o700)

    if not folder.exists() or folder.stat().st_mode & 0o077:
        run.do(f"keep {folder} to root", make_private)


def arm(path: str) -> None:
    """And mount it at once, so that a failure shows in this run."""
    systemd.start(unit_name(path, "automount"), unit_name(path, "mount"), seconds=180)


def armed(paths: Sequence[str]) -> set[str]:
    by_unit = {unit_name(path, "automount"): path for path in paths}
    return {by_unit[unit] for unit in systemd.active(list(by_unit))}


def why_not_armed(path: str, armed_now: set[str] | None = None) -> str | None:
    """Now, or after a reboot. `armed_now` is what `armed` has said of several paths at once."""
    unit = unit_name(path, "automount")
    if path in (armed([path]) if armed_now is None else armed_now) and systemd.is_enabled(unit):
        return None
    return f"{unit} is not active and enabled. Run site.yml."


def unmount(run: Run, paths: list[str], purpose: str) -> None:
    """All of them, or none."""
    mounted = [path for path in paths if mounted_at(path)]
    raise_all(
        f"{path} must be unmounted {purpose}, but is in use by {', '.join(users[:8])}. "
        "It is never forced: end that work, and run again."
        for path in mounted
        if (users := holders(path))
    )
    for path in mounted:
        run.do(f"unmount {path}", partial(_unmount, path))


def _unmount(path: str) -> None:
    try:
        # Not through systemd, which would first stop every service that requires the mount.
        execute("umount", "--no-canonicalize", "--internal-only", path, seconds=60)
    except TimedOut:
        # The kernel detaches a mount first, and then waits to take leave of a server that may be gone.
        if mounted_at(path):
            raise


def disarm(run: Run, path: str, purpose: str) -> None:
    # First, because stopping an automount detaches a busy mount instead of failing.
    unmount(run, [path], purpose)
    if systemd.active([automount := unit_name(path, "automount")]):
        run.command(f"stop {automount}", "systemctl", "stop", automount)
