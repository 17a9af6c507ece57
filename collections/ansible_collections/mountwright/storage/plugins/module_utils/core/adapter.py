"""Joins a converging function to Ansible. No other file in module_utils imports Ansible."""

from __future__ import annotations

import gc
import os
from collections.abc import Callable, Mapping

from ansible.module_utils.basic import AnsibleModule

from . import history
from .faults import Fault
from .run import Run

_SHOWS_ARGUMENTS = 3  # -vvv


def run_module(converge: Callable[..., object], options: Mapping[str, object]) -> None:
    gc.freeze()  # or Python would search all that was imported for garbage as it exits
    module = AnsibleModule(argument_spec={**options, history.OPTION: {"type": "dict"}}, supports_check_mode=True)
    run, arguments = Run(check_mode=module.check_mode), dict(module.params)
    if origin := arguments.pop(history.OPTION, None):
        run.recording = history.History(history.ON_HOST, origin, run.warn, os.environ.get("SUDO_USER")).step
    failure = None
    # The administrator's home may be on a mount that we are about to change, and their umask may be strict.
    os.chdir("/")
    os.umask(0o022)
    try:
        converge(run, **arguments)
    except (Fault, OSError) as error:
        failure = str(error)
    for warning in run.warnings:
        module.warn(warning)
    result = run.outcome(module._diff)
    if module._verbosity < _SHOWS_ARGUMENTS:
        result["invocation"] = {}  # or Ansible would send all arguments back, and the roster is among them
    if failure:
        module.fail_json(msg=failure, **result)
    module.exit_json(**result)
