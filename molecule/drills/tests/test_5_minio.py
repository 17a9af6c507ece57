import json

import pytest

from mountwright.drills.drill import GONE
from mountwright.drills.workload import Workload, wait_for, writer_on_store
from mountwright.twin.blueprint import disk_path


def test_a_lost_drive_and_host(twin, drill):
    """A MinIO host loses a drive and then goes down."""
    store = drill.plan["minio"]
    if not store["pools"] or not store["pools"][0]["parity"]:
        pytest.skip("The lab has no MinIO with parity.")
    host = store["pools"][0]["hosts"][-1]
    machine, drive = twin.host(host), next(iter(drill.plan["hosts"][host]["drives"].values()))
    writer = writer_on_store(twin, drill.plan, without=host)
    work = Workload(twin, [writer])

    def objects():
        return set(machine.run("ls %s", f"{drive['mount']}/minio/{writer.place.partition(':')[2]}").stdout.split())

    wait_for(lambda: len(objects()) >= 10, "ten objects on the drive")
    held, spares = objects(), twin.blueprint.guest(host).disks
    new = disk_path(next(serial for serial in spares if serial.startswith("sparedrive")))
    twin.pull_disk(host, drive["device"])
    work.require_progress()
    drill.verify_names(**{host: f"^drive {drive['slot']}:"})

    twin.pull_the_plug(host)
    if all(pool["survives_host_loss"] for pool in store["pools"]):
        work.require_progress()
        drill.shown.append("writes went on without the host")
    drill.verify_names(**{name: GONE if name == host else host for name in store["servers"]})

    twin.switch_on(host)
    drill.await_boot(host)
    work.restart_on(host)
    drill.swap_in_inventory(host, drive["device"], new)
    drill.run("apply", f"--erase={new}")
    wait_for(lambda: held <= objects(), "the healing of the new drive", 1800)
    wait_for(lambda: "healing" not in json.dumps(twin.mountwright("verify", f"--limit={host}")), "healing's end", 900)
    drill.shown += [
        f"after apply --erase, the new drive was healed with the old one's {len(held)} objects",
        work.audit(),
    ]
