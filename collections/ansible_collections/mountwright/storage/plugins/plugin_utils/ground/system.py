"""What a storage system is to the controller. docs/contributing.md shows how to add one."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...module_utils.core.plan.lab import Plan
from ...module_utils.core.plan.people import Person
from ...module_utils.core.plan.shares import Folder, Mount, ShareType
from ...module_utils.core.plan.systems import SomeClusters, SomeDuties
from ..core.model import Entry
from ..core.problems import Problems
from ..lab import Declared, Lab
from .ceilings import DataPath
from .folders import folder_of, with_numbers
from .links import PlannedLink
from .shares import Placer, PlannedShare
from .volumes import DiskUser, Drives, Volumes


@dataclass(frozen=True)
class Ground:
    """What every system stands on. A planner only reads it."""

    links: dict[str, list[PlannedLink]]
    volumes: Volumes
    drives: Drives
    shares: list[PlannedShare]
    """Those of the system's own type."""
    people: list[Person]
    gids: dict[str, int]

    def folder_of(self, share: PlannedShare) -> Folder:
        return with_numbers(folder_of(share), self.people, self.gids)


@dataclass(frozen=True)
class Part:
    """What one system adds to the plan. It is empty for a lab without that system."""

    cluster: SomeClusters = field(default_factory=SomeClusters)
    hosts: dict[str, SomeDuties] = field(default_factory=dict)
    mounts: dict[str, list[Mount]] = field(default_factory=dict)
    volumes: Volumes = field(default_factory=dict)
    """Those of the ground that it takes whole, with its own key set."""
    taken: dict[str, list[str]] = field(default_factory=dict)
    """By host, the volumes that it builds itself. They leave the host's `volumes`, so nothing else formats them."""
    data_paths: list[DataPath] = field(default_factory=list)
    """Each gets a ceiling."""
    rdma_hosts: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Variables:
    of_lab: tuple[str, ...] = ()
    of_hosts: tuple[str, ...] = ()
    secrets: tuple[str, ...] = ()
    """Read by roles alone, so that planning needs no secret."""


class Shares(NamedTuple):
    type: ShareType
    place: Placer
    servers: Callable[[Plan, str], list[str]]
    """The hosts that serve the share of this name. There are none if it has another type."""


class Reference(NamedTuple):
    """A section of docs/inventory.md."""

    variable: str
    summary: str
    entry: type[Entry]


@dataclass(frozen=True)
class Table:
    """One of `mountwright plan` and of the lab's report. It is left out if it has no rows."""

    title: str
    columns: Sequence[str]
    rows: Iterable[Sequence[object]]
    remarks: Sequence[str] = ()
    warnings: Sequence[str] = ()
    is_before_mounts: bool = False
    is_for_clients: bool = False
    """Whether `plan --limit` shows it for hosts of which none is a server of this system."""


def _no_files(_declared: Declared, _problems: Problems) -> set[str]:
    return set()


@dataclass(frozen=True, kw_only=True)
class System(DiskUser):
    name: str
    """That of its folders, and of its entries in the other lists."""
    variables: Variables
    reference: tuple[Reference, ...]
    plan: Callable[[Lab, Ground, Problems], Part]
    tables: Callable[[Plan], Iterable[Table]]
    usable_bytes: Callable[[Plan], list[int | None]]
    """Of each volume or pool. None is unknown."""
    raw_disks: Callable[[Plan], dict[str, list[str]]] = lambda _plan: {}
    """By host, with `has_raw_drives`."""
    has_own_tag: bool = True
    """Whether its name is the tag of its steps."""
    shares: Shares | None = None
    find_files: Callable[[Declared, Problems], set[str]] = _no_files
    """Checks files on the controller, which `plan` may not read. It returns the settings whose file is there."""
