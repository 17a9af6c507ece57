"""Module runs and requests that a converged switch takes in site.yml, with 8 ports and with 128, on stand-ins."""

import json
import re
import sys
import tempfile
from pathlib import Path

from mountwright.answers import require_plan
from mountwright.inventory import InventoryOptions
from mountwright.locations import PROJECT
from mountwright.output import print_table
from mountwright.twin.images import DEFAULT_IMAGE
from mountwright.twin.lifecycle import Twin
from mountwright.twin.shrink import shrink
from mountwright.twin.switches import state_folder
from mountwright.twin.tools import run

SIZES = (8, 128)


def write_lab(path: Path, system: str, ports: int) -> None:
    breakouts = {cage + 1: "8x100G" for cage in range(ports // 8)}
    links = ({"interface": "eth1", "network": "a", "port": f"core:{n // 8 + 1}/{n % 8 + 1}"} for n in range(ports))
    lab = {
        "all": {"vars": {"lab_networks": {"a": {"vlan": 101, "subnet": "192.0.2.0/24"}}, "lab_shares": {}}},
        "switches": {"hosts": {"core": {"lab_switch": {"os": system, "model": "Z9864F-ON", "breakouts": breakouts}}}},
        "clients": {"hosts": {f"spark-{n}": {"lab_links": [link]} for n, link in enumerate(links, 1)}},
    }
    path.write_text(json.dumps(lab))


def measure(home: Path, system: str, ports: int) -> list[int]:
    write_lab(home / "lab.json", system, ports)
    lab, plan = require_plan(InventoryOptions([str(home / "lab.json")]).plan(), as_json=False)
    twin = Twin(home)
    playbook: list[str | Path] = ["ansible-playbook", "-i", twin.inventory, "--limit=core", PROJECT / "site.yml"]
    try:
        twin.up(shrink(lab, plan, False, [DEFAULT_IMAGE], switches_only=True))
        run(playbook, seconds=3600)
        (requests := state_folder(twin.folder, "core") / "requests.log").write_text("")
        log = run([*playbook, "-vvv"], seconds=3600)
        if re.search(r"changed=[1-9]", log):
            sys.exit("The second run changed something.")
        return [log.count("Using module file"), len(requests.read_text().splitlines())]
    finally:
        twin.down()


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        rows = [
            [system, ports, *measure(Path(home), system, ports)]
            for system in ("enterprise", "community")
            for ports in SIZES
        ]
    print_table("A converged switch", ["SONiC", "Ports", "Module runs", "Requests or commands"], rows)


if __name__ == "__main__":
    main()
