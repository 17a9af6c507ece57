"""The way that a move takes, and the clients' part in it, on fake hosts."""

import os
from pathlib import Path

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.changes import shares_survey
from ansible_collections.mountwright.storage.plugins.module_utils.changes.moving import access, checks, steps
from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.plugin_utils.changes.moving import Request, decide
from ansible_collections.mountwright.storage.plugins.plugin_utils.changes.scene import Scene
from fake_host import failing
from fake_lab import Refused, with_units
from labs import BEEGFS, plan

SECOND = {
    "groups/nfs_servers": ["store", "other"],
    "other/lab_links": [
        {"interface": "ens1", "network": "a", "address": "192.0.2.2"},
        {"interface": "ens2", "network": "b", "address": "198.51.100.2"},
    ],
    "other/lab_volumes": {"big": {"mount": "/srv/big", "device": "/dev/disk/by-id/nvme-Z"}},
}
MOVED = SECOND | {"lab_shares/work/server": "other", "lab_shares/work/volume": "big"}
TO_BEEGFS = BEEGFS | {"lab_shares/work": {"type": "beegfs", "mount": "/shared/work", "access": "read-write"}}
GATE = Path("/run/systemd/system/mountwright-move-pause.service")


def decision(lab, changes, share="work", without=()):
    wanted, surveys = plan(changes), {}
    for name in (name for name in wanted["hosts"] if name not in without):
        lab.on(name)
        folders = [each["path"] for each in wanted["beegfs"].get("folders", ())]
        shares_survey.survey(run := Run(), wanted["hosts"][name], folders)
        surveys[name] = run.result["survey"]
    return decide(Scene(wanted, surveys), Request.of({"share": share}))


def step(lab, found, name, client="spark-02"):
    host = lab.on(client)
    host.write("/run/systemd/system/.keep")
    mounts = found.new_mounts[client]
    new = with_units(mounts, mounts[0]["type"])
    lab.on(client).answer("sync", "")
    steps.take_step(Run(), name, found.route | {"wait_seconds": 0}, {}, found.pauses[client], new)
    return host


@pytest.fixture
def two(lab):
    lab.apply(plan(SECOND))
    return lab


def test_apply_points_to_the_verb(two):
    with pytest.raises(Refused, match="run `mountwright move-share work`"):
        two.apply(plan(MOVED))


def test_the_way_is_from_the_records_to_the_inventory(two):
    found = decision(two, MOVED, without=["spark-01"])
    assert found.route["source"] == {
        "host": "store",
        "path": "/srv/pool/work",
        "volume": "/srv/pool",
        "address": "192.0.2.1",
    }
    assert (found.route["target"]["path"], found.route["target"]["address"]) == ("/srv/big/work", "192.0.2.2")
    assert (found.copies, found.pauses) == (True, {"spark-02": {"/shared/work": "198.51.100.1:/srv/pool/work"}})
    assert plan()["hosts"]["spark-01"]["links"][0]["address"].partition("/")[0] not in found.route["asked"]


def test_a_move_goes_on_from_wherever_it_stopped(two):
    two.on("store")
    os.rename("/srv/pool/work", "/srv/pool/.aside")
    with pytest.raises(Fault, match="is gone, and there is no copy"):
        decision(two, MOVED)
    two.on("other").write("/srv/big/work/run-1/log", "epoch 1\n")
    assert not decision(two, MOVED).copies
    two.apply(plan(MOVED))
    assert decision(two, MOVED).route is None


@pytest.mark.parametrize(
    ("changes", "how", "reason"),
    [
        (MOVED, {"without": ["store"]}, "lacks store"),
        (MOVED, {"share": "wrok"}, "has no share wrok"),
        (MOVED | {"lab_shares/models/path": "/srv/pool/library"}, {}, "also moves or withdraws models"),
        (MOVED | {"store/lab_links/0/address": "192.0.2.3"}, {}, "changes an address of store"),
        (MOVED | {"lab_shares/work/path": "/srv/big"}, {}, "whole volume"),
        (SECOND | {"lab_shares/work/path": "/srv/pool/work/inner"}, {}, "one inside the other"),
        (
            SECOND | {"lab_shares/new": {"server": "other", "volume": "big", "mount": "/shared/new"}},
            {"share": "new"},
            "new share",
        ),
    ],
)
def test_what_cannot_be_moved_is_refused(two, changes, how, reason):
    with pytest.raises(Fault, match=reason):
        decision(two, changes, **how)


def test_a_mistyped_request_is_refused():
    with pytest.raises(Fault, match=r"lab_move\.max_pause"):
        Request.of({"share": "work", "max_pause": 0})


def test_a_job_with_an_open_file_is_named_and_left_alone(two):
    found, host = decision(two, MOVED), two.on("spark-02")
    host.answer("ping", failing(""))
    with pytest.raises(Fault, match=r"198\.51\.100\.2 does not answer"):
        step(two, found, "await_idle")
    host.answer("ping", "")
    host.process("train", uid=20001, files=["/shared/work/log"])
    with pytest.raises(Fault, match="in use by train"):
        step(two, found, "await_idle")
    assert "/shared/work" in host.mounts
    assert not GATE.exists()


def test_a_client_waits_with_its_automount_armed_and_wakes_at_the_new_server(two):
    found = decision(two, MOVED)
    host = step(two, found, "pause")
    assert "Before=shared-work.mount" in GATE.read_text()
    assert "/shared/work" not in host.mounts
    assert host.ran[-1] == ["sync"]  # the mount of another share of the volume keeps this one's dirty pages
    assert {GATE.name, "shared-work.automount"} <= host.active
    step(two, found, "switch")
    assert "What=198.51.100.2:/srv/big/work" in Path("/etc/systemd/system/shared-work.mount").read_text()
    assert host.ran[-2:] == [["systemctl", "daemon-reload"], ["systemctl", "stop", GATE.name]]
    assert "shared-work.automount" in host.active
    assert not GATE.exists()


def test_a_pause_is_a_fault_and_apply_leaves_the_waiting_programs_alone(two):
    found = decision(two, MOVED)
    assert found.server == "other"
    step(two, found, "pause")
    assert [check()[0] for _, _, check in checks.of_host(plan(MOVED)["hosts"]["spark-02"])] == ["fault"]
    with pytest.raises(Refused, match="spark-02: Programs here wait"):
        two.apply(plan(SECOND))
    step(two, found, "switch")
    assert not list(checks.of_host(plan(MOVED)["hosts"]["spark-02"]))


def test_a_move_to_beegfs_needs_it_on_the_clients_and_hands_their_units_over(empty_lab):
    empty_lab.apply(plan(BEEGFS))
    empty_lab.on("store").write("/srv/pool/work/log", "epoch 1\n")
    with pytest.raises(Fault, match="not yet set up on spark-02"):
        decision(empty_lab, TO_BEEGFS)
    found = decision(empty_lab, TO_BEEGFS, without=["spark-02"])
    assert (found.route["target"]["host"], found.route["to_beegfs"]) == ("spark-01", True)
    for name in ("pause", "switch"):
        step(empty_lab, found, name, "spark-01")
    unit = Path("/etc/systemd/system/shared-work.mount").read_text()
    assert "(beegfs_client)" in unit
    assert "What=/mnt/mountwright/beegfs/work" in unit


def test_the_access_is_for_one_host_and_leaves_nothing(two):
    route, host = decision(two, MOVED).route, two.on("store")
    host.write("/run/systemd/system/.keep")
    host.answer("ssh-keygen", lambda *words: host.write(f"{words[-1]}.pub", "ssh-ed25519 HOST\n"))
    host.answer("systemd-run", lambda *_: host.active.add(access.UNIT))
    assert access.grant(Run(), route, "ssh-ed25519 PEER") == "ssh-ed25519 HOST"
    config = Path("/run/mountwright-move/sshd_config").read_text()
    assert "ListenAddress 192.0.2.1:922" in config
    assert "AllowUsers root@192.0.2.2" in config
    assert [check()[0] for _, _, check in checks.of_host(plan(MOVED)["hosts"]["store"])] == ["warning"]
    access.withdraw(Run())
    assert access.UNIT not in host.active
    assert not Path("/run/mountwright-move").exists()
