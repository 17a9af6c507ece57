"""Check the inventory and return its plan. Runs on the controller and contacts no host."""

from typing import Any

from ansible.plugins.action import ActionBase

from ..plugin_utils.core import main_process
from ..plugin_utils.core.adapter import vault_secrets
from ..plugin_utils.core.history import origin_of
from ..plugin_utils.core.problems import as_lines
from ..plugin_utils.inventory.jobs import members
from ..plugin_utils.inventory.loading import plan_inventory
from ..plugin_utils.planner.purge import order_of

# Ansible imports an action in its main process, and this one comes first in every playbook.
main_process.prepare()


class ActionModule(ActionBase):  # type: ignore[misc]
    _requires_connection = False

    def run(self, *, task_vars: dict[str, Any]) -> dict[str, Any]:
        # Read anew and strictly, because Ansible goes on without the parts of an inventory that it cannot read.
        planned = plan_inventory(task_vars["ansible_inventory_sources"], vault_secrets())
        job, hosts = self._task.args.get("job", "site"), task_vars["ansible_play_hosts_all"]
        planned.check_run(hosts, job)
        new_disk = planned.new_disk(hosts) if job == "replace_disk" else {}
        restore = planned.restore(hosts) if job == "restore" else None
        uninstall = planned.uninstall(hosts) if job == "uninstall" else None
        purge = None
        if job == "purge" and planned.lab:
            purge = order_of(planned.lab, planned.plan, planned.extra_vars, planned.problems)
        grow = planned.volume_to_grow(hosts) if job == "grow" else {}
        for line in as_lines(planned.problems.warnings_for(job)):
            self._display.warning(line)
        if errors := as_lines(planned.problems.errors):
            return {"failed": True, "msg": "\n".join(["Nothing was changed. Correct this first:", *errors])}
        others = members(planned.lab, planned.plan) if job == "rejoin" and planned.lab else {}
        jobs = {"new_disk": new_disk, "grow": grow, "restore": restore, "purge": purge, "uninstall": uninstall}
        return {"changed": False, "plan": planned.plan, "origin": origin_of(self, task_vars), "others": others, **jobs}
