"""The encrypted RAID 5 of store-1 gets a fourth disk, loses one to its spare, and ends on larger disks."""

import json

import pytest

from mountwright.drills.workload import wait_for
from mountwright.twin.blueprint import DISK_MIB, disk_path

ADDED, SPARE = disk_path("sparemember0"), disk_path("sparedrive0")
LARGE_MIB = DISK_MIB + 144  # a gain below 128 MiB counts as none
HALF_WAY = DISK_MIB // 2 * 2048  # sectors
MIB = 2**20
# It sorts after ours, which lifts the cap.
SLOW_RULE = "/etc/udev/rules.d/99-slow-reshape.rules"
SLOW = 'SUBSYSTEM=="block", KERNEL=="md*", ATTR{md/sync_speed_min}="300", ATTR{md/sync_speed_max}="300"'


class Pool:
    def __init__(self, twin, store):
        self.twin, self.store = twin, store
        self.large = []

    def _path(self, name):
        return f"$(echo /sys/block/md*/md)/{name}"

    def read(self, name):
        return self.store.check_output("sh -c %s", f"cat {self._path(name)}")

    def write(self, name, value):
        self.store.check_output("sh -c %s", f"echo {value} >{self._path(name)}")

    def state_of(self, disk):
        return self.read(f"dev-$(basename $(readlink {disk}))/state")

    def position(self):
        done = self.read("sync_completed").split()[0]
        return int(done) if done.isdigit() else 0

    def await_rest(self):
        wait_for(lambda: (self.read("sync_action"), self.read("degraded")) == ("idle", "0"), "an idle, whole array")

    def size(self):
        return int(self.store.check_output("df --block-size=1 --output=size /srv/pool").split()[-1])

    def declare(self, **settings):
        self.twin.edit(lambda lab: declared(lab).update(settings))

    def disks(self):
        return declared(json.loads(self.twin.inventory.read_text())["all"])["disks"]

    def run(self, verb, *words):
        done = self.twin.mountwright(verb, *words)
        assert done["exit"] == 0, done
        return done

    def apply(self):
        return self.run("apply", "--limit=store-1,spark-03", "--tags=volumes")


def declared(lab):
    return lab["hosts"]["store-1"]["lab_volumes"]["pool"]


def changes(done):
    return [each["change"] for each in done["changes"]]


def array_row(done):
    return next((each["status"], each["detail"]) for each in done["checks"] if each["check"] == "array")


def restart(twin, store):
    """Off and on, since only then does a machine see new disks."""
    console = twin.folder / "guest-store-1.log"
    before = console.read_bytes().count(b"reboot: Power down")
    store.check_output("systemd-run --on-active=2 --timer-property=AccuracySec=1 systemctl poweroff")
    wait_for(lambda: console.read_bytes().count(b"reboot: Power down") > before, "the shutdown", 300)
    twin.pull_the_plug("store-1")
    twin.switch_on("store-1")
    wait_for(lambda: store.run("findmnt /srv/pool").succeeded, "the volume to unlock and mount", 300)


@pytest.fixture(scope="module")
def pool(twin, store):
    return Pool(twin, store)


@pytest.fixture(scope="module")
def work(start_writing):
    return start_writing("/shared/work")


def test_an_added_disk_with_a_reboot_half_way(twin, store, pool, work):
    pool.await_rest()
    pool.declare(spares=[SPARE])
    assert f"add {SPARE} to volume pool as a hot spare" in changes(pool.apply())
    before = pool.size()

    pool.declare(disks=[*pool.disks(), ADDED])
    pool.write("sync_max", HALF_WAY)  # md pauses there
    begun = pool.run("grow", "pool", "--yes", "--no-wait")
    assert (begun["finished"], array_row(begun)[0]) == (False, "warning")
    wait_for(lambda: pool.position() > 0.9 * HALF_WAY, "half of the reshape")
    work.require_progress()

    store.check_output("sh -c %s", f"echo '{SLOW}' >{SLOW_RULE}")
    pool.large = [twin.add_disk("store-1", f"large{number}", LARGE_MIB) for number in range(4)]
    restart(twin, store)
    wait_for(lambda: pool.position() > HALF_WAY, "the reshape to go on by itself", 120)
    status, detail = array_row(pool.run("verify", "--limit=store-1"))
    assert (status, "not yet grown" in detail, pool.size()) == ("warning", True, before)

    store.check_output("sh -c %s", f"rm {SLOW_RULE}; udevadm control --reload")
    pool.write("sync_speed_max", 20_000_000)
    pool.write("sync_speed_min", "system")
    assert pool.run("grow", "pool", "--yes")["finished"]
    assert pool.size() - before > 0.9 * DISK_MIB * MIB
    assert (pool.state_of(ADDED), pool.state_of(SPARE)) == ("in_sync", "spare")
    assert "sunit=1024,swidth=3072" in store.file("/etc/systemd/system/srv-pool.mount").content_string
    work.require_progress()


def test_a_spare_takes_over_and_a_degraded_array_does_not_grow(store, pool, work):
    pool.await_rest()
    failed = pool.disks()[0]
    pool.write("sync_max", HALF_WAY)
    store.check_output("sh -c %s", f"mdadm /dev/md[0-9]* --fail {failed}")
    refused = pool.twin.mountwright(
        "grow", "pool", "--yes", change=lambda lab: declared(lab).update(disks=pool.large, spares=[])
    )
    assert (refused["exit"], refused["changes"]) == (1, [])
    assert "is degraded" in refused["failures"][0]["message"]

    pool.write("sync_max", "max")
    pool.await_rest()
    assert pool.state_of(SPARE) == "in_sync"
    assert f"{failed} is its hot spare" in array_row(pool.run("replace-disk", failed, f"--erase={failed}"))[1]
    work.require_progress()


def test_larger_disks(store, pool, work):
    before, old = pool.size(), pool.disks()
    pool.declare(disks=pool.large, spares=[])
    assert pool.run("grow", "pool", "--yes")["finished"]
    assert pool.size() - before > 0.9 * 3 * (LARGE_MIB - DISK_MIB) * MIB
    assert "linux_raid_member" not in store.check_output(" ".join(["wipefs --no-act", SPARE, *old]))
    pool.await_rest()
    pool.apply()
    assert array_row(pool.run("verify", "--limit=store-1"))[0] == "ok"
    print(work.audit())
