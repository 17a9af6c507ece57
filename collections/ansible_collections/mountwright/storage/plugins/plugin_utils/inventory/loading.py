"""From inventory files to a plan. The command and the playbooks share this, so they cannot disagree."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleError
from ansible.vars.manager import VariableManager

from ...module_utils.core.plan.lab import Plan
from ..backup.requests import Order, order_of
from ..core.model import MAX_HOSTS
from ..core.problems import Problems, suggest
from ..lab import Lab
from ..planner import empty_plan, make_plan
from . import growing, uninstalling
from .ansible_warnings import collect_warnings
from .guards import (
    check_certificate_consent,
    check_erase_consent,
    check_force_consent,
    check_switch_consent,
    consented,
    find_new_disk,
    refuse_examples,
    require_dell_collection,
)
from .hosts_files import TooManyHosts
from .inventory_files import StrictManager, load_inventory
from .jobs import check_addresses, check_job
from .overrides import check_overrides
from .resolver import VAULT_FIX, Resolver
from .strict_loader import Loader
from .unread_files import check_files

_JOBS_WITHOUT_SWITCHES = (
    "status",
    "usage",
    "audit",
    "bench",
    "notify",
    "replace_disk",
    "grow",
    "restore",
    "purge",
    "uninstall",
)


@dataclass
class Planned:
    problems: Problems
    lab: Lab | None = None
    """None when the inventory has errors."""
    plan: Plan = field(default_factory=empty_plan)
    extra_vars: Mapping[str, Any] = field(default_factory=dict)
    inventory: StrictManager | None = None

    def unrelated_names(self) -> list[str]:
        """Of the files that ansible-playbook should leave out. It goes by name alone, so a shared one is not listed."""
        if not self.inventory:
            return []
        unrelated = set(self.inventory.unrelated)
        return sorted({path.name for path in unrelated} - {path.name for path in self.inventory.offered - unrelated})

    def hosts_within(self, limit: str | None) -> list[str]:
        if not self.inventory:
            return []
        known = {*self.plan["hosts"], *self.plan["switches"]}
        try:
            with collect_warnings(self.problems):
                self.inventory.subset(limit)
                hosts = [host.name for host in self.inventory.get_hosts("all") if host.name in known]
        except AnsibleError:
            hosts = []
        if limit and not hosts:
            self.problems.error("--limit", "it matches no server, client or switch", suggest(limit, known), found=limit)
        return hosts

    def new_disk(self, hosts: Sequence[str]) -> dict[str, str]:
        """For `replace-disk`."""
        found = find_new_disk(self.plan, consented(self.extra_vars, "lab_new_disk"), self.problems) if self.lab else {}
        if found and found["host"] not in hosts:
            self.problems.error("--limit", f"it leaves out {found['host']}, which has the disk", "Remove it.")
        return found

    def volume_to_grow(self, hosts: Sequence[str]) -> dict[str, str]:
        named = consented(self.extra_vars, growing.VARIABLE)
        return growing.find_volume(self.plan, named, hosts, self.problems) if self.lab else {}

    def restore(self, hosts: Sequence[str]) -> Order | None:
        return order_of(self.plan, self.extra_vars, hosts, self.problems) if self.lab else None

    def uninstall(self, hosts: Sequence[str]) -> uninstalling.Order | None:
        named = consented(self.extra_vars, uninstalling.VARIABLE)
        return uninstalling.order_of(self.lab, self.plan, named, hosts, self.problems) if self.lab else None

    def check_run(self, hosts: Sequence[str], job: str = "site") -> None:
        """Add the errors that stop a run on these hosts, though the inventory itself is fine."""
        if self.lab:
            refuse_examples(self.lab, self.plan, hosts, self.problems)
            check_erase_consent(self.plan, consented(self.extra_vars, "lab_erase"), self.problems)
            check_force_consent(self.plan, consented(self.extra_vars, "lab_force_start"), self.problems)
            cages, reboots = (consented(self.extra_vars, name) for name in ("lab_disrupt", "lab_reboot"))
            check_switch_consent(self.plan, cages, reboots, self.problems)
            check_certificate_consent(self.plan, consented(self.extra_vars, "lab_certificate"), self.problems)
            if job not in _JOBS_WITHOUT_SWITCHES:
                require_dell_collection(self.plan, hosts, self.problems)
            check_job(job, self.lab, self.plan, hosts, self.problems)
            check_addresses(self.lab, hosts, self.extra_vars, self.problems)


def plan_inventory(sources: Sequence[str], secrets: Sequence[object], roster_may_be_new: bool = False) -> Planned:
    problems = Problems()
    loader = Loader(secrets, problems)
    # Ansible would also read group_vars in the current folder, which a playbook run does not.
    loader.set_basedir(str(Path(__file__).parent))
    declared, extra_vars = None, {}
    try:
        with collect_warnings(problems):
            inventory = load_inventory(list(sources), loader, problems)
            if not problems.errors:
                check_files(inventory, problems)
                check_overrides(inventory, problems)
                variables = VariableManager(loader, inventory)
                extra_vars = variables.extra_vars
                declared = Resolver(inventory, variables, loader, problems, roster_may_be_new).resolve(sources)
    except TooManyHosts as what:
        reason = f"{what} has more hosts than the limit of {MAX_HOSTS}"
        problems.error("inventory", reason, "Check its ranges, or split it into several labs.")
    except (AnsibleError, UnicodeError) as error:
        fix = "Correct the file, save it as UTF-8, or check the vault password."
        problems.error("inventory", loader.describe(error), fix)
    for path in sorted(loader.locked_files):
        problems.warn("inventory", f"passed over {path}, which is encrypted", "Its settings are not checked.")
    if declared is None:
        return Planned(problems)
    if loader.locked_files and "lab_shares" not in declared.lab and not problems.reported("lab_shares"):
        problems.error("lab_shares", "it is not set, unless in an encrypted file", VAULT_FIX)
    lab, plan = make_plan(declared, problems)
    return Planned(problems) if problems.errors else Planned(problems, lab, plan, extra_vars, inventory)
