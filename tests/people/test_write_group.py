"""A share that all read and a group writes: its plan, and its folder on a real filesystem."""

import os

import pytest

import labs
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.shares import folders, group_access

GID = 30001
SETTINGS = {"lab_people": {"groups": {"vision": GID}}, "lab_shares/models/write_group": "vision"}


def test_it_stands_for_group_mode_and_access():
    plan = labs.plan(SETTINGS)
    folder, mount = plan["hosts"]["store"]["folders"][0], plan["hosts"]["spark-01"]["mounts"][0]
    assert (folder["group"], folder["mode"], folder["is_write_group"]) == (str(GID), "2775", True)
    assert "rw" in mount["options"]


@pytest.mark.parametrize(("key", "value"), [("group", "other"), ("mode", "2770"), ("access", "read-only")])
def test_a_setting_that_says_otherwise_is_refused(key, value):
    _, _, problems = labs.planned(labs.lab(SETTINGS | {f"lab_shares/models/{key}": value}))
    assert [each.path for each in problems.errors] == [f"lab_shares.models.{key}"]


def test_nfs_4_1_is_warned_of():
    _, _, problems = labs.planned(labs.lab(SETTINGS | {"spark-02/lab_nfs": {"version": "4.1"}}))
    assert "a writer's umask" in labs.said(problems.warnings)


@pytest.fixture
def top(tmp_path, monkeypatch):
    if os.geteuid():
        pytest.skip("It needs root.")
    monkeypatch.setattr(folders, "mounted_at", lambda _: True)
    monkeypatch.setattr(folders, "mounts", list)
    modes = {"": 0o1777, "open/": 0o755, "open/data": 0o644, "open/tool": 0o4757, "secret": 0o600}
    for name, mode in (modes | {"mine/": 0o700, "mine/notes": 0o644}).items():
        path = tmp_path / "work" / name
        path.mkdir() if name[-1:] in ("", "/") else path.touch()
        os.chown(path, 20001 if name else 0, 20001)
        path.chmod(mode)
    (tmp_path / "outside").touch(0o644)
    (tmp_path / "work/link").symlink_to(tmp_path / "outside")
    os.link(tmp_path / "outside", tmp_path / "work/hard")
    return tmp_path / "work"


def apply(top, group=None, check_mode=False):
    folder = {"share": "work", "path": str(top), "volume": str(top.parent), "owner": None, "quota_bytes": None}
    own = {"group": str(group), "mode": "2775", "is_write_group": True} if group else {"group": None, "mode": None}
    folders.converge(run := Run(check_mode=check_mode), [folder | own | {"default_mode": "1777"}], [])
    return run


def access(path):
    return path.stat().st_mode & 0o7777, path.stat().st_gid


def made_privately(path):
    before = os.umask(0o077)
    try:
        path.mkdir()
        (path / "new").touch()
    finally:
        os.umask(before)
    return access(path / "new")


def test_a_share_in_use_gains_it_and_what_is_private_stays_so(top):
    foretold = apply(top, GID, check_mode=True)
    assert access(top / "open") == (0o755, 20001)
    run = apply(top, GID)
    assert (run.changes, apply(top, GID).changes) == (foretold.changes, [])
    assert [access(top / name) for name in ("open", "open/data", "open/tool")] == [
        (0o2775, GID),
        (0o664, GID),
        (0o775, GID),
    ]
    assert [access(top / name) for name in ("secret", "mine/notes", "link")] == [
        (0o600, 20001),
        (0o644, 20001),
        (0o644, 0),
    ]
    assert "'hard', 'mine', 'secret'" in run.warnings[0] and "UID 20001" in run.warnings[1]
    assert made_privately(top / "open/later") == (0o664, GID)


def test_another_group_takes_over(top):
    apply(top, GID)
    apply(top, GID + 1)
    assert access(top / "open/data") == (0o664, GID + 1)


def test_when_it_is_lost_files_stay_and_a_umask_counts_again_in_every_folder(top):
    apply(top, GID)
    made_privately(top / "later")
    assert len(apply(top).changes) == 1 and apply(top).changes == []
    assert access(top / "open/data") == (0o664, GID)
    assert [made_privately(top / name / "after")[0] for name in ("", "open", "later")] == [0o600] * 3


def test_a_walk_that_was_cut_short_is_finished(top, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(group_access, "has_own_acl", lambda _: 1 / 0)
        apply(top, GID)
    apply(top, GID)
    assert access(top / "open/data") == (0o664, GID)
