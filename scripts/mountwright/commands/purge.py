"""`people purge`."""

import json
from typing import Annotated

import typer

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.plugin_utils.core.problems import some
from ansible_collections.mountwright.storage.plugins.plugin_utils.core.spellings import BadValue
from ansible_collections.mountwright.storage.plugins.plugin_utils.inventory.loading import Planned
from ansible_collections.mountwright.storage.plugins.plugin_utils.people import purged
from ansible_collections.mountwright.storage.plugins.plugin_utils.planner.purge import GRACE_DAYS, VARIABLE, order_of
from mountwright import options
from mountwright.commands import passwords
from mountwright.commands.confirmation import confirm, must_ask
from mountwright.commands.remote import Reach, finish, flags, reaches_hosts, split, summarise
from mountwright.output import note
from mountwright.results import Outcome


@reaches_hosts
def purge(
    reach: Reach,
    users: Annotated[list[str], typer.Argument(metavar="USER...", help="The logins of people whose state is `left`.")],
    grace_days: Annotated[
        int, typer.Option(metavar="DAYS", help="How long ago they must have left, and last changed a file.")
    ] = GRACE_DAYS,
    without_backup: Annotated[
        bool, typer.Option("--without-backup", help="Also remove their folders that no backup holds.")
    ] = False,
    with_local_homes: Annotated[
        bool,
        typer.Option(
            "--with-local-homes", help="Also remove their homes on desktops that hold files. No backup has those."
        ),
    ] = False,
    yes: options.Yes = False,
    check: options.Check = False,
    diff: options.Diff = False,
) -> None:
    """Remove the folders and accounts of people who left.

    This cannot be undone, so it shows what would be removed, and asks.
    """
    consent = {"grace_days": grace_days, "without_backup": without_backup, "with_local_homes": with_local_homes}
    reach.source.extra_vars.append(json.dumps({VARIABLE: {"users": split(users), **consent}}))
    reach.typed_as |= {f"{VARIABLE}.users": "USER", f"{VARIABLE}.grace_days": "--grace-days"}
    planned = reach.source.plan()
    order = order_of(planned.lab, planned.plan, planned.extra_vars, planned.problems) if planned.lab else None
    asks = must_ask(planned.problems, yes=yes, check=check, as_json=reach.as_json)
    reach.check(None, "purge", planned)
    assert order, "the check ends the command"
    named = [each["user"] for each in order["request"]["leavers"]]

    is_preview = check or asks
    outcome = reach.run("purge", None, *flags({"--check": is_preview, "--diff": diff}))
    if asks and outcome.ok:
        summarise("note", outcome.warnings, "yellow", note)
        confirm(f"Remove all of this for good, and mark {some(named, 8)} as purged?")
        outcome, is_preview = reach.run("purge", None), False
    marked = _forget(named, planned, outcome) if outcome.ok and not is_preview else []
    off = sorted({each["host"] for each in outcome.checks if each["status"] == "off"} & order["shares"].keys())
    if off:
        again = reach.source.command("people", "purge", *named)
        outcome.warnings += [{"host": host, "message": f"It is off. When it is on, run: {again}"} for host in off]
    finish(outcome, reach, "Would change" if is_preview else "Changes", {"purged": marked, "off": off})


def _forget(users: list[str], planned: Planned, outcome: Outcome) -> list[str]:
    """Last, so that the roster calls nobody purged whose folder is still there."""
    assert planned.lab and planned.lab.declared.roster_path
    marked: list[str] = []
    try:
        marked = purged.mark(planned.lab.declared.roster_path, users)
        passwords.forget(marked, planned)
    except (BadValue, Fault, OSError) as error:
        message = f"The hosts are purged, and the roster or the vault is not. {error} Then run the purge again."
        outcome.failures.append({"host": "controller", "task": "Forget the leavers", "message": message})
        outcome.ok = False
    return marked
