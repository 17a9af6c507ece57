"""Install what is missing. Unlike ansible.builtin.apt, this needs no python3-apt and is quick when all is there."""

from __future__ import annotations

import importlib
import re
from collections.abc import Sequence
from pathlib import Path

from ..core.commands import execute, wait_until
from ..core.faults import Fault
from ..core.run import Run

_APT = ("apt-get", "--quiet", "--yes", "--option=DPkg::Lock::Timeout=300")
_INSTALL = (*_APT, "--option=DPkg::Options::=--force-confold", "--no-upgrade", "--no-remove", "--no-install-recommends")
_SECONDS = 1200
_DRIVERS = re.compile(
    r"^Inst ((?:linux-(?:image|modules|nvidia)|(?:lib)?nvidia-|cuda-|mlnx-|doca-|\S+-dkms\b)\S*)", re.MULTILINE
)
_HARMLESS = re.compile(r"-headers-|^(beegfs-client|(amlfs-)?lustre-client(-modules)?)-dkms")
_IF_NAMED = {"zfs-dkms"}  # a Lustre server asks for it; no other package may bring it along


def missing(names: Sequence[str]) -> list[str]:
    listing = execute("dpkg-query", "--show", "--showformat=${Package} ${db:Status-Status}\n", *names, check=False)
    return sorted({name for name in names if f"{name} installed" not in listing.text.splitlines()})


def converge(run: Run, names: Sequence[str], start_services: bool) -> None:
    if names and (wanted := missing(names)):
        run.do(f"install {', '.join(wanted)}", lambda: install(wanted, start_services))


def install(names: list[str], start_services: bool, seconds: int = _SECONDS) -> None:
    """By name or by file."""
    env = {"DEBIAN_FRONTEND": "noninteractive", "NEEDRESTART_SUSPEND": "1"}
    if not start_services:
        env["SYSTEMD_OFFLINE"] = "1"
    _finish_interrupted(env)
    _spare_drivers(names)
    if execute(*_INSTALL, "install", *names, seconds=seconds, check=False, env=env).code:
        # The package lists may be missing or out of date.
        wait_until(_has_updated, 300, pause=5)
        _spare_drivers(names)
        execute(*_INSTALL, "install", *names, seconds=seconds, env=env)
    importlib.invalidate_caches()  # netplan brings PyYAML, which this very process goes on to import


def only(source: Path) -> list[str]:
    """apt's options for reading this one file of sources."""
    return [f"--option=Dir::Etc::SourceList={source}", "--option=Dir::Etc::SourceParts=-"]


def update_from(source: Path, *options: str) -> None:
    """No other repository's failure then matters."""
    execute("apt-get", "update", "--error-on=any", "--no-list-cleanup", *only(source), *options, seconds=600)


def _has_updated() -> bool:
    """The lock timeout does not hold for the lists, which a newly booted host is often fetching itself."""
    return "Could not get lock" not in execute(*_APT, "update", seconds=300, check=False).errors


def _finish_interrupted(env: dict[str, str]) -> None:
    """After dpkg was cut off, apt refuses everything."""

    def is_clean() -> bool:
        if not any(entry.name.isdigit() for entry in Path("/var/lib/dpkg/updates").iterdir()):
            return True
        states = execute("dpkg-query", "--show", "--showformat=${db:Status-Status} Inst ${Package}\n").text
        pending = re.findall(r"^(?:unpacked|half-\S+) (.*)", states, re.MULTILINE)
        if touched := drivers_in("\n".join(pending)):
            raise Fault(f"The install of {', '.join(touched)} is not finished. Wait, or run `dpkg --configure -a`.")
        # Its journal is also there while it runs, and then it is locked.
        done = execute("dpkg", "--force-confold", "--configure", "--pending", seconds=_SECONDS, check=False, env=env)
        return "lock" not in done.errors

    wait_until(is_clean, 300, pause=5)


def drivers_in(simulation: str) -> list[str]:
    return [name for name in _DRIVERS.findall(simulation) if not _HARMLESS.search(name)]


def _spare_drivers(names: list[str]) -> None:
    """--no-upgrade holds only the named packages, and not what they depend on."""
    simulation = execute(*_INSTALL, "--simulate", "install", *names, seconds=300, check=False).text
    if touched := [name for name in drivers_in(simulation) if name not in _IF_NAMED.intersection(names)]:
        raise Fault(
            f"Installing {', '.join(names)} would change a kernel or driver: {', '.join(touched)}. "
            "That is left to you: install them by hand, and run again."
        )
