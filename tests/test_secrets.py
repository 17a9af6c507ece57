"""What can be shown of secrets without a twin: how tasks hand them over, and what an error quotes of a mistake."""

import pytest
import yaml

import labs
from ansible_collections.mountwright.storage.plugins.plugin_utils.inventory.loading import plan_inventory
from generate import COLLECTION, ROOT
from leaks import MARK

HOOK = f"https://hooks.example.edu/services/{MARK}"


def tasks_in(entries):
    for entry in entries:
        yield entry
        for part in ("pre_tasks", "tasks", "post_tasks", "block", "rescue", "always"):
            yield from tasks_in(entry.get(part, ()))


def test_no_task_puts_a_secret_in_a_temporary_file():
    """Without pipelining, Ansible writes a module's arguments to the disks of the controller and the host."""
    modules = {
        f"mountwright.storage.{path.stem}"
        for path in COLLECTION.glob("plugins/modules/*.py")
        if '"no_log": True' in path.read_text()
    }
    paths = [*ROOT.glob("roles/*/tasks/*.yml"), *ROOT.glob("playbooks/**/*.yml")]
    files = [yaml.load(path.read_text(), yaml.CSafeLoader) for path in paths if path.parent.name != "vars"]
    tasks = [task for entries in files for task in tasks_in(entries) if task.keys() & modules]
    assert {module for task in tasks for module in task.keys() & modules} == modules
    # The first of each pair of these asks for a key, and is given none.
    asking = {"CephFS shares are mounted as planned", "The keys to pools of block devices work"}
    assert {task["name"] for task in tasks if not task.get("vars", {}).get("ansible_pipelining")} == asking


@pytest.mark.parametrize(
    "mistake",
    [
        {"lab_monitoring": HOOK},
        {"lab_monitoring": [HOOK]},
        {"lab_monitoring": {"alertmanagers": [HOOK]}},
        {"lab_monitoring": {"smtp": HOOK}},
        {"lab_monitoring": {"server": HOOK}},
        {"lab_monitoring": {"webhook_format": HOOK}},
        {"lab_monitoring": {"webhook": HOOK}},
        {"lab_monitoring": {"notify": HOOK.removeprefix("https://")}},
        {"lab_monitoring": {"notify": {"slack": HOOK}}},
        {"lab_backup": {"repository": f"rest:https://lab:{MARK}/in+base64@backup.test"}},
        {"lab_backup": {"repository": f"rest:https://lab:{MARK} in words@backup.test"}},
    ],
)
def test_an_error_does_not_quote_a_secret_that_is_in_the_wrong_place(mistake):
    _, _, problems = labs.planned(labs.lab(mistake))
    assert problems.errors
    assert MARK not in labs.said(problems.errors + problems.warnings)


@pytest.mark.parametrize("start", ["!", "!!", "*", "@", "%", "`", "[", "{", '"'])
def test_an_error_does_not_quote_a_password_that_yaml_cannot_read(tmp_path, start):
    (labs.write(tmp_path) / "group_vars/all/vault.yml").write_text(f"lab_backup_password: {start}{MARK}\n")
    said = labs.said(plan_inventory([str(tmp_path)], []).problems.errors)
    assert "vault.yml:" in said
    assert MARK not in said
