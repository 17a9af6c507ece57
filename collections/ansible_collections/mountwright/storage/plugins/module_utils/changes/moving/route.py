"""A share's way from one folder to another, and where a move keeps its things meanwhile."""

from __future__ import annotations

from pathlib import Path
from typing import TypedDict

from ...shares.served import INCOMING

OFFER = Path("/run/mountwright-move")
"""On the source. In memory, since a full volume is a common reason to move."""
LISTING = OFFER / "notes/listing.gz"
LOGIN = Path("/run/mountwright-move-login")
"""On the target: its key for this move."""
GATE = Path("/run/systemd/system/mountwright-move-pause.service")
"""On a client, for as long as it is paused."""
PAUSED = "Programs here wait for a share to move. If that was cut short, run `mountwright move-share` again."


class End(TypedDict):
    host: str
    """For BeeGFS or CephFS, the host that does the work."""
    path: str
    volume: str
    address: str
    """On a storage network that both ends have. Empty if they are one host."""


class Route(TypedDict):
    share: str
    source: End
    target: End
    to_beegfs: bool
    to_cephfs: bool
    """The target's `path` is then its subvolume, which holds the share's folder."""
    cost: float
    """How many of the target's free bytes each of the share's takes."""
    has_quota: bool
    per_user: bool
    has_audit_log: bool
    drop_attributes: bool
    wait_seconds: int
    pause_seconds: int
    asked: list[str]
    """The storage addresses of the hosts in this run."""


class Size(TypedDict):
    bytes: int
    files: int


class Handed(TypedDict, total=False):
    """What one end's step returns for the other's. None of it is secret."""

    size: Size
    public_key: str
    state: str
    """A digest of the share's files, as they were listed."""
    backups: dict[str, dict[str, object]]
    subvolume: str
    """The share's folder, as CephFS's clients name it."""


def is_local(route: Route) -> bool:
    return route["source"]["host"] == route["target"]["host"]


def workshop(route: Route) -> Path:
    """Only root may enter it, and no export leads there. CephFS renames nothing from outside into a subvolume."""
    return Path(route["target"]["path" if route["to_cephfs"] else "volume"], INCOMING, route["share"])


def draft(route: Route) -> Path:
    return workshop(route) / "files"
