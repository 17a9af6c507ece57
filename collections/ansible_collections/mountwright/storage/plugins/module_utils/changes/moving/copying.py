"""The passes of rsync. Sizes and times can deceive, so each file is also compared by content once after it changes."""

from __future__ import annotations

import gzip
import os
import uuid
from dataclasses import dataclass
from pathlib import Path

from ...core.commands import Output, execute
from ...core.faults import Fault
from . import access
from .route import LISTING, Route, draft, is_local, workshop

_SCOPE = "mountwright-move-copy"
_LIVE_SECONDS = 14 * 86400
_PARTIAL, _VANISHED = 23, 24
# XFS shows ACLs a second time as attributes of its own. Any such filter ends rsync's own for `system`.
_ATTRIBUTES = ("--acls", "--xattrs", "--filter=-x system.*", "--filter=-x trusted.SGI_ACL_*")
_UNCOMPARED = """
set -e; export LC_ALL=C
gzip -df listing.gz
sort -z -T . -o listing listing
touch compared
comm -z -13 compared listing >changed
cut -z -d ' ' -f 3- changed >uncompared
"""


def stop() -> None:
    """The rsync of a run that was killed."""
    execute("systemctl", "stop", f"{_SCOPE}-*.scope", check=False, seconds=300)


def listed(path: str, found: os.stat_result) -> bytes:
    """A file's line in the source's listing. Nobody can write to a file and keep its inode and time of change."""
    return b"%d %d ./%s\0" % (found.st_ino, found.st_ctime_ns, os.fsencode(path))


def open_listing() -> gzip.GzipFile:
    LISTING.parent.parent.mkdir(mode=0o700, exist_ok=True)
    LISTING.parent.mkdir(exist_ok=True)
    return gzip.GzipFile(LISTING, "wb", compresslevel=1)


@dataclass(frozen=True)
class Copier:
    route: Route
    host_key: str
    is_last: bool

    def copy(self) -> None:
        work = workshop(self.route)
        self._require(self.fetch("notes", work, "--ignore-times"))
        execute("sh", "-c", _UNCOMPARED, cwd=str(work), seconds=self._seconds)
        self._mirror("--delete")
        self._mirror("--checksum", "--from0", f"--files-from={work / 'uncompared'}", "--ignore-missing-args")
        # Before it counts as compared, or a power cut could leave files that only look whole.
        execute("sync", "--file-system", str(work), seconds=self._seconds)
        (work / "listing").replace(work / "compared")

    def differences(self) -> list[str]:
        """In any name, type, size, time, owner, mode, link or attribute."""
        compare = ("--delete", "--dry-run", "--out-format=%i %n")
        if not self._mirror(*compare).text:
            return []
        # A file that was replaced for its contents has changed its folder's time, or left a hard link behind.
        self._mirror("--delete")
        return self._mirror(*compare).text.splitlines()

    def fetch(self, module: str, into: Path, *options: str) -> Output:
        origin = f"{access.folders(self.route)[module]}/"
        if not is_local(self.route):
            origin = f"{self.route['source']['address']}::{module}/"
            options += (f"--rsh={access.remote_shell(self.route, self.host_key)}",)
        scope = ("systemd-run", "--quiet", "--scope", "--collect", f"--unit={_SCOPE}-{uuid.uuid4().hex}")
        recursion = () if any(each.startswith("--files-from") for each in options) else ("--recursive",)
        words = ("rsync", "--no-motd", *recursion, *options, origin, f"{into}/")
        return execute(*scope, *words, seconds=self._seconds, check=False)

    @property
    def _seconds(self) -> int:
        return self.route["pause_seconds"] if self.is_last else _LIVE_SECONDS

    def _mirror(self, *options: str) -> Output:
        # BeeGFS keeps whole seconds, and no attributes.
        exact = ("--omit-link-times",) if self.route["to_beegfs"] else ("--modify-window=-1", *_ATTRIBUTES)
        options = ("--archive", "--hard-links", "--sparse", "--numeric-ids", "--whole-file", *exact, *options)
        output = self.fetch("share", draft(self.route), *options)
        # A file that turns into a folder under rsync's hands is such an error, and the next pass copies it.
        if output.code == _PARTIAL and not self.is_last:
            output = self.fetch("share", draft(self.route), *options)
        return self._require(output)

    def _require(self, output: Output) -> Output:
        if output.code and (self.is_last or output.code != _VANISHED):
            raise Fault(f"rsync ended with status {output.code}: {output.complaint} The share stays where it is.")
        return output
