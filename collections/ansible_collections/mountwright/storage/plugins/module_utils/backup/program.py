"""`mountwright-backup` on a host: the timer's job, and restic with a share's repository and secrets."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial

from ..core.commands import wait_until
from ..core.faults import Fault
from ..core.plan.backup import BackedUp, BackupHost
from ..host.mount_table import mounted_at
from . import cephfs, job, keeping, lustre, restic, state
from .config import Config, as_planned
from .places import url_of

_BOOT_SECONDS = 900
"""The timer makes up for a missed run at boot, when a volume may still be waiting for Tang, or Ceph be starting."""


def main() -> None:
    parser = argparse.ArgumentParser(prog="mountwright-backup")
    verbs = parser.add_subparsers(dest="verb", required=True)
    verbs.add_parser("run", help="back up and prove these shares, or all").add_argument("shares", nargs="*")
    by_hand = verbs.add_parser("restic", help="run restic on the repository of a share")
    by_hand.add_argument("share")
    by_hand.add_argument("words", nargs=argparse.REMAINDER)
    given = parser.parse_args()
    try:
        planned = as_planned()
        sys.exit(_run(planned, given.shares) if given.verb == "run" else _restic(planned, given.share, given.words))
    except (Fault, OSError) as error:
        sys.exit(str(error))


def _run(planned: BackupHost, names: list[str]) -> bool:
    """Whether any failed. One that does keeps no other from its backup."""
    shares = {each["share"]: each for each in planned["shares"]}
    if unknown := [name for name in names if name not in shares]:
        raise Fault(f"This host does not back up {unknown[0]}. Its shares are {', '.join(shares)}.")
    has_failed = False
    for name in names or shares:
        wait_until(partial(_is_open, planned, shares[name]), _BOOT_SECONDS - time.clock_gettime(time.CLOCK_BOOTTIME))
        failures = _back_up(planned, shares[name])
        print(f"{name}: {' '.join(failures) or 'backed up'}", flush=True)
        has_failed |= bool(failures)
    return has_failed


def _is_open(planned: BackupHost, share: BackedUp) -> bool:
    with suppress(Fault):  # the job tells of it
        cephfs.located(share)  # which mounts CephFS
        lustre.wake(share)
    return bool(mounted_at(share["volume"])) and not keeping.is_locked_away(planned)


def _back_up(planned: BackupHost, share: BackedUp) -> list[str]:
    try:
        config = Config.of(planned)
    except Fault as fault:
        state.update(share["share"], url_of(planned["target"], share["share"]), {"backup_error": str(fault)})
        return [str(fault)]
    return job.back_up(config, share)


def _restic(planned: BackupHost, share: str, words: list[str]) -> int:
    with restic.opened(planned["target"], keeping.load(planned), share) as repository:
        return subprocess.call(repository.command(*words), env={**os.environ, **repository.environment})
