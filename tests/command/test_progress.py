"""What a run shows and keeps, from the events of the real Ansible."""

import os
import sys

import pytest
import yaml

from mountwright import progress
from mountwright.locations import PROJECT
from mountwright.playbook import run_playbook


def writes(name, path, **keywords):
    return {
        "name": name,
        "mountwright.storage.owned_files": {"role": "test", "files": {str(path): "text\n"}},
    } | keywords


def lines(capsys):
    return [line[6:].strip() for line in capsys.readouterr().err.splitlines()]


@pytest.mark.slow
def test_skipped_tasks_empty_plays_and_dry_runs_are_not_told_as_facts(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(progress, "_PATIENCE_SECONDS", 3600)
    dry = writes("Look first", tmp_path / "dry", check_mode=True, changed_when=False)
    plays = {
        "No hosts": ("!all", [writes("The switch matches", tmp_path / "switch")]),
        "All skipped": ("all", [writes("BeeGFS is mounted", tmp_path / "beegfs", when=False)]),
        "Clients": ("all", [dry, writes("The file is there", tmp_path / "real")]),
    }
    book = [
        {"name": name, "hosts": hosts, "gather_facts": False, "tasks": tasks} for name, (hosts, tasks) in plays.items()
    ]
    (tmp_path / "book.yml").write_text(yaml.safe_dump(book))
    name = os.path.relpath(tmp_path / "book", PROJECT / "playbooks")
    local = [
        "--inventory=localhost,",
        "--connection=local",
        f"--extra-vars=ansible_python_interpreter={sys.executable}",
    ]
    outcome = run_playbook(name, [*local, "--diff"], {})
    assert outcome.changes == [{"host": "localhost", "change": f"write {tmp_path}/real"}], outcome.failures
    shown = lines(capsys)
    assert shown[:3] == ["Clients", "Look first", "The file is there"]
    assert f"{tmp_path.name}/dry" not in " ".join(shown)


def test_a_slow_task_is_awaited_and_not_claimed(capsys, monkeypatch):
    monkeypatch.setattr(progress, "_PATIENCE_SECONDS", 0)
    steps = progress.Progress()
    steps.play_starts("Disks")
    steps.task_starts("Arrays exist")
    steps._timer.join()
    assert lines(capsys) == ["Disks", 'Waiting for "Arrays exist"']
    steps.task_ran()
    steps.task_ran()
    assert lines(capsys) == ["Arrays exist"]


@pytest.mark.slow
def test_a_batch_tells_its_changes_and_names_the_task_that_failed(tmp_path, capsys):
    (tmp_path / "taken").write_text("someone else's\n")
    tasks = [
        writes(f"{name} is there", tmp_path / name, vars={"mountwright_batch": True})
        for name in ("first", "taken", "last")
    ]
    tasks.append({"name": "All are there", "mountwright.storage.batch": None})
    (tmp_path / "book.yml").write_text(yaml.safe_dump([{"hosts": "all", "gather_facts": False, "tasks": tasks}]))
    local = ["--inventory=localhost,", "--connection=local", f"-eansible_python_interpreter={sys.executable}"]
    outcome = run_playbook(os.path.relpath(tmp_path / "book", PROJECT / "playbooks"), local, {})
    assert outcome.changes == [{"host": "localhost", "change": f"write {tmp_path}/first"}], outcome.failures
    assert [failure["task"] for failure in outcome.failures] == ["taken is there"]
    assert not (tmp_path / "last").exists()
    assert "last is there" not in lines(capsys)


@pytest.mark.slow
def test_a_batch_with_nothing_to_do_claims_nothing(tmp_path, capsys):
    tasks = [{"name": "Storage links are up", "mountwright.storage.batch": None}]
    (tmp_path / "book.yml").write_text(yaml.safe_dump([{"hosts": "all", "gather_facts": False, "tasks": tasks}]))
    book = os.path.relpath(tmp_path / "book", PROJECT / "playbooks")
    assert run_playbook(book, ["--inventory=localhost,", "--connection=local"], {}).ok
    assert "Storage links are up" not in lines(capsys)
