"""From what each client measured to totals, the slow client and the likely limit."""

from collections import Counter
from collections.abc import Iterator, Mapping
from statistics import median

from ansible_collections.mountwright.storage.plugins.module_utils.bench.latency import percentile
from ansible_collections.mountwright.storage.plugins.module_utils.bench.messages import MeasuredTest, Round
from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.ceilings import Ceiling
from ansible_collections.mountwright.storage.plugins.plugin_utils.core.spellings import format_rate
from mountwright.bench import rdma_links
from mountwright.bench.results import Figures, Link, Result, Test

_SLOW = 0.7  # of the others' median
_NEAR = 0.8  # of a ceiling, or of the best total
_STILL_GROWS = 0.5  # of what the added clients would bring if nothing were shared
_ONE_THREAD = 10**9  # bytes a second that any server's iperf3 reaches
STORAGE, CLIENTS = "the server or its disks", "each client's round trips"


class Row(MeasuredTest):
    host: str


def tests_from(rounds: list[Round], measured: list[Row], ceiling: Ceiling | None) -> list[Test]:
    tests = []
    for planned, hosts in ((test, each["hosts"]) for each in rounds for test in each["tests"]):
        rows = sorted((row for row in measured if row["step"] == planned["step"]), key=lambda row: row["host"])
        if planned["kind"] == "layout" or len(rows) < len(hosts):
            continue
        own = {row["host"]: figures_of([row]) for row in rows}
        test = Test(
            name=planned["name"], kind=planned["kind"], clients=len(rows), total=figures_of(rows), by_client=own
        )
        test.slow_clients = _laggards({host: test.speed(figures) for host, figures in own.items()})
        tests.append(test)
    for test in tests:
        test.likely_limit = likely_limit(test, [each for each in tests if each.name == test.name], ceiling)
    return tests


def figures_of(rows: list[Row]) -> Figures:
    """Over the time of the slowest. A sum of rates would count the time that it had the server to itself twice."""
    seconds, worst = max(row["seconds"] for row in rows), max(row["worst_ns"] for row in rows)
    return Figures(
        bytes_per_second=sum(row["bytes"] for row in rows) / seconds,
        operations_per_second=sum(row["operations"] for row in rows) / seconds,
        seconds=seconds,
        p999_ms=min(percentile((row["latencies"] for row in rows), 0.999), worst) / 1e6,
        worst_ms=worst / 1e6,
    )


def _laggards(speeds: Mapping[str, float]) -> list[str]:
    others = {name: [speed for other, speed in speeds.items() if other != name] for name in speeds}
    return [name for name, speed in speeds.items() if others[name] and speed < _SLOW * median(others[name])]


def likely_limit(test: Test, series: list[Test], ceiling: Ceiling | None) -> str:
    """`series` is the same test at each number of clients, rising."""
    if ceiling and test.kind != "metadata":
        bounds, rate = ceiling["write" if "write" in test.name else "read"], test.total.bytes_per_second
        # Above the disks' own speed, the data did not come from them.
        if bounds["disks"] and rate > 1.05 * bounds["disks"]:
            return "the server's cache; raise --size"
        links = bounds["client_link"] and bounds["client_link"] * test.clients
        named = {
            "the clients' links": links,
            "the server's links": bounds["server_links"],
            "the disks": bounds["disks"],
        }
        if near := {name: bound for name, bound in named.items() if bound and rate >= _NEAR * bound}:
            return min(near, key=near.__getitem__)
    if test.slow_clients and any(test.speed() < _NEAR * each.speed() for each in series if each.clients < test.clients):
        return "the slow client"
    if wider := [each.speed() for each in series if each.clients > test.clients]:
        return STORAGE if test.speed() >= _NEAR * max(wider) else CLIENTS
    if len(series) < 2 or not (before := series[-2]).speed():
        return ""
    growth = (test.speed() / before.speed() - 1) / (test.clients / before.clients - 1)
    return CLIENTS if growth >= _STILL_GROWS else STORAGE


def findings(result: Result) -> list[str]:
    slow_links = _slow_links(result.links)
    found = [*_headlines(result.tests), *_slow_clients(result, slow_links + rdma_links.slow(result.links))]
    for link in result.links:
        ends = f"The link between {link.client} and {link.server} on {link.network}"
        if link.error:
            found.append(f"{ends} was not measured: {link.error}")
        elif link in slow_links:
            found.append(
                f"{ends} carries {format_rate(_worse_way(link))}, which is too little. Check its cable and port."
            )
        if finding := rdma_links.finding(link, result.links):
            found.append(f"{ends} {finding}")
    return found


def _worse_way(link: Link) -> float:
    return min(link.to_client or 0, link.to_server or 0)


def _slow_links(links: list[Link]) -> list[Link]:
    """Among those of one speed, or by a low floor: before 3.16, iperf3 has one thread and cannot fill a fast link."""
    slow = []
    for rate in {link.line_rate for link in links}:
        alike = {
            str(index): _worse_way(link)
            for index, link in enumerate(links)
            if link.line_rate == rate and not link.error
        }
        slow += [links[int(index)] for index in _laggards(alike)]
    floors = {
        index: min(link.line_rate / 2, _ONE_THREAD)
        for index, link in enumerate(links)
        if link.line_rate and not link.error
    }
    return slow + [links[index] for index, floor in floors.items() if _worse_way(links[index]) < floor]


def _headlines(tests: list[Test]) -> Iterator[str]:
    for name, verb in (("1M sequential read", "read"), ("1M sequential write", "write")):
        series = [test for test in tests if test.name == name]
        for test in series[:1] + series[1:][-1:]:
            who = (
                f"Alone, {next(iter(test.by_client))} {verb}s"
                if test.clients == 1
                else f"{test.clients} clients {verb}"
            )
            limit = f" The likely limit: {test.likely_limit}." if test.likely_limit else ""
            yield f"{who} large files at {format_rate(test.total.bytes_per_second)}.{limit}"
    if reads := [test for test in tests if "read" in test.name]:
        worst = max(reads, key=lambda test: test.total.worst_ms)
        host = max(worst.by_client, key=lambda name: worst.by_client[name].worst_ms)
        yield f'The slowest single read took {worst.total.worst_ms:,.1f} ms, on {host} in the test "{worst.name}".'


def _slow_clients(result: Result, slow_links: list[Link]) -> Iterator[str]:
    shared = [test for test in result.tests if test.clients > 1]
    times = Counter(host for test in shared for host in test.slow_clients)
    taken = {host: sum(host in test.by_client for test in shared) for host in times}
    # A bad link shows only in the few tests that need its bandwidth, and one test alone may be chance.
    on_slow_link = {link.client for link in slow_links}
    slow = [host for host, count in times.most_common() if 3 * count >= taken[host] or host in on_slow_link]
    for host in slow:
        cause = "its link" if host in on_slow_link else "its own load or its mount; run `mountwright verify`"
        yield f"{host} is the slow client in {times[host]} of {taken[host]} shared tests. The likely cause: {cause}."
    if shared and not slow:
        yield "No client is slower than the others throughout."
