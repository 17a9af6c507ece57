"""A purge on a fake desktop. tests/backup/test_purged_folders.py has the server's part."""

import os
import shutil
from pathlib import Path

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.changes.purge import serve
from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.host import busy
from ansible_collections.mountwright.storage.plugins.module_utils.people import purge as local_purge
from ansible_collections.mountwright.storage.plugins.module_utils.people.converge import check, converge
from fake_desktop import DESKTOP, add_accounts, person

HASH = f"$6$salt${'x' * 86}"


def roster(state):
    return [person("ada", 20001, state=state), person("bo", 20002)]


def apply(run, state):
    converge(run, roster(state), {}, DESKTOP, {"ada": HASH} if state != "purged" else {}, "rules\n", False)


def purge(run, uid=20001, **consent):
    asked = {"grace_days": 90, "without_backup": False, "with_local_homes": False} | consent
    serve(run, {"leavers": [{"user": "ada", "uid": uid}], **asked}, [], False)


@pytest.fixture
def desktop(host):
    add_accounts(host)
    host.write("/etc/skel/.profile", "umask 077\n")
    host.answer("rm", lambda *words: [shutil.rmtree(path) for path in words[words.index("--") + 1 :]] and "")
    apply(Run(), "active")
    apply(Run(), "left")
    return host


def test_the_account_and_an_unused_home_go_and_no_run_brings_them_back(desktop):
    desktop.write("/home/ada/.cache/model")
    desktop.write("/var/spool/cron/crontabs/ada")
    desktop.write("/etc/group", Path("/etc/group").read_text() + "video:x:44:ada,bo\n")
    assert desktop.converge(purge) == ["remove /home/ada", "remove the accounts of ada"]
    assert desktop.converge(apply, "purged") == []
    files = ("/etc/passwd", "/etc/shadow", "/etc/group", "/etc/gshadow", "/var/lib/mountwright/passwords.json")
    assert [path for path in files if "ada" in Path(path).read_text()] == []
    assert (os.listdir("/home"), os.listdir("/var/spool/cron/crontabs")) == (["bo"], [])
    assert check(roster("purged"), {}, DESKTOP)[0] == "ok"


@pytest.mark.parametrize("name", ["thesis.tex", ".profile", ".local/share/notes"])
def test_a_home_with_files_needs_its_own_consent(desktop, name):
    desktop.write(f"/home/ada/{name}", "mine")
    assert "--with-local-homes" in desktop.refusal(purge, without_backup=True)
    assert "remove /home/ada" in desktop.converge(purge, with_local_homes=True)


def test_an_open_account_a_job_and_a_mount_are_refused(desktop):
    desktop.mount("/home/ada/disk", "/dev/sdb1")
    assert "/home/ada/disk is a mount" in desktop.refusal(purge, with_local_homes=True)
    desktop.process("train", 20001)
    assert "still runs train" in desktop.refusal(purge)
    apply(Run(), "active")
    assert "not locked here yet" in desktop.refusal(purge)


def test_a_namesake_keeps_account_and_home(desktop):
    assert desktop.converge(purge, uid=20009) == []


def test_a_desktop_that_was_off_erases_nothing_by_itself_and_says_so(desktop):
    apply(Run(), "purged")
    status, detail = check(roster("purged"), {}, DESKTOP)
    assert (status, "missed the purge of ada" in detail, os.path.isdir("/home/ada")) == ("warning", True, True)


def test_what_is_still_there_afterwards_is_a_fault(desktop):
    desktop.answer("rm", "")
    with pytest.raises(Fault, match="still there: /home/ada"):
        purge(Run())


def test_a_reboot_can_see_a_purge(desktop, monkeypatch):
    seen = []
    monkeypatch.setattr(local_purge, "objections", lambda *_: seen.extend(busy.marks().values()) or ["no"])
    desktop.refusal(purge)
    assert seen == ["purge"]


def test_subordinate_ids_that_were_given_by_hand_go_to_no_namesake(desktop):
    for name in ("subuid", "subgid"):
        desktop.write(f"/etc/{name}", "ada:165536:65536\nbo:231072:65536\n20001:296608:65536\n")
    desktop.converge(purge)
    assert Path("/etc/subuid").read_text() == Path("/etc/subgid").read_text() == "bo:231072:65536\n"


def test_podmans_storage_beside_a_home_on_a_share_needs_consent_as_a_home_does(desktop):
    desktop.write("/var/cache/mountwright/ada/triton/kernel")
    os.chown("/var/cache/mountwright/ada", 20001, 20001)
    purge(Run(check_mode=True))
    desktop.write("/var/cache/mountwright/ada/containers/volumes/db/_data/results", "mine")
    assert "--with-local-homes" in desktop.refusal(purge)
    assert "remove /var/cache/mountwright/ada" in desktop.converge(purge, with_local_homes=True)
