import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import typer

from ansible_collections.mountwright.storage.plugins.module_utils import files
from ansible_collections.mountwright.storage.plugins.plugin_utils.people import ledger
from ansible_collections.mountwright.storage.plugins.plugin_utils.people.merge import Merge, read_class_list
from ansible_collections.mountwright.storage.plugins.plugin_utils.people.roster import Table
from ansible_collections.mountwright.storage.plugins.plugin_utils.people.sheets import Sheet, as_csv
from ansible_collections.mountwright.storage.plugins.plugin_utils.planner.people import ROSTER, plan_people
from ansible_collections.mountwright.storage.plugins.plugin_utils.spellings import BadValue
from mountwright import options
from mountwright.answers import answer, refuse, require_plan
from mountwright.output import note, print_table, say

app = typer.Typer(no_args_is_help=True, help="Keep the roster.")


@app.command("import")
def import_people(
    file: Annotated[Path, typer.Argument(help="A class list, as CSV or xlsx.")],
    inventory: options.Sources = None,
    add_only: Annotated[bool, typer.Option("--add-only", help="Nobody leaves for not being in the list.")] = False,
    sheet: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which sheet of a workbook that has several lists.")
    ] = None,
    ignore_column: Annotated[
        list[str] | None, typer.Option(metavar="HEADING", help="A heading that means something else here.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Write without asking.")] = False,
    as_json: options.Json = False,
    extra_vars: options.ExtraVars = None,
    vault_ids: options.VaultIds = None,
    ask_vault: options.AskVault = False,
) -> None:
    """Merge a class list into the roster, after showing what changes. Contacts no host."""
    source = options.inventory_options(inventory, extra_vars, vault_ids, ask_vault)
    planned = source.plan(roster_may_be_new=True)
    lab, _ = require_plan(planned, as_json)
    if not (path := lab.declared.roster_path):
        fix = "Add `lab_people: {roster: group_vars/all/people.csv}`."
        refuse("lab_people", "the inventory has no roster", fix, as_json)
    issued = dict(lab.declared.issued_uids)
    merge = Merge(lab.declared.roster or Sheet(["user", "uid", "name"]), issued, set(lab.people_groups.values()))
    planned.problems.warnings.clear()  # they have been shown
    try:
        ignored = [heading.lower() for heading in ignore_column or ()]
        merge.merge(Table(read_class_list(file, sheet), file.name, planned.problems, ignored), add_only)
    except BadValue as bad:
        planned.problems.error(file.name, bad.reason, bad.fix)
    if not planned.problems.errors:
        plan_people(replace(lab, declared=replace(lab.declared, roster=merge.sheet)), planned.problems)
    require_plan(planned, as_json)

    if not as_json:
        print_table(
            "Changes to the roster",
            ["User", "UID", "Change"],
            ([each.user, each.uid, each.change] for each in merge.edits),
        )
    if any(each.change == "leaves" for each in merge.edits):
        note("Whoever is not in the list leaves. To add people and no more, pass --add-only.", "yellow")
    agreed = yes or (bool(merge.edits) and not as_json and sys.stdin.isatty() and typer.confirm(f"Write {path}?"))
    if agreed:
        _write(path, merge.sheet if merge.edits else None, issued, as_json)
    if as_json:
        answer({"written": agreed and bool(merge.edits), "changes": list(map(asdict, merge.edits))}, planned.problems)
    elif not merge.edits:
        say("The roster already matches the list.")
    elif agreed:
        say(f"Wrote {path}. To bring the lab to it, run: {source.command('apply')}")
    else:
        note("Nothing was written. Pass --yes to write it.", "yellow")


def _write(path: Path, sheet: Sheet | None, issued: dict[int, str], as_json: bool) -> None:
    try:
        # First, so that no UID is in the roster and not in here.
        ledger.write(path, issued)
        if sheet:
            body = [row + [""] * (len(sheet.header) - len(row)) for _, row in sheet.rows]
            text = as_csv([list(row) for row in (*sheet.title, sheet.header, *body)], sheet.separator)
            mode = path.stat().st_mode & 0o777 if path.exists() else 0o644
            files.replace(path.resolve(), text if text.isascii() else f"\ufeff{text}", mode)
    except OSError as error:
        refuse(ROSTER, f"it was not written ({error})", "Mend that, and run again.", as_json)
