from pathlib import Path

import pytest
import yaml

from ansible_collections.mountwright.storage.plugins.module_utils.enrolment import desktop
from ansible_collections.mountwright.storage.plugins.module_utils.host import packages
from ansible_collections.mountwright.storage.plugins.module_utils.net import gb10, link_checks, network

TREES = yaml.safe_load(Path(__file__).with_name("gb10_trees.yml").read_text())
USUAL = {"enp1s0f0np0": 100_000}


@pytest.mark.parametrize(
    ("tree", "interfaces", "status", "words"),
    [
        ("cabled", USUAL, "ok", "Dell Pro Max"),
        ("cabled", {"enp1s0f0np0": 200_000}, "warning", "add `other_half: NETWORK`"),
        ("cabled", {"enp2p1s0f0np0": None}, "fault", "capital P"),
        ("cabled", {"enp1s0f1np1": None}, "warning", "meant for clustering"),
        ("uncabled", USUAL, "fault", "while no cable is in"),
        ("clustered on the second port", USUAL, "ok", "none of the known traps"),
        ("clustered on the storage port", USUAL, "fault", "has taken the storage port"),
        ("clustered on the other netdev", USUAL, "warning", "shares that cable"),
        ("after NVIDIA Sync", USUAL, "fault", "disabled Mountwright's netplan file"),
        ("with OFED", USUAL, "fault", "mlnx-nfsrdma-dkms"),
        ("with OFED and its NFS module", USUAL, "ok", "none of the known traps"),
        ("upgraded", USUAL, "warning", "kho=off"),
        ("upgraded and cured", USUAL, "ok", "none of the known traps"),
    ],
)
def test_a_trap_is_explained(tmp_path, tree, interfaces, status, words):
    for path, content in TREES[tree].items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(content)
    ((_, found, said),) = gb10.findings(interfaces, True, tmp_path)
    assert (found, words in said) == (status, True)
    (tmp_path / "sys/bus/pci/devices/000f:01:00.0/device").write_text("0x2684\n")
    assert gb10.findings(interfaces, True, tmp_path) == []


def test_a_link_below_its_planned_speed_is_a_fault(monkeypatch):
    monkeypatch.setattr(network, "speed_of", lambda _: 100_000)
    assert [link_checks.speed("eth1", planned)[0] for planned in (200_000, 100_000, None)] == ["fault", "ok", "ok"]


def test_an_install_that_would_touch_a_kernel_or_driver_is_seen():
    said = (
        "Inst nfs-common (1:2.6.4)\nInst linux-image-7.0.0-1019-nvidia (7.0)\nInst iser-dkms [1] (2)\nConf nvidia-x\n"
    )
    assert packages.drivers_in(said) == ["linux-image-7.0.0-1019-nvidia", "iser-dkms"]


@pytest.mark.parametrize(
    ("set_up_as", "hostname", "address", "words"),
    [
        ("spark-02", "renamed", "10.0.0.5", "set up as spark-02"),
        (None, "Spark-02", "10.0.0.5", "named Spark-02"),
        (None, "spark-7d19", "192.0.2.12", "address of spark-02"),
        ("spark-01", "spark-7d19", "10.0.0.5", None),
    ],
)
def test_another_member_is_known_by_its_mark_name_or_address(set_up_as, hostname, address, words):
    found = desktop.who_else({"spark-02": ["192.0.2.12"]}, set_up_as, hostname, [address])
    assert found is None if words is None else words in found
