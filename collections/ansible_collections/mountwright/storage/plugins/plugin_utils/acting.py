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
