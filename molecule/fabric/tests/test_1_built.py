"""The converged stand-ins, read from their own files."""

import json

import pytest

FIRST_VLAN = {"dell-new": 101, "dell-used": 111, "open-new": 121, "open-used": 131}


@pytest.mark.parametrize(("name", "vlan"), FIRST_VLAN.items())
def test_ports_are_up_in_their_vlans_and_saved_last(twin, fabric, name, vlan):
    assert fabric.vlans(name, 1, 1) == {vlan: "untagged"}
    assert fabric.vlans(name, 1, 2) == {vlan + 1: "tagged"}
    assert fabric.vlans(name, 2, 1).items() >= {vlan: "untagged", vlan + 1: "tagged"}.items()
    device = twin.switch(name)
    assert len(device.live_cables()) == 3
    assert {row.get("admin_status") for row in device.table("PORT").values() if int(row["index"]) < 3} == {"up"}
    assert fabric.is_saved(name)
    writes = fabric.writes(name)
    first_save = next(index for index, line in enumerate(writes) if "save" in line or ":copy" in line)
    assert [line for line in writes[first_save:] if "vlan" in line.lower()] == []


@pytest.mark.parametrize("name", ["dell-used", "open-used"])
def test_what_others_set_up_survives(twin, name):
    device = twin.switch(name)
    theirs = {key: row for key, row in device.load("as_found", None)["PORT"].items() if int(row["index"]) > 2}
    assert theirs.items() <= device.running["PORT"].items()
    assert (device.vlans_of("Ethernet32"), device.vlans_of("Ethernet8")[701]) == ({700: "untagged"}, "tagged")


def test_each_switch_was_backed_up_before_its_first_change(twin):
    device = twin.switch("open-used")
    (backup,) = (device.folder / "mountwright-backups").iterdir()
    assert json.loads(backup.read_text()) == {key: rows for key, rows in device.load("as_found", None).items() if rows}
    (backup,) = twin.inventory.with_name(".switch-backups").glob("dell-used-*")
    assert "Vlan700" in backup.read_text()
    assert "mountwright" not in backup.read_text()
    assert backup.stat().st_mode & 0o077 == 0


def test_the_planned_tables_are_what_the_switch_ended_up_with(twin):
    running = twin.switch("open-new").running
    for table, rows in twin.mountwright("plan")["switches"]["open-new"]["config_db"].items():
        assert rows == {key: running[table][key] for key in rows}


def test_verify_names_swapped_cables_a_dead_link_and_drift(twin, fabric):
    kept = {name: (twin.switch(name).load("cables", None), twin.switch(name).running) for name in FIRST_VLAN}
    for name in FIRST_VLAN:
        device = twin.switch(name)
        first, second, server = device.load("cables", None)
        if name.endswith("new"):
            device.store("cables", [first | {"child": 2}, second | {"child": 1}, server])
        else:
            device.running["PORT"]["Ethernet8"]["mtu"] = "1500"
            device.commit()
            device.store("cables", [second, server])
    result = fabric.run("verify")
    for name, (cables, running) in kept.items():
        twin.switch(name).store("cables", cables)
        twin.switch(name).store("running", running)

    assert result["exit"] == 1
    assert not any(result["writes"].values())
    assert "The cable of spark-01 eth1 is in port 1/2; move it to 1/1." in fabric.failure(result, "dell-new")
    assert "The cable of spark-02 eth3 is in port 1/1; move it to 1/2." in fabric.failure(result, "open-new")
    for name in ("dell-used", "open-used"):
        assert "MTU 1500, not MTU 9216" in fabric.failure(result, name)
        assert "No link to spark-01" in fabric.failure(result, name)
