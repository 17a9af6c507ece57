"""A result as tables, alone or beside another."""

from collections.abc import Iterator

from ansible_collections.mountwright.storage.plugins.plugin_utils.core.problems import some
from ansible_collections.mountwright.storage.plugins.plugin_utils.core.spellings import format_rate, format_size
from mountwright.bench.results import Result, Test
from mountwright.output import Section

EMULATED = "Emulated: these figures are from a twin. They compare settings, and say nothing of real hardware."


def speed_text(test: Test, speed: float) -> str:
    if not test.counts_operations:
        return format_rate(speed)
    return f"{speed / 1000:,.0f}k/s" if speed >= 100_000 else f"{speed:,.0f}/s"


def _ms(value: float) -> str:
    return f"{value:,.{2 if value < 10 else 0}f} ms"


def describe(result: Result) -> str:
    form = f"{'quick' if result.quick else 'full'} form, {result.test_seconds} s a test"
    data = format_size(result.data_bytes, binary=True)
    return f"{result.started}: share {result.share}, clients: {len(result.clients)}, {form}, {data} of data"


def sections(result: Result) -> Iterator[Section]:
    columns = ["Test", "Clients", "Total", "Each client", "99.9%", "Worst", "Slow", "Likely limit"]
    order = list(dict.fromkeys(test.name for test in result.tests))
    yield Section("Tests", columns, map(_test_row, sorted(result.tests, key=lambda test: order.index(test.name))))
    rows = [
        [link.client, link.server, link.network]
        + ["" if rate is None else format_rate(rate) for rate in (link.to_client, link.to_server, link.line_rate)]
        + [link.error or ""]
        for link in result.links
    ]
    columns = ["Client", "Server", "Network", "To the client", "To the server", "Line rate", "Not measured"]
    yield Section("Links, by iperf3 over TCP", columns, rows)
    rows = [
        [link.client, link.server, link.network]
        + [format_rate(rate) if rate else "" for rate in (link.rdma_to_client, link.rdma_to_server, link.line_rate)]
        + [link.rdma_error or ""]
        for link in result.links
        if link.rdma_error or link.rdma_to_client is not None
    ]
    yield Section("Links, by perftest over RDMA", columns, rows)


def _test_row(test: Test) -> list[object]:
    speeds = [test.speed(each) for each in test.by_client.values()]
    spread = f"{speed_text(test, min(speeds))} to {speed_text(test, max(speeds))}" if len(speeds) > 1 else ""
    latencies = [_ms(test.total.p999_ms), _ms(test.total.worst_ms)]
    slow = some(test.slow_clients)
    return [test.name, test.clients, speed_text(test, test.speed()), spread, *latencies, slow, test.likely_limit]


def pairs(before: Result, after: Result) -> list[tuple[Test, Test]]:
    earlier = {(test.name, test.clients): test for test in before.tests}
    return [(earlier[key], test) for test in after.tests if (key := (test.name, test.clients)) in earlier]


def ratio(before: Test, after: Test) -> float | None:
    return after.speed() / before.speed() if before.speed() else None


def cautions(before: Result, after: Result) -> list[str]:
    settings = {"share": "share", "clients": "clients", "test_seconds": "time a test", "data_bytes": "amount of data"}
    differing = [name for key, name in settings.items() if getattr(before, key) != getattr(after, key)]
    unpaired = len(before.tests) + len(after.tests) - 2 * len(pairs(before, after))
    said = [f"The two runs differ in: {', '.join(differing)}."] if differing else []
    said += [f"Tests that only one run has are left out: {unpaired}."] if unpaired else []
    if before.emulated != after.emulated:
        return [*said, "One run is emulated and the other is not, so the changes mean nothing."]
    return said + [EMULATED] * before.emulated


def comparison(before: Result, after: Result) -> Section:
    rows = [
        [old.name, old.clients, speed_text(old, old.speed()), speed_text(new, new.speed())]
        + ["" if (change := ratio(old, new)) is None else f"{change - 1:+.0%}"]
        + [f"{_ms(getattr(old.total, key))} to {_ms(getattr(new.total, key))}" for key in ("p999_ms", "worst_ms")]
        for old, new in pairs(before, after)
    ]
    return Section("Changes", ["Test", "Clients", "Before", "After", "Change", "99.9%", "Worst"], rows)
