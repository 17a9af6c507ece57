"""Snapshots on a real XFS."""

import errno
import fcntl
import os
import shutil
import signal
import stat
import struct
import subprocess
import sys
import time

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.shares import quotas, tagging
from ansible_collections.mountwright.storage.plugins.module_utils.snapshots import (
    access,
    checks,
    command,
    converge,
    schedule,
    tree,
    usage,
)
from ansible_collections.mountwright.storage.plugins.module_utils.snapshots.store import NoRoom, Volume

pytestmark = pytest.mark.slow
ADA, BOB, DAY, MIB = 20001, 20002, 86400, 2**20


def write(path, text="text", mode=0o644, owner=ADA):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    os.chown(path, owner, owner)
    path.chmod(mode)
    return path


def take(store):
    time.sleep(0.02)  # a tick of the clock that stamps files
    return store.take().path


def reads(user, path, group=None):
    return not subprocess.run(
        ["cat", path], user=user, group=group or user, extra_groups=[], capture_output=True, check=False
    ).returncode


def acl(*users):
    entries = [(1, 6, -1), *((2, 4, user) for user in users), (4, 0, -1), (16, 4, -1), (32, 0, -1)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


def allocate(path, size):
    with path.open("wb") as file:
        os.posix_fallocate(file.fileno(), 0, size)


def free_bytes(path):
    return shutil.disk_usage(path).free


def tend(store):
    return list(schedule.make_round([store.volume]))


@pytest.fixture
def verdict(monkeypatch):
    monkeypatch.setattr(checks.systemd, "active", set)
    monkeypatch.setattr(checks.systemd, "is_enabled", bool)
    return lambda store: checks.check(store.settings())


def test_a_copy_has_the_contents_and_attributes_and_takes_no_space_or_quota(share):
    live, store = share()
    odd = write(live / "a" / os.fsdecode(b"\xff\n -rf"), "x" * 8 * MIB, 0o640)
    os.setxattr(odd, "user.origin", b"camera")
    os.setxattr(odd, "system.posix_acl_access", acl(BOB))
    os.link(odd, live / "second name")
    (live / "link").symlink_to("/etc/shadow")
    os.mkfifo(live / "pipe")
    tagging.tag_tree(str(live.parent), str(live), 7)
    os.utime(odd, ns=(5, 1234567890123))
    before = free_bytes(live)
    copy = take(store)
    assert before - free_bytes(live) < MIB
    shutil.rmtree(live / "a")
    kept = copy / "a" / odd.name
    found = kept.stat()
    assert (found.st_uid, stat.S_IMODE(found.st_mode), found.st_mtime_ns) == (ADA, 0o640, 1234567890123)
    assert (kept.read_text(), os.getxattr(kept, "user.origin")) == ("x" * 8 * MIB, b"camera")
    assert kept.samefile(copy / "second name") and os.readlink(copy / "link") == "/etc/shadow"
    assert sorted(os.listdir(copy)) == ["a", "link", "second name"]
    assert reads(BOB, kept) and not reads(20003, kept)
    with kept.open() as file:
        assert (quotas.project_at(file.fileno())[0], quotas.project_of(str(copy / "a"))) == (0, 0)


def test_not_even_root_changes_one_after_it_was_linked_and_its_fellow_removed(share):
    live, store = share()
    write(live / "a/file")
    take(store)
    copy = take(store)
    with store.volume.locked():
        assert store.remove(store.snapshots()[0])
    file = copy / "a/file"
    attempts = [file.unlink, file.touch, (copy / "a/new").mkdir, (copy / "new").mkdir, lambda: file.chmod(0o777)]
    for attempt in (*attempts, lambda: file.write_text(""), lambda: copy.rename(copy.with_name("other"))):
        with pytest.raises(PermissionError):
            attempt()


def test_only_unchanged_files_are_linked_whatever_their_size_and_mtime_say(share):
    live, store = share()
    for name, text in (("same", "0"), ("edited", "0"), ("one/version", "1"), ("two/version", "2")):
        os.utime(write(live / name, text), (1, 1))
    first = take(store)
    os.utime(write(live / "edited", "9"), (1, 1))
    for old, new in (("one", "aside"), ("two", "one"), ("aside", "two")):
        (live / old).rename(live / new)
    second = take(store)
    assert (second / "same").samefile(first / "same")
    assert [(second / name).read_text() for name in ("edited", "one/version", "two/version")] == ["9", "2", "1"]
    assert (first / "edited").read_text() == "0"


@pytest.mark.parametrize("victim", ["folder", "file", "link"])
@pytest.mark.parametrize("replacement", ["nothing", "link", "pipe"])
def test_what_is_swapped_or_removed_under_the_walk_leads_nowhere(share, monkeypatch, victim, replacement):
    live, store = share()
    secret = write(live.parent / "private/secret", "secret")
    write(live / "folder/inner"), write(live / "file"), write(live / "stays")
    (live / "link").symlink_to("stays")
    look = os.stat

    def swap_after_the_look(name, **options):
        found = look(name, **options)
        if name == victim:
            (live / name).rename(live.parent / "away")
            if replacement == "link":
                (live / name).symlink_to(secret.parent if victim == "folder" else secret)
            elif replacement == "pipe":
                os.mkfifo(live / name)
        return found

    monkeypatch.setattr(os, "stat", swap_after_the_look)
    copy = take(store)
    assert (copy / "stays").exists()
    assert (copy / victim).is_symlink() if victim == replacement else not os.path.lexists(copy / victim)


def test_a_file_under_a_lease_is_waited_for(share):
    """As under a client's write delegation."""
    live, store = share()
    with write(live / "open").open("a") as file:
        former = signal.signal(signal.SIGIO, lambda *_: fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_UNLCK))
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)
        try:
            assert (take(store) / "open").read_text() == "text"
        finally:
            signal.signal(signal.SIGIO, former)


def test_a_killed_snapshot_is_never_shown_and_is_cleared(share):
    live, store = share()
    write(live / "a/1"), write(live / "b/2")
    if not (child := os.fork()):
        tree._ENTRIES_BETWEEN_LOOKS = 4
        try:
            with store.volume.locked():
                store.take_while_locked(lambda: os.kill(os.getpid(), signal.SIGKILL))
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == signal.SIGKILL
    assert os.listdir(store.place) == [] and os.listdir(store.volume.work / "draft")
    assert sorted(os.listdir(take(store))) == ["a", "b"]


def test_copies_of_a_persons_folder_are_private_and_close_when_it_goes(share):
    live, store = share(per_user=True)
    write(live / "ada/notes")
    os.chown(live / "ada", ADA, ADA)
    assert reads(BOB, live / "ada/notes")
    copy = take(store) / "ada/notes"
    assert reads(ADA, copy) and not reads(BOB, copy)
    (live / "ada").rename(live.parent / "left")
    assert tend(store) == [] and not reads(ADA, copy)
    (live.parent / "left").rename(live / "ada")
    assert tend(store) == [] and reads(ADA, copy) and not reads(BOB, copy)


def test_a_program_has_no_privileges_in_a_snapshot_and_gets_them_back_in_a_restore(share):
    live, store = share(per_user=True)
    write(live / "ada/program", mode=0o6755)
    copy, restored = take(store), live.parent / "restored"
    assert stat.S_IMODE((copy / "ada/program").stat().st_mode) == 0o755
    shutil.copytree(copy, restored)
    access.reopen(restored)
    assert [stat.S_IMODE((restored / name).stat().st_mode) for name in ("ada", "ada/program")] == [0o755, 0o6755]
    assert os.listxattr(restored / "ada") == []


@pytest.mark.parametrize(
    ("name", "mode", "close"),
    [
        ("a/file", 0o644, lambda path: path.chmod(0o600)),
        ("a", 0o755, lambda path: path.chmod(0o750)),
        ("a", 0o750, lambda path: os.chown(path, ADA, 5)),
        ("a/file", None, lambda path: os.setxattr(path, "system.posix_acl_access", acl(20003))),
    ],
)
def test_what_is_made_private_closes_in_every_older_snapshot(share, name, mode, close):
    live, store = share()
    write(live / "a/file")
    os.chown(live / name, ADA, BOB if mode == 0o750 else ADA)
    (live / name).chmod(mode) if mode else os.setxattr(live / name, "system.posix_acl_access", acl(BOB))
    copies = [take(store) / "a/file", take(store) / "a/file"]
    assert all(reads(BOB, copy) for copy in copies)
    close(live / name)
    copies.append(take(store) / "a/file")
    assert [(reads(ADA, copy), reads(BOB, copy)) for copy in copies] == [(True, False)] * 3


def test_snapshots_close_and_open_with_the_top_of_their_share(share):
    live, store = share()
    write(live / "file")
    copy = take(store) / "file"
    for mode, is_open in ((0o700, False), (0o755, True)):
        live.chmod(mode)
        assert (tend(store), reads(BOB, copy)) == ([], is_open)


def test_a_tree_that_is_too_deep_is_told_of_and_stops_nothing(share, verdict, clock):
    live, store = share()
    write(live.joinpath(*["d"] * 300, "file")), write(live / "other")
    take(store)
    assert (take(store) / "other").exists()
    assert verdict(store) == ("warning", "What lies over 256 folders deep is left out, in 'd/d/d'.")
    with store.volume.locked():
        assert all(map(store.remove, store.snapshots()))


def test_the_timer_takes_one_a_day_and_keeps_the_count(share, clock, verdict):
    _, store = share(daily=2)
    assert verdict(store)[0] == "unchecked"
    names = []
    clock.now += 3600 - clock.now % 3600
    for _ in range(3):
        assert tend(store) == tend(store) == []
        names.append(store.snapshots()[-1].name)
        clock.now += DAY
    assert [each.name for each in store.snapshots()] == names[1:]
    assert verdict(store) == ("ok", f"2 kept, from {names[1]} to {names[2]}")
    clock.now += DAY
    assert verdict(store)[1].startswith("No snapshot has been taken for 48 hours.")


def test_a_failure_is_a_fault_and_stops_no_other_share(share, clock, verdict, monkeypatch):
    (live, store), (_, other) = share("first"), share("second")
    write(live / "file")

    def fail(*_):
        raise OSError(errno.EIO, "Input/output error")

    with monkeypatch.context() as patch:
        patch.setattr(tree, "clone", fail)
        assert len(tend(store)) == 1
    assert (store.snapshots(), len(other.snapshots())) == ([], 1)
    assert tend(store) == [] and verdict(store)[0] == "fault" and "Input/output error" in verdict(store)[1]
    clock.now += 3601
    assert tend(store) == [] and verdict(store)[0] == "ok"


def test_the_oldest_go_when_the_volume_is_full_to_the_last_block(share, verdict):
    (live, store), (_, other) = share("first"), share("second")
    (live / "deleted").write_bytes(bytes(60 * MIB))
    take(store)
    (live / "deleted").unlink()
    kept = [take(other), take(store)]
    held = usage.of_store(store, store.settings())
    assert (held["held_bytes"], held["is_whole"], len(held["names"])) == (60 * MIB, True, 2)
    assert not usage.of_store(store, store.settings(), seconds=0)["is_whole"]
    with (live / "filler").open("wb") as file:
        for size in (MIB, 4096):
            with pytest.raises(OSError, match="No space"):
                for _ in range(10**5):
                    os.posix_fallocate(file.fileno(), os.fstat(file.fileno()).st_size, size)
    assert tend(store) == []
    assert [each.path for each in other.snapshots() + store.snapshots()] == kept
    assert free_bytes(live) > 55 * MIB
    assert verdict(store)[0] == "warning" and "removed early" in verdict(store)[1]


def test_one_that_would_use_up_the_inodes_is_given_up(share, xfs, verdict, monkeypatch):
    live, store = share(on=xfs("-i", "maxpct=1"))
    monkeypatch.setattr(tree, "_ENTRIES_BETWEEN_LOOKS", 100)
    for number in range(int(os.statvfs(live).f_files * 0.6)):
        (live / str(number)).touch()
    assert tend(store) == []
    assert (store.snapshots(), (store.volume.work / "draft").exists()) == ([], False)
    assert verdict(store)[0] == "warning" and "inodes" in verdict(store)[1]


def test_a_held_one_outlasts_a_shortage_in_which_none_is_taken(share):
    live, store = share()
    snapshot = store.take()
    allocate(live / "filler", free_bytes(live) - 20 * MIB)
    with store.hold(snapshot), pytest.raises(NoRoom):
        store.take()
    assert store.snapshots() == [snapshot]
    with store.volume.locked():
        assert store.remove(snapshot)
    with pytest.raises(Fault, match="has expired"), store.hold(snapshot):
        pass


def test_a_held_one_goes_before_the_volume_is_full_and_its_reader_is_told(share):
    live, store = share()
    (live / "deleted").write_bytes(bytes(60 * MIB))
    snapshot = store.take()
    (live / "deleted").unlink()
    allocate(live / "filler", free_bytes(live) - 4 * MIB)
    with pytest.raises(Fault, match="was removed while it was read"), store.hold(snapshot):
        assert tend(store) == []
    assert free_bytes(live) > 55 * MIB


def test_those_that_were_turned_off_close_at_once_and_expire_in_time(share, clock):
    live, store = share()
    write(live / "file")
    copy = take(store) / "file"
    converge._turn_off(Run(), store)
    clock.now += 6 * DAY
    assert tend(store) == [] and len(store.snapshots()) == 1 and not reads(ADA, copy)
    with pytest.raises(Fault, match="No snapshots are kept"):
        store.take()
    clock.now += 2 * DAY
    assert tend(store) == [] and store.volume.stores() == [] and not store.place.exists()
    assert (live / "file").exists()


def test_a_filesystem_without_reflinks_is_told(share, xfs, verdict):
    _, store = share(on=xfs("-m", "reflink=0"))
    assert (tend(store), store.snapshots()) == ([], [])
    assert verdict(store)[0] == "warning" and "has no reflinks" in verdict(store)[1]


def test_the_command_takes_lists_and_deletes(share, monkeypatch, capsys, tmp_path):
    _, store = share()
    (tmp_path / "volumes").write_text(f"# ours\n{store.volume.mount}\n/not/mounted\n")
    monkeypatch.setattr(command, "VOLUMES", tmp_path / "volumes")
    for words in ("run", "take home", "list"):
        command.obey(words.split())
    first, second = store.snapshots()
    assert capsys.readouterr().out.splitlines()[1:] == [f"home\t{each.name}\t{each.path}" for each in (first, second)]
    for words, message in (("take work", "that have them: home"), ("delete home ..", "has no snapshot")):
        with pytest.raises(Fault, match=message):
            command.obey(words.split())
    with store.hold(second), pytest.raises(Fault, match="is being read"):
        command.obey(["delete", "home", "all"])
    assert store.snapshots() == [second]
    with store.volume.locked():
        assert list(schedule.make_round([Volume(store.volume.mount)])) == []


def test_the_packed_program_runs_alone(tmp_path):
    pack = (
        "import sys, mountwright.inventory\n"
        f"from {command.__package__} import command\n"
        f"from {command.__package__.rpartition('.')[0]}.core import packing\n"
        "sys.stdout.buffer.write(b'#!/usr/bin/python3 -I\\n' + packing.program(command))"
    )
    (tmp_path / "program").write_bytes(subprocess.check_output([sys.executable, "-c", pack]))
    assert "take one now" in subprocess.check_output([sys.executable, "-IS", tmp_path / "program", "-h"], text=True)
