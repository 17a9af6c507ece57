"""Files of ours that are no longer as a run left them. Most such edits would only show at the next boot."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..core.files import CHECKSUMS, MARKER, Checksum, forget, read, remember
from ..core.run import Run
from ..core.verdicts import Verdict
from ..core.wording import for_some
from ..net import own_netplan
from ..people.logins import KEYS

_SEARCHED = ("/etc", "/usr/local/lib/mountwright", "/usr/local/share/ca-certificates")
_MOST_NAMED = 8
_WRITTEN_ONCE = ("/etc/sudoers.d/mountwright", "/etc/cloud/cloud.cfg.d/99-mountwright.cfg")
"""By enrolment. site.yml would not put them back, and to delete the first would cost the administrator their sudo."""


def check() -> Verdict:
    known = _checksums()
    if wrong := [said for checksum in known.values() if (said := _complaint(checksum))]:
        rest = f"; and {len(wrong) - _MOST_NAMED} more" if len(wrong) > _MOST_NAMED else ""
        fix = "Put what you want in the inventory, and run site.yml. Delete a file that it does not put back."
        return "fault", f"{'; '.join(wrong[:_MOST_NAMED])}{rest}. {fix}"
    if unknown := _without_checksum(known):
        return "unchecked", f"{for_some('No run has noted a checksum of', unknown)}. A whole run of site.yml does."
    if not known:
        return "unchecked", "No run has noted a file of ours on this host."
    return "ok", f"all {len(known)} are as the last run left them"


def settle(run: Run) -> None:
    """After a whole run, when every file that the plan calls for is as it should be.

    What is gone then, or was taken over, is no longer ours. What has no checksum is a file that no role had to touch.
    """
    known = _checksums()
    for checksum in list(known.values()):
        if not os.path.lexists(checksum.path) or _has_lost_marker(checksum):
            forget(run, checksum.path)
            del known[checksum.path]
    keys = [str(path) for path in KEYS.glob("*") if path.is_file() and str(path) not in known]
    for path in [*_without_checksum(known), *keys]:
        remember(run, Checksum.as_found(Path(path)))


def _checksums() -> dict[str, Checksum]:
    found = filter(None, map(Checksum.load, CHECKSUMS.glob("*.json")))
    return {each.path: each for each in sorted(found, key=lambda each: each.path) if each.path not in _WRITTEN_ONCE}


def _has_lost_marker(checksum: Checksum) -> bool:
    if not checksum.has_marker or own_netplan.is_rewritten(Path(checksum.path)):
        return False
    return os.path.lexists(checksum.path) and not read(checksum.path).startswith(MARKER)


def _complaint(checksum: Checksum) -> str | None:
    if _has_lost_marker(checksum):
        return f"{checksum.path} has lost its first line, so no run replaces it"
    if own_netplan.is_rewritten(path := Path(checksum.path)) and own_netplan.says_what_was_written():
        checksum = replace(checksum, sha256=Checksum.as_found(path).sha256)
    difference = checksum.difference()
    return difference and f"{checksum.path} {difference}"


def marked_files() -> list[str]:
    return [path for folder in _SEARCHED for path in _plain_files(folder) if _is_marked(path)]


def _without_checksum(known: dict[str, Checksum]) -> list[str]:
    """A copy that an editor or a person left beside a file, under a longer name, does not count."""
    unknown = sorted(path for folder in _SEARCHED for path in _plain_files(folder) if path not in known)
    marked = [path for path in unknown if not path.startswith(_WRITTEN_ONCE) and _is_marked(path)]
    ours = [*known, *marked]
    return [path for path in marked if not any(path != other and path.startswith(other) for other in ours)]


def _plain_files(folder: str) -> Iterator[str]:
    with suppress(FileNotFoundError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith("."):
                continue
            if entry.is_dir(follow_symlinks=False):
                yield from _plain_files(entry.path)
            elif entry.is_file(follow_symlinks=False):
                yield entry.path


def _is_marked(path: str) -> bool:
    with suppress(OSError), open(path, "rb") as file:
        return file.read(len(MARKER)) == MARKER.encode()
    return False
