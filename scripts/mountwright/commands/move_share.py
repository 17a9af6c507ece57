import json
import re
from typing import Annotated, Any

import typer

from ansible_collections.mountwright.storage.plugins.module_utils.disks.capacity import shown
from ansible_collections.mountwright.storage.plugins.plugin_utils.changes.moving import VARIABLE
from ansible_collections.mountwright.storage.plugins.plugin_utils.core.problems import suggest
from mountwright import options
from mountwright.answers import answer, refuse
from mountwright.commands.confirmation import confirm, must_ask
from mountwright.commands.remote import Reach, finish, flags, reaches_hosts, summarise
from mountwright.output import FAULT, note, print_table, say
from mountwright.results import Outcome

_WEEK_MINUTES = 10080


@reaches_hosts
def move_share(
    reach: Reach,
    share: Annotated[str, typer.Argument(metavar="SHARE", help="The share's name in the inventory.")],
    copy_only: Annotated[
        bool, typer.Option("--copy-only", help="Only copy the files ahead of the move. No desktop is paused.")
    ] = False,
    wait: Annotated[
        int,
        typer.Option(
            metavar="MINUTES",
            min=0,
            max=_WEEK_MINUTES,
            help="How long to wait for programs to close the share's files.",
        ),
    ] = 0,
    max_pause: Annotated[
        int,
        typer.Option(
            metavar="MINUTES",
            min=1,
            max=_WEEK_MINUTES,
            help="Call the move off if the last pass, for which desktops pause, takes longer.",
        ),
    ] = 30,
    drop_attributes: Annotated[
        bool, typer.Option("--drop-attributes", help="Move to BeeGFS without ACLs and extended attributes.")
    ] = False,
    list_old: Annotated[
        bool, typer.Option("--list-old", help="Do not move, but list the old copies that earlier moves left.")
    ] = False,
    remove_old: Annotated[
        str | None, typer.Option("--remove-old", metavar="NAME", help="Do not move, but delete this old copy for good.")
    ] = None,
    yes: options.Yes = False,
    check: options.Check = False,
    diff: options.Diff = False,
) -> None:
    """Move a share while people work.

    First give the share its new server, volume or type in the inventory. It shows the move, and asks.
    """
    if not re.fullmatch(r"[\w.-]+", share):
        refuse("SHARE", "this cannot be a share's name", "Name it as the inventory does.", reach.as_json, found=share)
    if list_old and remove_old is not None:
        refuse("--list-old", "it cannot go with --remove-old", "Choose one.", reach.as_json)
    arguments = flags({"--check": check, "--diff": diff})
    if list_old or remove_old is not None:
        _old_copies(reach, share, remove_old, arguments)
        return
    asked = {"share": share, "wait": wait, "max_pause": max_pause, "drop_attributes": drop_attributes}
    reach.source.extra_vars.append(json.dumps({VARIABLE: asked}))
    planned = reach.source.plan()
    if planned.lab and share not in planned.lab.shares:
        planned.problems.error("SHARE", "there is no such share", suggest(share, planned.lab.shares), found=share)
    asks = must_ask(planned.problems, yes=yes, check=check, as_json=reach.as_json)
    reach.check(None, planned=planned)
    if asks:
        _ask(reach, "Copy it?" if copy_only else "Move it?")
    outcome = reach.run("copy_share" if check or copy_only else "move_share", None, *arguments)
    if not (check or outcome.ok):
        _give_back(reach, outcome)
    if not reach.as_json:
        _describe(outcome)
        _show_old_copies(outcome)
    size = _row(outcome, "files")
    fields = {"route": _row(outcome, "route").get("route"), "size_bytes": size.get("bytes"), "files": size.get("files")}
    finish(outcome, reach, "Would change" if check else "Changes", fields | {"old_copies": _kept(outcome)})


def _row(outcome: Outcome, key: str) -> dict[str, Any]:
    return next((row for _, row in outcome.measured if key in row), {})


def _describe(outcome: Outcome) -> None:
    if route := _row(outcome, "route").get("route"):
        old, new = (f"{end['path']} on {end['host']}" for end in (route["source"], route["target"]))
        size = f" ({shown(found['bytes'])} in {found['files']:,} files)" if (found := _row(outcome, "files")) else ""
        new = "BeeGFS" if route["to_beegfs"] else "CephFS" if route["to_cephfs"] else new
        say(f"Share {route['share']}{size}: from {old} to {new}.")
    elif _row(outcome, "route"):
        say("The share is already where the inventory puts it.")


def _ask(reach: Reach, question: str) -> None:
    preview = reach.run("copy_share", None, "--check", quiet=True)
    _describe(preview)
    summarise("note", preview.warnings, "yellow")
    summarise("failed", preview.failures, "red")
    if not preview.ok:
        raise typer.Exit(FAULT)
    confirm(question)


def _give_back(reach: Reach, outcome: Outcome) -> None:
    """After Ctrl-C or a lost host, the playbook has had no chance to."""
    has_closed = any(each["task"] == "End the run" for each in outcome.failures) and not _is_stuck(outcome)
    if has_closed or not _row(outcome, "route"):
        return
    note("Making sure that no desktop stays paused.", "yellow")
    after = [reach.run("abort_move", None, quiet=True)]
    if _is_stuck(after[0]):
        note("The share has left its old place, so the move is finished instead.", "yellow")
        after.append(reach.run("move_share", None))
    for each in after:
        outcome.changes += each.changes
        outcome.failures += [failure for failure in each.failures if failure not in outcome.failures]
        outcome.measured += each.measured


def _is_stuck(outcome: Outcome) -> bool:
    """Whether clients wait for a share that its old server can no longer give back."""
    latest = {host: row for host, row in outcome.measured if "is_paused" in row}.values()
    return any(row["is_paused"] for row in latest) and not any(row["is_unmoved"] for row in latest)


def _kept(outcome: Outcome) -> list[dict[str, str]]:
    rows = [(host, row["path"]) for host, row in outcome.measured if "path" in row]
    return [{"host": host, "name": path.rpartition("/")[2], "path": path} for host, path in rows]


def _show_old_copies(outcome: Outcome) -> None:
    rows = [list(each.values()) for each in _kept(outcome)]
    print_table("Old copies, kept until --remove-old NAME", ["Server", "Name", "Folder"], rows)


def _old_copies(reach: Reach, share: str, name: str | None, arguments: list[str]) -> None:
    if name is not None and not re.fullmatch(rf"{re.escape(share)}-\d{{8}}T\d{{6}}Z", name):
        refuse("--remove-old", f"this names no old copy of {share}", "See --list-old.", reach.as_json, found=name)
    reach.source.extra_vars.append(json.dumps({VARIABLE: {"share": share, "remove": name or ""}}))
    reach.check("nfs_servers", "verify")
    outcome = reach.run("old_copies", "nfs_servers", *arguments, quiet=name is None)
    if name and outcome.ok and not outcome.changes:
        message = f"No server has an old copy {name}, so nothing was removed."
        outcome.warnings.append({"host": "controller", "message": message})
    if reach.as_json:
        answer(outcome.as_json() | {"old_copies": _kept(outcome)}, reach.problems)
    else:
        _show_old_copies(outcome)
        summarise("note", outcome.warnings, "yellow")
        summarise("failed", outcome.failures, "red")
        say(f"Old copies: {len(_kept(outcome))}.", "bold")
    if not outcome.ok:
        raise typer.Exit(FAULT)
