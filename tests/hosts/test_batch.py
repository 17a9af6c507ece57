"""Several tasks in one module run: how they wait, how they run, and that the playbooks leave none behind."""

import importlib
from contextlib import contextmanager
from unittest.mock import Mock

import pytest
import yaml
from ansible import constants
from ansible.errors import AnsibleActionFail

from ansible_collections.mountwright.storage.plugins.module_utils.core import adapter
from ansible_collections.mountwright.storage.plugins.module_utils.core.batch import run_steps
from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.modules.batch import CONVERGERS
from ansible_collections.mountwright.storage.plugins.plugin_utils.core.batch import Batch, options_of
from generate import COLLECTION, ROOT

PACKAGE = "ansible_collections.mountwright.storage.plugins.modules"
PARTS = sorted(ROOT.glob("playbooks/parts/*.yml"))


def files(task, **texts):
    paths = {f"/etc/{name}": text for name, text in texts.items()}
    return {"task": task, "module": "owned_files", "arguments": {"role": "test", "files": paths}}


STEPS = [files("First", a="1"), files("Second", b="2"), files("Third", c="3")]


def test_steps_run_in_order_and_a_second_run_changes_nothing(host):
    recorded = []

    @contextmanager
    def recording(changes):
        recorded.extend(changes)
        yield

    run_steps(CONVERGERS, first := Run(recording=recording), STEPS)
    assert [change[-6:] for change in first.changes] == ["/etc/a", "/etc/b", "/etc/c"]
    assert (recorded, first.result) == (first.changes, {})
    run_steps(CONVERGERS, second := Run(), STEPS)
    assert second.changes == []


def test_check_mode_shows_the_same_changes_and_diffs_and_makes_none(host):
    run_steps(CONVERGERS, trial := Run(check_mode=True), STEPS)
    run_steps(CONVERGERS, real := Run(), STEPS)
    assert (len(real.diffs), trial.changes, trial.diffs) == (3, real.changes, real.diffs)


def test_a_failure_is_the_last_step_and_keeps_what_came_before_it():
    def failing(run):
        assert run.changes == [], "A converger may go by what it has changed itself."
        run.do("two", Mock())
        run.warn("It is slow.")
        raise Fault("It broke.")

    convergers = {"one": lambda run: run.do("one", Mock()), "two": failing, "three": Mock()}
    steps = [{"task": name.title(), "module": name, "arguments": {}} for name in convergers]
    with pytest.raises(Fault, match="It broke"):
        run_steps(convergers, run := Run(), steps)
    assert (run.changes, run.warnings, run.result) == (["one", "two"], ["It is slow."], {"failed_task": "Two"})
    convergers["three"].assert_not_called()


@pytest.mark.parametrize("name", CONVERGERS)
def test_a_step_is_what_its_module_would_run_and_takes_no_secret(name, monkeypatch):
    monkeypatch.setattr(adapter, "run_module", called := Mock())
    exec((COLLECTION / f"plugins/modules/{name}.py").read_text(), {"__name__": "__main__", "__package__": PACKAGE})
    called.assert_called_once_with(CONVERGERS[name], options_of(name))
    assert "no_log" not in str(importlib.import_module(f"{PACKAGE}.{name}").OPTIONS)


@pytest.fixture
def batch(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "DEFAULT_LOCAL_TMP", str(tmp_path))
    return Batch("desk/1")


def test_tasks_wait_with_their_defaults_for_their_own_host_and_are_taken_once(batch):
    batch.add("Files", "owned_files", {"role": "test", "files": {}})
    batch.add("RoCE", "roce", {"nics": [], "staged": "yes"})
    assert Batch("desk-2").take() == []
    first, roce = batch.take()
    assert (first["task"], roce["arguments"], batch.take()) == (
        "Files",
        {"nics": [], "packages": [], "staged": True},
        [],
    )


def test_a_wrong_argument_fails_its_own_task(batch):
    with pytest.raises(AnsibleActionFail, match="missing required arguments: nics"):
        batch.add("RoCE", "roce", {})


def test_no_module_overtakes_a_task_that_waits(batch):
    batch.require_empty("verify")
    batch.add("RoCE", "roce", {"nics": []})
    with pytest.raises(AnsibleActionFail, match='verify would run before "RoCE"'):
        batch.require_empty("verify")


def tasks_of(part):
    for play in yaml.safe_load(part.read_text()):
        for section in ("pre_tasks", "roles", "tasks"):
            yield from play.get(section, ())


def is_batched(task):
    return task.get("vars", {}).get("mountwright_batch")


def test_batched_roles_have_only_tasks_that_can_wait():
    """Any other keyword, such as `register` or `check_mode`, would not reach the batch."""
    roles = [task["ansible.builtin.import_role"] for part in PARTS for task in tasks_of(part) if is_batched(task)]
    assert len(roles) >= 5
    for role in roles:
        tasks = ROOT / "roles" / role["name"].rpartition(".")[2] / "tasks" / f"{role.get('tasks_from', 'main')}.yml"
        for task in yaml.safe_load(tasks.read_text()):
            [action] = task.keys() - {"name", "when", "vars", "timeout"}
            assert action.removeprefix("mountwright.storage.") in CONVERGERS or task[action] == "end_role", task["name"]


@pytest.mark.parametrize("part", PARTS, ids=lambda part: part.stem)
def test_a_part_runs_its_batch_under_every_tag_that_fills_it(part):
    waiting = set()
    for task in tasks_of(part):
        if is_batched(task):
            waiting |= set(task["tags"])
        elif "mountwright.storage.batch" in task:
            waiting -= waiting if task["tags"] == ["always"] else set(task["tags"])
    assert waiting == set()
