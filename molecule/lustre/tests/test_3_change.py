"""One run adds a target and drops spark-02 from the inventory, since each run takes minutes under emulation."""

import re

import pytest

from mountwright.twin.blueprint import disk_path


@pytest.fixture(scope="module")
def changed(twin):
    def change(lab):
        disk = disk_path(twin.blueprint.guest("oss-1").disks[-1])
        volume = {"mount": "/srv/c", "device": disk, "lustre": {"role": "ost", "index": 2}}
        lab["hosts"]["oss-1"]["lab_volumes"]["c"] = volume
        lab["hosts"].pop("spark-02", None)
        lab["children"]["clients"]["hosts"].pop("spark-02", None)

    loop = "for n in $(seq 900); do head -c 64k /dev/urandom >/shared/work/busy; sync /shared/work/busy; sleep 5; done"
    twin.host("spark-03").check_output("systemd-run --collect --unit=writer --uid=ada sh -ec %s", loop)
    twin.host("spark-02").check_output("umount --all --types lustre")
    twin.edit(change)
    yield twin.mountwright("apply", "--tags=lustre", "--limit=mds-1,oss-1")
    twin.host("spark-03").run("systemctl stop writer")


def test_a_target_is_added_while_a_client_writes(twin, changed, eventually):
    assert changed["exit"] == 0, changed["failures"]
    assert [each for each in changed["changes"] if each["change"].startswith(("stop", "unmount"))] == []

    def is_used():
        script = "cd /shared/work; rm -f wide; lfs setstripe -c -1 wide; echo 1 >wide; lfs getstripe --yaml wide"
        return sorted(re.findall(r"l_ost_idx:\s+(\d+)", twin.as_user("spark-03", script).stdout)) == ["0", "1", "2"]

    eventually(is_used, 180)
    assert twin.host("spark-03").service("writer").is_running


@pytest.mark.usefixtures("changed")
def test_a_host_outside_the_inventory_is_refused(twin, mount):
    assert re.search("not permitted|Permission denied", mount("/work"))
    assert twin.as_user("spark-03", "touch /shared/work/still").succeeded
