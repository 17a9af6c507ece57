import json

import pytest

import labs
from mountwright.inventory import InventoryOptions
from mountwright.twin.blueprint import Nic
from mountwright.twin.ethernet import Switch
from mountwright.twin.shrink import shrink
from mountwright.twin.systems import beegfs_packages


def twin_of(inventory, tmp_path):
    planned = InventoryOptions([str(inventory)]).plan()
    blueprint = shrink(planned.lab, planned.plan, True, ["debian-13"])
    (tmp_path / "twin.json").write_text(json.dumps({"all": blueprint.inventory}))
    replanned = InventoryOptions([str(tmp_path / "twin.json")]).plan()
    assert replanned.problems.errors == []
    return blueprint, planned.plan["hosts"], replanned.plan["hosts"]


def test_the_reference_lab_keeps_a_client_on_each_network_and_its_raid_level(tmp_path):
    blueprint, real, twin = twin_of(labs.ROOT / "inventories/spark-lab", tmp_path)
    assert sorted(twin) == ["spark-01", "spark-05", "store"]
    assert [mount["options"] for mount in twin["spark-05"]["mounts"]] == [
        each["options"] for each in real["spark-05"]["mounts"]
    ]
    assert (twin["store"]["volumes"]["pool"]["raid"], len(twin["store"]["volumes"]["pool"]["disks"])) == (5, 3)
    assert any("spark-02" in note for note in blueprint.left_out)


@pytest.mark.parametrize(
    ("example", "system"), [("training-cluster", "beegfs"), ("object-lake", "minio"), ("cold-archive", "archive")]
)
def test_each_storage_system_reaches_a_twin_that_plans(tmp_path, monkeypatch, example, system):
    monkeypatch.setattr(beegfs_packages, "files_for", lambda *_: {"beegfs-tools": tmp_path / "beegfs-tools.deb"})
    monkeypatch.setattr(beegfs_packages, "dependencies", lambda *_, **__: [])
    blueprint, real, twin = twin_of(labs.ROOT / "inventories" / example, tmp_path)
    servers = {name for name, host in twin.items() if host["is_server"]}
    groups = [group["hosts"] for name, group in blueprint.inventory["children"].items() if name.startswith(system)]
    assert groups and all(hosts and servers.issuperset(hosts) for hosts in groups)
    assert all(real[name]["is_server"] and (twin[name]["volumes"] or twin[name]["drives"]) for name in servers)
    assert any(system in note.lower() for note in blueprint.left_out)


@pytest.mark.parametrize(("for_drills", "transport"), [(False, "rdma"), (True, "tcp")])
def test_beegfs_is_drilled_over_tcp(monkeypatch, tmp_path, for_drills, transport):
    monkeypatch.setattr(beegfs_packages, "files_for", lambda *_: {"beegfs-tools": tmp_path / "beegfs-tools.deb"})
    monkeypatch.setattr(beegfs_packages, "dependencies", lambda *_, **__: [])
    real = InventoryOptions([str(labs.ROOT / "inventories/training-cluster")]).plan()
    blueprint = shrink(real.lab, real.plan, True, ["debian-13"], for_drills=for_drills)
    assert blueprint.inventory["vars"]["lab_beegfs"]["transport"] == transport
    assert any("BeeGFS's RDMA" in each for each in blueprint.left_out) is for_drills


def test_beegfs_stays_out_of_containers():
    lab, plan, _ = labs.planned(labs.lab(labs.BEEGFS))
    blueprint = shrink(lab, plan, False, ["debian-13"])
    assert [guest.name for guest in blueprint.guests] == ["store", "spark-01", "spark-02"]
    assert "BeeGFS" in blueprint.left_out and "fast" not in blueprint.inventory["vars"]["lab_shares"]


def test_nothing_that_leads_to_the_real_lab_is_copied(tmp_path):
    changes = {
        "store/ansible_host": "203.0.113.9",
        "store/ansible_password": "hunter2",
        "lab_shares/vast": {"source": "203.0.113.5:/data", "mount": "/shared/vast"},
    }
    blueprint, _, _ = twin_of(labs.write(tmp_path / "lab", changes), tmp_path)
    assert not any(text in blueprint.model_dump_json() for text in ("203.0.113", "hunter2", labs.DISKS[0]))
    assert any("vast" in note for note in blueprint.left_out)


def test_the_switch_keeps_vlans_apart():
    ports = {"a": {"untagged": 101}, "b": {"untagged": 102}, "trunk": {"tagged": [101]}}
    switch = Switch([Nic(name=name, mac=name, **vlans) for name, vlans in ports.items()])
    addresses, payload = b"\xff" * 6 + b"source", b"\x08\x00data"
    tagged = addresses + b"\x81\x00\x00\x65" + payload
    assert switch.forward("a", addresses + payload) == [("trunk", tagged)]
    assert switch.forward("trunk", tagged) == [("a", addresses + payload)]
    assert switch.forward("b", addresses + payload) == switch.forward("b", tagged) == []


def test_only_clients_that_serve_nothing_get_the_clients_image():
    lab, plan, _ = labs.planned(labs.lab())
    blueprint = shrink(lab, plan, True, ["debian-12"], client_image="debian-13-arm64")
    assert {(plan["hosts"][guest.name]["is_server"], guest.image) for guest in blueprint.guests} == {
        (True, "debian-12"),
        (False, "debian-13-arm64"),
    }
