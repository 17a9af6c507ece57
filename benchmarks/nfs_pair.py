"""An NFS server and a client in virtual machines, for the benchmarks of reading."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from host_costs import play

from mountwright.answers import require_plan
from mountwright.inventory import InventoryOptions
from mountwright.twin.images import DEFAULT_IMAGE
from mountwright.twin.lifecycle import Twin
from mountwright.twin.shrink import shrink
from mountwright.twin.tools import run

VOLUMES = {"pool": {"mount": "/srv/pool", "device": "/dev/disk/by-id/nvme-A"}}
COLD = "sync; echo 3 >/proc/sys/vm/drop_caches"
NETWORKS = {"storage": {"subnet": "192.0.2.0/24", "mtu": 9000}, "second": {"subnet": "198.51.100.0/24", "mtu": 9000}}


def _lab(audit: bool, links: int) -> dict[str, object]:
    return {
        "all": {
            "vars": {
                "lab_networks": dict(list(NETWORKS.items())[:links]),
                "lab_links": [{"interface": f"eth{n}", "network": name} for n, name in enumerate(NETWORKS, 1)][:links],
                "lab_shares": {
                    "data": {"server": "store-1", "volume": "pool", "mount": "/shared/data", "audit": audit}
                },
            }
        },
        "nfs_servers": {"hosts": {"store-1": {"lab_volumes": VOLUMES}}},
        "clients": {"hosts": {"desk-2": None}},
    }


def on(twin: Twin, host: str, script: str) -> str:
    return run(["ssh", "-F", twin.ssh_config, host, "sudo LC_ALL=C sh -e"], stdin=script, seconds=600)


def seconds_of_dd(said: str) -> float:
    return float(said.split(", ")[-2].split()[0])


@contextmanager
def pair(audit: bool = False, links: int = 1) -> Iterator[Twin]:
    with tempfile.TemporaryDirectory() as home:
        (source := Path(home, "lab.json")).write_text(json.dumps(_lab(audit, links)))
        lab, plan = require_plan(InventoryOptions([str(source)]).plan(), as_json=False)
        twin = Twin(Path(home))
        try:
            blueprint = shrink(lab, plan, True, [DEFAULT_IMAGE])
            # nfsd sizes its largest read by the memory: 128 KiB on a twin's usual server, and 1 MiB on any real one.
            blueprint.guest("store-1").memory_mib = 8192
            twin.up(blueprint)
            play(twin, "site")
            yield twin
        finally:
            twin.down()
