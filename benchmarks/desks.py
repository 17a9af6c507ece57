"""A lab of alike desktops in containers, for the benchmarks of provisioning."""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from host_costs import enrol, runs_in

from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.lab import Plan
from ansible_collections.mountwright.storage.plugins.module_utils.systems.nfs.identity import nfs_id
from mountwright.answers import require_plan
from mountwright.inventory import InventoryOptions
from mountwright.locations import PROJECT
from mountwright.twin.blueprint import Blueprint, Guest
from mountwright.twin.containers import name_of
from mountwright.twin.images import DEFAULT_IMAGE
from mountwright.twin.lifecycle import Twin
from mountwright.twin.tools import podman, run

RELEASE, PEOPLE, FORKS = "5c98f85", 200, 25
_LISTING = "cd /; find etc home var/lib/mountwright* scratch -xdev -cnewer /run/fresh 2>/dev/null || true"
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
    code: int
    said: str


@contextmanager
def desks(count: int) -> Iterator[Twin]:
    """Each has an open SSH connection, so that no measured run pays for the logins of those after it."""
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
            document = json.loads(twin.inventory.read_text())
            document["all"]["vars"]["ansible_ssh_args"] = "-o ControlMaster=auto -o ControlPersist=2h"
            twin.inventory.write_text(json.dumps(document))
            run(["ansible", "all", "-i", twin.inventory, "--forks=4", "-m", "raw", "-a", "true"], seconds=900)
            yield twin
        finally:
            twin.down()


def plan_of(inventory: Path) -> Plan:
    return require_plan(InventoryOptions([str(inventory)]).plan(), as_json=False)[1]


def as_root(twin: Twin, host: str, script: str, stdin: str = "") -> str:
    return podman("exec", "--interactive", name_of(twin.folder, host), "sh", "-ec", script, stdin=stdin)


def unpack_release(twin: Twin) -> Path:
    (folder := twin.home / RELEASE).mkdir()
    run(["git", "-C", PROJECT, "archive", f"--output={folder}.tar", RELEASE])
    run(["tar", "--extract", f"--file={folder}.tar", f"--directory={folder}"])
    return folder


def build_with(release: Path, twin: Twin) -> None:
    """It builds the first desktop. The others get the files that this wrote, with their own address and name.

    A mistake here would not go unseen, since the measured run must change nothing.
    """
    hosts = plan_of(twin.inventory)["hosts"]
    first, *others = hosts
    as_root(twin, first, "touch /run/fresh")
    play(twin.inventory, release / "site.yml", f"--limit={first}", "--skip-tags=verify", project=release)
    packed = as_root(twin, first, f"({_LISTING}) | tar -C / --create --gzip --no-recursion --files-from=- | base64")

    def copy_to(host: str) -> None:
        own = [(hosts[first]["links"][0]["address"], hosts[host]["links"][0]["address"])]
        own += [(nfs_id(first), nfs_id(host)), (f"host {first}", f"host {host}")]
        edits = shlex.quote(";".join(f"s|{old}|{new}|" for old, new in own))
        unpack = "base64 --decode | tar -C / --extract --gzip --numeric-owner"
        as_root(twin, host, f"{unpack}; sed -i {edits} /etc/netplan/*mountwright* /etc/modprobe.d/mountwright*", packed)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(copy_to, others))


def shrink_to(twin: Twin, count: int) -> Path:
    """An inventory of its first desktops. --limit would still plan for all."""
    document = json.loads(twin.inventory.read_text())
    hosts = dict(list(document["all"]["hosts"].items())[:count])
    document["all"] |= {"hosts": hosts, "children": {"clients": {"hosts": hosts}}}
    (path := twin.folder / f"first-{count}.json").write_text(json.dumps(document))
    return path


def measure(program: str, *arguments: str, project: Path = PROJECT) -> Measured:
    """With the settings and the collection of that checkout."""
    words = [str(Path(sys.executable).with_name(program)), *arguments, f"--forks={FORKS}"]
    own = {"ANSIBLE_CONFIG": str(project / "ansible.cfg"), "ANSIBLE_COLLECTIONS_PATH": str(project / "collections")}
    started, peak = time.monotonic(), 0
    with tempfile.TemporaryFile("w+") as log:
        child = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=os.environ | own)
        while child.poll() is None and time.monotonic() - started < 7200:
            peak = max(peak, _memory_of(child.pid))
            with suppress(subprocess.TimeoutExpired):
                child.wait(2)
        child.kill()
        seconds = time.monotonic() - started
        log.seek(0)
        return Measured(seconds, peak, child.wait(), log.read())


def play(inventory: Path, playbook: Path, *options: str, project: Path = PROJECT) -> Measured:
    done = measure("ansible-playbook", f"--inventory={inventory}", str(playbook), *options, project=project)
    if done.code:
        sys.exit(done.said[-4000:])
    return done


def unchanged(inventory: Path, playbook: Path, *options: str, project: Path = PROJECT) -> Measured:
    done = play(inventory, playbook, *options, project=project)
    if re.search(r"changed=[1-9]", done.said):
        sys.exit(f"{playbook} changed something:\n" + "\n".join(re.findall(r"^changed: .*", done.said, re.MULTILINE)))
    return done


def module_runs(inventory: Path, project: Path) -> int:
    """On one desktop, in a run that changes nothing."""
    log = unchanged(inventory, project / "site.yml", "--limit=desk-1", "-vvv", project=project).said
    return runs_in(log)["desk-1"]


def say(line: str) -> None:
    print(f"{time.strftime('%T')} {line}", flush=True)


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
