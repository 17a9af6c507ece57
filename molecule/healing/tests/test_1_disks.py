"""A disk is taken only when it is blank or named, and does not leave while Ceph has it."""

import json

from mountwright.twin.blueprint import disk_path

SPARE = disk_path("sparedrive0")
APPLY = ("apply", "--tags=ceph", "--limit=ceph-1")


def ask(twin, command):
    return json.loads(twin.host("ceph-1").check_output(f"cephadm shell -- ceph {command} --format=json"))


def add_spare(lab):
    lab["hosts"]["ceph-1"]["lab_drives"]["2"] = SPARE


def test_a_disk_with_data_is_refused_and_keeps_it(twin, said):
    server = twin.host("ceph-1")
    server.check_output("sh -c %s", f"echo a thesis | dd of={SPARE} conv=fsync")
    result = twin.mountwright(*APPLY, change=add_spare)
    assert (result["exit"], result["changes"]) == (1, [])
    assert f"{SPARE} holds data of an unknown kind, so it is left untouched" in said(result)
    assert server.check_output(f"head -c 8 {SPARE}") == "a thesis"


def test_named_for_erasing_it_becomes_an_osd_and_leaves_no_spec(twin):
    twin.edit(add_spare)
    result = twin.mountwright(*APPLY, f"--erase={SPARE}")
    assert result["exit"] == 0, result["failures"]
    assert [(each["up"], each["in"]) for each in ask(twin, "osd dump")["osds"]] == [(1, 1)] * 4
    assert [each for each in ask(twin, "orch ls osd") if not each.get("unmanaged")] == []


def test_it_cannot_leave_the_inventory(twin, said):
    result = twin.mountwright(*APPLY, change=lambda lab: lab["hosts"]["ceph-1"]["lab_drives"].pop("2"))
    assert (result["exit"], result["changes"]) == (1, [])
    assert "first run `ceph orch osd rm 3`" in said(result)
