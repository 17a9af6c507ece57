"""The tasks of a host that wait for the module `batch`."""

import ast
import json
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

from ansible import constants
from ansible.errors import AnsibleActionFail
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ...module_utils.core.batch import Step

_MODULES = Path(__file__).parents[2] / "modules"


def options_of(module: str) -> dict[str, dict[str, object]]:
    """Read from its text, since importing it would compile all its code again for each host."""
    [options] = [
        each.value
        for each in ast.parse((_MODULES / f"{module}.py").read_text()).body
        if isinstance(each, ast.Assign) and ast.unparse(each.targets[0]) == "OPTIONS"
    ]
    return dict(ast.literal_eval(options))


class Batch:
    """Each task has a process of its own, so they meet in the private folder that Ansible makes for one run."""

    def __init__(self, host: str) -> None:
        self._path = Path(constants.DEFAULT_LOCAL_TMP) / f"mountwright-batch-{quote(host, safe='')}"

    def steps(self) -> list[Step]:
        return json.loads(self._path.read_text()) if self._path.exists() else []

    def add(self, task: str, module: str, arguments: Mapping[str, object]) -> None:
        checked = ArgumentSpecValidator(options_of(module)).validate(json.loads(json.dumps(arguments)))
        if checked.error_messages:
            raise AnsibleActionFail("; ".join(checked.error_messages))
        step = Step(task=task, module=module, arguments=checked.validated_parameters)
        self._path.write_text(json.dumps([*self.steps(), step]))

    def take(self) -> list[Step]:
        steps = self.steps()
        self._path.unlink(missing_ok=True)
        return steps

    def require_empty(self, module: str) -> None:
        if steps := self.steps():
            raise AnsibleActionFail(
                f'{module} would run before "{steps[0]["task"]}", which waits in a batch. '
                "The playbook needs the task mountwright.storage.batch before this one."
            )
