"""One save of a checkpoint, as the host that finished it describes it to the others."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from operator import attrgetter
from typing import Any

# By how much the clocks of two hosts may differ. No job crashes, starts and saves again that quickly.
SKEW_SECONDS = 2
_SAME_MOMENT_SECONDS = 0.05
# A labdata that knows only these refuses any other key beside them.
_FIRST_KEYS = ("name", "id", "begun_at", "ended_at", "expected")


@dataclass
class Save:
    name: str
    id: str
    """Tells two saves under one name apart."""
    begun_at: float
    ended_at: float
    expected: dict[str, int]
    """The files of all hosts, each with its least size."""
    written_at: float = 0
    """When its data was written, which a marker that comes later does not change."""
    lead: str = ""
    """The host that finished it."""
    awaited: list[str] = field(default_factory=list)
    """The expected files that the lead does not have."""
    attempt: str = ""
    hosts: int = 1
    """How many must say what they have of it, where `expected` may not be all. 0 if nothing says."""
    is_marked_only: bool = False
    """Nothing but a marker vouches for it."""
    is_resumable: bool = True
    file: str = ""
    """What a trainer loads, if not the folder."""
    pointer: dict[str, str] = field(default_factory=dict)
    """Files beside the folder, by which its trainer finds the newest, with their text."""
    refers_to: list[str] = field(default_factory=list)
    """Checkpoints that its trainer will read again, as it names them."""

    @cached_property
    def numbers(self) -> list[int]:
        return numbers_in(self.name)

    def as_details(self) -> dict[str, Any]:
        rest = asdict(self)
        return {"save": {key: rest.pop(key) for key in _FIRST_KEYS}, "context": rest}

    @classmethod
    def from_details(cls, details: dict[str, Any]) -> "Save":
        first = details["save"]
        stored = {"written_at": first["ended_at"], "awaited": list(first["expected"])} | details.get("context", {})
        return cls(**first, **{each.name: stored[each.name] for each in fields(cls) if each.name in stored})


def numbers_in(name: str) -> list[int]:
    return [int(number) for number in re.findall("[0-9]+", name)]


def newest_first(saves: Iterable[Save]) -> Iterator[Save]:
    """Names decide only among saves of one moment, since a rollback or two slots lower the numbers."""
    left = sorted(saves, key=attrgetter("written_at"))
    while left:
        moment = [left.pop()]
        while left and moment[-1].written_at - left[-1].written_at <= _SAME_MOMENT_SECONDS:
            moment.append(left.pop())
        yield from sorted(moment, key=attrgetter("numbers"), reverse=True)


def in_order(saves: Iterable[Save]) -> list[Save]:
    """Oldest first."""
    return list(newest_first(saves))[::-1]
