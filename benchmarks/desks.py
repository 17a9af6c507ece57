"""A lab of alike desktops in containers, for the benchmarks of provisioning."""

import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from host_costs import enrol

from mountwright.twin.blueprint import Blueprint, Guest
from mountwright.twin.images import DEFAULT_IMAGE
from mountwright.twin.lifecycle import Twin

PEOPLE, FORKS = 200, 25
_VARIABLES = {
    "lab_staged": True,
    "lab_networks": {"storage": {"subnet": "192.0.2.0/24", "mtu": 9000}},
    "lab_links": [{"interface": "eth1", "network": "storage"}],
    "lab_people": {"groups": {"vision": 30001}},
    "lab_shares": {
        name: {"source": f"192.0.2.1:/{name}", "mount": f"/shared/{name}"} for name in ("models", "data", "work")
    },
}


@dataclass
class Measured:
    seconds: float
    peak_bytes: int
    changed: bool


@contextmanager
def desks(count: int) -> Iterator[Twin]:
    names = [f"desk-{number}" for number in range(1, count + 1)]
    hosts: dict[str, dict[str, object]] = {name: {} for name in names}
    blueprint = Blueprint(
        machines=False,
        guests=[Guest(name=name, image=DEFAULT_IMAGE, has_packages=True) for name in names],
        roster="user,uid\n",
        inventory={"vars": _VARIABLES, "hosts": hosts, "children": {"clients": {"hosts": hosts}}},
        left_out=[],
    )
    with tempfile.TemporaryDirectory() as home:
        twin = Twin(Path(home))
        try:
            twin.up(blueprint)
            enrol(twin, PEOPLE)
            yield twin
        finally:
            twin.down()


def shrink_to(twin: Twin, count: int) -> Path:
    """An inventory of its first desktops. --limit would still plan for all."""
    document = json.loads(twin.inventory.read_text())
    hosts = dict(list(document["all"]["hosts"].items())[:count])
    document["all"] |= {"hosts": hosts, "children": {"clients": {"hosts": hosts}}}
    (path := twin.folder / f"first-{count}.json").write_text(json.dumps(document))
    return path


def measure(inventory: Path, playbook: Path, *options: str) -> Measured:
    words = [str(Path(sys.executable).with_name("ansible-playbook")), f"--inventory={inventory}", f"--forks={FORKS}"]
    started, peak = time.monotonic(), 0
    with tempfile.TemporaryFile("w+") as log:
        run = subprocess.Popen([*words, str(playbook), *options], stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        while run.poll() is None and time.monotonic() - started < 7200:
            peak = max(peak, _memory_of(run.pid))
            with suppress(subprocess.TimeoutExpired):
                run.wait(2)
        run.kill()
        seconds = time.monotonic() - started
        log.seek(0)
        said = log.read()
    if run.wait():
        sys.exit(said[-4000:])
    return Measured(seconds, peak, bool(re.search(r"changed=[1-9]", said)))


def unchanged(inventory: Path, playbook: Path, *options: str) -> Measured:
    if (run := measure(inventory, playbook, *options)).changed:
        sys.exit(f"{playbook.name} changed something.")
    return run


def _memory_of(pid: int) -> int:
    """With its descendants, and shared pages counted once."""
    children: dict[int, list[int]] = {}
    for status in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError, IndexError):
            children.setdefault(int(status.read_text().rpartition(")")[2].split()[1]), []).append(
                int(status.parent.name)
            )
    family, kibibytes = [pid], 0
    for member in family:
        family += children.get(member, ())
        with suppress(OSError):
            sizes = re.findall(r"^Pss:\s+(\d+)", Path(f"/proc/{member}/smaps_rollup").read_text(), re.MULTILINE)
            kibibytes += sum(map(int, sizes))
    return 1024 * kibibytes
