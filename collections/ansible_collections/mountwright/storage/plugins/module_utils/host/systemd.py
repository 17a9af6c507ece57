"""Units: their state, enabling and starting."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from ..core.commands import execute, installed
from ..core.faults import Fault
from ..core.run import Run

UNITS = Path("/etc/systemd/system")
_NOISE = re.compile(r"\s*($|\d+: \S+:\d+:|API: |Time: |DeploymentID: )")


def is_running() -> bool:
    return Path("/run/systemd/system").is_dir()


def active(units: Sequence[str]) -> set[str]:
    if not units or not is_running():
        return set()
    states = execute("systemctl", "is-active", "--", *units, check=False).text.split()
    return {unit for unit, state in zip(units, states) if state == "active"}


def is_enabled(unit: str) -> bool:
    return execute("systemctl", "is-enabled", "--", unit, check=False).code == 0


def in_use(units: Sequence[str]) -> set[str]:
    """Those that are active or enabled."""
    running = active(units)
    others = [unit for unit in units if unit not in running and installed("systemctl")]
    if len(others) > 1:
        # It succeeds if any is enabled, but before version 253 it stops at the first that is not installed.
        together = execute("systemctl", "is-enabled", "--", *others, check=False)
        if len(states := together.text.split()) == len(others):
            if together.code:
                return running
            running |= {unit for unit, state in zip(others, states) if state == "enabled"}
            others = [unit for unit, state in zip(others, states) if state not in ("enabled", "disabled", "not-found")]
    return running | set(filter(is_enabled, others))


def reload(run: Run) -> None:
    if is_running():
        run.command("reload systemd's units", "systemctl", "daemon-reload")


def has_missed_changes(units: Sequence[str]) -> bool:
    """After a run that ended between writing a unit and reloading."""
    if not units or not is_running():
        return False
    return "yes" in execute("systemctl", "show", "--value", "--property=NeedDaemonReload", "--", *units).text.split()


def enable(run: Run, unit: str, target: str) -> bool:
    """By the link itself, which also works in an image that is being built."""
    link = UNITS / f"{target}.wants" / unit
    if link.is_symlink():
        return False

    def make_link() -> None:
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(UNITS / unit)

    run.do(f"enable {wanted_as(unit, target)}", make_link)
    return True


def wanted_as(unit: str, target: str) -> str:
    """A volume's mount is wanted by the boot and by its device, and a run's changes must tell the two apart."""
    return f"{unit} for when its device appears" if target.endswith(".device") else unit


def disable(run: Run, unit: str, target: str) -> None:
    link = UNITS / f"{target}.wants" / unit
    if link.is_symlink():
        run.do(f"disable {wanted_as(unit, target)}", link.unlink)


def start(*units: str, seconds: int = 120, verb: str = "start") -> None:
    started = execute("systemctl", verb, "--", *units, seconds=seconds, check=False)
    if started.code:
        failed = next((unit for unit in units if unit not in active(units)), units[0])
        journal = execute("journalctl", "--boot", "--lines=4", "--output=cat", f"--unit={failed}", check=False)
        raise Fault(f"{failed} did not start: {' '.join(journal.text.split()) or started.complaint}")


def last_words(unit: str, lines: int, secrets: Sequence[str] = ()) -> str:
    """The end of a unit's log, without its stack traces and repeats."""
    log = execute("journalctl", "--boot", f"--lines={10 * lines}", "--output=cat", f"--unit={unit}", check=False).text
    for secret in filter(None, secrets):
        log = log.replace(secret, "********")
    said = [line.strip()[:400] for line in log.splitlines() if not _NOISE.match(line)]
    return "\n".join(reversed(list(dict.fromkeys(reversed(said)))[:lines]))


def environment_value(value: str) -> str:
    """For an EnvironmentFile."""
    return '"' + re.sub(r'(["\\`$])', r"\\\1", value) + '"'


def require_running(*units: str) -> None:
    for unit in units:
        if not active([unit]) or not is_enabled(unit):
            raise Fault(f"{unit} is not active and enabled. See `systemctl status {unit}`, or run site.yml.")
