"""Blocks of subordinate IDs for rootless containers. They lie above 2^31, where the roster allows no UID or GID."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ..core.faults import Fault
from .databases import Database

FIRST, BLOCK = 2**31, 2**16
_BLOCKS = 2**15 - 1  # the last one would end in -1, which is no ID


def ranges(table: Database) -> list[tuple[str, range]]:
    """The lines of subuid or subgid, each with the name or number of its owner."""
    lines = (fields for fields in table.lines if len(fields) == 3 and fields[1].isdigit() and fields[2].isdigit())
    return [(owner, range(int(start), int(start) + int(count))) for owner, start, count in lines]


def line_of(user: str, start: int) -> list[str]:
    return [user, str(start), str(BLOCK)]


class Blocks:
    """Hands out blocks that touch none of the `taken` ranges."""

    def __init__(self, taken: Iterable[range]) -> None:
        self._taken = {block for each in taken for block in _touched_by(each)}

    def take_for(self, uid: int) -> int:
        """The first ID of the block. The UID chooses it, so it is the same on every desktop and after a reinstall."""
        for step in range(_BLOCKS):
            if (block := (uid + step) % _BLOCKS) not in self._taken:
                self._taken.add(block)
                return FIRST + block * BLOCK
        raise Fault(f"No subordinate IDs from {FIRST} are free. Shorten the ranges in /etc/subuid and /etc/subgid.")


def _touched_by(ids: range) -> Sequence[int]:
    return range(max(0, (ids.start - FIRST) // BLOCK), min(_BLOCKS, (ids.stop - 1 - FIRST) // BLOCK + 1))
