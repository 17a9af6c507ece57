"""The exporter, the collector and Prometheus, as units of our own beside the distribution's."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from .. import firewall, packages, systemd
from ..commands import wait_until
from ..faults import Fault
from ..files import OwnedFiles, replace
from ..run import Run
from ..verdicts import verdict_of
from . import checks, program
from .places import COLLECTOR, CONFIGS, EXPORTER, METRICS, PLAN, PROGRAM, PROMETHEUS, TIMER

_FILES = {
    TIMER: [systemd.UNITS / TIMER, systemd.UNITS / COLLECTOR, PLAN],
    EXPORTER: [systemd.UNITS / EXPORTER],
    PROMETHEUS: [systemd.UNITS / PROMETHEUS, *(CONFIGS / f"{name}.yml" for name in ("prometheus", "targets", "rules"))],
}
_START_SECONDS = 180


def converge(run: Run, planned: dict[str, Any], files: dict[str, str], names: list[str]) -> None:
    """`planned` is what the collector compares the host with, and `files` has each text by its file's name."""
    own, staged = planned["plan"]["monitoring"], planned["plan"]["staged"]
    texts = {**files, PLAN.name: json.dumps(planned, sort_keys=True) + "\n"}
    keep = partial(_keep, OwnedFiles(run, "monitoring"), staged)
    if own:
        _install(run, names)
    _keep_program(run, wanted=bool(own))
    if keep(TIMER, texts if own else None) or (own and not staged and not METRICS.exists()):
        run.do("collect the first figures", partial(systemd.start, COLLECTOR, seconds=300))
    keep(EXPORTER, texts if own else None)
    keep(PROMETHEUS, texts if own and own["prometheus"] else None)
    peers, ports = (own["exporter"]["peers"], [(own["exporter"]["port"], "tcp")]) if own else ([], [])
    if not staged:
        firewall.keep_if_active(run, peers, ports, "mountwright monitoring")
    for _, _, check in () if staged or run.check_mode else checks.of_host(own):
        _await(check)


def _install(run: Run, names: list[str]) -> None:
    """The packaged units listen on every address, so one that we bring in never starts. An earlier one stays."""
    for name in packages.missing(names):
        if not os.path.lexists(unit := systemd.UNITS / f"{name}.service"):
            run.do(f"mask {unit.name}", partial(unit.symlink_to, os.devnull))
    packages.converge(run, names, start_services=False)


def _keep_program(run: Run, wanted: bool) -> None:
    found = PROGRAM.read_bytes() if PROGRAM.exists() else None
    if wanted and (packed := program.build()) != found:
        run.do(f"write {PROGRAM}", partial(replace, PROGRAM, packed, 0o644))
    elif found and not wanted:
        run.do(f"remove {PROGRAM}", PROGRAM.unlink)


def _keep(owned: OwnedFiles, staged: bool, unit: str, texts: dict[str, str] | None) -> bool:
    """Whether it was started. It stops before its files change, so an interrupted run leaves none with old settings."""
    run, target = owned.run, "timers.target" if unit == TIMER else "multi-user.target"
    paths: list[Path] = _FILES[unit]
    is_running = bool(systemd.active([unit]))
    if is_running and not (texts and all(owned.is_current(path, texts[path.name]) for path in paths)):
        run.command(f"stop {unit}", "systemctl", "stop", unit)
        is_running = False
    if not texts:
        systemd.disable(run, unit, target)
        if [path for path in paths if owned.remove(path)]:
            systemd.reload(run)
        return False
    for path in paths:
        owned.write(path, texts[path.name])
    systemd.enable(run, unit, target)
    if is_running or staged:
        return False
    systemd.reload(run)
    run.do(f"start {unit}", partial(systemd.start, unit))
    return True


def _await(check: Callable[[], checks.Verdict]) -> None:
    if not wait_until(lambda: verdict_of(check)[0] != "fault", _START_SECONDS, pause=2):
        raise Fault(verdict_of(check)[1])
