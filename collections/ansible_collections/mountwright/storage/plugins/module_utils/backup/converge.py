"""A host's backup: restic, our job with its timer, and each share's repository. No backup is ever removed here."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import partial

from ..core.commands import execute, installed
from ..core.faults import Fault
from ..core.files import Opaque, OwnedFiles, keep_opaque
from ..core.plan.backup import BackedUp, BackupHost
from ..core.run import Run
from ..host import packages, systemd
from ..host.own_units import OwnUnit
from . import cephfs, keeping, origin, restic, state
from .config import Config, as_planned
from .places import CACHE, CONFIG, PROGRAM, SERVICE, TIMER, url_of

_INTERPRETER = b"#!/usr/bin/python3 -I\n"


def converge(
    run: Run,
    planned: BackupHost | None,
    secrets: str,
    files: dict[str, str],
    names: list[str],
    staged: bool,
    build_program: Callable[[], bytes],
) -> None:
    owned = OwnedFiles(run, "backup")
    if not planned:
        remove(owned)
        return
    config, sealed = Config(planned, json.loads(secrets)), secrets.encode()
    packages.converge(run, names, start_services=False)
    # First, so that a wrong password or address leaves the working ones in place. Otherwise the target may be away.
    if not staged:
        keeping.require_volumes(run, planned)
        is_changed = not keeping.are_current(planned, sealed) or not owned.is_current(CONFIG, config.text)
        _open_repositories(run, config, is_changed)
    # A staged host's volumes may not be there yet.
    if not (staged and planned["secrets_on"]):
        keeping.write(run, planned, sealed)
    keeping.remove_former(run, _volumes_with_secrets(), planned)
    keep_opaque(run, PROGRAM, Opaque(_INTERPRETER + build_program(), 0o755))
    units = {systemd.UNITS / SERVICE: files["service"], systemd.UNITS / TIMER: files["timer"]}
    OwnUnit(owned, TIMER).keep({CONFIG: config.text, **units}, staged)
    _forget_others(run, [each["share"] for each in planned["shares"]])


def _volumes_with_secrets() -> list[str]:
    """As the last run left them."""
    try:
        return as_planned()["secrets_on"]
    except (Fault, KeyError):
        return []


def _open_repositories(run: Run, config: Config, is_changed: bool) -> None:
    target, shares = config.planned["target"], config.planned["shares"]
    new = [each for each in shares if not state.of(each["share"], url_of(target, each["share"]))]
    if installed(restic.PROGRAM):
        _require_access(run, config, shares if is_changed else new)
    for share in new:
        change = f"set up the backup of {share['share']} at {url_of(target, share['share'])}"
        run.do(change, partial(_begin, run, config, share))


def _require_access(run: Run, config: Config, shares: list[BackedUp]) -> None:
    try:
        for share in shares:
            with restic.opened(config.planned["target"], config.secrets, share["share"]) as repository:
                repository.identity()
    except Fault as fault:
        if isinstance(fault, restic.WrongPassword) or CONFIG.exists() or not run.check_mode:
            raise
        run.warn(f"The run will stop here, unless all that is missing is a link that it makes first: {fault}")


def _begin(run: Run, config: Config, share: BackedUp) -> None:
    with restic.opened(config.planned["target"], config.secrets, share["share"]) as repository:
        try:
            origin.confirm(cephfs.located(share), repository)
            state.update(share["share"], repository.url, {})
        except origin.Held as held:
            state.update(share["share"], repository.url, {"held": str(held)})
            run.warn(str(held))


def _forget_others(run: Run, wanted: list[str]) -> None:
    for share in state.shares():
        if share not in wanted:
            run.do(f"stop backing up {share}", partial(state.forget, share))
            run.warn(
                f"This host no longer backs up {share}. Its repository stays as it is, and `mountwright restore SHARE "
                f"--former-name {share}` reads it."
            )


def remove(owned: OwnedFiles) -> None:
    run = owned.run
    # It is `activating` for as long as it runs, and would write its state again.
    if systemd.is_running() and execute("systemctl", "is-active", SERVICE, check=False).text.strip() == "activating":
        run.command(f"stop {SERVICE}", "systemctl", "stop", SERVICE)
    OwnUnit(owned, TIMER).remove([systemd.UNITS / TIMER, systemd.UNITS / SERVICE])
    keeping.remove_former(run, _volumes_with_secrets(), None)
    keep_opaque(run, PROGRAM, None)
    _forget_others(run, [])
    if CACHE.exists():
        run.command(f"remove {CACHE}", "rm", "-rf", "--one-file-system", "--", str(CACHE), seconds=1800)
    owned.remove(CONFIG)  # last, since it is how the next run knows that something is left
