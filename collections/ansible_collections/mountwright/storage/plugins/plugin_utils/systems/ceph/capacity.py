"""How much a cluster holds, from the declared sizes of its disks."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from ....module_utils.core.plan.ceph import FailureDomain, Redundancy
from ...core import spellings
from ...core.problems import Problems, suggest
from ...core.reader import Reader
from ...core.spellings import GIB, format_size
from .redundancy import DiskCounts, needed_to_read
from .settings import GROUP

FULL, NEARLY_FULL = Fraction(95, 100), Fraction(85, 100)
"""At which Ceph stops writes to a disk, and at which it warns."""
_PATH = "lab_ceph.disk_size"
_WORTH_A_WARNING = Fraction(1, 10)
_read_size = spellings.size(5 * GIB, 2**60, "15.36 TB")  # ceph-volume takes no smaller disk

Sizes = dict[str, list[int]]
"""Of each host's disks. It is empty unless all are known."""


def read_sizes(written: object, disks: DiskCounts, problems: Problems) -> Sizes:
    reader = Reader(problems, None)
    if not isinstance(written, Mapping):
        size = reader.value(_read_size, written, _PATH)
        return {host: [size] * count for host, count in disks.items()} if size else {}
    sizes: Sizes = {}
    by_host = {host: own for host, own in reader.mapping(written, _PATH).items() if own is not None}
    for host, own in by_host.items():
        path = f"{_PATH}.{host}"
        if host not in disks:
            reader.error(path, f"no host of {GROUP} with disks has this name", suggest(host, disks), host)
        elif not isinstance(own, list | tuple):
            sizes[host] = [reader.value(_read_size, own, path) or 0] * disks[host]
        elif len(own) == disks[host]:
            sizes[host] = [reader.value(_read_size, each or "", path) or 0 for each in own]
        else:
            reader.error(path, f"its lab_drives lists {disks[host]}", "Give one size for each, or one for all.", own)
    if missing := [host for host in disks if host not in by_host]:
        problems.warn(_PATH, f"there is none for {missing[0]}, so the capacity is unknown", "Add it.", kind="missing")
    return sizes if sizes.keys() == disks.keys() and all(map(all, sizes.values())) else {}


def holds(sizes: Sizes, domain: FailureDomain, kept: Redundancy, fill: Fraction = FULL) -> int | None:
    """With perfect balance. No host or disk takes two copies of one object, so a large one may never fill."""
    places = [sum(own) for own in sizes.values()] if domain == "host" else [s for own in sizes.values() for s in own]
    if len(places) < kept["size"]:
        return None
    return int(_of_each_chunk(places, kept["size"]) * needed_to_read(kept) * fill)


def _of_each_chunk(places: Sequence[int], chunks: int) -> Fraction:
    """The largest places take a chunk of everything, and the rest must take all other chunks."""
    largest_first = sorted(places, reverse=True)
    return min(Fraction(sum(largest_first[large:]), chunks - large) for large in range(chunks))


def heals_up_to(sizes: Sizes, domain: FailureDomain, kept: Redundancy) -> int | None:
    """What still fits, without a warning, when the host that matters most is gone."""
    rests = ({host: own for host, own in sizes.items() if host != lost} for lost in sizes)
    return min((holds(rest, domain, kept, NEARLY_FULL) or 0 for rest in rests), default=0) or None


def check_balance(sizes: Sizes, domain: FailureDomain, kept: Redundancy, problems: Problems) -> None:
    if not (data := holds(sizes, domain, kept, Fraction(1))):
        return
    raw = sum(map(sum, sizes.values()))
    idle = raw - data * kept["size"] // needed_to_read(kept)
    if idle > raw * _WORTH_A_WARNING:
        places = "hosts" if domain == "host" else "disks"
        reason = f"the {places} are so unequal that {format_size(idle)} of {format_size(raw)} can never be used"
        problems.warn(_PATH, reason, f"Even them out, or add {places}.", kind="unequal")
