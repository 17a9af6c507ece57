"""`people passwords`, and the warning that calls for it."""

import getpass
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer
from ansible.parsing.vault import VaultSecretsContext, is_encrypted

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.plugin_utils.core.problems import Problems, some, suggest
from ansible_collections.mountwright.storage.plugins.plugin_utils.inventory.file_kinds import YAML_SUFFIXES
from ansible_collections.mountwright.storage.plugins.plugin_utils.inventory.inventory_files import StrictManager
from ansible_collections.mountwright.storage.plugins.plugin_utils.inventory.loading import Planned
from ansible_collections.mountwright.storage.plugins.plugin_utils.inventory.overrides import definitions_for
from ansible_collections.mountwright.storage.plugins.plugin_utils.inventory.resolver import VAULT_FIX
from ansible_collections.mountwright.storage.plugins.plugin_utils.inventory.strict_loader import first_bytes
from ansible_collections.mountwright.storage.plugins.plugin_utils.people import roster_file
from ansible_collections.mountwright.storage.plugins.plugin_utils.people.first_passwords import (
    FOLDER,
    Mailing,
    PasswordStore,
    addresses_in,
    without_password,
)
from ansible_collections.mountwright.storage.plugins.plugin_utils.people.roster import Person, people_in
from ansible_collections.mountwright.storage.plugins.plugin_utils.planner.people import ROSTER
from ansible_collections.mountwright.storage.plugins.plugin_utils.secrets.vault_mapping import VaultMapping
from mountwright import options
from mountwright.answers import answer, refuse, require_plan
from mountwright.commands.remote import split
from mountwright.inventory import InventoryOptions
from mountwright.output import can_ask, note, print_table, say

HASHES = "lab_password_hashes"
_NEW_FILE = "password_hashes.yml"
_OWNERS = ("all", "clients")


def make_passwords(
    inventory: options.Sources = None,
    reset: Annotated[
        list[str] | None, typer.Option(metavar="USER", help="Make a new password for this person, and nobody else.")
    ] = None,
    also_with_keys: Annotated[
        bool, typer.Option("--also-with-keys", help="Give a first password to people who have an SSH key, too.")
    ] = False,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FOLDER", help=f"Make {FOLDER}/ here, and not in your home."),
    ] = None,
    yes: options.Yes = False,
    as_json: options.Json = False,
    extra_vars: options.ExtraVars = None,
    vault_ids: options.VaultIds = None,
    ask_vault: options.AskVault = False,
) -> None:
    """Make first passwords for people who cannot log in.

    The hashes go into Ansible's vault, and the passwords into a private file that you mail them from. It contacts no
    host.
    """
    source = options.inventory_options(inventory, extra_vars, vault_ids, ask_vault)
    planned = source.plan()
    lab, _ = require_plan(planned, as_json, "people")
    if not (roster := lab.declared.roster) or not planned.inventory or not lab.group("clients"):
        fix = "These passwords let a roster's people log in at desktops. A directory keeps its own passwords."
        refuse("lab_people", "the inventory has no roster, or no clients", fix, as_json)
    if not (vault := VaultSecretsContext.current().secrets):
        refuse(
            HASHES,
            "hashes are kept in a vault",
            f"{VAULT_FIX} If the lab has no vault yet, one is made with that password.",
            as_json,
        )
    if HASHES in planned.extra_vars:
        refuse(HASHES, "an extra variable would hide the new hashes", "Move it to group_vars/all/.", as_json)
    choice = _Choice(people_in(roster, ROSTER, Problems()), {user.lower() for user in split(reset)}, also_with_keys)
    active = [person.user for person in choice.people if person.active]
    for user in sorted(choice.resets - set(active)):
        fix = suggest(user, active, "Import them first.")
        refuse("--reset", "nobody active in the roster has this login", fix, as_json, user)

    addresses = addresses_in(roster)
    mailings: list[Mailing] = []
    try:
        hashes = VaultMapping(_vault_file(planned.inventory, lab.declared.folder), HASHES, vault)
        store = PasswordStore(hashes, _private_folder(output or Path.home(), planned.inventory, source.sources))
        if store.unfinished.exists():
            with store.opened():
                mailings += filter(None, [store.finish()])
        chosen = choice.among(hashes.read(), mailings)
        if not as_json:
            print_table("New passwords", ["User", "Name"], [[person.user, person.name] for person in chosen])
        question = f"Make these passwords, and write their hashes to {hashes.path}?"
        if chosen and (yes or (not as_json and can_ask() and typer.confirm(question))):
            if source.answers and not hashes.path.exists():
                _confirm_vault_password(hashes)
            with store.opened():
                # Another run may have served some of them while the question waited.
                mailings += filter(None, [store.finish()])
                if still := [person for person in choice.among(hashes.read(), mailings) if person in chosen]:
                    mailings.append(store.issue(still, addresses))
            chosen = []
    except Fault as fault:
        reason, _, fix = str(fault).rpartition(". ")
        refuse(HASHES, reason, fix, as_json)
    except OSError as error:
        refuse(HASHES, f"the work was not finished ({error})", "Mend that, and run the same command again.", as_json)

    if as_json:
        files = [{"path": str(each.path), "users": each.users} for each in mailings]
        waiting = [person.user for person in chosen]
        document = {"written": bool(mailings), "vault": str(hashes.path), "files": files, "waiting": waiting}
        answer(document, planned.problems)
    else:
        _report(mailings, chosen, addresses, source)


@dataclass(frozen=True)
class _Choice:
    people: list[Person]
    resets: set[str]
    also_with_keys: bool

    def among(self, hashes: Mapping[str, str], done: Sequence[Mailing]) -> list[Person]:
        """A reset that a killed run got into the vault is not made twice."""
        if not self.resets:
            return without_password(self.people, hashes, self.also_with_keys)
        waiting = self.resets - {user for mailing in done for user in mailing.users}
        return [person for person in self.people if person.user in waiting]


def _vault_file(inventory: StrictManager, lab_folder: Path) -> Path:
    """Ansible does not merge a mapping from two files, so hashes join those that are there."""
    places = definitions_for(inventory, "clients", HASHES)
    if not places:
        return _new_vault_file(lab_folder if lab_folder in inventory.roots else inventory.roots[0])
    first = places[0]
    is_in_vault = "group_vars" in Path(first.file).parts and is_encrypted(first_bytes(first.file))
    if len(places) > 1 or first.owner not in _OWNERS or not is_in_vault or not isinstance(first.value, Mapping | None):
        raise Fault(
            f"It is set in {some(sorted({each.file for each in places}))}, and is not one mapping for all desktops in "
            f"an encrypted file. Move the hashes to group_vars/all/{_NEW_FILE}, and run `ansible-vault encrypt` on it."
        )
    return Path(first.file)


def _new_vault_file(root: Path) -> Path:
    for folder in (root / "group_vars" / owner for owner in _OWNERS):
        # Beside a folder of its name, Ansible would no longer read all.yml.
        would_hide = any(folder.with_suffix(suffix).is_file() for suffix in ("", *YAML_SUFFIXES))
        if (folder.is_dir() or not would_hide) and not (folder / _NEW_FILE).exists():
            return folder / _NEW_FILE
    raise Fault(f"There is no place for it in {root}/group_vars. Add the line `{HASHES}:` to a vault file for `all`.")


def _private_folder(parent: Path, inventory: StrictManager, sources: Sequence[str]) -> Path:
    folder = (parent / FOLDER).resolve()
    for root in inventory.roots:
        # Of the folder that a hosts file lies in, Ansible reads only the variables.
        is_beside_file = any(Path(each).is_file() and Path(each).parent.samefile(root) for each in sources)
        for read in (root / "group_vars", root / "host_vars", *(() if is_beside_file else (root,))):
            if folder.is_relative_to(read.resolve()):
                raise Fault(f"Passwords in {folder} would lie in the inventory. Name another place with --output.")
    if not folder.parent.is_dir():
        raise Fault(f"There is no folder {parent}. Name another place with --output.")
    return folder


def _confirm_vault_password(hashes: VaultMapping) -> None:
    """With no vault to open, nothing else would catch a slip of the finger."""
    label, password = hashes.vault[0]
    if getpass.getpass(f"Vault password ({label}) again, for the new file: ").encode().strip() != password.bytes:
        raise Fault("The two vault passwords differ, so nothing was written. Run again.")


def _report(
    mailings: list[Mailing], waiting: list[Person], addresses: dict[str, str], source: InventoryOptions
) -> None:
    for mailing in mailings:
        say(f"Passwords made: {len(mailing.users)}. Mail them from {mailing.path}, and then delete that file.")
        if lacking := [user for user in mailing.users if not addresses.get(user)]:
            note(f"The roster has no `email` for {some(lacking, 8)}.", "yellow")
    if mailings:
        say("A password works only at a desktop's own screen. For SSH, people add a key there with `add-ssh-key`.")
        apply = source.command("apply", "--tags", "people")
        say(f"To set the passwords on the desktops, run this with the vault password: {apply}")
    if waiting:
        note("Nothing was written for these people. Pass --yes to write it.", "yellow")
    elif not mailings:
        say("Everyone has a password or an SSH key. To replace a password, pass --reset USER.")


def forget(users: Sequence[str], planned: Planned) -> None:
    """Takes their hashes out of the vault, so that whoever returns gets a new password."""
    if not (planned.inventory and planned.lab):
        return
    values = [each.value for each in definitions_for(planned.inventory, "clients", HASHES)]
    if not any(user in value for value in values if isinstance(value, Mapping) for user in users):
        return
    try:
        path = _vault_file(planned.inventory, planned.lab.declared.folder)
        hashes = VaultMapping(path, HASHES, VaultSecretsContext.current().secrets)
        with roster_file.locked(path):
            hashes.write(hashes.encrypted_without(users))
    except Fault as fault:
        raise Fault(f"Take {some(users, 8)} out of {HASHES} yourself, or mend this: {fault}") from None


def warn_of_no_login(people: list[Person], planned: Planned, source: InventoryOptions, problems: Problems) -> None:
    """One warning for all. It is not the planner's, which reads no secret, and whose warnings every verb repeats."""
    if not (planned.inventory and planned.lab and planned.lab.group("clients")):
        return
    values = [each.value for each in definitions_for(planned.inventory, "clients", HASHES)]
    if HASHES in planned.extra_vars:
        values = [planned.extra_vars[HASHES]]
    holders = {str(user) for value in values if isinstance(value, Mapping) for user in value}
    if not (users := [person.user for person in without_password(people, holders)]):
        return
    is_hidden = not values and planned.inventory.loader.locked_files
    if is_hidden or not all(isinstance(value, Mapping | None) for value in values):
        state = "have no SSH key, and cannot log in unless the vault has a password for them"
    else:
        state = "have no SSH key and no password, and cannot log in"
    fix = f"To make first passwords, run: {source.command('people', 'passwords', '--ask-vault-pass')}"
    problems.warn(ROSTER, f"these people {state}: {some(users, 8)}", fix)
