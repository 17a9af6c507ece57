"""What a server of Ceph says of the cluster and of itself, and before a reboot."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.core.verdicts import verdict_of
from ansible_collections.mountwright.storage.plugins.module_utils.reboot import steps
from ansible_collections.mountwright.storage.plugins.module_utils.systems.ceph import (
    admin,
    checks,
    reboot,
    share_checks,
)
from ansible_collections.mountwright.storage.plugins.module_utils.systems.ceph.entry import SYSTEM
from ansible_collections.mountwright.storage.plugins.module_utils.verify import volume_checks
from ansible_collections.mountwright.storage.plugins.module_utils.verify.checks import judge
from ansible_collections.mountwright.storage.plugins.module_utils.verify.systems import raw_disks
from fake_ceph import FSID
from fake_ceph_reports import VERSION, ceph_lab, make_server
from fake_host import Hangs, failing

LAB, ALONE = ceph_lab(4), ceph_lab(1)


class Server:
    def __init__(self, machines, name="ceph-1", lab=LAB):
        self.host, self.lab, self.plan = machines.on(name), lab, lab["hosts"][name]
        self.said, self.containers = make_server(self.host, lab["ceph"]), []
        relay = admin.conversation

        @contextmanager
        def counted(*words):
            self.containers.append(words)
            with relay(*words) as conversation:
                yield conversation

        machines.monkeypatch.setattr(admin, "conversation", counted)

    def rows(self):
        return {subject: verdict_of(check) for _, subject, check in checks.of_server(self.lab["ceph"], self.plan)}

    def not_ok(self):
        return {subject: verdict for subject, verdict in self.rows().items() if verdict[0] != "ok"}

    def change(self, path, value):
        *parents, last = (int(part) if part.isdigit() else part for part in path.split("/"))
        found = self.said
        for part in parents:
            found = found[part]
        found[last] = value

    def findings(self):
        return [(each["weight"], each["detail"]) for each in reboot.findings(self.plan, self.lab)]


@pytest.fixture
def server(machines):
    return Server(machines)


def hang(*_):
    raise Hangs


def health(severity, muted=False, details=()):
    detail = [{"message": each} for each in details]
    return {"severity": f"HEALTH_{severity}", "summary": {"message": "it is so"}, "detail": detail, "muted": muted}


def groups(state):
    return [{"state_name": "active+clean+scrubbing", "count": 7}, {"state_name": state, "count": 2}]


def test_a_healthy_cluster_is_ok_in_one_container(server):
    rows = server.rows()
    assert {status for status, _ in rows.values()} == {"ok"} and len(server.containers) == 1
    assert rows["nvme-ceph-1-0"][1] == "osd.0, up and in" and rows["quorum"][1] == "3 of 3 monitors"
    assert "192.0.2.202" in rows


PGS, RANK = "status/pgmap/pgs_by_state", "status/fsmap/by_rank/0/status"
TAKES_ALL = {"service_name": "osd.all", "spec": {"data_devices": {"all": True}}}
MIXED = {VERSION.format("20.2.4"): 1, VERSION.format("21.2.0"): 1}


@pytest.mark.parametrize(
    ("path", "value", "subject", "status", "words"),
    [
        (
            "health detail/checks/NEW_CODE",
            health("WARN", details="abcd"),
            "NEW_CODE",
            "warning",
            "so: a; b; c; and more",
        ),
        ("health detail/checks/SLOW_OPS", health("WARN", muted=True), "SLOW_OPS", "warning", "muted in Ceph"),
        ("health detail/checks/PG_DAMAGED", health("ERR", muted=True), "PG_DAMAGED", "fault", "it is so"),
        ("health detail/checks/POOL_FULL", health("WARN"), "POOL_FULL", "fault", "it is so"),
        ("status/quorum_names", ["ceph-1", "ceph-3"], "quorum", "fault", "The quorum lacks ceph-2."),
        ("mon dump/mons/2/public_addr", "192.0.2.9:6789/0", "quorum", "fault", "no monitor on ceph-3"),
        ("status/mgrmap/num_standbys", 0, "managers", "warning", "None stands by"),
        ("status/fsmap/up:standby", 0, "metadata servers", "warning", "None stands by"),
        ("status/fsmap", {}, "metadata servers", "fault", "None is active"),
        (RANK, "up:active(laggy or crashed)", "metadata servers", "fault", "laggy"),
        ("osd dump/osds/1/up", 0, "osds", "fault", "On ceph-2 these are down: osd.1"),
        ("osd dump/osds/3/in", 0, "osds", "fault", "ceph-4 has 0 OSDs that are in, and 1 disks"),
        ("osd dump/osds/3/public_addr", "192.0.2.9:6801/7", "osds", "fault", "no server of the inventory: osd.3"),
        ("osd dump/osds/0/uuid", "another", "nvme-ceph-1-0", "fault", "is no OSD of this cluster"),
        (PGS, groups("active+undersized+degraded"), "placement groups", "warning", "2 are active+undersized"),
        (PGS, groups("peering"), "placement groups", "warning", "2 are peering"),
        (PGS, groups("incomplete"), "placement groups", "fault", "out of reach"),
        ("osd dump/pools/0/min_size", 1, "pools", "fault", "lab.data has size 3 and min_size 1, not 3 and 2"),
        ("osd dump/pools/0/size", 4, "pools", "warning", "size 4"),
        ("osd crush rule dump/0/steps/1/type", "osd", "pools", "fault", "all its copies on one host"),
        ("osd dump/flags_set", ["noout"], "flags", "warning", "osd unset noout"),
        ("osd dump/flags_set", ["pauserd", "pausewr"], "flags", "fault", "osd unpause"),
        ("versions/overall", {VERSION.format("20.2.3"): 9}, "release", "warning", "CVE-2025-30156"),
        ("versions/overall", {VERSION.format("18.2.7"): 9}, "release", "warning", "CVE-2025-30156"),
        ("versions/overall", MIXED, "release", "warning", "run 20.2.4, 21.2.0"),
        ("osd df/nodes/2/kb_used", 900_000, "space", "warning", "86% of osd.2"),
        ("osd df/nodes/2/kb_used", 1_000_000, "space", "fault", "Writes have stopped"),
        ("osd df/nodes", [{"name": "osd.0", "kb": 0, "kb_used": 0}], "space", "unchecked", "No OSD reports"),
        ("orch host ls/3/addr", "192.0.2.9", "hosts", "fault", "The cluster lacks ceph-4"),
        ("orch host ls/1/status", "Offline", "hosts", "warning", "ceph-2 (offline)"),
        ("orch host ls/2/status", "maintenance", "hosts", "warning", "ceph-3 (maintenance)"),
        ("orch ls/1", TAKES_ALL, "specs", "fault", "orch set-unmanaged osd.all"),
    ],
)
def test_each_flaw_shows_in_its_own_row(server, path, value, subject, status, words):
    server.change(path, value)
    found = server.not_ok()
    assert list(found) == [subject] and found[subject][0] == status and words in found[subject][1], found


def test_a_replaced_disks_osd_is_only_a_warning_until_it_is_removed(server):
    osds = server.said["osd dump"]["osds"]
    osds.append(osds[1] | {"osd": 7, "uuid": "failed", "up": 0, "in": 0})
    ((status, detail),) = server.not_ok().values()
    assert status == "warning" and "yet to be removed: osd.7" in detail


def test_without_a_quorum_neither_the_checks_nor_the_metrics_go_on_to_wait_for_cephfs(server):
    server.host.answer("ceph status", hang)
    server.host.machines.replace(share_checks.samples, hang)
    assert "all of CephFS" not in [subject for _, subject, _ in SYSTEM.checks(server.plan, LAB, None)]
    assert not [name for name, _, _ in SYSTEM.metrics(server.plan, LAB) if name.startswith("quota")]


def test_the_first_monitors_host_alone_gives_the_capacity(machines):
    first = Server(machines)
    assert list(SYSTEM.metrics(first.plan, LAB)) == [
        ["ceph_raw_bytes", {}, 4000],
        ["ceph_raw_used_bytes", {}, 330],
        ["ceph_pool_stored_bytes", {"pool": "lab.data"}, 100],
        ["ceph_pool_available_bytes", {"pool": "lab.data"}, 1100],
    ]
    first.host.answer("ceph df", hang)
    assert not list(SYSTEM.metrics(first.plan, LAB)) and not list(SYSTEM.metrics(Server(machines, "ceph-2").plan, LAB))


def test_groups_that_stay_inactive_are_a_fault(server):
    server.change(PGS, groups("undersized+degraded+peered"))
    server.change("health detail/checks/PG_AVAILABILITY", health("WARN"))
    assert server.rows()["placement groups"][0] == "fault"


def test_a_host_and_a_monitor_that_the_inventory_lacks(server):
    server.said["orch host ls"].append({"addr": "192.0.2.9", "hostname": "old", "status": ""})
    server.said["mon dump"]["mons"].append({"name": "old", "public_addr": "192.0.2.9:6789/0"})
    rows = server.rows()
    assert "The inventory lacks old" in rows["hosts"][1] and "no monitor on old" in rows["quorum"][1]


def test_without_a_manager_nothing_that_it_knows_is_ok_or_waited_for(server):
    server.change("status/mgrmap/available", False)
    statuses = {subject: status for subject, (status, _) in server.not_ok().items()}
    assert statuses == {"managers": "fault"} | dict.fromkeys(
        ("placement groups", "space", "hosts", "specs"), "unchecked"
    )
    assert not [words for words in server.host.ran if "orch" in words or "df" in words]


@pytest.mark.parametrize("reply", [hang, failing("RADOS timed out")])
def test_without_a_quorum_it_is_a_fault_and_the_rest_is_unchecked(server, reply):
    server.host.answer("ceph status", reply)
    found = server.not_ok()
    assert [status for status, _ in found.values()] == ["fault", "unchecked"]
    assert "It needs 2 of the monitors on ceph-1, ceph-2, ceph-3" in found["quorum"][1]


def test_a_servers_own_daemons_and_disks(server):
    def said(subject):
        status, detail = server.rows()[subject]
        assert status == "fault"
        return detail

    server.host.enabled.remove("ceph.target")
    assert "systemctl enable ceph.target" in said("daemons")
    server.host.active.remove(f"ceph-{FSID}@osd.0.service")
    assert "These do not run: osd.0" in said("daemons")
    shutil.rmtree(f"/var/lib/ceph/{FSID}/mgr.ceph-1")
    assert "has no mgr" in said("daemons")
    server.change("osd dump/osds/0/in", 0)
    assert "osd.0 is out" in said("nvme-ceph-1-0")
    server.change("osd dump/osds/0/up", 0)
    assert "osd.0 is down" in said("nvme-ceph-1-0")
    Path("/dev/disk/by-id/nvme-ceph-1-0").unlink()
    assert "is not there" in said("nvme-ceph-1-0")


def test_frames_are_also_tried_on_the_network_of_the_osds(server):
    server.change("osd dump/osds/1/cluster_addr", "192.0.2.77:6803/7")
    assert "192.0.2.77" in server.rows()


def test_the_disks_own_health_is_read(server):
    def verdicts(disks):
        yield from ((name, ("ok", node)) for name, node in disks.items())

    server.host.machines.monkeypatch.setattr(volume_checks.smart, "verdicts", verdicts)
    found = volume_checks.of_host(server.plan, {}, raw_disks(server.plan, LAB))
    assert [(kind, subject, check()[1]) for kind, subject, check in found] == [("smart", "nvme-ceph-1-0", "nvme0n1")]


def test_a_server_without_a_monitor_asks_with_a_daemons_key(machines):
    server = Server(machines, "ceph-4")
    assert not server.not_ok() and "quorum" not in server.rows()
    assert server.containers[0][-1].endswith("/keyring") and "/etc/ceph" not in " ".join(server.containers[0])
    assert [weight for weight, _ in server.findings()] == ["note"]
    server.change(PGS, groups("active+recovering+degraded"))
    assert [weight for weight, _ in server.findings()] == ["refusal"]
    shutil.rmtree("/var/lib/ceph")
    assert {status for status, _ in server.not_ok().values()} == {"fault", "unchecked"} and not server.findings()


def test_a_reboot_asks_for_each_daemon_and_sets_no_flag(server):
    assert [weight for weight, _ in server.findings()] == ["note"]
    asked = [" ".join(words[1:]) for words in server.host.ran if words[0] == "ceph"]
    assert asked == ["status", "mon ok-to-stop ceph-1", "osd ok-to-stop 0", "mds ok-to-stop ceph-1"]


@pytest.mark.parametrize("words", ["mon ok-to-stop", "osd ok-to-stop", "mds ok-to-stop", "status"])
@pytest.mark.parametrize("reply", [hang, failing("unsafe at this time", 16)])
def test_a_reboot_is_refused_unless_ceph_says_yes(server, words, reply):
    server.host.answer(f"ceph {words}", reply)
    assert [weight for weight, _ in server.findings()] == ["refusal"]


def test_a_reboot_is_refused_without_a_manager(server):
    server.change("status/mgrmap/available", False)
    assert [weight for weight, _ in server.findings()] == ["refusal"]


def test_the_reboot_of_the_only_server_is_an_outage_and_needs_no_answer(machines):
    server = Server(machines, lab=ALONE)
    ((weight, detail),) = server.findings()
    assert weight == "outage" and "Jobs on spark-01, spark-02 wait" in detail and not server.containers


def test_the_next_server_waits_until_ceph_has_healed(server):
    statuses = ["warning", "ok", "fault"]
    server.host.machines.replace(judge, lambda *_: [("ceph", "placement groups", statuses.pop(0), "")])
    steps.verify(Run(), server.plan, [], {}, LAB, 60)
    assert statuses == ["fault"]
