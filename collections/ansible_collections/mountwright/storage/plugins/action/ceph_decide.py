"""Refuse a run that would harm the cluster. Every server comes to the same answer, so all stop or none does."""

from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils.core.faults import Fault, raise_all
from ..module_utils.core.run import Run
from ..plugin_utils.core.adapter import attempt, surveys_of
from ..plugin_utils.systems.ceph.precheck import Judgement


class ActionModule(ActionBase):  # type: ignore[misc]
    _requires_connection = False

    def run(self, *, task_vars: dict[str, Any]) -> dict[str, Any]:
        arguments = self._task.args
        cluster = arguments["cluster"]
        clients = [] if "ceph" in arguments.get("leave_behind", ()) else cluster["clients"]
        machines = {host: task_vars["hostvars"][host].get("preflight_machine") for host in clients}
        mounted = {
            host: fsid for host, each in machines.items() if each and (fsid := each.get("stores", {}).get("ceph"))
        }
        judgement = Judgement(cluster, surveys_of(task_vars, arguments["surveys_in"]), mounted)

        def decide(run: Run) -> None:
            raise_all(judgement.objections())
            if arguments.get("must_answer") and (silence := judgement.silence()):
                raise Fault(silence)
            for warning in judgement.warnings():
                run.warn(warning)

        return attempt(self, decide, "Ceph") | judgement.decision()
