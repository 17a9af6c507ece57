"""A healthy server and desktop, broken in one way at a time, as `verify`, `status` and the alerts see them."""

import errno
import os
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

import labs
from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.files import OwnedFiles
from ansible_collections.mountwright.storage.plugins.module_utils.core.records import Record
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.disks import built_volume, capacity, volume_record
from ansible_collections.mountwright.storage.plugins.module_utils.host import machine
from ansible_collections.mountwright.storage.plugins.module_utils.net import lldp
from ansible_collections.mountwright.storage.plugins.module_utils.people import login_checks
from ansible_collections.mountwright.storage.plugins.module_utils.shares import (
    quotas,
    served,
    share_probe,
    space,
    use_checks,
)
from ansible_collections.mountwright.storage.plugins.module_utils.systems.beegfs import checks as on_beegfs
from ansible_collections.mountwright.storage.plugins.module_utils.systems.beegfs.places import CLIENT_CONFIG
from ansible_collections.mountwright.storage.plugins.module_utils.systems.minio.health import Health
from ansible_collections.mountwright.storage.plugins.module_utils.systems.nfs import client_checks, server_checks
from ansible_collections.mountwright.storage.plugins.module_utils.verify import checks as verify_checks
from ansible_collections.mountwright.storage.plugins.module_utils.verify import collector
from ansible_collections.mountwright.storage.plugins.module_utils.verify import status as verify_status
from mountwright.commands import status as status_command
from mountwright.commands import usage as usage_command
from mountwright.results import Outcome

GIB, DAY, MD, UNIT = 2**30, 86400, "/sys/block/md127/md", "/etc/systemd/system/srv-pool.mount"
PROJECTS = {"/srv/pool/work": 1_000_001, "/srv/pool/people/ada": 1_000_000_001}
NO_CLUSTERS = {"minio": {"pools": [], "servers": {}}, "beegfs": {}, "ceph": {}, "lustre": {}}
HOSTS = labs.plan({"lab_shares/work/quota": "100 GiB"})["hosts"]


class Server:
    """One array with XFS, and its shares. Links, nfsd and rpcbind are left out."""

    def __init__(self, host, machines, monkeypatch):
        self.host, planned = host, HOSTS["store"]
        personal = planned["folders"][0] | {"share": "people", "path": "/srv/pool/people"}
        self.plan = {key: value for key, value in planned.items() if key != "hardening"} | {
            "links": [],
            "link_speeds": {},
            "accounts": None,
            "nfs_server": planned["nfs_server"] | {"rdma": []},
            "volumes": {"pool": dict(planned["volumes"]["pool"])},
            "folders": [*planned["folders"], personal | {"per_user": {"total_bytes": 50 * GIB, "home": False}}],
        }
        self.free, self.free_inodes, self.age_days, self.scrubbed, self.journal_days = 500 * GIB, 10**6, 1, [], 400
        self.blocks = {1_000_001: (10 * 2**20, 100 * 2**20), 1_000_000_001: (2**20, 10 * 2**20)}
        self.inodes = {1_000_001: (5, 0), 1_000_000_001: (7, 0)}
        self._array()
        self._filesystem()
        monkeypatch.setattr(capacity.os, "statvfs", self._statvfs, raising=False)
        machines.replace(quotas.project_of, lambda path: PROJECTS.get(str(path), 0))
        machines.replace(lldp.announce, lambda *_: None)
        for check in (server_checks.tcp_listener, server_checks.export_table):
            machines.replace(check, lambda *_: ("ok", "left out"))

    def _array(self):
        pool = self.plan["volumes"]["pool"]
        values = {"uuid": "u", "level": "raid5", "raid_disks": 4, "array_state": "clean", "degraded": 0}
        values |= built_volume.tuning(pool, machine.processors(), os.sysconf("SC_PHYS_PAGES"))
        values |= {f"dev-{Path(disk).name}/state": "in_sync" for disk in pool["disks"]}
        for name, value in values.items():
            self.host.write(f"{MD}/{name}", f"{value} (local)\n" if name == "sync_speed_max" else f"{value}\n")
        self.host.active.add("mdcheck_start.timer")
        self.host.answer(
            "mdadm --detail", lambda _: f"  Creation Time : {time.asctime(time.gmtime(ago(self.age_days)))}\n"
        )
        self.host.answer("journalctl", self._journal)

    def _filesystem(self):
        host = self.host
        volume_record.load().put("pool", {"array_uuid": "u", "fs_uuid": "f"})
        Path("/dev/disk/by-uuid").mkdir(parents=True)
        Path("/dev/disk/by-uuid/f").symlink_to("/dev/md127")
        host.mount("/srv/pool", "/dev/md127", options="rw,prjquota", device="9:127")
        host.write("/sys/dev/block/9:127/size", f"{1000 * GIB // 512}\n")
        host.answer("xfs_info", f"data     =          bsize=4096   blocks={1000 * GIB // 4096}, imaxpct=5\n")
        host.answer("xfs_quota -x -c", self._quota_report)
        OwnedFiles(Run(), "volumes").write(Path(UNIT), "Options=prjquota,noatime\n")
        host.enabled.add("srv-pool.mount")
        for path in ("models/weights", "work/results", "people/ada/notes", ".mountwright/note"):
            host.write(f"/srv/pool/{path}", "x")
        os.chown("/srv/pool/people/ada", 20001, 20001)
        served.keep(Run(), "/srv/pool", self.plan["folders"])

    def _statvfs(self, path):
        sizes = {"f_frsize": 4096, "f_blocks": 1000 * GIB // 4096, "f_files": 2 * 10**6}
        return SimpleNamespace(f_bavail=self.free // 4096, f_favail=self.free_inodes, **sizes)

    def _quota_report(self, command, volume):
        table = self.inodes if command.endswith("-i") else self.blocks
        return "".join(f"#{project} {used} 0 {limit} 00 [--------]\n" for project, (used, limit) in table.items())

    def _journal(self, *words):
        given = dict(word.split("=", 1) for word in words if "=" in word)
        if "--until" in given:
            return "1.0 store kernel: Linux\n" if ago(self.journal_days) < int(given["--until"][1:]) else ""
        lines = [(ago(days), said) for days, said in self.scrubbed if ago(days) > int(given["--since"][1:])]
        return "".join(f"{moment} store kernel: md: {said}.\n" for moment, said in lines)

    def status(self):
        verify_status.look(run := Run(check_mode=True), self.plan, NO_CLUSTERS)
        return run.result["status"]

    def findings(self):
        """All that is not ok, having seen that the three views agree on it."""
        run, seen = Run(), self.status()
        try:
            verify_checks.verify(run, self.plan, [], {}, NO_CLUSTERS, accept_staged=False)
            failed = False
        except Fault:
            failed = True
        assert [each for each in run.result["checks"] if each["check"] != "folders"] == seen["checks"]
        found = {(each["check"], each["subject"]): each for each in seen["checks"] if each["status"] != "ok"}
        statuses = {each["status"] for each in found.values()}
        state = status_command._host("store", False, Outcome(status={"store": seen})).state
        assert state == next((word for word in ("fault", "warning") if word in statuses), "ok")
        assert failed == ("fault" in statuses)
        metrics = collector.as_text(collector.of_status(seen, self.plan, {}))
        for (check, subject), each in found.items():
            labels = f'check="{check}",subject="{subject}"'
            assert f'check_status{{{labels},status="{each["status"]}"}} 1' in metrics
            assert (f"check_ok{{{labels}}} 0" in metrics) == (each["status"] == "fault")
            assert (f"check_ok{{{labels}}}" in metrics) == (each["status"] != "unchecked")
        return {check: f"{each['status']}: {each['detail']}" for (check, _), each in found.items()}


def ago(days):
    return time.time() - days * DAY


@pytest.fixture
def server(host, machines, monkeypatch):
    return Server(host, machines, monkeypatch)


def having(**values):
    return lambda server: vars(server).update(values)


def written(*pairs):
    return lambda server: [server.host.write(path, text) for path, text in pairs]


def md(**values):
    return written(*((f"{MD}/{name}", value) for name, value in values.items()))


def by_cron(autocheck):
    def schedule(server):
        server.host.active = {"cron.service"}
        server.host.write("/etc/cron.d/mdadm", "57 0 * * 0 root /usr/share/mdadm/checkarray --cron --all\n")
        server.host.write("/etc/default/mdadm", f"AUTOCHECK={autocheck}\n")

    return schedule


@pytest.mark.parametrize(
    "change",
    [
        having(),
        md(mismatch_cnt="4096", last_sync_action="resync"),
        md(mismatch_cnt="8", last_sync_action="repair"),
        having(age_days=300, scrubbed=[(30, "md127: data-check done")]),
        having(age_days=300, scrubbed=[(30, "md127: check done")]),
        by_cron("true"),
        lambda server: Path("/srv/pool/lost+found/empty").mkdir(parents=True),
    ],
)
def test_a_healthy_server_has_no_finding(server, change):
    change(server)
    assert server.findings() == {}
    (pool,) = server.status()["volumes"]
    assert (pool["status"], pool["free_bytes"], pool["detail"]) == ("ok", 500 * GIB, "raid5 on 4 disks, all in sync")


@pytest.mark.parametrize(
    ("change", "check", "start", "words"),
    [
        (having(free=28 * 1024), "space", "fault", "is full, with 28.0 KiB of 1000.0 GiB free"),
        (having(free=50 * GIB), "space", "warning", "nearly full"),
        (having(free_inodes=3), "space", "fault", "3 of 2,000,000 inodes"),
        (having(free_inodes=10**5), "space", "warning", "inodes"),
        (lambda server: server.blocks.update({1_000_001: (91 * 2**20, 100 * 2**20)}), "quota", "warning", "work has"),
        (lambda server: server.inodes.update({1_000_001: (99, 100)}), "quota", "warning", "99% of 100 inodes"),
        (lambda server: server.blocks.update({1_000_000_001: (2**20, 2**20)}), "quota", "warning", "ada (100% of 1.0"),
        (lambda server: server.inodes.update({1_000_000_001: (95, 100)}), "quota", "warning", "ada (95% of 100 inodes"),
        (lambda server: server.blocks.update({1_000_000_001: (46 * 2**20, 0)}), "quota", "warning", "People use 92%"),
        (lambda server: server.blocks.update({1_000_000_001: (60 * 2**20, 0)}), "quota", "fault", "People use 120%"),
        (lambda server: Path(UNIT).write_text(Path(UNIT).read_text().replace("prjquota,", "")), "files", "fault", UNIT),
        (md(mismatch_cnt="8", last_sync_action="check"), "array", "fault", "8 sectors"),
        (md(mismatch_cnt="8"), "array", "fault", "8 sectors"),
        (written((f"{MD}/dev-nvme-B/bad_blocks", "2048 8\n")), "array", "warning", "bad blocks on nvme-B"),
        (written((f"{MD}/dev-nvme-C/state", "in_sync,want_replacement")), "array", "warning", "nvme-C replaced"),
        (md(group_thread_cnt="0"), "array", "warning", "group_thread_cnt is 0"),
        (lambda server: server.host.active.clear(), "scrub", "warning", "is scheduled"),
        (by_cron("false"), "scrub", "warning", "is scheduled"),
        (having(age_days=300, scrubbed=[(90, "md127: check done")]), "scrub", "warning", "finished in 70 days"),
        (having(age_days=300, scrubbed=[(9, "md127: check interrupted")]), "scrub", "warning", "finished in 70 days"),
        (having(age_days=300, scrubbed=[(9, "md1: check done")]), "scrub", "warning", "finished in 70 days"),
        (having(age_days=300, journal_days=5), "scrub", "unchecked", "does not go back"),
        (written(("/sys/dev/block/9:127/size", str(1250 * GIB // 512))), "size", "warning", "250.0 GiB of /dev/md127"),
        (lambda server: server.host.answer("xfs_info", ""), "size", "unchecked", "does not tell"),
        (lambda server: server.host.mount("/srv/pool/work/big", "/dev/sdz"), "submounts", "warning", "/work/big."),
        (written(("/srv/pool/old/deep/thesis", "x")), "data", "warning", "No share serves /srv/pool/old."),
    ],
)
def test_a_finding_shows_in_verify_in_status_and_in_the_metrics(server, change, check, start, words):
    change(server)
    found = server.findings()
    assert list(found) == [check]
    assert (found[check].partition(":")[0], words in found[check]) == (start, True), found


def test_a_full_pool_is_a_fault_of_its_volume_and_blames_no_quota(server, capsys):
    server.free = 28 * 1024
    seen = server.status()
    assert (seen["volumes"][0]["status"], seen["volumes"][0]["free_bytes"]) == ("fault", 28 * 1024)
    status_command._print({"store": status_command._host("store", False, Outcome(status={"store": seen}))}, [], [])
    assert "fault on store: space pool: /srv/pool is full" in capsys.readouterr().out


def test_the_full_quota_of_a_share_that_is_the_whole_volume_is_no_full_volume(server, monkeypatch):
    def statvfs(path):
        server.free = 0 if os.path.isdir(path) else 500 * GIB
        return server._statvfs(path)

    Record(Path("/srv/pool/.mountwright/shares.json"), "folders").put(".", {"project": 1_000_001})
    monkeypatch.setattr(capacity.os, "statvfs", statvfs)
    assert server.findings() == {}


def test_an_unmounted_volume_is_one_fault_and_nothing_on_it_is_ok(server):
    server.host.unmount("/srv/pool")
    found = {check: said.partition(":")[0] for check, said in server.findings().items()}
    assert found == {"volume": "fault"} | dict.fromkeys(["space", "size", "data", "folder", "quota"], "unchecked")


def test_redundancy_behind_a_device_is_not_checked_unless_it_is_an_md_array(server):
    server.plan["volumes"]["pool"].update(disks=[], raid=None, existing=True)
    assert server.findings() == {}
    server.host.write(f"{MD}/degraded", "1")
    assert "is degraded" in server.findings()["array"]
    server.host.mount("/srv/pool", "/dev/gdg0n1", options="rw,prjquota", device="9:127")
    assert list(server.findings()) == ["array"]
    assert server.status()["volumes"][0]["status"] == "unchecked"


def test_on_a_system_disk_only_a_former_share_is_unserved(server):
    server.host.mount("/", "/dev/nvme0n1p2", kind="ext4", device="259:2")
    server.host.write("/sys/dev/block/259:2/size", "2097152")
    server.host.answer("dumpe2fs -h", "Inode count: 9\nBlock count:              262144\nBlock size:   4096\n")
    folder = server.plan["folders"][0] | {"path": "/data/models", "volume": "/"}
    own = server.plan["volumes"]["pool"] | {"mount": "/", "disks": [], "raid": None, "existing": True}
    server.plan |= {"volumes": {"own": own}, "folders": [folder]}
    for path in ("/data/models/weights", "/data/old/weights", "/home/ada/notes"):
        server.host.write(path, "x")
    served.keep(Run(), "/", [folder])
    assert list(server.findings()) == ["array"]
    for name in ("data/models", "data/old", "data/gone"):
        Record(Path("/.mountwright/shares.json"), "folders").put(name, {"default_mode": "0755"})
    assert "No share serves /data/old. " in server.findings()["data"]


def test_usage_has_the_volume_its_unserved_data_and_who_fills_a_share(server, capsys):
    server.host.write("/srv/pool/old/thesis", "x")
    server.host.write("/srv/pool/work/big", "x" * 2**20)
    os.chown("/srv/pool/work/big", 61234, -1)
    os.link("/srv/pool/work/big", "/srv/pool/work/same")
    space.measure(run := Run(), server.plan["folders"], server.plan, {})
    (pool,), (models, work, people, ada) = run.result["measured"], run.result["usage"]
    assert (pool["free_bytes"], pool["unserved"]) == (500 * GIB, ["/srv/pool/old"])
    assert [warning.partition(". ")[0] for warning in run.warnings] == ["No share serves /srv/pool/old"]
    assert work["owners"][0] == {"uid": 61234, "user": None, "used_bytes": 2**20, "files": 1}
    assert (work["used_bytes"], work["files"], models["files"]) == (10 * GIB, 5, 1)
    assert (people["used_bytes"], ada["user"], ada["files"]) == (GIB, "ada", 7)
    at = {"server": "store"}
    usage_command._print([pool | at], [work | at, people | at], [ada | {"name": "Ada", "state": "active"}])
    printed = " ".join(capsys.readouterr().out.split())
    assert "pool store 500 GiB" in printed
    assert "work UID 61234 1 MiB 1" in printed


def test_a_count_that_was_cut_short_is_no_total(server, monkeypatch):
    monkeypatch.setattr(space, "_WALK_SECONDS", 0)
    space.measure(run := Run(), server.plan["folders"][:2], {}, {})
    found = [(row["used_bytes"], row["owners_are_whole"]) for row in run.result["usage"]]
    assert (found, len(run.warnings)) == ([(None, False), (10 * GIB, False)], 2)


def test_people_with_no_way_to_log_in_are_named(host):
    users = {"keyed": "*", "hashed": "$6$salt$hash", "own": "*", "shut": "*", "left": "!"}
    shells = dict.fromkeys(users, "/bin/bash") | {"left": "/usr/sbin/nologin"}
    rows = [f"{user}:x:20001:20001:,,,,mountwright:/home/{user}:{shells[user]}\n" for user in users]
    host.write("/etc/passwd", "root:x:0:0::/root:/bin/bash\n" + "".join(rows))
    host.write("/etc/shadow", "".join(f"{user}:{secret}:::::::\n" for user, secret in users.items()))
    for path in ("/etc/ssh/mountwright-keys/keyed", "/home/own/.ssh/authorized_keys"):
        host.write(path, "ssh-ed25519 AAAA\n")

    def verdicts(name):
        return [check() for _, _, check in login_checks.of_host(HOSTS[name])]

    ((status, detail),) = verdicts("spark-01")
    assert (status, "log in: shut. " in detail, verdicts("store")) == ("warning", True, [])
    host.write("/etc/ssh/mountwright-keys/shut", "ssh-ed25519 AAAA\n")
    assert verdicts("spark-01") == [("ok", "all 4 have a key or a password")]


def test_a_stale_mount_does_not_blame_the_server(host, machines):
    def stale(path):
        raise OSError(errno.ESTALE, "Stale file handle")

    machines.replace(share_probe.reach, stale)
    mount = HOSTS["spark-02"]["mounts"][0]
    host.active.add("shared-models.automount")
    host.enabled.add("shared-models.automount")
    checks = client_checks.MountChecks([mount])
    status, detail = checks.mount(mount)
    assert (status, "replaced or withdrawn" in detail, "site.yml" in detail) == ("fault", True, True)
    assert (checks.usable, checks.silent_servers) == (set(), set())


@pytest.mark.parametrize(
    ("access", "mode", "owner", "group", "status", "user"),
    [
        ("read-only", 0o755, 1000, 0, "ok", (1000, 65533)),
        ("read-only", 0o2775, 0, 50, "ok", (65533, 50)),
        ("read-only", 0o755, 0, 0, "unchecked", (65533, 65533)),
        ("read-only", 0o1777, 0, 0, "warning", (65533, 65533)),
        ("read-write", 0o1777, 0, 0, "ok", (65533, 65533)),
        ("read-write", 0o755, 0, 0, "fault", (65533, 65533)),
    ],
)
def test_a_writer_of_a_library_is_tried_as_one_who_may_publish(
    host, machines, access, mode, owner, group, status, user
):
    became = []
    machines.replace(share_probe.become, became.append)
    machines.replace(share_probe._read_from_server, lambda path: Path(path).read_bytes())
    mount = HOSTS["spark-01"]["mounts"][1] | {"access": access}
    Path(mount["path"]).mkdir(parents=True)
    os.chown(mount["path"], owner, group)
    Path(mount["path"]).chmod(mode)
    assert (use_checks.use(mount, [])[0], became) == (status, [user])


@pytest.mark.parametrize(("second", "found"), [("RDMA: 1", "rdma"), ("TCP: 1", "tcp"), ("<none>", "rdma")])
def test_beegfs_transport_is_read_from_its_connections(host, second, found):
    assert on_beegfs.protocol_in_use() is None
    host.write("/proc/fs/beegfs/a/config", f"cfgFile = {CLIENT_CONFIG}\n")
    host.write("/proc/fs/beegfs/a/meta_nodes", "TCP-room [ID: 1]\n   Connections: RDMA: 1 (192.0.2.1:8005);\n")
    host.write("/proc/fs/beegfs/a/storage_nodes", f"b [ID: 2]\n   Connections: {second}\n")
    assert on_beegfs.protocol_in_use() == found


@pytest.mark.parametrize(("fills", "status"), [((50, 60), "ok"), ((10, 99), "warning"), ((98, 99), "fault")])
def test_a_full_object_store_is_a_fault_that_holds_up_no_run(fills, status):
    health = Health.__new__(Health)
    drives = [{"state": "ok", "usedspace": used, "totalspace": 100} for used in fills]
    vars(health).update(drive_count=2, _info={"servers": [{"drives": drives}]})
    assert (health.space()[0], health.drives()[0]) == (status, "ok")
