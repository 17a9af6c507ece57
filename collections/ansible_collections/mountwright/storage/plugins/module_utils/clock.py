"""Keep a host's clock in step."""

from __future__ import annotations

from . import packages
from .commands import execute
from .run import Run

# MinIO itself lets 15 minutes pass, though it orders versions and locks by the clock.
MOST_SKEW_SECONDS = 120
_DAEMONS = ["chrony", "ntp", "ntpsec", "openntpd", "systemd-timesyncd"]


def ensure_daemon(run: Run, ours: list[str], start: bool) -> None:
    """`ours` is installed only on a host that has none."""
    if packages.missing(_DAEMONS) == _DAEMONS:
        packages.converge(run, ours, start)


def is_synchronised() -> bool:
    asked = execute("timedatectl", "show", "--property=NTPSynchronized", "--value", seconds=30, check=False)
    return asked.text.strip() == "yes"
