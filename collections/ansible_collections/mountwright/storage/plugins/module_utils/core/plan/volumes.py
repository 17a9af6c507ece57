"""Volumes and drives."""

from __future__ import annotations

from typing import Literal, TypedDict, final

from .encryption import Encryption

RaidLevel = Literal[0, 1, 5, 6, 10]
TargetRole = Literal["meta", "storage"]


class RebuildRisk(TypedDict):
    read_bytes: int
    bytes_per_second: int
    rate_is_assumed: bool
    hours: float
    read_error_chance: dict[str, float]
    """By kind of disk."""


class Filesystem(TypedDict):
    """What volumes and drives have in common."""

    mount: str
    disks: list[str]
    spares: list[str]
    raid: RaidLevel | None
    device: str | None
    existing: bool
    chunk_bytes: int | None
    data_disks: int | None
    threads: int
    stripe_cache: int
    usable_bytes: int | None
    read_rate: int | None
    write_rate: int | None
    rebuild_risk: RebuildRisk | None
    encryption: Encryption | None


class VolumeTarget(TypedDict):
    role: TargetRole
    id: int
    sync: bool
    """Whether it is mounted with `sync`."""


@final
class Volume(Filesystem):
    beegfs: VolumeTarget | None


@final
class Drive(Filesystem):
    slot: int
    expendable: bool
    """Whether its host goes on without it."""
