"""Resolve a loaded inventory's templates and vault strings into plain values."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleError
from ansible.template import Templar
from ansible.vars.hostvars import HostVars

from ..core.lab_folder import is_in_awx_job, lab_folder
from ..core.problems import Problems
from ..core.spellings import BadValue
from ..lab import Declared
from ..people import ledger, roster_file
from ..people.roster import read_roster
from ..planner.groups import CONSENT_VARIABLES, GROUPS, HOST_VARIABLES, LAB_VARIABLES, READ_VARIABLES, SWITCH_VARIABLES
from ..switches.platform_files import load_platform
from ..systems import SYSTEMS
from .strict_loader import Loader

VAULT_FIX = "Give the vault password, with --ask-vault-pass or --vault-password-file."
_MOST_VALUES = 200_000  # in one variable; YAML anchors can make a short file stand for billions

Values = Mapping[str, Any]


class Resolver:
    def __init__(
        self, inventory: Any, variables: Any, loader: Loader, problems: Problems, roster_may_be_new: bool
    ) -> None:
        self.roster_may_be_new = roster_may_be_new
        self.inventory, self.variables, self.loader, self.problems = inventory, variables, loader, problems
        self.constants: dict[int, tuple[object, object]] = {}
        # This registers itself with the variable manager, which gives templates their `hostvars`.
        HostVars(inventory=inventory, variable_manager=variables, loader=loader)

    def resolve(self, sources: Sequence[str]) -> Declared:
        groups = {str(name): sorted(map(str, hosts)) for name, hosts in self.inventory.get_groups_dict().items()}
        declared = Declared(groups=groups, lab={}, hosts={})
        members = {host for group in GROUPS for host in groups.get(group, ())}
        switches = set(groups.get("switches", ()))
        first = min(members, default=None)
        for name in groups["all"]:
            values = self.variables.get_vars(host=self.inventory.get_host(name))
            if name not in members:
                # Hosts that are none of our business may hold templates that only their own playbooks resolve.
                declared.hosts[name] = {}
                if any(map(values.get, ("lab_links", "lab_volumes", "lab_drives", "lab_switch"))):
                    declared.strays.add(name)
                continue
            # A switch inherits what is set on `all` for hosts, and has no use for it.
            is_switch = name in switches
            own = dict(self._resolved(SWITCH_VARIABLES if is_switch else HOST_VARIABLES, values, name))
            declared.hosts[name] = own
            if is_switch:
                folder = self._folder(values)
                declared.platforms[name] = load_platform(own.get("lab_switch"), folder, name, self.problems)
            declared.addresses[name] = self._connection_setting(values, "host") or name
            if login := self._connection_setting(values, "user"):
                declared.logins[name] = login
            if name == first:
                declared.lab = dict(self._resolved(LAB_VARIABLES, values, None))
                declared.folder = self._folder(values)
                self._load_roster(declared, sources)
                for system in SYSTEMS:
                    declared.found_files |= system.find_files(declared, self.problems)
            else:
                self._require_same(declared.lab, str(first), name, values)
            for key in self._other_names(name, values):
                declared.other_variables.setdefault(key, []).append(name)
        return declared

    def _resolved(self, names: tuple[str, ...], values: Values, host: str | None) -> Iterator[tuple[str, Any]]:
        for name in names:
            try:
                if name in values:
                    yield name, self._plain(values[name], values)
            except (AnsibleError, RecursionError, OverflowError) as error:
                reason = self.loader.describe(error)
                fix = VAULT_FIX if "vault" in reason.lower() else "Correct the value; templates cannot use facts."
                self.problems.error(name, f"its value cannot be worked out: {reason}", fix, host=host)

    def _plain(self, raw: object, values: Values) -> Any:
        """A value without templates is the same object on every host that inherits it, so it is converted once."""
        if id(raw) in self.constants:
            return self.constants[id(raw)][1]
        plain = to_plain(raw)
        if any(marker in repr(plain) for marker in ("{{", "{%", "{#")):
            return to_plain(Templar(loader=self.loader, variables=values).template(raw))
        self.constants[id(raw)] = raw, plain
        return plain

    def _folder(self, values: Values) -> Path:
        named = dict(self._resolved(("lab_folder",), values, None)).get("lab_folder")
        try:
            return lab_folder(named, values.get("inventory_dir"))
        except BadValue as bad:
            self.problems.error("lab_folder", bad.reason, bad.fix, found=named)
            return lab_folder(None, values.get("inventory_dir"))

    def _load_roster(self, declared: Declared, sources: Sequence[str]) -> None:
        people = declared.lab.get("lab_people")
        if isinstance(people, dict) and isinstance(written := people.get("roster"), str):
            try:
                path = declared.roster_path = roster_file.locate(written.strip(), declared.folder, sources)
            except BadValue as bad:
                self.problems.error("lab_people.roster", bad.reason, bad.fix, found=written)
                return
            try:
                declared.roster = read_roster(path) if path.exists() or not self.roster_may_be_new else None
                declared.issued_uids = ledger.read(path)
            except BadValue as bad:
                fix = bad.fix if path.exists() else "Check the path, or start one with `mountwright people import`."
                if not path.exists() and is_in_awx_job(path):
                    fix = "Check the path, and set `lab_folder` to the inventory's folder in the project."
                self.problems.error("lab_people.roster", bad.reason, fix, found=written)

    def _connection_setting(self, values: Values, name: str) -> str | None:
        raw = values.get(f"ansible_ssh_{name}", values.get(f"ansible_{name}"))
        try:
            return None if raw is None else str(self._plain(raw, values))
        except AnsibleError:
            return None  # the plan does not need it, so it may be a secret

    def _require_same(self, lab: Values, first: str, host: str, values: Values) -> None:
        names = tuple(name for name in LAB_VARIABLES if not self.problems.reported(name))
        own = dict(self._resolved(names, values, host))
        for name in names:
            if own.get(name) != lab.get(name) and not self.problems.reported(name, host):
                reason = f"it describes the whole lab, but differs from its value on {first}"
                self.problems.error(name, reason, "Set it once, in group_vars/all.", host=host)

    def _other_names(self, host: str, values: Values) -> Iterator[str]:
        extra = self.variables.extra_vars
        for key in values:
            if "\xa0" in str(key):
                # YAML takes such a space for part of the name, and so the setting is lost.
                self.problems.error(
                    "inventory", "this is no variable's name", "Correct its line.", found=key, host=host
                )
                continue
            ours = isinstance(key, str) and key.lower().startswith(("lab_", "lab-")) and key not in READ_VARIABLES
            if ours and not (key in CONSENT_VARIABLES and key in extra and key not in self._without_extra(host)):
                yield str(key)

    def _without_extra(self, host: str) -> Values:
        extra = self.variables.extra_vars
        held = dict(extra)
        extra.clear()
        try:
            return dict(self.variables.get_vars(host=self.inventory.get_host(host)))
        finally:
            extra.update(held)


def to_plain(value: object) -> Any:
    budget = iter(range(_MOST_VALUES))

    def convert(item: object) -> Any:
        if next(budget, None) is None:
            raise OverflowError(f"it holds more than {_MOST_VALUES} values")
        if item is None or isinstance(item, bool):
            return item
        if isinstance(item, int | float):
            return int(item) if isinstance(item, int) else float(item)
        if isinstance(item, Mapping):
            return {convert(key): convert(inner) for key, inner in item.items()}
        if isinstance(item, list | tuple | set):
            return [convert(inner) for inner in item]
        return "".join(str(item))  # a new str, without Ansible's tags

    return convert(value)
