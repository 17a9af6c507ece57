"""RDMA between the two ends of a link, by perftest. One thread fills any link there, so it shows a slow NIC."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from ..core.commands import Output, execute, installed, wait_until
from ..core.faults import Fault
from ..core.files import read
from ..net import network, rdma
from .messages import BenchLink, OverRdma

_TO_CLIENT, _TO_SERVER = "ib_read_bw", "ib_write_bw"
_FIRST_PORT = 15202
_CONNECTX_7 = ("0x15b3", "0x1021")
# Each serves one test, and ends.
_AGAIN = 'while :; do "$$@"; sleep 1; done'


def has_devices() -> bool:
    return any(Path("/sys/class/infiniband").glob("*"))


def _device_at(address: str) -> tuple[str, str] | None:
    """The NIC under one of our addresses, and its RDMA device."""
    holder = network.device_with(address, network.devices()) if has_devices() else None
    nics = sorted(network.with_lower(holder)) if holder else []
    return next(((nic, device) for nic in nics for device in rdma.devices_of(nic)), None)


def _words(tool: str, device: str, port: int, seconds: int) -> list[str]:
    """Both ends need the same. The connection manager finds the path, and gives it the lab's class of service."""
    load = ["--size=65536", "--tx-depth=32", f"--duration={max(seconds, 4)}"]
    report = ["--CPU-freq", "--report_gbits", "--output=bandwidth"]
    return [tool, "--rdma_cm", f"--ib-dev={device}", f"--port={port}", *load, *report]


def _ports(address: str, links: Iterable[BenchLink], server: str) -> dict[str, int]:
    """A listener takes its port on all of the server's addresses."""
    place = sorted({link["server_address"] for link in links if link["server"] == server}).index(address)
    return {_TO_CLIENT: _FIRST_PORT + 2 * place, _TO_SERVER: _FIRST_PORT + 2 * place + 1}


def listen(unit: str, host: str, links: list[BenchLink], seconds: int, most_seconds: int) -> None:
    addresses = sorted({link["server_address"] for link in links if link["server"] == host})
    devices = {address: found[1] for address in addresses if installed(_TO_SERVER) and (found := _device_at(address))}
    for address, device in devices.items():
        for tool, port in _ports(address, links, host).items():
            settings = [f"--unit={unit}-{port}", "--collect", f"-pRuntimeMaxSec={most_seconds}"]
            execute("systemd-run", *settings, "sh", "-c", _AGAIN, "sh", *_words(tool, device, port, seconds))


def measure(link: BenchLink, links: list[BenchLink], seconds: int) -> OverRdma:
    """Nothing, where the client's end has no RDMA."""
    if not (found := _device_at(link["client_address"])):
        return {}
    nic, device = found
    ids = tuple(read(f"/sys/class/net/{nic}/device/{part}").strip() for part in ("vendor", "device"))
    speed = network.speed_of(nic)
    result: OverRdma = {"shown_rate": speed and speed * 10**6 / 8, "is_connectx_7": ids == _CONNECTX_7}
    ports = _ports(link["server_address"], links, link["server"])
    try:
        to_client, to_server = (
            _rate([*_words(tool, device, ports[tool], seconds), link["server_address"]], seconds)
            for tool in (_TO_CLIENT, _TO_SERVER)
        )
    except Fault as fault:
        return {**result, "rdma_error": str(fault)}
    return {**result, "rdma_to_client": to_client, "rdma_to_server": to_server}


def _rate(words: list[str], seconds: int) -> float:
    tries: list[Output] = []

    def was_served() -> bool:
        tries.append(execute(*words, seconds=seconds + 60, check=False))
        return not tries[-1].code

    if not installed(words[0]):
        raise Fault("perftest is not installed.")
    # The server starts anew after each test.
    if wait_until(was_served, 5, pause=1):
        try:
            return float(tries[-1].text.split()[-1]) * 10**9 / 8
        except (IndexError, ValueError):
            pass
    raise Fault(f"{words[0]}: {tries[-1].complaint[-300:].rstrip('.')}. The server's end may have no RDMA.")
