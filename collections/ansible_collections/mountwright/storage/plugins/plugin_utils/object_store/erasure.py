"""MinIO's rules for erasure sets, as they hold for a pool in its YAML config. No inventory is known here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ..spellings import KIB

LARGEST_SET = 16
# Up to this share on each drive, an object lives inside its metadata file.
_INLINE, _INLINE_VERSIONED = 128 * KIB, 16 * KIB

T = TypeVar("T")


def set_sizes(drives: int) -> list[int]:
    """Those that MinIO accepts, with its own choice last."""
    return [1] if drives == 1 else [size for size in range(2, LARGEST_SET + 1) if drives % size == 0]


def default_parity(set_size: int) -> int:
    return min(set_size // 2, 4)


def interleaved(drives_by_host: Sequence[Sequence[T]]) -> list[T]:
    """The order in which MinIO deals drives into sets: every host's first drive, then every host's second."""
    return [drive for row in zip(*drives_by_host, strict=True) for drive in row]


@dataclass(frozen=True)
class Layout:
    hosts: int
    drives_per_host: int
    set_size: int
    parity: int

    @property
    def set_count(self) -> int:
        return self.hosts * self.drives_per_host // self.set_size

    @property
    def data(self) -> int:
        """Also the read quorum."""
        return self.set_size - self.parity

    @property
    def write_quorum(self) -> int:
        # Two halves of a split set must not both be able to write.
        return self.data + (self.data == self.parity)

    @property
    def most_on_one_host(self) -> int:
        """Of one set's drives."""
        return -(-self.set_size // self.hosts)

    @property
    def survives_host_loss(self) -> bool:
        return self.most_on_one_host <= self.set_size - self.write_quorum

    @property
    def usable_fraction(self) -> float:
        return self.data / self.set_size

    def as_json(self, drive_bytes: int | None) -> dict[str, object]:
        return {
            "drives_per_host": self.drives_per_host,
            "set_size": self.set_size,
            "set_count": self.set_count,
            "parity": self.parity,
            "read_quorum": self.data,
            "write_quorum": self.write_quorum,
            "may_fail_for_reads": self.parity,
            "may_fail_for_writes": self.set_size - self.write_quorum,
            "most_on_one_host": self.most_on_one_host,
            "survives_host_loss": self.survives_host_loss,
            "reads_survive_host_loss": self.most_on_one_host <= self.parity,
            "usable_fraction": self.usable_fraction,
            "usable_bytes": drive_bytes and drive_bytes * self.data * self.set_count,
            "inline_bytes": _INLINE * self.data,
            "inline_bytes_versioned": _INLINE_VERSIONED * self.data,
        }

    def __str__(self) -> str:
        return f"set_size {self.set_size} with parity {self.parity} ({self.usable_fraction:.0%} usable)"


def _choices(layout: Layout, parities: range) -> Iterator[Layout]:
    for size in set_sizes(layout.hosts * layout.drives_per_host):
        yield from (Layout(layout.hosts, layout.drives_per_host, size, each) for each in parities if 2 * each <= size)


def _roomiest(layouts: list[Layout]) -> Layout | None:
    return max(layouts, key=lambda each: (each.usable_fraction, each.set_size), default=None)


def safer(layout: Layout, most_parity: int) -> Layout | None:
    """The roomiest choice on the same drives whose writes survive the loss of a host."""
    return _roomiest([each for each in _choices(layout, range(1, most_parity + 1)) if each.survives_host_loss])


def roomier(layout: Layout, most_parity: int) -> Layout | None:
    """A choice that wastes less, spares a host if this one does, and still lets two drives of a set fail."""
    return _roomiest(
        [
            each
            for each in _choices(layout, range(2, most_parity + 1))
            if each.usable_fraction > layout.usable_fraction and each.survives_host_loss >= layout.survives_host_loss
        ]
    )


def nearest_shapes(hosts: int, drives_per_host: int) -> list[tuple[int, int, int]]:
    """Hosts, drives on each and set size of the three closest pools that MinIO would start."""
    shapes = [(hosts + step, drives_per_host) for step in (-1, 1)] + [(hosts, drives_per_host + s) for s in (-1, 1)]
    working = [(*shape, sizes[-1]) for shape in shapes if min(shape) > 0 and (sizes := set_sizes(shape[0] * shape[1]))]
    return sorted(working, key=lambda each: (abs(each[0] * each[1] - hosts * drives_per_host), -each[2]))[:3]
