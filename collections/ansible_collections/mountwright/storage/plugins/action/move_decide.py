"""Find a share's way from where it is served to where the plan has it. Runs on the controller and contacts no host."""

from dataclasses import asdict
from typing import Any

from ansible.plugins.action import ActionBase
from ansible.utils.vars import load_extra_vars

from ..module_utils.core.faults import Fault
from ..plugin_utils.changes.moving import VARIABLE, Request, decide
from ..plugin_utils.changes.scene import Scene
from ..plugin_utils.core.adapter import surveys_of


class ActionModule(ActionBase):  # type: ignore[misc]
    _requires_connection = False

    def run(self, *, task_vars: dict[str, Any]) -> dict[str, Any]:
        scene = Scene(task_vars["mountwright_lab"]["plan"], surveys_of(task_vars, ["mountwright_survey"]))
        try:
            decision = decide(scene, Request.of(load_extra_vars(self._loader).get(VARIABLE)))
        except Fault as fault:
            return {"failed": True, "msg": f"Nothing was moved. {fault}"}
        return {"changed": False, **asdict(decision), "measured": [{"route": decision.route}]}
