import itertools
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, get_args

import typer

from ansible_collections.mountwright.storage.plugins.plugin_utils.core.problems import Problems, nearest
from ansible_collections.mountwright.storage.plugins.plugin_utils.core.spellings import BadValue
from ansible_collections.mountwright.storage.plugins.plugin_utils.lab import Lab
from ansible_collections.mountwright.storage.plugins.plugin_utils.people import cells, ledger, roster_file
from ansible_collections.mountwright.storage.plugins.plugin_utils.people.class_list import class_list, read_list_sheet
from ansible_collections.mountwright.storage.plugins.plugin_utils.people.list_columns import Choices
from ansible_collections.mountwright.storage.plugins.plugin_utils.people.merge import Kind, Merge, Rules
from ansible_collections.mountwright.storage.plugins.plugin_utils.people.roster import people_in, read_roster
from ansible_collections.mountwright.storage.plugins.plugin_utils.people.sheets import Sheet
from ansible_collections.mountwright.storage.plugins.plugin_utils.planner.people import ROSTER, plan_people
from mountwright import options
from mountwright.answers import answer, refuse, require_plan, require_sound
from mountwright.commands import passwords, purge
from mountwright.commands.help_pages import Verb
from mountwright.commands.remote import split
from mountwright.output import can_ask, note, print_table, say

app = typer.Typer(
    name="people", no_args_is_help=True, help="Import people, make their first passwords, and remove those who left."
)

_FIRST_GID = 30001


@app.command("import", cls=Verb)
def import_people(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A class list, as CSV or xlsx.")],
    inventory: options.Sources = None,
    group: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Import one course: its people join this group, and only the group's members can leave.",
        ),
    ] = None,
    staff: Annotated[
        list[str] | None,
        typer.Option(metavar="USER", help="Mark this person as staff, whom no later list makes a leaver."),
    ] = None,
    add_only: Annotated[
        bool, typer.Option("--add-only", help="Remove nothing: nobody leaves, and groups and keys are only added.")
    ] = False,
    sheet: Annotated[
        str | None, typer.Option(metavar="NAME", help="The sheet to read, in a workbook that has several lists.")
    ] = None,
    user_column: Annotated[
        str | None, typer.Option(metavar="HEADING", help="The column of logins or e-mail addresses.")
    ] = None,
    ignore_column: Annotated[
        list[str] | None, typer.Option(metavar="HEADING", help="Do not read the column with this heading.")
    ] = None,
    same_person: Annotated[
        list[str] | None,
        typer.Option(metavar="USER", help="Confirm that this login's person in the list is the one in the roster."),
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The list's encoding, such as windows-1250, if it is misread.")
    ] = None,
    yes: options.Yes = False,
    as_json: options.Json = False,
    extra_vars: options.ExtraVars = None,
    vault_ids: options.VaultIds = None,
    ask_vault: options.AskVault = False,
) -> None:
    """Merge a class list into the roster.

    The roster is the inventory's table of people. The changes are shown before they are written. It contacts no host.
    """
    source = options.inventory_options(inventory, extra_vars, vault_ids, ask_vault)
    planned = source.plan(roster_may_be_new=True)
    lab, plan = require_plan(planned, as_json, "people")
    if not (path := lab.declared.roster_path):
        fix = "Add `lab_people: {roster: group_vars/all/people.csv}`."
        refuse("lab_people", "the inventory has no roster", fix, as_json)
    if group is not None:
        _require_group(group := group.strip().lower(), lab, {each["uid"] for each in plan["people"]}, as_json)
    choices = Choices(sheet, encoding, user_column, ignore_column or ())
    try:
        listed = read_list_sheet(file, choices)
    except BadValue as bad:
        refuse(file.name, bad.reason, bad.fix, as_json)
    rules = Rules(
        add_only=add_only,
        same_people=[user.lower() for user in split(same_person)],
        group_numbers=set(lab.people_groups.values()),
        default_quota=max((share.user_quota for share in lab.shares.values() if share.user_quota), default=None),
        group=group,
        new_staff=[user.lower() for user in split(staff)],
    )
    try:
        outcome, written = _Import(lab, path, file.name, listed, choices, rules, as_json).run(yes)
    except BadValue as bad:
        refuse(ROSTER, bad.reason, bad.fix, as_json)
    except OSError as error:
        refuse(ROSTER, f"it was not written ({error})", "Mend that, and run again.", as_json)

    edits, notice = outcome.merge.edits, Problems()
    if written or not edits:
        passwords.warn_of_no_login(people_in(outcome.merge.sheet, ROSTER, Problems()), planned, source, notice)
    if as_json:
        changes = [{"user": each.user, "uid": each.uid, "change": each.change} for each in edits]
        leavers = outcome.merge.users("leaving")
        warnings = Problems(warnings=planned.problems.warnings + outcome.problems.warnings + notice.warnings)
        answer({"written": written, "changes": changes, "leavers": leavers, "totals": outcome.totals}, warnings)
        return
    if written:
        say(f"Wrote {path}. To change the accounts on the hosts, run: {source.command('apply')}")
    elif edits:
        note("Nothing was written. Pass --yes to write it.", "yellow")
    else:
        say("The roster already matches the list.")
    say(outcome.summary)
    require_sound(notice, as_json)


app.command("passwords", cls=Verb)(passwords.make_passwords)
app.command("purge", cls=Verb)(purge.purge)


def _require_group(group: str, lab: Lab, uids: set[int], as_json: bool) -> None:
    """The number is the operator's to write down, since files keep it for good."""
    if group in lab.people_groups:
        return
    try:
        cells.account_name(group)
    except BadValue as bad:
        refuse("--group", "this cannot be a group's name", bad.fix, as_json, group)
    taken = uids | lab.declared.issued_uids.keys()
    numbers = itertools.count(max([_FIRST_GID - 1, *lab.people_groups.values()]) + 1)
    free = next(number for number in numbers if number not in taken and not cells.is_reserved(number))
    fix = f"Add `{group}: {free}` to lab_people.groups, and run again."
    if meant := nearest(group, lab.people_groups):
        fix = f"{fix} Or did you mean {meant}?"
    refuse("--group", "the lab has no such group", fix, as_json, group)


@dataclass(frozen=True)
class _Outcome:
    merge: Merge
    passed_over: int
    problems: Problems

    @property
    def totals(self) -> dict[str, int]:
        by_kind = {kind: len(self.merge.users(kind)) for kind in get_args(Kind)}
        return by_kind | {"unchanged": self.merge.unchanged, "passed_over": self.passed_over}

    @property
    def summary(self) -> str:
        return f"Totals: {', '.join(f'{count} {kind}' for kind, count in self.totals.items()).replace('_', ' ')}."

    @property
    def changes(self) -> list[tuple[str, str]]:
        """What the operator agrees to. Which free UID a newcomer gets is no part of that."""
        return [(each.user, each.change) for each in self.merge.edits]


@dataclass(frozen=True)
class _Import:
    lab: Lab
    path: Path
    list_name: str
    listed: Sheet
    choices: Choices
    rules: Rules
    as_json: bool

    def run(self, yes: bool) -> tuple[_Outcome, bool]:
        """The outcome, and whether the roster was written. No lock is held while the question waits."""
        shown = None
        if not yes:
            self._show(shown := self._merged())
            must_ask = shown.changes and not self.as_json and can_ask()
            if not (must_ask and typer.confirm(f"{shown.summary} Write {self.path}?")):
                return shown, False
        with roster_file.locked(self.path):
            final = self._merged()
            if shown and final.changes != shown.changes:
                raise BadValue("it changed while the question waited, so nothing was written", "Run the import again.")
            if not final.problems.errors:
                roster_file.write(self.path, final.merge.sheet if final.changes else None, final.merge.issued)
        if not shown or final.merge.edits != shown.merge.edits or final.problems.errors:
            self._show(final)
        return final, bool(final.changes)

    def _merged(self) -> _Outcome:
        """The list, merged into the roster as it is on the disk at this moment."""
        roster = read_roster(self.path) if self.path.exists() else Sheet(["user", "uid", "name", "email"])
        issued = ledger.read(self.path)
        require_sound(Problems(self._check(roster, issued).errors), self.as_json)
        merge, problems = Merge(roster, issued, self.rules), Problems()
        listing = class_list(self.listed, self.choices, merge.uids, self.lab.people_groups, self.list_name, problems)
        merge.merge(listing)
        if not problems.errors:
            # The roster was sound, so these are the list's. A new row has its number in the list.
            problems.errors += [replace(each, path=self.list_name) for each in self._check(merge.sheet, issued).errors]
        return _Outcome(merge, listing.passed_over, problems)

    def _check(self, roster: Sheet, issued: dict[int, str]) -> Problems:
        problems = Problems()
        plan_people(replace(self.lab, declared=replace(self.lab.declared, roster=roster, issued_uids=issued)), problems)
        return problems

    def _show(self, outcome: _Outcome) -> None:
        require_sound(outcome.problems, self.as_json)
        if self.as_json:
            return
        edits = outcome.merge.edits
        changes = [[each.user, each.uid, each.change] for each in edits if each.kind != "leaving"]
        leavers = [[each.user, each.uid, each.name, each.change] for each in edits if each.kind == "leaving"]
        print_table("Changes to the roster", ["User", "UID", "Change"], changes)
        print_table("Leavers", ["User", "UID", "Name", "Change"], leavers)
        if leavers:
            ways = "To keep one for good, pass --staff USER. To add people and no more, pass --add-only."
            course = "" if self.rules.group else " For the list of one course, pass --group."
            note(f"Leavers lose their access, and keep their files. {ways}{course}", "yellow")
