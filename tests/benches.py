"""Results of a bench with chosen speeds, made by the product's own analysis."""

from mountwright.bench import analysis
from mountwright.bench.results import Link, Result
from mountwright.bench.schedule import Schedule, Settings


def row(step, host, rate, latencies=None):
    latencies = latencies or {"1000000": 1000}
    figures = {"bytes": rate, "operations": rate / 4096, "seconds": 1, "latencies": latencies}
    return {"step": step, "host": host, "worst_ns": max(map(int, latencies)), **figures}


def result(hosts, rate_of, ceiling=None, link_rate_of=lambda host: 10**10):
    """`rate_of` takes a test's name, the number of clients in it, and one of them."""
    settings = Settings.of(False, None, None)
    rounds = Schedule(hosts, settings).rounds()
    rows = [
        row(test["step"], host, rate_of(test.get("name"), len(each["hosts"]), host))
        for each in rounds
        for test in each["tests"]
        for host in each["hosts"]
    ]
    links = [
        Link(network="a", client=host, server="store", to_client=link_rate_of(host), to_server=10**10) for host in hosts
    ]
    made = Result(
        started="2026-01-01 10:00",
        share="work",
        emulated=False,
        quick=False,
        test_seconds=settings.seconds,
        data_bytes=settings.data_bytes,
        clients=hosts,
        tests=analysis.tests_from(rounds, rows, ceiling),
        links=links,
    )
    made.findings = analysis.findings(made)
    return made
