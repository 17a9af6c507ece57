import base64
import json
import os
import time
from typing import Annotated

import typer

from ansible_collections.mountwright.storage.plugins.module_utils.backup.sources import Point
from ansible_collections.mountwright.storage.plugins.plugin_utils.backup.requests import VARIABLE
from mountwright import options
from mountwright.answers import answer
from mountwright.commands.remote import Reach, flags, reaches_hosts, summarise
from mountwright.output import FAULT, print_table, say

_TYPED_AS = {
    "share": "SHARE",
    "path": "PATH",
    "source": "--from",
    "former_name": "--former-name",
    "replace": "--replace",
    "adopt": "--adopt",
}


@reaches_hosts
def restore(
    reach: Reach,
    share: Annotated[
        str | None,
        typer.Argument(metavar="[SHARE]", help="The share. Without PATH, its snapshots and backups are listed."),
    ] = None,
    path: Annotated[
        str | None, typer.Argument(metavar="[PATH]", help="The file or folder to restore. `.` is the whole share.")
    ] = None,
    source: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="WHERE",
            help="`snapshot`, `backup` or an ID from the list. By default, the newest that has PATH.",
        ),
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite files of the same name. Needs --from.")] = False,
    only_list: Annotated[
        bool, typer.Option("--list", help="Restore nothing, but list the snapshots and backups that have PATH.")
    ] = False,
    former_name: Annotated[
        str | None, typer.Option("--former-name", metavar="NAME", help="Read the backup of a renamed or removed share.")
    ] = None,
    adopt: Annotated[
        bool,
        typer.Option(
            "--adopt",
            help="Restore nothing, but accept the share as it is now, so that a backup that was held goes on.",
        ),
    ] = False,
    check: options.Check = False,
    diff: options.Diff = False,
) -> None:
    """List snapshots and backups, or restore from one.

    It restores a file, a folder or a whole share. Without --replace, what exists stays, and the copy is put beside it.
    """
    asked = {
        "share": share,
        # Ansible would take braces in a file's name for a template.
        "path_base64": None if path is None else base64.urlsafe_b64encode(os.fsencode(path)).decode(),
        "source": source,
        "former_name": former_name,
        "replace": replace,
        "list": only_list,
        "adopt": adopt,
    }
    reach.source.extra_vars.append(json.dumps({VARIABLE: asked}))
    reach.typed_as |= {f"{VARIABLE}.{key}": typed for key, typed in _TYPED_AS.items()}
    planned = reach.source.plan()
    order = planned.restore(planned.hosts_within(None))
    limit = ",".join(order["shares"] if order else ()) or None
    reach.check(limit, "restore", planned)
    is_listing = only_list or (path is None and not adopt)
    outcome = reach.run("restore", limit, *flags({"--check": check, "--diff": diff}), quiet=is_listing)
    points: list[Point] = sorted((row for _, row in outcome.measured), key=lambda each: (each["share"], -each["time"]))
    if reach.as_json:
        dated = [{**each, "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(each["time"]))} for each in points]
        answer(outcome.as_json() | {"points": dated}, reach.problems)
    else:
        print_table("What can be restored", ["Share", "Kind", "ID", "Time", "Note"], map(_row, points))
        summarise("note", outcome.warnings, "yellow")
        summarise("failed", outcome.failures, "red")
        if outcome.ok and not is_listing:
            say(f"{'Would change' if check else 'Changes'}: {len(outcome.changes)}.", "bold")
        elif outcome.ok and not points:
            say("There is no such snapshot or backup.", "yellow")
    if not outcome.ok:
        raise typer.Exit(FAULT)


def _row(point: Point) -> list[str]:
    when = time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(point["time"]))
    return [point["share"], point["kind"], point["id"], when, "" if point["complete"] else "incomplete"]
