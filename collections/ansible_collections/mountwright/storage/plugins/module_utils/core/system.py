"""What a storage system is on the hosts' side. Each has a `SYSTEM` in its `entry.py`; verify/systems.py lists them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from .plan.hosts import HostPlan
from .plan.people import Person
from .plan.systems import ClustersForHosts
from .reboot import Finding
from .verdicts import Check

Sample = tuple[str, dict[str, str], float]
"""A metric's name after `mountwright_`, its labels, and its value."""


@dataclass(frozen=True)
class Roster:
    people: list[Person]
    groups: dict[str, int]

    @property
    def users(self) -> list[str]:
        return [person["user"] for person in self.people if person["state"] == "active"]


@dataclass(frozen=True)
class Transports:
    """For a system whose shares are mounted."""

    planned: Callable[[list[str], ClustersForHosts], str]
    """From a mount's planned options."""
    live: Callable[[dict[str, str]], str | None]
    """From the options that the kernel shows for it."""
    mount_type: str | None = None


@dataclass(frozen=True)
class System:
    """Its functions are called on every host, also on those that have no part in it.

    So they import what takes long to load only once they know that the host needs it.
    """

    name: str
    """Also the `type` of its mounts, unless `transports` names another."""
    checks: Callable[[HostPlan, ClustersForHosts, Roster | None], Iterable[Check]]
    """Without a roster, only those that are quick and write nothing."""
    metrics: Callable[[HostPlan, ClustersForHosts], Iterable[Sample]]
    """Beyond those that every check gives."""
    is_installed: Callable[[], bool]
    """Whether a run has left something here that needs its role even if the plan no longer asks for that."""
    before_reboot: Callable[[HostPlan, ClustersForHosts], Iterable[Finding]]
    """What it would suffer if this host went down now. Servers reboot one at a time, and each is asked at its turn."""
    status_kinds: Callable[[HostPlan], Collection[str]] | None = None
    """The kinds of check that `status` lists under its name. Without this it has no such list."""
    transports: Transports | None = None
    server_checks: Callable[[HostPlan, Roster | None], Iterable[Check]] | None = None
    """Those that come right after the checks of the volumes, before accounts and mounts."""
    raw_disks: Callable[[HostPlan, ClustersForHosts], list[str]] | None = None
    """This host's disks that it takes without a filesystem. Their health and latency are watched like the others'."""
    awaited_after_reboot: Collection[str] = ()
    """The subjects of the checks of its name that only warn while it heals. The next server waits for them."""
