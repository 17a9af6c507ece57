"""The role roce's script in a real shell, on the twin's stand-in for dcb."""

import os
import subprocess

import pytest

from labs import ROOT
from rendering import Role

NIC = {"interface": "eth1", "rdma": False, "dscp": 26, "priority": 3, "notice_dscp": 48, "notice_priority": 6}


@pytest.fixture
def lossless(tmp_path):
    """As on mlx5, a change of PFC takes the carrier away. It is back after five pauses."""
    ((_, script),) = Role("roce", "store").render("lossless.sh", nic=NIC | {"tos": 106})
    programs = {
        "lossless": script,
        "nic": (ROOT / "molecule/rehearsal/stand_ins/dcb.sh").read_text(),
        "dcb": 'nic "$@" || exit; [ "$1 $2" != "pfc set" ] || { echo 0 >/sys/class/net/eth1/carrier; : >pauses; }',
        "modprobe": ":",
        "mountpoint": ":",
        "sleep": "echo >>pauses; [ $(wc -l <pauses) -lt 5 ] || echo 1 >/sys/class/net/eth1/carrier",
    }
    for name, text in programs.items():
        moved = text.replace("/sys/", f"{tmp_path}/sys/").replace("/run/dcb", f"{tmp_path}/state")
        (tmp_path / name).write_text(f"#!/bin/sh\n{moved}\n")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "state").mkdir()
    (carrier := tmp_path / "sys/class/net/eth1/carrier").parent.mkdir(parents=True)
    carrier.write_text("1\n")

    def run(verb):
        env = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
        subprocess.run([tmp_path / "lossless", verb], cwd=tmp_path, env=env, check=True, timeout=60)
        return {path.name: path.read_text().strip() for path in [carrier, *(tmp_path / "state").iterdir()]}

    return run


def test_traffic_classes_come_before_pfc_and_the_link_is_waited_for(lossless):
    assert lossless("on") == {"ets-eth1": "6:2 3:1", "eth1.pfc": "3", "eth1.app": "[26,3],[48,6]", "carrier": "1"}
    assert lossless("off") == {"ets-eth1": "6:2 3:1", "carrier": "1"}


def test_classes_that_already_set_the_priority_apart_are_kept(lossless, tmp_path):
    (tmp_path / "state/ets-eth1").write_text(of_mlx5 := "0:1 1:0 2:2 3:3 4:4 5:5 6:6 7:7")
    assert lossless("on")["ets-eth1"] == of_mlx5


def test_a_nic_without_a_cable_is_not_waited_for(lossless, tmp_path):
    (tmp_path / "sys/class/net/eth1/carrier").write_text("0\n")
    assert lossless("on")["eth1.pfc"] == "3"
    assert (tmp_path / "pauses").read_text() == ""


def test_connections_are_marked_before_the_link_restarts_and_again_after(lossless, tmp_path):
    (tmp_path / "sys/class/infiniband/roce0/device/net/eth1").mkdir(parents=True)
    (tos := tmp_path / "sys/kernel/config/rdma_cm/roce0/ports/1/default_roce_tos").parent.mkdir(parents=True)
    tos.write_text("0\n")
    # A driver may register its RDMA device anew with the link, which forgets the marking.
    with (tmp_path / "dcb").open("a") as dcb:
        dcb.write(f'[ "$1 $2" != "pfc set" ] || {{ cp {tos} state/tos-at-restart; echo 0 >{tos}; }}\n')
    assert lossless("on")["tos-at-restart"] == "106"
    assert tos.read_text() == "106\n"


def test_mounts_and_servers_wait_for_it_at_boot():
    """They all come after network-online.target. remote-fs-pre.target is often reached before a NIC appears."""
    ((_, unit),) = Role("roce", "store").render("lossless.service", nic=NIC)
    (before,) = [line.removeprefix("Before=").split() for line in unit.splitlines() if line.startswith("Before=")]
    assert "network-online.target" in before
