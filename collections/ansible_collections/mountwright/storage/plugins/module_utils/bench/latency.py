"""Latencies as counts by bin, which, unlike percentiles, can be added up over clients."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping


def in_bins(counts: Iterable[tuple[int, int]]) -> dict[str, int]:
    """From pairs of nanoseconds and a count. Two digits are kept, rounded up, so no tail looks better than it is."""
    bins: Counter[str] = Counter()
    for nanoseconds, count in counts:
        step = 10 ** max(len(str(nanoseconds)) - 2, 0)
        bins[str(-(-nanoseconds // step) * step)] += count
    return dict(bins)


def percentile(clients: Iterable[Mapping[str, int]], fraction: float) -> int:
    bins = sorted((int(bound), count) for client in clients for bound, count in client.items())
    wanted, seen = fraction * sum(count for _, count in bins), 0
    for bound, count in bins:
        seen += count
        if seen >= wanted:
            return bound
    return 0
