"""The converger and the checks on a fake host, where a few answers stand in for restic."""

import hashlib
import json
import os
import time
from pathlib import Path

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.backup import (
    checks,
    config,
    job,
    program,
    restic,
    state,
)
from ansible_collections.mountwright.storage.plugins.module_utils.backup.converge import converge
from ansible_collections.mountwright.storage.plugins.module_utils.backup.places import SECRETS, TIMER
from ansible_collections.mountwright.storage.plugins.module_utils.backup.points import Backup, expired
from ansible_collections.mountwright.storage.plugins.module_utils.core.commands import Output
from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.core.verdicts import verdict_of
from ansible_collections.mountwright.storage.plugins.module_utils.verify import drift

DAY, URL = 86400, "s3:https://s3.test/lab/work"
SHARE = {"share": "work", "path": "/srv/pool/work", "volume": "/srv/pool", "per_user": False}
TARGET = {"repository": "s3:https://s3.test/lab", "login": "id", "host_key": None, "append_only": False}
PLANNED = {"target": TARGET, "schedule": "daily", "hour": 2, "keep_days": 90, "shares": [SHARE], "secrets_on": []}
ENCRYPTED = PLANNED | {"secrets_on": ["/srv/pool", "/srv/more"]}
COPIES = [f"/srv/{name}/.mountwright/backup/secrets.json" for name in ("more", "pool")]


def apply(run, planned=PLANNED, password="PLANTED", staged=False):
    secrets = json.dumps({"password": password, "key": "PLANTED key", "authority": ""})
    converge(run, planned, secrets, {"service": "a\n", "timer": "b\n"}, ["restic"], staged, lambda: b"program")


@pytest.fixture
def server(host):
    answers = {"cat": Output(10, "", ""), "snapshots": "[]"}

    def restic(pdeathsig, program, cache, verb, *_):
        if verb == "init" and "init" not in answers:
            answers["cat"] = '{"id": "one"}'
        return answers.get(verb)

    host.mount("/srv/pool", "/dev/md0")
    host.mount("/srv/more", "/dev/md1")
    Path(SHARE["path"]).mkdir()
    for start, reply in (("setpriv", restic), ("restic", ""), ("stat", "5 1.0"), ("dpkg-query", "restic installed")):
        host.answer(start, reply)
    host.restic = answers
    return host


def test_it_is_set_up_and_removed_and_no_secret_shows(server):
    apply(foretold := Run(check_mode=True))
    assert f"set up the backup of work at {URL}" in server.converge(apply)
    assert TIMER in server.active
    assert SECRETS.stat().st_mode & 0o777 == 0o600
    assert "PLANTED" not in str([foretold, server.ran])
    assert "stop backing up work" in server.converge(apply, planned={})
    assert not SECRETS.exists()
    assert TIMER not in server.active


def test_a_wrong_password_leaves_the_one_that_works(server):
    server.converge(apply)
    server.restic["cat"] = Output(1, "", "Fatal: wrong password or no key found")
    assert "does not open" in server.refusal(apply, password="another")


def test_the_target_is_needed_only_for_a_change(server):
    server.converge(apply)
    server.restic["cat"] = Output(1, "", "Fatal: unable to open config file: connection refused")
    assert server.converge(apply) == []
    assert "connection refused" in server.refusal(apply, planned=PLANNED | {"hour": 3})


def test_check_mode_works_on_a_fresh_host_whose_link_to_the_target_is_yet_to_be_made(server):
    server.restic["cat"] = Output(1, "", "Fatal: unable to open config file: network is unreachable")
    apply(foretold := Run(check_mode=True))
    assert f"set up the backup of work at {URL}" in foretold.changes
    assert "network is unreachable" in foretold.warnings[0]
    with pytest.raises(Fault, match="network is unreachable"):
        apply(Run())


def test_check_mode_on_a_fresh_host_fails_on_a_wrong_password(server):
    server.restic["cat"] = Output(1, "", "Fatal: wrong password or no key found")
    with pytest.raises(Fault, match="does not open"):
        apply(Run(check_mode=True))


def test_a_repository_whose_creation_was_killed_is_explained(server):
    server.restic["init"] = Output(1, "", "Fatal: create key in repository failed: repository already contains keys")
    with pytest.raises(Fault, match="move that folder aside"):
        apply(Run())


def test_a_staged_host_contacts_nothing(server):
    server.converge(apply, staged=True)
    assert not [words for words in server.ran if words[0] == "setpriv"]


def test_a_new_server_is_held_from_the_start(server):
    found = [{"id": "a", "time": "2026-01-01T02:00:00.123456789Z", "tags": ["files"]}]
    server.restic |= {"cat": '{"id": "one"}', "snapshots": json.dumps(found)}
    apply(run := Run())
    assert "--from backup --replace" in run.warnings[0]


@pytest.mark.parametrize(
    ("days_ago", "statuses"),
    [
        ({}, ["warning", "warning"]),
        ({"since": 3}, ["fault", "fault"]),
        ({"backed_up": 1, "proven": 1}, ["ok", "ok"]),
        ({"backed_up": 1, "proven": 3}, ["ok", "fault"]),
        ({"backed_up": -30, "proven": -30}, ["fault", "fault"]),
    ],
)
def test_ages_decide(server, days_ago, statuses):
    apply(Run())
    state.update("work", URL, {key: int(time.time() - days * DAY) for key, days in days_ago.items()})
    assert [verdict_of(check)[0] for _, _, check in checks.of_host(PLANNED)] == statuses
    ages = [round(age / DAY) for _, _, age in checks.metrics(PLANNED)]
    assert ages == [days_ago.get(key, days_ago.get("since", 0)) for key in ("backed_up", "proven")]
    server.active.discard(TIMER)
    assert verdict_of(next(checks.of_host(PLANNED))[2])[0] == "fault"


def test_a_share_that_fails_keeps_no_other_from_its_backup(server, monkeypatch, capsys):
    apply(Run(), planned=PLANNED | {"shares": [SHARE, SHARE | {"share": "more"}]})
    assert config.Config.of(config.as_planned()).secrets["password"] == "PLANTED"
    monkeypatch.setattr(job, "back_up", lambda _, share: ["It broke."] if share["share"] == "work" else [])
    monkeypatch.setattr("sys.argv", ["mountwright-backup", "run"])
    with pytest.raises(SystemExit) as ended:
        program.main()
    assert (ended.value.code, capsys.readouterr().out) == (1, "work: It broke.\nmore: backed up\n")


@pytest.mark.parametrize(
    ("said", "is_absent"),
    [
        ("The specified key does not exist.", True),
        ("The specified bucket does not exist", True),
        ("The Access Key Id you provided does not exist in our records.", False),
    ],
)
def test_a_login_that_s3_does_not_know_is_no_missing_repository(server, said, is_absent):
    server.restic["cat"] = Output(1, "", f"Fatal: unable to open config file: Stat: {said}")
    with restic.opened(TARGET, {"password": "a password", "key": "its secret", "authority": ""}, "work") as repository:
        if is_absent:
            assert repository.identity() is None
        else:
            with pytest.raises(Fault, match="Access Key Id"):
                repository.identity()


def test_an_outage_or_a_run_of_incomplete_backups_expires_no_history():
    good = [Backup(f"good{day}", day * DAY, "m", True) for day in range(1, 6)]
    bad = [Backup(f"bad{day}", day * DAY, None, False) for day in (0, 4.5, 7, 7.5, 8, 999)]
    # One unreadable file makes a backup incomplete, and the rest of it may be that day's only copy.
    assert [each.id for each in expired(good + bad, 3, 1000 * DAY)] == ["good1", "good2", "bad0", "bad4.5", "bad7"]


@pytest.mark.parametrize(("uptime", "said"), [(5, "work: backed up\n"), (DAY, "work: It is locked.\n")])
def test_a_run_at_boot_waits_for_a_volume_that_is_still_locked(monkeypatch, capsys, uptime, said):
    looks = iter([None, None, "mounted"])
    monkeypatch.setattr(program, "mounted_at", lambda volume: next(looks))
    monkeypatch.setattr("time.clock_gettime", lambda clock: uptime)
    monkeypatch.setattr(job, "back_up", lambda *_: ["It is locked."] if list(looks) else [])
    monkeypatch.setattr(config.Config, "of", lambda planned: None)
    program._run(PLANNED, [])
    assert capsys.readouterr().out == said


def holders(server):
    """Also of a checksum, against which a thief could try passwords."""
    secrets = json.dumps({"password": "PLANTED", "key": "PLANTED key", "authority": ""}).encode()
    traces = (b"PLANTED", hashlib.sha256(secrets).hexdigest().encode())
    files = {path: content for path, (*_, content) in server.state()[0].items() if isinstance(content, bytes)}
    return sorted(path for path, content in files.items() if any(each in content for each in traces))


def lock(server, volume):
    server.unmount(volume)
    os.rename(volume, f"{volume}-locked")
    os.mkdir(volume)


def backup_verdict(planned):
    return verdict_of(next(checks.of_host(planned))[2])


def test_the_secrets_follow_encryption_and_the_old_copy_goes(server):
    server.converge(apply)
    apply(run := Run(check_mode=True), ENCRYPTED)
    assert "free space" in run.warnings[0]
    server.converge(apply, ENCRYPTED)
    assert holders(server) == COPIES
    assert [Path(each).stat().st_mode & 0o777 for each in (COPIES[0], Path(COPIES[0]).parent)] == [0o600, 0o700]
    server.converge(apply, PLANNED | {"secrets_on": ["/srv/more"]})
    assert holders(server) == COPIES[:1]
    server.converge(apply)
    assert [each for each in holders(server) if "/checksums/" not in each] == [str(SECRETS)]
    server.converge(apply, ENCRYPTED)
    server.converge(apply, {})
    assert holders(server) == []


def test_a_wrong_password_leaves_the_one_on_the_encrypted_volumes(server):
    server.converge(apply, ENCRYPTED)
    server.restic["cat"] = Output(1, "", "Fatal: wrong password or no key found")
    assert "does not open" in server.refusal(apply, ENCRYPTED, password="another")
    assert server.converge(apply, ENCRYPTED) == []


def test_one_open_volume_is_enough_and_none_is_a_fault(server, monkeypatch):
    server.converge(apply, ENCRYPTED)
    monkeypatch.setattr(job, "back_up", lambda given, _: [] if given.secrets["password"] == "PLANTED" else ["?"])
    lock(server, "/srv/pool")
    assert not program._run(ENCRYPTED, [])
    assert (backup_verdict(ENCRYPTED)[0], drift.check()[0]) == ("warning", "ok")
    lock(server, "/srv/more")
    assert "is locked" in backup_verdict(ENCRYPTED)[1]
    assert program._run(ENCRYPTED, [])
    assert "is locked" in state.of("work", URL)["backup_error"]
    assert os.listdir("/srv/pool") == os.listdir("/srv/more") == []


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text("{")])
def test_lost_secrets_are_a_fault_that_a_run_mends(server, damage):
    server.converge(apply, ENCRYPTED)
    for each in COPIES:
        damage(Path(each))
    assert backup_verdict(ENCRYPTED)[0] == "fault"
    assert server.converge(apply, ENCRYPTED) == [f"write {each}" for each in reversed(COPIES)]


def test_nothing_is_written_under_an_empty_mount_point(server):
    lock(server, "/srv/more")
    apply(new_host := Run(check_mode=True), ENCRYPTED)
    assert f"write {COPIES[0]}" in new_host.changes
    with pytest.raises(Fault, match="/srv/more is locked"):
        apply(Run(), ENCRYPTED)
    server.converge(apply, ENCRYPTED, staged=True)
    assert (holders(server), os.listdir("/srv/more")) == ([], [])


def test_a_copy_that_cannot_be_removed_is_named(server):
    server.converge(apply, ENCRYPTED)
    lock(server, "/srv/more")
    apply(run := Run(), {})
    assert COPIES[0] in run.warnings[0]


def test_a_folder_that_a_person_made_in_a_whole_volume_gets_no_secret(server):
    os.mkdir("/srv/more/.mountwright")
    os.chown("/srv/more/.mountwright", 5001, 5001)
    assert "others than root" in server.refusal(apply, ENCRYPTED)


@pytest.mark.parametrize(("repository", "is_declared"), [("s3:https://s3.test/lab", True), ("rest:http://b", False)])
def test_the_check_says_when_append_only_is_only_declared(server, repository, is_declared):
    planned = PLANNED | {"target": TARGET | {"repository": repository, "append_only": True}}
    apply(Run(), planned)
    state.update("work", f"{repository}/work", {"backed_up": int(time.time())})
    status, detail = backup_verdict(planned)
    assert (status, "declared, not checked" in detail) == ("ok", is_declared)
