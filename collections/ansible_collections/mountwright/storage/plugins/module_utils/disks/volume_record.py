"""What a server remembers of the volumes that it has built."""

from __future__ import annotations

from pathlib import Path
from typing import TypedDict

from ..core.records import Record

PATH = Path("/var/lib/mountwright/volumes.json")


class Recorded(TypedDict, total=False):
    """Empty for a volume that was never built here."""

    array_uuid: str | None
    luks_uuid: str
    """Only for an encrypted volume."""
    fs_uuid: str
    awaits_format: bool
    stripe_bytes: list[int]
    """Only after a grow: the stripe's unit and width, which XFS is then mounted with."""


def load() -> Record[Recorded]:
    return Record(PATH, "volumes")


def of(name: str) -> Recorded:
    return load().entries.get(name, {})
