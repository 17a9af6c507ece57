"""What the `bench` module does for each of its steps."""

from __future__ import annotations

import os
from collections.abc import Sequence

from ..core.faults import Fault
from ..core.run import Run
from ..host import packages
from . import iperf, perftest, rounds, scratch, watchdog
from .messages import Bench, Step


def do_step(
    run: Run, step: Step, host: str, bench: Bench, number: int, tools: list[str], rdma_tools: Sequence[str] = ()
) -> None:
    name, share = bench["name"], bench["path"]
    if step == "equip":
        packages.converge(run, tools, start_services=False)
        _equip_for_rdma(run, list(rdma_tools))
    if run.check_mode:
        return
    if step == "look":
        scratch.require_room(share, bench["needed_bytes"])
    elif step == "equip":
        run.result["measured"] = [
            {"step": "equip", "memory_bytes": os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")}
        ]
    elif step == "create":
        steps = [test["step"] for each in bench["rounds"] for test in each["tests"]]
        scratch.create(run, share, name, bench["needed_bytes"], steps)
    elif step == "attach":
        watchdog.attach(name)
        served = [link for link in bench["links"] if link["server"] == host]
        addresses = sorted({link["server_address"] for link in served})
        peers = sorted({link["client_address"] for link in served})
        most_seconds = 600 + len(bench["links"]) * (4 * bench["link_seconds"] + 60)
        iperf.listen(run, name, addresses, peers, most_seconds)
        perftest.listen(iperf.units_of(name), host, bench["links"], bench["link_seconds"], most_seconds)
    elif step == "links":
        own, seconds = [link for link in bench["links"] if link["client"] == host], bench["link_seconds"]
        run.result["measured"] = [
            {"step": "link", **iperf.measure(link, seconds), **perftest.measure(link, bench["links"], seconds)}
            for link in own
        ]
    elif step == "round":
        run.result["measured"] = rounds.take_part(share, name, host, bench["rounds"][number])
    elif step == "stop":
        iperf.stop_listening(run, name)
        watchdog.release(name)
        if host in bench["clients"]:
            scratch.require_reachable(share)  # so that the removal falls to a client whose mount works
    elif step == "remove":
        scratch.remove(share, name)
        run.result["measured"] = [{"step": "remove"}]


def _equip_for_rdma(run: Run, tools: list[str]) -> None:
    """They may clash with a vendor's drivers, and the rest of the bench does without them."""
    if not tools or not perftest.has_devices():
        return
    try:
        packages.converge(run, tools, start_services=False)
    except Fault as fault:
        run.warn(f"Links are not measured over RDMA. {fault}")
