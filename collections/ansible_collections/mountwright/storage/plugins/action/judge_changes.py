"""Compare the plan with what all hosts of the run have said. Runs on the controller and contacts no host."""

from dataclasses import asdict
from typing import Any, Literal

from ansible.plugins.action import ActionBase
from ansible.utils.vars import load_extra_vars

from ..module_utils.core.returned import Result
from ..plugin_utils.changes.rounds import Round, conclude, steps_of
from ..plugin_utils.changes.scene import Scene
from ..plugin_utils.inventory.guards import consented

_NOTHING_CHANGED = "No link, disk, export or mount was changed."


class ActionModule(ActionBase):  # type: ignore[misc]
    _requires_connection = False

    def run(self, *, task_vars: dict[str, Any]) -> dict[str, Any]:
        hosts = {host: task_vars["hostvars"][host] for host in task_vars["ansible_play_hosts_all"]}

        def registered(variable: str, key: Literal["survey", "answers", "trouble"]) -> dict[str, Any]:
            results: dict[str, Result] = {host: own.get(variable, {}) for host, own in hosts.items()}
            return {host: result[key] for host, result in results.items() if key in result}

        # Desktops answer in preflight. One that failed before its turn to be asked has left the run.
        early = registered("preflight_machine", "survey")
        surveys = {host: survey for host, survey in early.items() if "mountwright_survey" in hosts[host]}
        is_retiring = self._task.args.get("job") == "retire"
        scene = Scene(
            task_vars["mountwright_lab"]["plan"],
            surveys | registered("mountwright_survey", "survey"),
            ["shares"] if is_retiring else steps_of(task_vars["ansible_run_tags"], task_vars["ansible_skip_tags"]),
            consented(load_extra_vars(self._loader), "lab_leave_behind"),
            is_retiring,
        )
        rounds = Round(
            self._task.args["after"],
            registered("mountwright_answers", "answers"),
            registered("mountwright_released", "trouble"),
            registered("mountwright_answers_again", "answers"),
        )
        outcome = conclude(scene, rounds)
        refusal = "\n".join([_NOTHING_CHANGED, *outcome.verdict.objections]) if outcome.verdict.objections else ""
        result = {"changed": False, **asdict(outcome.verdict), "questions": outcome.questions, "refusal": refusal}
        # After a release, the playbook fails only once the clients have their mounts back.
        return {"failed": True, "msg": refusal} if refusal and rounds.after != "release" else result
