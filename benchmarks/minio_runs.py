"""Module runs of a converged MinIO server, as its drives, buckets and users grow. In containers."""

import json
import re
import sys
import tempfile
from pathlib import Path

from host_costs import play, runs_in

from mountwright.answers import require_plan
from mountwright.inventory import InventoryOptions
from mountwright.locations import PROJECT
from mountwright.twin.images import DEFAULT_IMAGE
from mountwright.twin.lifecycle import Twin
from mountwright.twin.shrink import shrink
from mountwright.twin.tools import run


def inventory(drives: int, buckets: int) -> dict[str, object]:
    store = {
        "binary": json.loads(run([sys.executable, PROJECT / "molecule/minio_builds.py"], seconds=1000)),
        "pools": [{"hosts": ["lake-1"]}],
        "buckets": {f"bucket{number}": {"quota": "1 GB", "expiry": 30} for number in range(buckets)},
        "users": {f"user{number}": {"write": [f"bucket{number}"]} for number in range(buckets)},
    }
    variables = {
        "lab_networks": {"lake": {"subnet": "192.0.2.0/24"}},
        "lab_links": [{"interface": "eth1", "network": "lake"}],
        "lab_drives": [f"/dev/disk/by-id/virtio-{slot}" for slot in range(drives)],
        "lab_minio": store,
    }
    return {"minio_servers": {"hosts": {"lake-1": None}, "vars": variables}}


def converged_runs(drives: int, buckets: int) -> int:
    with tempfile.TemporaryDirectory() as home:
        (source := Path(home, "lab.json")).write_text(json.dumps(inventory(drives, buckets)))
        lab, plan = require_plan(InventoryOptions([str(source)]).plan(), as_json=False)
        twin = Twin(Path(home))
        try:
            twin.up(shrink(lab, plan, False, [DEFAULT_IMAGE]))
            play(twin, "site")
            log = play(twin, "site", "-vvv")
        finally:
            twin.down()
    if re.search(r"changed=[1-9]", log):
        sys.exit("The second run changed something.")
    return runs_in(log)["lake-1"]


if __name__ == "__main__":
    few, many = converged_runs(1, 1), converged_runs(16, 40)
    print(f"Module runs with 1 drive, bucket and user: {few}")
    print(f"Module runs with 16 drives, 40 buckets and 40 users: {many}, which is {many / few:.2f} times as many")
