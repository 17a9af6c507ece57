"""The two ends of a move, on real folders with the real rsync."""

import fcntl
import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

import moves
from ansible_collections.mountwright.storage.plugins.module_utils.audit import blind_spots
from ansible_collections.mountwright.storage.plugins.module_utils.backup import origin
from ansible_collections.mountwright.storage.plugins.module_utils.changes.moving import (
    cephfs,
    checks,
    copying,
    local_writers,
    old_copies,
    source,
    steps,
)
from ansible_collections.mountwright.storage.plugins.module_utils.core.commands import execute
from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.files import read
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.host.mount_table import parse_mountinfo
from ansible_collections.mountwright.storage.plugins.module_utils.shares import served
from ansible_collections.mountwright.storage.plugins.module_utils.systems.nfs import exports, share_folders
from moves import Move, described

pytestmark = pytest.mark.skipif(os.getuid() != 0 or not shutil.which("rsync"), reason="needs root and rsync")
SEGMENT = "1000-2000.jsonl.gz"


@pytest.fixture
def move(tmp_path, monkeypatch):
    made = Move(tmp_path, monkeypatch)
    made.keep_notes_in(tmp_path / "run", monkeypatch)
    made.fill()
    return made


def test_all_survives_and_the_old_copy_stays_until_it_is_named(move):
    move.copy()
    assert not move.new.exists()
    (move.old / "late").write_text("written during the copy")
    (move.old / "pipe").unlink()
    before = described(move.old)
    move.switch()
    assert described(move.new) == before
    assert (move.new / "sparse").stat().st_blocks == 0
    assert not move.close()["is_unmoved"]
    assert not exports.live_table()
    [kept] = move.old.parent.glob(".mountwright-moved/work-*")
    assert (described(kept), kept.parent.stat().st_mode & 0o777, move.old.exists()) == (before, 0o700, False)
    assert move.take("retire", "adopt").changes == []
    volumes = [str(move.old.parent)]
    for run, name in ((Run(), ""), (Run(), "work-20200101T000000Z"), (Run(check_mode=True), kept.name)):
        steps.tend_old_copies(run, "work", volumes, name)
        assert run.result["measured"] == [{"path": str(kept)}]
    steps.tend_old_copies(Run(), "work", volumes, kept.name)
    assert not kept.exists()
    assert described(move.new) == before


@contextmanager
def delegated(path, monkeypatch, on_recall):
    """With a lease that is real, but for its name in /proc/locks. Its holder is told by a signal."""

    def give_back(*_):
        on_recall()
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_UNLCK)

    monkeypatch.setattr(blind_spots, "read", lambda name: read(name).replace("LEASE", "DELEG"))
    before = signal.signal(signal.SIGIO, give_back)
    try:
        with path.open() as file:
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            yield
    finally:
        signal.signal(signal.SIGIO, before)


def test_delegations_are_recalled_while_their_holders_can_still_flush_and_return_them(move, monkeypatch):
    move.copy()
    was_exported = []
    with delegated(move.old / "log", monkeypatch, lambda: was_exported.append(bool(exports.live_table()))):
        move.take("fence")
    assert was_exported == [True]


def test_a_delegation_that_does_not_come_back_keeps_the_share_where_it_is(move, monkeypatch):
    move.copy()
    monkeypatch.setattr(blind_spots, "delegated_on", lambda _: {(move.old / "log").stat().st_ino})
    monkeypatch.setattr(old_copies, "RECALL_SECONDS", 0)
    with pytest.raises(Fault, match="still holds a delegation"):
        move.take("fence")
    assert exports.live_table()


def test_a_write_that_keeps_the_size_and_time_is_not_lost(move):
    move.copy()
    for name, text in (("log", "epoch 2"), ("second name", "new")):
        was = (move.old / name).stat()
        (move.old / name).write_text(text)
        os.utime(move.old / name, ns=(was.st_atime_ns, was.st_mtime_ns))
    before = described(move.old)
    move.switch()
    assert described(move.new) == before


def test_files_may_vanish_under_a_live_pass(move):
    move.take("measure", "prepare", "offer")
    shutil.rmtree(move.old / "run 1")
    (move.old / "log").unlink()
    move.take("copy")
    before = described(move.old)
    move.switch()
    assert described(move.new) == before


@pytest.mark.slow
@pytest.mark.parametrize("reached", [["fence"], ["fence", "finish"]])
def test_an_interrupted_move_gives_the_share_back_and_goes_on_later(move, reached):
    move.copy()
    move.take(*reached)
    assert not exports.live_table()
    assert move.close()["is_unmoved"]
    assert exports.live_table()
    (move.old / "log").write_text("after the interruption")
    before = described(move.old)
    move.copy()
    move.switch()
    assert described(move.new) == before


def test_a_share_that_was_exported_again_is_not_retired(move):
    move.copy()
    move.take("fence", "finish")
    execute("exportfs", "-ra")
    with pytest.raises(Fault, match="exported again"):
        move.take("retire")
    assert (move.old / "log").exists()


def test_writers_that_nobody_can_pause_are_refused(move, monkeypatch):
    move.copy()
    with open(move.old / "log", "a"), pytest.raises(Fault, match="open for writing"):
        move.take("fence")
    move.route["asked"] = []
    monkeypatch.setattr(source.nfs_sessions, "connected", lambda: {"192.0.2.11": False})
    with pytest.raises(Fault, match="not in this run to be paused"):
        move.take("fence")
    assert exports.live_table()


def test_a_step_waits_for_one_that_outlived_its_run(move, monkeypatch):
    move.copy()
    monkeypatch.setattr(source, "_TURN_SECONDS", 0)
    with source._turn(), pytest.raises(Fault, match="another move is still at work"):
        move.take("fence")
    assert exports.live_table()
    move.take("fence")
    assert not exports.live_table()


@pytest.mark.parametrize("name", ["log", "late", "run 1/late"])
def test_a_write_on_the_server_after_the_comparison_keeps_the_share_there(move, name):
    move.copy()
    move.take("fence", "finish")
    (move.old / name).write_text("by cron")
    with pytest.raises(Fault, match="was changed on store itself"):
        move.take("retire")
    assert (move.old / name).read_text() == "by cron"
    assert exports.live_table()
    assert not list(move.old.parent.glob(".mountwright-moved/*"))


def test_what_would_follow_the_folder_into_the_old_copy_is_refused(move, monkeypatch):
    move.copy()
    with (
        subprocess.Popen(["cat"], stdin=subprocess.PIPE, cwd=move.old / "run 1"),
        pytest.raises(Fault, match=r"cat \(PID \d+\) works in"),
    ):
        move.take("fence")
    table = f"1 1 8:1 / {move.old.parent} rw - xfs /dev/sda rw\n2 1 8:1 /work/run /data {{}} - xfs /dev/sda rw\n"
    monkeypatch.setattr(local_writers, "mounts", lambda: parse_mountinfo(table.format("rw")))
    monkeypatch.setattr(local_writers, "read", lambda path: table.format(mode) if path.name == "mountinfo" else "job")
    mode = "rw"
    with pytest.raises(Fault, match="mounted at /data"):
        move.take("fence")
    mode = "ro"
    move.take("fence")


def test_a_bad_export_of_someone_else_does_not_keep_the_writers_waiting(move):
    move.copy()
    move.take("fence")
    with open(move.old.parents[1] / "bin/exportfs", "a") as script:
        script.write("exit 1\n")
    assert move.close()["is_unmoved"]


def test_a_share_that_is_half_way_gets_no_empty_folder_and_keeps_its_old_copy(move):
    volume = str(move.old.parent)
    folder = {"share": "work", "path": str(move.old), "volume": volume}
    served.keep(Run(), volume, [folder])
    move.copy()
    move.switch()
    with pytest.raises(Fault, match="half way through a move"):
        share_folders.converge_on_server(Run(), [folder], [], [volume], [], "")
    [kept] = move.old.parent.glob(".mountwright-moved/*")
    with pytest.raises(Fault, match="half way through a move"):
        steps.tend_old_copies(Run(), "work", [volume], kept.name)
    assert (move.old.exists(), kept.exists()) == (False, True)


def test_verify_names_all_that_a_move_has_left(move):
    old, new = str(move.old.parent), str(move.new.parent)

    def found():
        return {subject: check() for _, subject, check in checks.on_volumes([old, new])}

    served.keep(Run(), old, [{"share": "work", "path": str(move.old), "volume": old}])
    assert found() == {}
    move.copy()
    assert found()["copy of work"][0] == "warning"
    move.switch()
    [(name, (status, _))] = found().items()
    assert status == "fault"
    served.keep(Run(), old, [])
    assert found()[name][0] == "warning"
    assert f"move-share work --remove-old {name}" in found()[name][1]
    steps.tend_old_copies(Run(), "work", [old], name)
    assert found() == {}


def test_check_mode_measures_and_writes_nothing(move):
    run = move.take("measure", "prepare", check_mode=True)
    assert (run.result["measured"][0]["files"], run.changes) == (6, [f"copy share work to {move.new}"])
    assert not list(move.new.parent.iterdir())


def test_the_new_place_needs_room_and_must_be_empty(move):
    for size, lack in (({"bytes": 2**60, "files": 1}, "free"), ({"bytes": 1, "files": 2**60}, "inodes")):
        move.answers["measure"] = {"size": size}
        with pytest.raises(Fault, match=lack):
            move.take("prepare")
    move.new.mkdir()
    (move.new / "theirs").write_text("kept")
    with pytest.raises(Fault, match="overwrites nothing"):
        move.copy()
    assert (move.new / "theirs").read_text() == "kept"


def test_attributes_are_dropped_for_beegfs_only_when_asked(move):
    move.route["to_beegfs"] = True
    with pytest.raises(Fault, match="--drop-attributes"):
        move.copy()
    move.route["drop_attributes"] = True
    move.copy()
    move.switch()
    assert (os.listxattr(move.new / "second name"), (move.new / "second name").stat().st_nlink) == ([], 2)


def test_the_backup_and_the_audit_log_follow(move, monkeypatch):
    monkeypatch.setattr(origin, "mounted_at", bool)
    old, new = ({"share": "work", "path": str(path), "volume": str(path.parent)} for path in (move.old, move.new))
    origin.remember(old, "rest:vault/work", "abc", True)
    origin._record(old).put("rest:held/work", {"repository": "def", "folder": "another", "had_files": True})
    (log := move.old.parent / ".mountwright/audit/work").mkdir(parents=True)
    (log / SEGMENT).write_text("")
    move.route["has_audit_log"] = True
    move.copy()
    move.switch()
    wanted = {"repository": "abc", "folder": origin.require_folder(new), "had_files": True}
    assert origin.vouched_for(new) == {"rest:vault/work": wanted}
    assert os.listdir(move.new.parent / ".mountwright/audit/work") == [SEGMENT]


@pytest.mark.package
def test_between_servers_through_an_sshd_that_allows_nothing_else(tmp_path):
    namespaces = ["unshare", "--mount", "--net", "--pid", "--fork", "--mount-proc"]
    if subprocess.run([*namespaces, "true"], check=False).returncode:
        pytest.skip("needs namespaces")
    fetch = "apt-get download openssh-server libwrap0 && for each in *.deb; do dpkg-deb --extract $each .; done"
    subprocess.run(fetch, shell=True, cwd=tmp_path, check=True, timeout=300)
    script = """
        mount -t overlay none -o "lowerdir=$PWD/usr:/usr" /usr; mount -t tmpfs -o mode=755 none /run
        (cat /etc/passwd; echo sshd:x:99:99::/run/sshd:/bin/false) >passwd; mount --bind passwd /etc/passwd
        ip link set lo up
        "$@" || { cat sshd.log; exit 1; }
    """
    inside = ["sh", "-ec", script, "sh", sys.executable, moves.__file__, str(tmp_path)]
    subprocess.run([*namespaces, *inside], cwd=tmp_path, check=True, timeout=300)


LAYOUT = {"user.layout.pool": b"erasure", "user.layout.pool_namespace": b"fsvolumens_work"}


def test_in_cephfs_the_copy_is_made_with_the_shares_layout_and_becomes_its_folder(move, monkeypatch):
    """Plain attributes stand in for Ceph's. Those are not listed, so rsync is told to leave these alone too."""

    def layout_of(path):
        return {name: os.getxattr(path, name) for name in LAYOUT}

    (folder := move.new / "uuid").mkdir(parents=True)
    for name, value in LAYOUT.items():
        os.setxattr(folder, name, value)
    monkeypatch.setattr(cephfs, "_LAYOUT", tuple(LAYOUT))
    monkeypatch.setattr(cephfs, "folder_of", lambda _share: str(folder))
    monkeypatch.setattr(copying, "_ATTRIBUTES", (*copying._ATTRIBUTES, "--filter=-x user.layout.*"))
    move.route |= {"to_cephfs": True, "has_quota": True}
    move.take("measure", "prepare")
    assert layout_of(move.new / ".mountwright-incoming/work/files") == LAYOUT
    move.take("offer", "copy", "fence", "finish")
    move.close()

    move.copy()  # the share did not switch, so its subvolume is empty again
    assert (os.listdir(folder), layout_of(folder)) == ([], LAYOUT)
    before = described(move.old)
    move.switch()
    assert (described(folder), layout_of(folder)) == (before, LAYOUT)
