"""iperf3 between the two ends of a link."""

from __future__ import annotations

import json
from typing import Any

from ..core.commands import execute, wait_until
from ..core.faults import Fault
from ..core.run import Run
from ..host import firewall, systemd
from .messages import BenchLink, FailedLink, MeasuredLink

PORT, _RULE = 15201, "mountwright-bench"


def units_of(name: str) -> str:
    """What the names of a bench's listeners begin with, so that `stop_listening` ends them."""
    return f"{_RULE}-{name}"


def listen(run: Run, name: str, addresses: list[str], peers: list[str], seconds: int) -> None:
    """On storage addresses alone, and for a limited time."""
    if not addresses:
        return
    firewall.keep_if_active(run, peers, [(PORT, "tcp")], _RULE)
    for index, address in enumerate(addresses):
        settings = [f"--unit={units_of(name)}-{index}", "--collect", "-pDynamicUser=yes", f"-pRuntimeMaxSec={seconds}"]
        execute("systemd-run", *settings, "iperf3", "--server", f"--bind={address}", f"--port={PORT}")
    wait_until(lambda: len(execute("ss", "-Hltn", f"sport = :{PORT}").text.splitlines()) >= len(addresses), 30)


def stop_listening(run: Run, name: str) -> None:
    if systemd.is_running():
        execute("systemctl", "stop", f"{units_of(name)}-*")
    firewall.keep_if_active(run, [], [], _RULE)


def measure(link: BenchLink, seconds: int) -> MeasuredLink | FailedLink:
    """A link that cannot be measured does not end the bench."""
    try:
        return MeasuredLink(**link, to_client=_rate(link, seconds, "--reverse"), to_server=_rate(link, seconds))
    except Fault as fault:
        return FailedLink(**link, error=str(fault))


def _rate(link: BenchLink, seconds: int, *more: str) -> float:
    ends = [f"--client={link['server_address']}", f"--bind={link['client_address']}", f"--port={PORT}"]
    words = ["iperf3", *ends, "--json", "--parallel=4", "--zerocopy", f"--time={seconds}", "--connect-timeout=5000"]
    replies: list[dict[str, Any]] = []

    def was_served() -> bool:
        done = execute(*words, *more, seconds=seconds + 60, check=False)
        try:
            replies.append(json.loads(done.text))
        except ValueError:
            replies.append({"error": done.complaint})
        return "error" not in replies[-1]

    # The server closes its socket for a moment after each test.
    if not wait_until(was_served, 4, pause=1):
        raise Fault(f"iperf3: {replies[-1]['error']}")
    return float(replies[-1]["end"]["sum_received"]["bits_per_second"]) / 8
