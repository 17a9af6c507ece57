"""Restores from real snapshots and with the real restic, into real XFS projects."""

import os
import shutil
import struct

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.backup import placing, sources, staging
from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.shares import quotas

pytestmark = pytest.mark.slow
# The owner, user 5002, the group, the mask and others.
_ENTRIES = [(1, 7, -1), (2, 5, 5002), (4, 0, -1), (16, 5, -1), (32, 0, -1)]
ACL = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in _ENTRIES)


@pytest.fixture(params=["backup", "snapshot", "backup of a snapshot"])
def source(request, server):
    server.write("ada/paper/{{ draft }}.tex", "first")
    server.write("ada/paper/figures/one", "figure")
    server.write("bob/notes", "bob's", owner=5002)
    (server.home / "ada/link").symlink_to("/etc")
    os.link(server.home / "ada/paper/figures/one", server.home / "ada/same")
    os.setxattr(server.home / "ada/paper", "system.posix_acl_access", ACL)
    os.setxattr(server.home / "ada/paper", "system.posix_acl_default", ACL)
    os.setxattr(server.home / "bob/notes", "user.origin", b"lab")
    (server.home / "bob").chmod(0o750)
    server.home.chmod(0o751)
    if request.param != "backup":
        server.keep_snapshots()
    if request.param == "snapshot":
        server.store.take()
    else:
        assert server.back_up() == ""
    return request.param.split()[0]


only_once = pytest.mark.parametrize("source", ["backup"], indirect=True)


def project(path):
    handle = os.open(path, os.O_RDONLY)
    try:
        return quotas.project_at(handle)[0]
    finally:
        os.close(handle)


def is_tidy(server):
    return not list(server.volume.glob(".mountwright/restore-*"))


def test_a_file_comes_back_with_the_folders_that_went_with_it(server, source):
    before = server.files()
    shutil.rmtree(server.home / "ada/paper")
    assert server.restore("ada/paper/{{ draft }}.tex", source=source, check_mode=True).changes
    assert not (server.home / "ada/paper").exists()
    server.restore("ada/paper/{{ draft }}.tex", source=source)
    after, paper = server.files(), server.home / "ada/paper"
    assert after[f"{paper}/{{{{ draft }}}}.tex"] == before[f"{paper}/{{{{ draft }}}}.tex"]
    assert (after[str(paper)][1:4], after[str(paper)][5]) == (before[str(paper)][1:4], before[str(paper)][5])
    assert os.listdir(paper) == ["{{ draft }}.tex"]
    assert project(paper) == project(paper / "{{ draft }}.tex") == 7
    assert is_tidy(server)


def test_what_is_there_stays_unless_told_otherwise(server, source):
    server.write("ada/paper/{{ draft }}.tex", "second")
    server.write("ada/paper/new", "new")
    before, inode = server.files(), (server.home / "ada/paper").stat().st_ino
    for path in ("ada/paper", "ada/paper", "ada/link", "ada", ""):
        assert "Look in" in server.restore(path, source=source).warnings[0]
    assert all(server.files()[path][0] == found[0] for path, found in before.items())
    copies = [*server.home.glob("ada/paper.restored-*/*.tex"), *server.home.glob("ada/restored-*/paper/*.tex")]
    assert [(each.read_text(), project(each)) for each in copies] == [("first", 7)] * 4
    assert sorted(os.listdir(server.home)) == ["ada", "bob"]

    server.restore("ada", source=source, replace=True)
    assert (server.home / "ada/paper/{{ draft }}.tex").read_text() == "first"
    assert (server.home / "ada/paper/new").exists()
    assert (server.home / "ada/paper").stat().st_ino == inode


@pytest.mark.parametrize("source", ["backup", "backup of a snapshot"], indirect=True)
def test_a_new_server_gets_everything_back_and_carries_on(server, source):
    before = server.files()
    server.new_disks(first_project=20)
    assert "no backup is made" in server.back_up()
    server.keep_snapshots()
    server.store.take()
    assert "from backup" in server.restore("ada", check_mode=True).changes[0]
    server.restore("", source="backup", replace=True)
    assert server.files() == before
    assert (project(server.home / "ada/paper/figures/one"), project(server.home / "bob/notes")) == (20, 21)
    (server.home / "ada/link").rename(server.home / "ada/paper/link")  # refused, if it had no project
    assert server.back_up() == ""


def test_a_link_in_the_share_or_in_its_copy_leads_nowhere(server, source):
    (elsewhere := server.folder / "elsewhere").mkdir()
    shutil.rmtree(server.home / "ada/paper")
    (server.home / "ada/paper").symlink_to(elsewhere)
    for path in ("ada/paper/figures/one", "ada"):
        assert "another owner or kind" in server.restore(path, source=source, replace=True).warnings[0]
    assert os.listdir(elsewhere) == []
    with pytest.raises(Fault, match="No snapshot or backup searched has"):
        server.restore("ada/link/hostname", source=source)


@only_once
def test_a_folder_that_another_made_under_the_name_gets_nothing(server, source):
    shutil.rmtree(server.home / "ada/paper")
    server.write("ada/paper/mine", "x", owner=5002)
    server.restore("ada/paper", source=source, replace=True)
    assert os.listdir(server.home / "ada/paper") == ["mine"]


@only_once
def test_a_restore_fills_neither_the_volume_nor_a_quota(server, source, monkeypatch):
    before = server.files()
    with monkeypatch.context() as patch:
        patch.setattr(staging, "room", lambda share: 3)
        for path in ("ada", ""):
            with pytest.raises(Fault, match="can spare"):
                server.restore(path)
    monkeypatch.setattr(placing.quotas, "are_on", lambda volume: True)
    monkeypatch.setattr(placing.quotas, "report", lambda volume: {7: quotas.Usage(98, 100)})
    with pytest.raises(Fault, match=r"the quota there has 2\.0 KiB left"):
        server.restore("ada")
    assert server.files() == before
    assert is_tidy(server)


@only_once
def test_an_interrupted_restore_leaves_the_share_and_the_hold_as_they_were(server, source, monkeypatch):
    server.new_disks()
    server.back_up()
    before, real = server.files(), sources.FromBackup.fetch

    def fetch(*arguments):
        real(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(sources.FromBackup, "fetch", fetch)
        patch.setattr(staging, "clear", lambda share, work: None)  # as after SIGKILL
        server.restore("", source="backup", replace=True)
    assert server.files() == before
    assert "no backup is made" in server.back_up()
    server.restore("", source="backup", replace=True)
    assert is_tidy(server)


@only_once
def test_the_newest_that_has_the_path_is_taken(server, source):
    (server.home / "bob/notes").unlink()
    assert server.back_up() == ""
    newer, older = server.backups()
    assert server.restore("bob/notes", list=True).result["measured"] == [older]
    assert older["id"] in server.restore("bob/notes").changes[0]
    with pytest.raises(Fault, match="No snapshot or backup searched"):
        server.restore("bob/notes", source=newer["id"])


@only_once
def test_a_renamed_share_reads_its_former_backup(server, source):
    server.share |= {"share": "people", "per_user": False}
    server.restore("", former_name="home")
    (copy,) = server.home.glob("restored-*")
    assert ((copy / "bob/notes").read_text(), copy.stat().st_mode & 0o777) == ("bob's", 0o751)


@pytest.mark.parametrize("source", ["snapshot"], indirect=True)
def test_snapshots_serve_while_the_target_is_away(server, source):
    shutil.rmtree(server.target)
    run = server.restore("bob/notes")
    assert "from snapshot" in run.changes[0]
    assert "Only the snapshots" in run.warnings[0]


@only_once
def test_a_locked_volume_keeps_no_backup_from_being_listed_and_gets_no_file(server, source):
    server.unmount()
    run = server.restore()
    assert ([each["kind"] for each in run.result["measured"]], "is not mounted" in run.warnings[0]) == (
        ["backup"],
        True,
    )
    for asked in ({"path": "ada"}, {"adopt": True}):
        with pytest.raises(Fault, match="is not mounted"):
            server.restore(**asked)
    assert os.listdir(server.volume) == []


def test_snapshots_need_no_secrets(server):
    server.write("ada/data", "x")
    server.keep_snapshots()
    server.store.take()
    (server.home / "ada/data").unlink()
    server.planned["secrets_on"] = [str(server.folder / "locked")]
    assert "is locked" in server.restore("ada/data").warnings[0]
    assert (server.home / "ada/data").read_text() == "x"
    with pytest.raises(Fault, match="is locked"):
        server.restore("ada/data", source="backup")
