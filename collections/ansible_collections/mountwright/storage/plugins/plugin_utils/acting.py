"""Joins work on the controller to Ansible, as `module_utils/adapter.py` does on a host."""

from collections.abc import Callable
from typing import Any

from ..module_utils.faults import Fault
from ..module_utils.run import Run


def attempt(action: Any, work: Callable[[Run], None], warns_as: str) -> dict[str, Any]:
    """The result of an action plugin."""
    run, failure = Run(check_mode=action._task.check_mode), {}
    try:
        work(run)
    except (Fault, OSError) as error:
        failure = {"failed": True, "msg": str(error)}
    finally:
        action._remove_tmp_path(action._connection._shell.tmpdir)
    for warning in run.warnings:
        action._display.warning(f"{warns_as}: {warning}")
    return run.outcome(action._task.diff) | failure


def vault_secrets(action: Any) -> list[Any]:
    return list(action._loader._vault.secrets or [])


def surveys_of(task_vars: dict[str, Any], registered: list[str]) -> dict[str, Any]:
    """For each host that is still in the play, the `survey` of the first of these variables that has one."""
    surveys = {}
    for host in task_vars["ansible_play_hosts"]:
        results = [task_vars["hostvars"][host].get(name, {}) for name in registered]
        if found := [result["survey"] for result in results if "survey" in result]:
            surveys[host] = found[0]
    return surveys
