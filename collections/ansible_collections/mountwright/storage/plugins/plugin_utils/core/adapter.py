"""Joins work on the controller to Ansible, as `module_utils/core/adapter.py` does on a host."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from ansible.parsing.vault import VaultSecret, VaultSecretsContext
from ansible.plugins.action import ActionBase

from ...module_utils.core import bytecode
from ...module_utils.core.faults import Fault
from ...module_utils.core.history import OPTION
from ...module_utils.core.returned import Result
from ...module_utils.core.run import Run
from .batch import Batch
from .history import on_controller, origin_of
from .ssh import Endpoint

_START = b'\nif __name__ == "__main__":\n'


class HostAction(ActionBase):  # type: ignore[misc]
    """An action that runs a module of ours, which it tells who is running, for the host's history."""

    def run_module(
        self, name: str, arguments: dict[str, Any], task_vars: dict[str, Any], **how: bool
    ) -> dict[str, Any]:
        Batch(task_vars["inventory_hostname"]).require_empty(name)
        arguments = {**arguments, OPTION: origin_of(self, task_vars)}
        return dict(self._execute_module(name, arguments, task_vars=task_vars, **how))

    def _configure_module(self, *arguments: object, **named: object) -> object:
        """Ansible has no public way to add to a payload. One that it builds in another way is sent as it is."""
        configured = super()._configure_module(*arguments, **named)
        with suppress(AttributeError, TypeError, ValueError):
            built, path = configured
            payload = with_kept_bytecode(built.b_module_data, bool(self._task.check_mode))
            return replace(built, b_module_data=payload), path
        return configured


def with_kept_bytecode(payload: bytes, check_mode: bool) -> bytes:
    definitions, start = payload.rsplit(_START, 1)
    program = f"{Path(bytecode.__file__).read_text()}\ninstall(check_mode={check_mode})\n"
    return definitions + f"\nexec({program!r}, {{'__name__': 'mountwright_bytecode'}})\n".encode() + _START + start


def attempt(action: Any, work: Callable[[Run], None], warns_as: str) -> dict[str, Any]:
    """The result of an action plugin."""
    run, failure = Run(check_mode=action._task.check_mode), {}
    history = cache(lambda: on_controller(action, run.warn))  # not before the first change
    run.recording = lambda changes: history().step(changes)
    try:
        work(run)
    except (Fault, OSError) as error:
        failure = {"failed": True, "msg": str(error)}
    finally:
        action._remove_tmp_path(action._connection._shell.tmpdir)
    for warning in run.warnings:
        action._display.warning(f"{warns_as}: {warning}")
    return run.outcome(action._task.diff) | failure


def vault_secrets() -> list[tuple[str, VaultSecret]]:
    return list(VaultSecretsContext.current().secrets)


def surveys_of(task_vars: dict[str, Any], registered: list[str]) -> dict[str, Any]:
    """For each host that is still in the play, the `survey` of the first of these variables that has one."""
    surveys = {}
    for host in task_vars["ansible_play_hosts"]:
        results: list[Result] = [task_vars["hostvars"][host].get(name, {}) for name in registered]
        if found := [result["survey"] for result in results if "survey" in result]:
            surveys[host] = found[0]
    return surveys


def relay_through(action: Any, variables: Any, address: str, port: int) -> list[str] | None:
    """The command that reaches a port as the action's host sees it. None if that host is the controller."""
    if str(action._connection.transport).endswith("local"):
        return None
    if not (endpoint := Endpoint.of(variables)):
        raise Fault(f"{address} is reached through this host's SSH. Use Ansible's ssh connection for it.")
    # Opens Ansible's own shared connection, which a login by password depends on.
    action._low_level_execute_command("true", sudoable=False)
    pattern = getattr(action._connection, "control_path", None)
    folder = os.path.expanduser(getattr(action._connection, "control_path_dir", None) or "")
    return endpoint.relay_to(address, port, pattern and pattern % {"directory": folder})
