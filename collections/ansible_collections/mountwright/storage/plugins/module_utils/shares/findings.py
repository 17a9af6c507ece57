"""What hosts tell the controller about their shares, and what it asks them."""

from __future__ import annotations

from typing import TypedDict

from ..core.plan.nfs import Trunk


class Served(TypedDict):
    """A folder that people were given as a share by an earlier run."""

    share: str
    path: str
    clients: dict[str, list[str]]
    """Export options by address. Empty if it is not exported."""


class Folder(TypedDict):
    path: str
    """Where it is now, which is not where it is planned if its volume is about to be mounted elsewhere."""
    device: int
    inode: int
    """Zero if there is no such folder."""
    holds_files: bool


class _OfLustre(TypedDict, total=False):
    is_foreign: bool
    """Whether others run its servers."""


class Mounted(_OfLustre):
    """One of our automounts, as its unit has it."""

    type: str
    share: str
    path: str
    source: str
    peer: str
    """An address on the network that its traffic takes."""


class _OfCephfs(TypedDict, total=False):
    cephfs_users: dict[str, list[str]]
    """Only from a host that could look into CephFS. By share that the plan lacks, the hosts that have it mounted."""


class Survey(_OfCephfs):
    has_exported: bool
    """Whether a run has made this system an NFS server."""
    served: list[Served]
    folders: dict[str, Folder | None]
    """Each served folder. None if its volume is not mounted."""
    planned: dict[str, Folder | None]
    """Each planned folder, likewise."""
    sessions: dict[str, bool]
    """The addresses that are connected to this NFS server, and whether they have files open."""
    heard: list[str]
    """The neighbours that this NFS server has heard from lately. A client's trunk pings it on each link."""
    trunks: list[Trunk]
    """Those that an earlier run gave this client."""
    export_objections: list[str]
    is_paused: bool
    """Whether its programs wait for a share that is being moved."""
    mounts: list[Mounted]
    addresses: list[str]
    """The storage addresses that an earlier run gave it, with their prefixes."""
    leaving: list[str]
    """Those of them that the plan takes away, or moves to another device."""


class Questions(TypedDict):
    holders: dict[str, str]
    """Mount points, with their sources: who uses each?"""
    answering: dict[str, str]
    """Mount points, with their servers' addresses: does each still work, and hold files?"""
    listings: list[str]
    """Folders: what is in each?"""


class Answers(TypedDict):
    holders: dict[str, list[str]]
    answering: dict[str, bool]
    """Those that work, and whether they hold files."""
    listings: dict[str, str]
    unlisted: dict[str, str]
    """Why a folder has no listing."""
