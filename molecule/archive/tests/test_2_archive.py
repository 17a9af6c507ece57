import json
import re
import subprocess

import pytest

from mountwright.locations import PROJECT
from mountwright.twin.blueprint import disk_path

FETCH = """
import sys, urllib.request as web
try:
    print(web.urlopen(web.Request(sys.argv[1], headers={"Range": "bytes=2-4"})).read().decode())
except web.HTTPError as error:
    print(error.code)
"""


@pytest.fixture(scope="module")
def shelf(twin):
    return twin.host("shelf-2")


def names_on(shelf, slot):
    return sorted(
        shelf.check_output("find %s -type f -printf %s", f"/srv/drives/{slot}/archive/files", r"%P\n").split()
    )


def test_links_are_read_until_they_expire_and_only_curators_write(twin, login):
    login("mkdir small; for n in $(seq 30); do echo abcdefg$n >small/$n; done; labdata archive put small small")
    assert "write key" in login("labdata archive put /etc/hostname x", user="bob", succeeds=False)
    good, short = login(
        "labdata archive sign small/1; labdata archive sign small/1 --expires 1s; sleep 3", "bob"
    ).split()
    links = (good, short, good.replace("small/1", "small/2"), good + "0")
    assert [twin.host("store-1").check_output("python3 -c %s %s", FETCH, link) for link in links] == [
        "cde",
        "410",
        "403",
        "403",
    ]


def test_a_disk_that_is_pulled_loses_its_own_files_and_blocks_nothing(twin, shelf, login, rows):
    lost, disk = names_on(shelf, 2), disk_path(twin.blueprint.guest("shelf-2").disks[1])
    shelf.check_output("sh -c %s", f"echo 1 >/sys/block/$(basename $(readlink {disk}))/device/device/remove")
    assert login("labdata archive lost").split() == lost != []
    login("labdata archive put small after; labdata archive get after back; diff -r small back")
    result = twin.mountwright("apply", "--limit=shelf-2", "--tags=volumes,archive,verify")
    assert (result["exit"], result["changes"], list(rows(result, "fault"))) == (1, [], [("drive", "2")])
    assert disk in rows(result, "fault")["drive", "2"]
    assert twin.mountwright("status", "--limit=shelf-2")["hosts"]["shelf-2"]["state"] == "fault"


def test_it_boots_with_a_dead_disk_and_takes_a_new_one(twin, shelf, login, said):
    lost, serial = login("labdata archive lost"), twin.blueprint.guest("shelf-2").disks[1]
    with (twin.folder / f"{serial}.disk").open("r+b") as disk:
        size = disk.seek(0, 2)
        disk.truncate(0)
        disk.truncate(size)
    twin.reboot("shelf-2")
    assert login("until labdata archive lost >lost; do sleep 3; done; cat lost") == lost
    assert shelf.file("/srv/drives/2").listdir() == []
    words = ["apply", "--limit=shelf-2", "--tags=volumes,archive"]
    assert f"--erase {disk_path(serial)}" in said(twin.mountwright(*words), "warnings")
    assert twin.mountwright(*words, f"--erase={disk_path(serial)}")["exit"] == 0
    assert login("labdata archive rebuild; labdata archive lost") == lost
    login("labdata archive put small small; labdata archive put /shared/work/shards sets/one")
    assert login("labdata verify archive:sets/one >&2; labdata archive lost") == ""


def test_a_lost_catalogue_comes_back_from_the_disks(twin, shelf, login):
    before = login("labdata archive list --json")
    shelf.check_output("sh -c %s", "systemctl stop mountwright-archive; rm -r /var/lib/mountwright-archive")
    assert twin.mountwright("apply", "--limit=shelf-2", "--tags=archive,verify")["exit"] == 0
    assert login("labdata archive list --json") == before


def test_240_slots_take_as_many_module_runs_as_3_and_each_bad_one_is_named(twin, monkeypatch):
    # Molecule sets this, which would mix the modules' arguments, and so every disk's name, into the warnings.
    monkeypatch.delenv("ANSIBLE_VERBOSE_TO_STDERR", raising=False)

    def run(inventory):
        words = [
            "ansible-playbook",
            "-i",
            inventory,
            PROJECT / "site.yml",
            "--limit=shelf-2",
            "--tags=volumes,archive",
            "-vvv",
        ]
        done = subprocess.run(words, input="", capture_output=True, text=True, timeout=1800, check=True)
        return len(re.findall(r"SSH: EXEC .*/usr/bin/python3", done.stdout)), " ".join(done.stderr.split())

    document = json.loads(twin.inventory.read_text())
    absent = {str(slot): f"/dev/disk/by-id/ata-ABSENT{slot}X" for slot in range(4, 241)}
    document["all"]["hosts"]["shelf-2"]["lab_drives"] |= absent
    (many := twin.folder / "many.json").write_text(json.dumps(document))
    (runs, warnings), (few_runs, _) = run(many), run(twin.inventory)
    assert runs == few_runs > 0
    assert [disk for disk in absent.values() if disk not in warnings] == []
