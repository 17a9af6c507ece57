"""The backup: where it goes, and which shares each host sends there."""

from __future__ import annotations

from typing import Literal, TypedDict

Schedule = Literal["hourly", "daily", "weekly"]


class Target(TypedDict):
    repository: str
    """As restic spells it, without a secret. Each share has a repository of its own name below it."""
    login: str | None
    host_key: str | None
    ca_file: str | None
    is_own_minio: bool
    """Whether it is in the lab's own object store, which may also be Ceph's."""
    append_only: bool


class BackedUp(TypedDict):
    share: str
    path: str
    volume: str
    """Where its filesystem is mounted."""
    per_user: bool


class BackupHost(TypedDict):
    target: Target
    schedule: Schedule
    hour: int
    keep_days: int
    shares: list[BackedUp]
    secrets_on: list[str]
    """The mounts of the encrypted volumes that each hold the secrets. Without any, the system disk does."""


class Backup(TypedDict):
    hosts: dict[str, str]
    """The host that backs up each share."""
    left_out: dict[str, str]
    """Why each other share has no backup."""


class Request(TypedDict):
    """What `mountwright restore` was asked for."""

    path: str | None
    """Within the share, and empty for all of it. Without one, what there is to restore from is listed."""
    source: str | None
    """`snapshot`, `backup`, or the ID of one."""
    former_name: str | None
    replace: bool
    list: bool
    adopt: bool
