"""A buffered sequential read through our TCP mount and through a stock one, in virtual machines."""

import json
import tempfile
from pathlib import Path
from statistics import median

from host_costs import play

from mountwright.inventory import InventoryOptions, require_plan
from mountwright.twin.images import DEFAULT_IMAGE
from mountwright.twin.lifecycle import Twin
from mountwright.twin.shrink import shrink
from mountwright.twin.tools import run

MIB, PAIRS = 256, 7
VOLUMES = {"pool": {"mount": "/srv/pool", "device": "/dev/disk/by-id/nvme-A"}}
LAB = {
    "all": {
        "vars": {
            "lab_networks": {"storage": {"subnet": "192.0.2.0/24", "mtu": 9000}},
            "lab_links": [{"interface": "eth1", "network": "storage"}],
            "lab_shares": {"data": {"server": "store-1", "volume": "pool", "mount": "/shared/data"}},
        }
    },
    "nfs_servers": {"hosts": {"store-1": {"lab_volumes": VOLUMES}}},
    "clients": {"hosts": {"desk-2": None}},
}
# Only one is mounted at a time, since a second mount of a server would share the connections of the first.
MOUNTS = {
    "ours": ("systemctl start shared-data.mount; sleep 5", "/shared/data", "systemctl stop shared-data.mount"),
    "stock": ("mount -t nfs 192.0.2.11:/srv/pool/data /mnt; sleep 5", "/mnt", "umount /mnt"),
}
COLD = "sync; echo 3 >/proc/sys/vm/drop_caches"


def on(twin: Twin, host: str, script: str) -> str:
    return run(["ssh", "-F", twin.ssh_config, host, "sudo LC_ALL=C sh -e"], stdin=script, seconds=600)


def megabytes_a_second(twin: Twin, kind: str) -> float:
    mount, path, unmount = MOUNTS[kind]
    on(twin, "store-1", COLD)
    said = on(twin, "desk-2", f"{COLD}; {mount}; dd if={path}/file of=/dev/null bs=1M 2>&1; {unmount}")
    return MIB * 2**20 / 1e6 / float(said.split(", ")[-2].split()[0])


def measure(twin: Twin) -> None:
    on(twin, "store-1", f"head -c {MIB}M /dev/urandom >/srv/pool/data/file")
    on(twin, "desk-2", MOUNTS["ours"][2])
    pairs = [{kind: megabytes_a_second(twin, kind) for kind in MOUNTS} for _ in range(PAIRS)]
    rates = {kind: sorted(pair[kind] for pair in pairs) for kind in MOUNTS}
    for kind, own in rates.items():
        print(f"{kind}: median {median(own):.1f} MB/s, from {own[0]:.1f} to {own[-1]:.1f}")
    print(f"Ratio of the medians: {median(rates['ours']) / median(rates['stock']):.2f}")


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        (source := Path(home, "lab.json")).write_text(json.dumps(LAB))
        lab, plan = require_plan(InventoryOptions([str(source)]).plan(), as_json=False)
        twin = Twin(Path(home))
        try:
            twin.up(shrink(lab, plan, True, [DEFAULT_IMAGE]))
            play(twin, "site")
            measure(twin)
        finally:
            twin.down()


if __name__ == "__main__":
    main()
