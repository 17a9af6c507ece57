"""People, their directory, and how each host treats them."""

from __future__ import annotations

from typing import Literal, TypedDict

PersonState = Literal["active", "left", "purged"]
Runtime = Literal["docker", "podman"]
DirectoryType = Literal["rfc2307", "rfc2307bis", "ad"]


class _FromDirectory(TypedDict, total=False):
    gid: int
    """A roster's people have a group of their own instead."""


class _Grants(TypedDict, total=False):
    containers: list[Runtime]
    """Absent where the roster says nothing."""


class Person(_FromDirectory, _Grants):
    user: str
    uid: int
    name: str
    groups: list[str]
    state: PersonState
    quota_bytes: int | None
    """0 is no limit, and None the share's."""
    ssh_keys: list[str]


class _Reserved(TypedDict, total=False):
    reserved_for: list[str]
    """The only groups that may log in."""


class Accounts(_Reserved):
    admits: bool
    logins: bool
    home: str | None
    links: dict[str, str]
    """Mount points of per-user shares, by name."""
    folders: list[str]


class Directory(TypedDict):
    type: DirectoryType
    servers: list[str]
    base: str
    groups: list[str]
    other_groups: list[str]
    ca_file: str | None
    bind_dn: str | None
    id_mapping: bool
    min_id: int
    quotas: dict[str, int | None]
    """0 is no limit, and None the share's."""


class Leaver(TypedDict):
    user: str
    uid: int


class Purge(TypedDict):
    """What `mountwright people purge` was asked for."""

    leavers: list[Leaver]
    grace_days: int
    without_backup: bool
    with_local_homes: bool
