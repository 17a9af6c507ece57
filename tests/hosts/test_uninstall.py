"""Uninstalling, on fake hosts that hold the files which the roles render."""

import os
from fnmatch import fnmatch
from pathlib import Path

import pytest
from jinja2 import Template

import labs
from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.files import Opaque, OwnedFiles, keep_opaque
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.host import systemd
from ansible_collections.mountwright.storage.plugins.module_utils.people import converge as people
from ansible_collections.mountwright.storage.plugins.module_utils.shares import served
from ansible_collections.mountwright.storage.plugins.module_utils.uninstall import converge, traces
from ansible_collections.mountwright.storage.plugins.plugin_utils.inventory.uninstalling import order_of
from fake_desktop import DESKTOP, add_accounts, person
from fake_host import failing

SHARE = "[Mount]\nWhat=192.0.2.1:/srv/pool/our work\nWhere=/shared/our work\nType=nfs4\nOptions=rw,vers=4.2\n"
VOLUME = "[Mount]\nWhat=/dev/disk/by-uuid/1234\nWhere=/srv/pool\nType=xfs\nOptions=prjquota,nofail\n"
SSHD_TEMPLATE = (Path(__file__).parents[2] / "roles/people/templates/sshd.conf.j2").read_text()
AUTOMOUNT = "shared-our\\x20work.automount"
FILES = {
    "nfs_client": {"shared-our\\x20work.mount": SHARE, AUTOMOUNT: "[Automount]\nWhere=/shared/our work\n"},
    "volumes": {"srv-pool.mount": VOLUME, "/etc/mountwright/encrypted-volumes": "pool 5678 srv-pool.mount\n"},
    "nfs_server": {"/etc/exports.d/mountwright.exports": "# work\n/srv/pool/work 192.0.2.11(rw)\n"},
    "monitoring": {"mountwright-collect.timer": "", "mountwright-collect.service": ""},
    "share_folders": {"mountwright-count@.service": ""},
    "beegfs_server": {"beegfs-mgmtd.service.d/mountwright.conf": ""},
    "people": {"/etc/ssh/sshd_config.d/mountwright-people.conf": ""},
    "rejoin": {"/etc/sudoers.d/mountwright": "admin\n"},
    "storage_links": {"/etc/netplan/70-mountwright.yaml": "network:\n"},
}
OURS = {AUTOMOUNT, "mountwright-collect.timer", "mountwright-count@srv-pool.service", "beegfs-mgmtd.service"}
OTHERS = {
    "/srv/pool/work/thesis": "data",
    "/etc/systemd/system/mine.service": "mine",
    "/var/lib/mountwright/volumes.json": "{}",
}


def uninstall(run, leaving=()):
    for step in ("check", "unmount", "remove"):
        converge.converge(run, step, list(leaving))


@pytest.fixture
def built(host, monkeypatch):
    def disable(_, unit):
        host.active.discard(unit)
        host.write("/proc/fs/nfsd/threads", "0")

    def list_units(*words):
        pattern = "*" if words[-1].startswith("-") else words[-1]
        return "".join(f"{unit} loaded active\n" for unit in host.active if fnmatch(unit, pattern))

    monkeypatch.setenv("SUDO_UID", "0")
    add_accounts(host)
    for role, files in FILES.items():
        for name, text in files.items():
            OwnedFiles(Run(), role).write(systemd.UNITS / name, text)
    for path in ("/usr/local/sbin/mountwright-snapshots", "/etc/mountwright/monitoring/alertmanager.yml"):
        keep_opaque(Run(), Path(path), Opaque(b"s3cr3t"))
    for unit in (*OURS, "srv-pool.mount", "mine.service"):
        systemd.enable(Run(), unit, "multi-user.target")
    for path, text in OTHERS.items():
        host.write(path, text)
    host.write("/etc/hosts", "127.0.0.1 localhost\n192.0.2.1 s3 # mountwright minio\n")
    host.write("/var/lib/nfs/etab", "/srv/pool/work\t192.0.2.11(rw)\n")
    host.write("/proc/fs/nfsd/threads", "8")
    host.active |= {*OURS, "srv-pool.mount", "mine.service", "nfs-server.service"}
    host.mount("/srv/pool", "/dev/dm-0")
    host.mount("/shared/our work", "192.0.2.1:/srv/pool/our work", "nfs4")
    host.answer("systemctl list-units", list_units)
    host.answer("systemctl disable", disable)
    host.answer("systemctl try-reload-or-restart", "")
    host.answer("umount", lambda *words: host.unmount(words[-1]))
    host.answer("rm", lambda *words: converge.shutil.rmtree(words[-1]))
    return host


def test_ours_goes_and_everything_else_stays(built):
    built.converge(uninstall)
    assert built.active == {"srv-pool.mount", "mine.service"} and list(built.mounts) == ["/srv/pool"]
    assert {path: Path(path).read_text() for path in OTHERS} == OTHERS
    assert Path("/etc/hosts").read_text() == "127.0.0.1 localhost\n"
    left = {path for path in built.state()[0] if path.startswith(("/etc", "/usr")) and "mountwright" in path}
    assert left == {"/etc/sudoers.d/mountwright", "/etc/netplan/70-mountwright.yaml"}
    assert os.listdir("/etc/systemd/system/multi-user.target.wants") == ["mine.service"]
    assert "s3cr3t" not in str(built.state()[0])


def test_it_says_how_to_mount_by_hand_also_when_run_again(built):
    uninstall(first := Run())
    uninstall(second := Run())
    assert first.result == second.result and first.result["checks"][0]["status"] == "ok"
    lines = {line.strip() for line in first.result["measured"][0]["by_hand"].splitlines()}
    assert lines >= {
        "/dev/disk/by-uuid/1234 /srv/pool xfs prjquota,nofail 0 0",
        "cryptsetup open UUID=5678 pool",
        "mount -t nfs4 -o rw,vers=4.2 '192.0.2.1:/srv/pool/our work' '/shared/our work'",
        "192.0.2.1:/srv/pool/our\\040work /shared/our\\040work nfs4 rw,vers=4.2,x-systemd.automount 0 0",
        f"tail -n +2 {traces.COPIES}/etc/exports.d/mountwright.exports >/etc/exports.d/storage.exports",
    }


def test_a_run_that_is_cut_short_after_the_files_went_is_finished_with_all_instructions(built):
    built.answer("systemctl daemon-reload", failing("killed"))
    with pytest.raises(Fault):
        uninstall(Run())
    built.answer("systemctl daemon-reload", "")
    uninstall(run := Run())
    assert "nfs-server.service" not in built.active and "by-uuid/1234" in run.result["measured"][0]["by_hand"]


def test_a_file_that_was_taken_over_and_the_exports_of_others_stay(built):
    built.write(systemd.UNITS / "srv-pool.mount", VOLUME)
    built.write("/etc/exports", "/srv/old *(ro)\n")
    built.answer("exportfs", lambda *_: built.write("/var/lib/nfs/etab", "/srv/old\t*(ro)\n"))
    built.converge(uninstall)
    assert "nfs-server.service" in built.active
    assert (systemd.UNITS / "multi-user.target.wants/srv-pool.mount").read_text() == VOLUME


def test_what_is_still_there_afterwards_is_a_fault(built):
    built.answer("systemctl disable", "")
    with pytest.raises(Fault, match="still there: the export of /srv/pool/work"):
        uninstall(Run())


def test_only_our_firewall_rules_go(built):
    rules = {"allow 22": "", "allow from 192.0.2.0/24 to any port 2049 proto tcp": " comment 'mountwright'"}
    built.write("/etc/ufw/ufw.conf", "ENABLED=yes\n")
    built.answer("ufw show", lambda *_: "".join(f"ufw {rule}{comment}\n" for rule, comment in rules.items()))
    built.answer("ufw delete", lambda *words: rules.pop(" ".join(words)))
    uninstall(Run())
    assert list(rules) == ["allow 22"]


def test_a_busy_share_is_refused(built):
    built.process("train", uid=20001, cwd="/shared/our work/run")
    assert "in use by train" in built.refusal(uninstall)


def test_a_server_that_a_host_outside_the_run_has_mounted_is_refused(built):
    built.write("/proc/fs/nfsd/clients/1/info", 'address: "192.0.2.77:800"\n')
    assert "still mounted by 192.0.2.77" in built.refusal(uninstall, ["192.0.2.11"])
    assert built.converge(uninstall, ["192.0.2.77"])


def test_a_login_that_would_end_is_refused(built, monkeypatch):
    built.write("/etc/passwd", "ada:x:20001:20001:Ada,,,,mountwright:/home/ada:/bin/bash\n")
    monkeypatch.setenv("SUDO_UID", "20001")
    assert "Your own login" in built.refusal(uninstall)


def hold_lock(host, path):
    host.write(path)
    found = Path(path).stat()
    host.write("/proc/locks", f"1: FLOCK  ADVISORY  WRITE 9 00:{found.st_dev:02x}:{found.st_ino} 0 EOF\n")


def reshape(host):
    for name, value in {"dev-sda/state": "in_sync", "array_state": "clean", "reshape_position": "4096"}.items():
        host.write(f"/sys/block/md127/md/{name}", value)


@pytest.mark.parametrize(
    ("begin", "words"),
    [
        (lambda host: hold_lock(host, "/run/mountwright-backup/work.restore"), "A restore of work is running"),
        (lambda host: hold_lock(host, "/run/mountwright-backup/leavers.purge"), "A purge of leavers is running"),
        (lambda host: host.write("/srv/pool/work/.mountwright-purged-kim/half"), "A purge was cut short"),
        (lambda host: host.active.add("mountwright-move-pause.service"), "being moved"),
        (lambda host: host.write("/srv/pool/.mountwright-incoming/work/placed"), "The move of work is not finished"),
        (reshape, "/dev/md127 is being grown"),
    ],
)
def test_work_that_is_under_way_is_refused(built, begin, words):
    begin(built)
    assert words in built.refusal(uninstall)


def test_a_host_whose_systemd_does_not_run_is_not_asked_for_moves(built):
    os.rmdir("/run/systemd/system")
    built.answer("systemctl list-units", failing("System has not been booted with systemd"))
    converge.converge(run := Run(), "check", [])
    assert run.changes == []


def test_the_source_of_a_move_that_was_cut_short_is_refused(built):
    os.makedirs(copy := "/srv/pool/.mountwright-moved/work-20270101T000000Z")
    served._record("/srv/pool").put("work", {"share": "work", "inode": served._inode(copy)})
    assert "half way through a move" in built.refusal(uninstall)


def test_what_a_move_has_left_stays_and_is_named(built):
    copies = ["/srv/pool/.mountwright-incoming/work", "/srv/pool/.mountwright-moved/work-20270101T000000Z"]
    for folder in copies:
        built.write(f"{folder}/thesis")
    uninstall(run := Run())
    assert all(os.listdir(folder) and folder in run.result["measured"][0]["by_hand"] for folder in copies)


@pytest.fixture
def with_people(built):
    built.write("/etc/group", Path("/etc/group").read_text() + "docker:x:988:\n")
    built.write("/etc/skel/.profile")
    for program in ("podman", "crun", "newuidmap"):
        built.answer(program, "")
    roster = [
        person("ada", 20001, groups=["vision"], containers=["docker", "podman"]),
        person("bo", 20002),
        person("cy", 20003, state="left"),
    ]

    def apply(rules="rules\n", **place):
        place = DESKTOP | {"reserved_for": ["vision"]} | place
        people.converge(Run(), roster, {"vision": 30001}, place, {}, rules, False)

    return apply


def test_keys_and_a_reservation_go_and_a_leaver_stays_locked(built, with_people):
    with_people(links={"people": "/shared/people"})
    ours = ["/usr/local/bin/add-ssh-key", "/usr/local/lib/mountwright/key_command.py"]
    ours += ["/etc/ssh/mountwright-reserved.txt"]
    assert all(map(os.path.exists, ours))
    assert "allow logins again for bo" in built.converge(uninstall)
    assert not any(map(os.path.exists, ours))
    rows = [line.split(":") for line in Path("/etc/shadow").read_text().splitlines()]
    assert [row[0] for row in rows if row[7]] == ["cy"]


def test_ssh_goes_on_refusing_peoples_passwords_until_an_apply_takes_the_rule_back(built, with_people):
    rules = Template(SSHD_TEMPLATE, keep_trailing_newline=True).render(people_list=[{"user": "ada"}, {"user": "bo"}])
    with_people(rules, links={"people": "/shared/people"})
    path = Path("/etc/ssh/sshd_config.d/mountwright-people.conf")
    whole = path.read_text()
    assert f"remove {path}" not in built.converge(uninstall)
    assert [line.strip() for line in path.read_text().splitlines() if line[0] != "#"] == [
        "Match User ada,bo",
        "PasswordAuthentication no",
        "KbdInteractiveAuthentication no",
    ]
    assert f"delete {path}" in converge.INSTRUCTIONS.read_text()
    with_people(rules, links={"people": "/shared/people"})
    assert path.read_text() == whole


def test_containers_go_on_working_and_whoever_has_docker_is_named(built, with_people):
    with_people(home="/shared/people")
    uninstall(run := Run())
    text = run.result["measured"][0]["by_hand"]
    assert "rootless_storage_path" in Path("/etc/containers/storage.conf").read_text()
    assert "ada:" in Path("/etc/subuid").read_text() and "/etc/containers/storage.conf" in text
    assert "gpasswd --delete ada docker" in text


def test_an_add_ssh_key_of_the_administrators_own_stays(built, with_people):
    with_people(links={"people": "/shared/people"})
    built.write("/usr/local/bin/add-ssh-key", "mine")
    built.converge(uninstall)
    assert Path("/usr/local/bin/add-ssh-key").read_text() == "mine"


def order(changes, *named):
    lab, plan, problems = labs.planned(labs.lab(changes))
    return order_of(lab, plan, list(named), list(plan["hosts"]), problems), labs.said(problems.errors)


@pytest.mark.parametrize(
    ("changes", "named", "words"),
    [
        ({}, [], "No host is named"),
        ({}, ["stor"], "Did you mean store?"),
        ({}, ["store", "spark-01"], "spark-02 would lose its shares"),
        ({"store/lab_volumes/pool/encryption": {"tang": ["spark-01"]}}, ["spark-01"], "store would lose the Tang"),
        ({"lab_monitoring": {"server": "store"}}, ["store"], "would lose Prometheus"),
    ],
)
def test_a_host_that_others_need_is_refused(changes, named, words):
    assert words in order(changes, *named)[1]


def test_a_server_waits_for_its_clients_but_not_for_a_retired_one():
    found, said = order({"spark-02/lab_state": "retired"}, "store", "spark-01")
    assert (found["waits_for"], said) == ({"store": ["spark-01"], "spark-01": []}, "")


def test_the_way_back_to_a_pool_of_block_devices_is_told(built):
    OwnedFiles(Run(), "ceph_rbd").write(Path("/etc/mountwright/rbd/machines.conf"), "[global]\n")
    uninstall(run := Run())
    said = run.result["measured"][0]["by_hand"]
    assert "auth get-key client.mountwright-rbd.machines.HOST" in said
    assert "/uninstalled/etc/mountwright/rbd/machines.conf --keyfile KEY --id mountwright-rbd." in said


def test_ceph_runs_on_with_its_login_and_ports_and_the_way_back_to_its_shares_is_told(built):
    login = Path("/etc/sudoers.d/mountwright-cephadm")
    unit = "[Mount]\nWhat=pc@1234.lab=/volumes/a\nWhere=/shared/a\nType=ceph\nOptions=rw,secretfile=/etc/k,_netdev\n"
    OwnedFiles(Run(), "ceph_server").write(login, "mw-cephadm\n")
    OwnedFiles(Run(), "ceph_client").write(systemd.UNITS / "shared-a.mount", unit)
    built.write("/var/lib/ceph/1234/osd.0/unit.run")
    built.mount("/shared/a", "pc@1234.lab=/volumes/a", "ceph")
    built.write("/etc/ufw/ufw.conf", "ENABLED=yes\n")
    built.answer("ufw", "ufw allow 3300 comment 'mountwright ceph'\nufw allow 9100 comment 'mountwright monitoring'\n")
    uninstall(run := Run())
    assert login.exists() and "/shared/a" not in built.mounts
    assert [each for each in run.changes if each.startswith("ufw")] == ["ufw delete allow 9100"]
    said = run.result["measured"][0]["by_hand"]
    assert "Ceph runs on" in said and "auth get-key client.pc    # /etc/k" in said
    assert "mount -t ceph -o rw,secretfile=/etc/k,_netdev pc@1234.lab=/volumes/a /shared/a" in said
