"""Shares leave the encrypted volume of store-1 for store-2, while a job writes to them."""

import json
import signal
import subprocess
import sys

import pytest

GATE = "/run/systemd/system/mountwright-move-pause.service"
PLANT = """
import os, struct
os.mkdir("/srv/pool/work/kept")
os.chdir("/srv/pool/work/kept")
with open("file", "wb") as file:
    file.write(b"data")
    file.truncate(2**24)
os.chown("file", 20001, 30001)
entries = [(1, 6, -1), (2, 4, 20002), (4, 0, -1), (16, 4, -1), (32, 0, -1)]
acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *each) for each in entries)
os.setxattr("file", "system.posix_acl_access", acl)
os.setxattr("file", "user.origin", b"camera")
os.link("file", "hard")
os.symlink("file", "soft")
"""
DESCRIBE = """
import os, sys
os.chdir(sys.argv[1])
for name in (".", "file", "hard", "soft"):
    found = os.lstat(name)
    keys = sorted(os.listxattr(name, follow_symlinks=False))
    values = [os.getxattr(name, key, follow_symlinks=False) for key in keys if not key.startswith("trusted.")]
    print(name, found.st_mode, found.st_uid, found.st_gid, values)
print(os.path.samefile("file", "hard"), os.readlink("soft"), os.stat("file").st_size, os.stat("file").st_blocks < 2048)
"""


def send_to_store_2(twin, share):
    twin.edit(lambda lab: lab["vars"]["lab_shares"][share].update(server="store-2", volume="second"))


def source_of(twin, path):
    return twin.host("spark-03").check_output("findmnt -rn -t nfs4 -o SOURCE -M %s", path)


def has_quota(twin, path, share, setting):
    """`df` shows the limit of the project that a folder is in."""
    wanted = json.loads(twin.inventory.read_text())["all"]["vars"]["lab_shares"][share][setting]
    return int(twin.host("store-2").check_output("df -B1 --output=size %s", path).split()[-1]) == wanted


def require_no_access_left(twin):
    for name in ("store-1", "store-2"):
        assert twin.host(name).check_output("find /run -maxdepth 1 -name %s", "mountwright-move*") == ""
        assert twin.host(name).check_output("ss -Hltn sport = :922") == ""


@pytest.fixture(scope="module")
def planted(store):
    store.check_output("python3 -c %s", PLANT)
    return store.check_output("python3 -c %s /srv/pool/work/kept", DESCRIBE)


@pytest.fixture(scope="module")
def job(planted, start_writing):
    return start_writing("/shared/work")


def test_ctrl_c_during_the_pause_gives_the_writers_their_share_back(twin, job):
    send_to_store_2(twin, "work")
    words = [sys.executable, "-m", "mountwright", "move-share", "work", "--yes", "--json", f"-i{twin.inventory}"]
    paused = f"until [ -e {GATE} ] && ! grep -q ' /shared/work nfs4 ' /proc/mounts; do sleep 0.5; done"
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as move:
        while move.poll() is None and twin.host("spark-03").run("timeout 30 sh -c %s", paused).failed:
            pass
        move.send_signal(signal.SIGINT)
        result = json.loads(move.communicate(timeout=900)[0])
    assert [each["message"] for each in result["failures"]] == ["It was interrupted."]
    job.require_progress()
    assert source_of(twin, "/shared/work").endswith(":/srv/pool/work")
    require_no_access_left(twin)


def test_run_again_it_moves_with_all_that_the_files_had_and_the_job_sees_no_error(twin, store, planted, job):
    result = twin.mountwright("move-share", "work", "--yes")
    assert result["exit"] == 0, result["failures"]
    assert source_of(twin, "/shared/work").endswith(":/srv/second/work")
    assert job.audit().endswith("jobs saw no errors")
    assert twin.host("store-2").check_output("python3 -c %s /srv/second/work/kept", DESCRIBE) == planted
    assert has_quota(twin, "/srv/second/work/kept", "work", "quota")
    require_no_access_left(twin)
    [old] = result["old_copies"]
    assert store.check_output("python3 -c %s %s", DESCRIBE, f"{old['path']}/kept") == planted
    assert "/srv/pool/work" not in store.check_output("exportfs")
    assert twin.as_user("store-1", f"ls {old['path']}", 20001, 30001).failed
    assert [each["status"] for each in result["checks"] if each["check"] == "move"] == ["warning"]

    removed = twin.mountwright("move-share", "work", f"--remove-old={old['name']}")
    assert (removed["exit"], removed["old_copies"]) == (0, [])
    assert not store.file(old["path"]).exists


def test_each_person_keeps_their_folder_and_quota(twin, start_writing):
    job = start_writing("/shared/people/ada")
    send_to_store_2(twin, "people")
    result = twin.mountwright("move-share", "people", "--yes")
    assert result["exit"] == 0, result["failures"]
    assert source_of(twin, "/shared/people").endswith(":/srv/second/people")
    assert has_quota(twin, f"/srv/second/people/ada/{job.writers[0].name}", "people", "user_quota")
    assert job.audit().endswith("jobs saw no errors")
    assert twin.as_user("spark-03", "ls /shared/people/ada", 20002, 20002).failed
    [old] = result["old_copies"]
    assert twin.mountwright("move-share", "people", f"--remove-old={old['name']}")["exit"] == 0
