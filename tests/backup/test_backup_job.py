"""The timer's job, with the real restic."""

import json
import os
import shutil
import subprocess
import sys
import time

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.backup import (
    job,
    keeping,
    points,
    program,
    restic,
    state,
)
from ansible_collections.mountwright.storage.plugins.module_utils.core import packing
from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run

pytestmark = pytest.mark.slow


def statuses(server):
    return [status for status, _ in server.verdicts().values()]


def around_backup(monkeypatch, change):
    """`change` gets the function that runs restic over the share, and returns its output."""
    real = restic.Repository.attempt

    def attempt(self, *words, **options):
        run = lambda: real(self, *words, **options)  # noqa: E731
        return change(run) if words[-1] == "." else run()

    monkeypatch.setattr(restic.Repository, "attempt", attempt)


def make_old_backups(server, *days_ago):
    with server.repository() as repository:
        for days in days_ago:
            when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(time.time() - days * 86400))
            repository.run("backup", f"--time={when}", "--tag=files", str(server.home))


def test_a_backup_is_proven_whatever_its_files_are_called(server):
    names = ["a [b]*?", "back\\slash", "$HOME", "-x", "é, ü", " edge ", "**/deep", "!no"]
    for name in names:
        server.write(f"ada/{name}", name)
    server.write("ada/" + os.fsdecode(b"latin\xe9"), "old")
    os.mkfifo(server.home / "ada/pipe")
    assert server.back_up() == ""
    assert server.verdicts() == {"backup": ("ok", "0 min ago"), "restore": ("ok", "0 min ago, with 8 files")}
    assert os.listdir(server.volume / ".mountwright") == ["backup-home.json"]


def test_an_unmounted_volume_is_a_failure(server):
    server.unmount()
    server.home.mkdir()
    assert "is not mounted" in server.back_up()
    assert statuses(server) == ["fault", "warning"]
    assert os.listdir(server.target / "home/snapshots") == []


def test_an_incomplete_run_is_a_failure_and_no_default_for_a_restore(server, monkeypatch):
    server.write("ada/secret", "x")
    server.write("readable", "x", owner=0)
    real = restic.Repository.command
    # Without these two, root is kept out of a private folder as anyone is.
    weaker = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
    monkeypatch.setattr(restic.Repository, "command", lambda *words: [*weaker, *real(*words)])
    assert "The backup is incomplete" in server.back_up()
    assert statuses(server)[0] == "fault"
    assert [each["complete"] for each in server.backups()] == [False]
    with pytest.raises(Fault, match="Only incomplete backups"):
        server.restore("")


def test_a_file_that_was_deleted_meanwhile_leaves_nothing_out(server):
    said = '{"message_type":"error","error":{},"during":"archival","item":"%s"}\n'
    assert job._unread(str(server.home), restic.Output(3, "", said % "gone" + said % "ada")) == ["ada"]
    assert job._unread(str(server.home), restic.Output(3, "", "words of a later restic"))


def test_a_file_that_is_written_meanwhile_is_no_failed_proof(server, monkeypatch):
    server.write("ada/log", "one")
    server.write("ada/data", "at rest")
    around_backup(monkeypatch, lambda run: server.write("ada/log", "one two") or run())
    assert server.back_up() == ""
    assert server.verdicts()["restore"] == ("ok", "0 min ago, with 1 file")


def test_damage_at_the_target_fails_the_proof(server):
    server.write("ada/data", os.urandom(200_000).hex())
    assert server.back_up() == ""
    pack = max((path for path in server.target.glob("home/data/*/*")), key=lambda path: path.stat().st_size)
    with pack.open("r+b") as file:
        file.seek(1000)
        file.write(b"rot")
    assert "restic restore" in server.back_up()
    assert statuses(server) == ["ok", "fault"]


def test_from_snapshots_a_change_is_seen_that_keeps_size_and_time(server):
    server.keep_snapshots()
    for text in ("first", "other"):
        server.write("ada/data", text)
        os.utime(server.home / "ada/data", (1000, 1000))
        assert server.back_up() == ""
    assert len(server.store.snapshots()) == 2
    with server.repository() as repository:
        assert ".mountwright-snapshots" in repository.run("snapshots")
        assert repository.run("dump", server.backups()[0]["id"], "/ada/data") == "other"


@pytest.mark.parametrize("loss", ["disks", "folder", "files"])
def test_an_empty_share_neither_becomes_the_latest_nor_ages_out_the_history(server, loss):
    server.write("ada/thesis", "years")
    assert server.back_up() == ""
    history = server.backups()
    if loss == "disks":
        server.new_disks()
    elif loss == "folder":
        shutil.rmtree(server.home)
    else:
        (server.home / "ada/thesis").unlink()
    if loss != "files":
        server.write("ada/.profile", "new")
    assert "restore home . --from backup --replace" in server.back_up()
    assert statuses(server)[0] == ("warning" if loss == "disks" else "fault")
    assert server.backups() == history
    assert server.restore(adopt=True).changes
    assert not server.restore(adopt=True).changes
    assert server.back_up() == ""
    assert statuses(server) == ["ok", "ok"]


def test_a_repository_that_is_gone_is_not_quietly_made_anew(server):
    server.write("ada/data", "x")
    assert server.back_up() == ""
    (server.target / "home").rename(server.target / "away")
    assert "is gone" in server.back_up()
    assert not (server.target / "home/config").exists()
    (server.target / "away").rename(server.target / "home")
    assert server.back_up() == ""
    assert statuses(server) == ["ok", "ok"]


def test_a_repository_may_move(server):
    server.write("ada/data", "x")
    assert server.back_up() == ""
    server.planned["target"]["repository"] = str(server.target.rename(server.folder / "moved"))
    assert server.back_up() == ""
    assert len(server.backups()) == 2


def test_a_wrong_password_is_named(server):
    server.secrets["password"] = "not the one"
    assert "lab_backup_password does not open" in server.back_up()


def test_a_restic_that_keeps_trying_gets_a_hint(server, monkeypatch):
    """As 0.18 does when S3 refuses the key, or its certificate is not trusted."""
    monkeypatch.setattr(restic, "_OPENING_SECONDS", 0)
    assert "`login`, its key and `ca_file`" in server.back_up()


def test_old_backups_are_forgotten_despite_the_lock_of_a_killed_restic(server):
    server.write("ada/data", "x")
    server.restore(adopt=True)
    make_old_backups(server, 5, 9)
    with server.repository() as repository:
        words = repository.command("backup", "--stdin")
        with subprocess.Popen(words, env=os.environ | repository.environment, stdin=subprocess.PIPE) as killed:
            while not list(server.target.glob("home/locks/" + "?" * 64)) and killed.poll() is None:
                time.sleep(0.05)
            killed.kill()
    assert server.back_up() == ""
    assert len(server.backups()) == 1


def test_a_backup_whose_snapshot_went_meanwhile_is_incomplete(server, monkeypatch):
    def lose_the_snapshot(run):
        output = run()
        assert server.store.remove(server.store.snapshots()[0], even_if_held=True)
        return output

    server.write("ada/data", "x")
    server.keep_snapshots()
    around_backup(monkeypatch, lose_the_snapshot)
    assert "was removed while it was read" in server.back_up()
    assert statuses(server)[0] == "fault"
    assert [each["complete"] for each in server.backups()] == [False]


def test_the_proof_takes_no_space_that_would_cost_snapshots(server):
    server.write("ada/small", "x")
    server.write("ada/large", "x" * 6 * 2**20)
    server.keep_snapshots()
    space = shutil.disk_usage(server.volume)
    with (server.volume / "filler").open("wb") as filler:
        os.posix_fallocate(filler.fileno(), 0, space.free - space.total // 10 - 4 * 2**20)
    assert server.back_up() == ""
    assert server.verdicts()["restore"] == ("ok", "0 min ago, with 1 file")


def test_a_second_job_changes_nothing(server):
    with state.alone("backup", "home"):
        assert "is running" in server.back_up()
    assert state.shares() == []


def test_the_packed_program_runs_alone(tmp_path):
    (tmp_path / "program").write_bytes(b"#!python\n" + packing.program(program))
    said = subprocess.check_output([sys.executable, "-I", "-S", tmp_path / "program", "--help"], text=True)
    assert "back up and prove" in said


def use_rest(server, *options):
    address = server.serve("restic", "--user=lab", "--pass=p@ss/w:rd", *options)
    server.planned["target"] |= {"repository": f"rest:http://{address}", "login": "lab"}
    server.secrets["key"] = "p@ss/w:rd"
    server.write("ada/data", "x")


def test_an_append_only_server_is_tested_and_never_asked_to_forget(server):
    server.planned["target"]["append_only"] = True
    use_rest(server, "--append-only")
    server.restore(adopt=True)
    make_old_backups(server, 9)
    assert server.back_up() == ""
    assert len(server.backups()) == 2


def test_a_server_that_only_claims_to_be_append_only_is_a_failure(server):
    server.planned["target"]["append_only"] = True
    use_rest(server)
    assert "does not refuse a deletion" in server.back_up()
    assert "fault" in statuses(server)


def test_a_refused_forget_is_a_failure(server, monkeypatch):
    monkeypatch.setattr(job, "_FORGET_SECONDS", 5)
    use_rest(server, "--append-only")
    server.restore(adopt=True)
    make_old_backups(server, 9)
    assert "set `append_only: true`" in server.back_up()
    assert statuses(server) == ["fault", "ok"]


def test_a_missing_repository_is_told_from_a_refused_login(server):
    use_rest(server)
    with restic.opened(server.planned["target"], server.secrets, "other") as repository:
        assert repository.identity() is None
        assert repository.create() == repository.identity()
    server.secrets["key"] = "wrong/secret"
    with server.repository() as repository, pytest.raises(Fault, match="401") as refused:
        repository.identity()
    assert "secret" not in str(refused.value)


def test_sftp_trusts_only_the_given_host_key(server):
    for name in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", server.folder / name], check=True)
    address = server.serve("sftp", f"--key={server.folder}/host", f"--authorized-keys={server.folder}/user.pub")
    keys = {name: " ".join((server.folder / f"{name}.pub").read_text().split()[:2]) for name in ("host", "user")}
    server.secrets["key"] = (server.folder / "user").read_text().strip()
    server.planned["target"] |= {"repository": f"sftp://{address}//.", "login": "lab", "host_key": keys["user"]}
    server.write("ada/data", "x")
    assert "`host_key`" in server.back_up()
    server.planned["target"]["host_key"] = keys["host"]
    assert server.back_up() == ""
    with restic.opened(server.planned["target"], server.secrets, "other") as repository:
        assert repository.identity() is None


def test_the_backup_of_a_whole_volume_lacks_the_secrets_on_it(server):
    server.write("ada/data", "PLANTED contents")
    server.share |= {"path": str(server.volume), "per_user": False}
    server.planned["secrets_on"] = [str(server.volume)]
    keeping.write(Run(), server.planned, json.dumps(server.secrets).encode())
    assert server.back_up() == ""
    assert len(server.backups()) == 1
    with server.repository() as repository:
        stored = [repository.run("dump", each, "/") for each in points.snapshot_ids(repository)]
    assert "PLANTED contents" in str(stored)
    assert server.secrets["password"] not in str(stored)
    cached = [each.read_bytes() for each in (server.folder / "cache").rglob("*") if each.is_file()]
    assert len(cached) > 2
    assert not [each for each in cached if b"PLANTED" in each or b'"ada"' in each or b"manifest" in each]
