"""A purge of people's folders on real XFS, with real snapshots and the real restic."""

import json
import os
import time

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.backup import job
from ansible_collections.mountwright.storage.plugins.module_utils.changes import purge as module
from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.shares import quotas, removal

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _config(server, monkeypatch):
    monkeypatch.setattr(module, "CONFIG", server.folder / "config")


def purge(server, check_mode=False, uid=5001, **consent):
    (server.folder / "config").write_text("#\n" + json.dumps(server.planned))
    asked = {"grace_days": 0, "without_backup": False, "with_local_homes": False} | consent
    module.serve(
        run := Run(check_mode=check_mode), {"leavers": [{"user": "ada", "uid": uid}], **asked}, [server.share], False
    )
    return run


def refusal(server, **consent):
    before = server.files()
    with pytest.raises(Fault) as fault:
        purge(server, **consent)
    assert server.files() == before
    return str(fault.value)


def test_a_folder_goes_only_once_a_backup_holds_it_and_can_be_restored(server):
    server.write("ada/paper/[draft].tex", "first")
    server.write(os.fsdecode(b"ada/caf\xe9\xe2\x82"), "latin")
    server.write("ada/empty", "")
    server.write("bob/notes", "bob's", owner=5002)
    (server.home / "ada/link").symlink_to(server.home / "bob")
    server.keep_snapshots()
    assert "no complete backup" in refusal(server)
    assert server.back_up() == ""
    server.write("ada/paper/[draft].tex", "later")
    assert "changed since the backup" in refusal(server)
    assert "within the grace period" in refusal(server, grace_days=1, without_backup=True)
    assert "may be someone else's" in refusal(server, uid=5009, without_backup=True)
    time.sleep(1)
    assert server.back_up() == ""

    foretold, run = purge(server, check_mode=True), purge(server)
    assert foretold.changes == run.changes and "holds it" in run.changes[0]
    assert "They keep the folder of ada" in run.warnings[0]
    assert (os.listdir(server.home), (server.home / "bob/notes").exists()) == (["bob"], True)
    assert purge(server).changes == []
    server.restore("ada", source="backup")
    assert [path.read_text() for path in server.home.glob("*/paper/*")] == ["later"]


def test_a_file_that_came_between_a_snapshot_and_its_backup_is_missed(server, monkeypatch):
    def draw(*arguments):
        server.write("ada/late", "late")
        return real(*arguments)

    server.write("ada/early", "early")
    server.keep_snapshots()
    real = job.proof.draw
    monkeypatch.setattr(job.proof, "draw", draw)
    assert server.back_up() == ""
    assert "lacks 'late'" in refusal(server)


def test_a_removal_that_was_cut_short_is_finished_and_the_quota_is_lifted(server, monkeypatch):
    limits, project = {}, quotas.FIRST_PERSONAL_PROJECT + 1
    server.new_disks(first_project=project)
    server.write("ada/notes", "notes")
    monkeypatch.setattr(quotas, "are_on", lambda _: True)
    monkeypatch.setattr(quotas, "set_limits", lambda _, more: limits.update(more))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(removal, "remove_tree", lambda _: 1 / 0)
        purge(server, without_backup=True)
    assert purge(server).changes[0].startswith("finish removing")
    assert (os.listdir(server.home), limits) == (["bob"], {project: 0})
