"""Ask the directory who is in the lab's groups. A directory that fails is reported, and does not stop the run."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from ansible.plugins.action import ActionBase

from ..module_utils.core.faults import Fault
from ..module_utils.core.plan.people import Directory
from ..module_utils.core.returned import Result
from ..module_utils.core.run import Run
from ..plugin_utils.core.adapter import attempt, relay_through
from ..plugin_utils.core.ssh import Endpoint
from ..plugin_utils.secrets.vaulted import secret_text

if TYPE_CHECKING:
    from ..plugin_utils.directory.connection import Relay


class ActionModule(ActionBase):  # type: ignore[misc]
    def run(self, *, task_vars: dict[str, Any]) -> dict[str, Any]:
        # ldap3 is slow to load, and Ansible imports an action also where its task is skipped.
        from ..plugin_utils.directory.connection import Unreachable, authority_in, searching
        from ..plugin_utils.directory.members import Members, Membership

        directory: Directory = self._task.args["directory"]

        def work(run: Run) -> None:
            password = (
                secret_text(self._task.args["password"], "lab_directory_password") if directory["bind_dn"] else ""
            )
            authority, complaints = authority_in(directory["ca_file"]), {}
            for relay in self._relays(task_vars):
                for url in directory["servers"]:
                    try:
                        with searching(
                            url, relay, directory["base"], authority, directory["bind_dn"], password
                        ) as search:
                            members = Members(directory, search)
                            run.result.update(cast(Result, members.read()))
                        run.result["problem"] = ""
                        run.warnings += list(dict.fromkeys(members.remarks))[:20]
                        return
                    except Fault as fault:
                        complaints[url] = fault
                if not all(isinstance(fault, Unreachable) for fault in complaints.values()):
                    break
            run.result.update(cast(Result, Membership(people=[], groups={}, empty_groups=[])))
            run.result["problem"] = " ".join(map(str, complaints.values()))
            run.warn(f"{run.result['problem']} Accounts and folders stay as they are.")

        return attempt(self, work, "Directory")

    def _relays(self, task_vars: dict[str, Any]) -> Iterator["Relay"]:
        """This host, and then a server, since a desktop that is new may lack its route yet."""
        variables = task_vars["hostvars"]
        yield lambda address, port: relay_through(self, variables[task_vars["inventory_hostname"]], address, port)
        for host in [each for each in self._task.args["servers"] if each != task_vars["inventory_hostname"]][:1]:
            if endpoint := Endpoint.of(variables[host]):
                yield partial(endpoint.relay_to, control_path=None)
