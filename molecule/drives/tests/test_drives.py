import json

import pytest

from mountwright.twin.blueprint import disk_path

DISKS = [disk_path(f"twin{number}") for number in (1, 2, 3)]


@pytest.fixture(scope="module")
def server(twin):
    return twin.host("lake-1")


def formats(server):
    return [json.loads(server.file(f"/srv/drives/{slot}/minio/.minio.sys/format.json").content) for slot in (1, 2, 3)]


def test_each_drive_is_an_xfs_with_its_slot_and_the_sandbox_holds(server):
    for slot in (1, 2, 3):
        found = server.check_output(f"findmnt --noheadings --output=FSTYPE,LABEL /srv/drives/{slot}")
        assert found.split() == ["xfs", f"mw-drive-{slot}"]
    process = server.check_output("systemctl show minio --value --property=MainPID")
    status = server.file(f"/proc/{process}/status").content_string
    assert all(line in status for line in ("Uid:\t800", "NoNewPrivs:\t1", "Seccomp:\t2"))
    assert "Read-only" in server.run(f"nsenter --target={process} --mount touch /var/tmp/x").stderr


def test_drives_that_swapped_slots_are_refused(twin, said):
    def swap(lab):
        lab["hosts"]["lake-1"]["lab_drives"] = [DISKS[1], DISKS[0], DISKS[2]]

    result = twin.mountwright("apply", "--tags=volumes", change=swap)
    assert (result["exit"], result["changes"]) == (1, [])
    assert "It is the drive of slot 2" in said(result)


def test_a_lost_drive_keeps_minio_off_the_root_disk_until_it_is_replaced(twin, server, said):
    before = formats(server)
    server.check_output("systemctl stop srv-drives-2.mount")
    server.check_output(f"wipefs --all {DISKS[1]} && sudo mkfs.ext4 -qF {DISKS[1]}")
    assert server.run("timeout 20 systemctl start minio").failed
    assert server.file("/srv/drives/2").listdir() == []
    assert "is left untouched" in said(twin.mountwright("apply", "--tags=volumes,minio"))
    result = twin.mountwright("apply", f"--erase={DISKS[1]}")
    assert result["exit"] == 0, result["failures"]
    assert formats(server) == before


def test_a_reinstalled_server_finds_its_store_again(twin, server):
    before = formats(server)
    server.check_output("sync")
    twin.reinstall("lake-1")
    result = twin.mountwright("apply")
    assert result["exit"] == 0, result["failures"]
    assert [each for each in result["changes"] if "bucket" in each["change"] or "XFS" in each["change"]] == []
    assert formats(server) == before
