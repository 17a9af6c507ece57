import json
from typing import Annotated

import typer

from ansible_collections.mountwright.storage.plugins.module_utils.core.history import Checkout, PastRun
from ansible_collections.mountwright.storage.plugins.plugin_utils.core.problems import some
from mountwright.answers import answer
from mountwright.commands.named_hosts import hosts_named
from mountwright.commands.remote import Reach, reaches_hosts, summarise
from mountwright.output import FAULT, note, print_table, say


class KeptRun(PastRun):
    kept_on: str


class HostRun(KeptRun):
    host: str


@reaches_hosts
def history(
    reach: Reach,
    hosts: Annotated[
        list[str] | None,
        typer.Argument(metavar="[HOST...]", help="Hosts, groups or Ansible's patterns. By default, all."),
    ] = None,
    last: Annotated[
        int, typer.Option("--last", "-n", min=1, metavar="N", help="List the last N runs of each host.")
    ] = 10,
) -> None:
    """Show the changes that earlier runs made to each host.

    Each run is listed with who started it, when, and from which commit of the inventory. It changes nothing.
    """
    planned = reach.source.plan()
    known = [*planned.plan["hosts"], *planned.plan["switches"]]
    named = hosts_named(planned, hosts, "HOST", known, "server, client or switch", with_retired=True)
    reach.check(limit := ",".join(named) or None, "status", planned)
    outcome = reach.run("history", limit, f"--extra-vars={json.dumps({'mountwright_last_runs': last})}", quiet=True)
    measured: list[tuple[str, KeptRun]] = outcome.measured
    runs: list[HostRun] = [{"host": host, **run} for host, run in measured]
    runs.sort(key=lambda run: (run["changes"][0]["time"], run["host"]))
    off = sorted({check["host"] for check in outcome.checks if check["status"] == "off"})
    if reach.as_json:
        answer(outcome.verdict() | {"runs": runs, "off": off}, reach.problems)
    else:
        _print(runs)
        if off:
            note(f"Not read, since they are switched off: {some(off)}.", "cyan")
    summarise("warning", outcome.warnings, "yellow", note)
    summarise("failed", outcome.failures, "red", note)
    if not outcome.ok:
        raise typer.Exit(FAULT)


def _print(runs: list[HostRun]) -> None:
    """One table for each run, across its hosts."""
    by_id: dict[str, list[HostRun]] = {}
    for run in runs:
        by_id.setdefault(run["id"], []).append(run)
    for parts in by_id.values():
        say(_heading(parts[0]), "bold")
        rows = [
            [entry["time"], part["host"], entry["change"], entry["state"]]
            for part in parts
            for entry in part["changes"]
        ]
        print_table("", ["Time", "Host", "Change", "State"], sorted(rows, key=lambda row: row[0]))
    if not runs:
        say("No change is on record.")


def _heading(run: HostRun) -> str:
    words = list(run["playbooks"])
    words += [f"--limit {run['limit']}"] if run["limit"] else []
    words += [f"--tags {','.join(run['tags'])}"] if run["tags"] else []
    words += [f"-e {name}=..." for name in run["extra_vars"]]
    sources = " and ".join(map(_source, run["inventories"])) or "no inventory file"
    return f"{run['user']} on {run['controller']} ran {' '.join(words)}, from {sources}"


def _source(checkout: Checkout) -> str:
    if not checkout["commit"]:
        return f"{checkout['path']} (not in git)"
    return f"{checkout['path']} at {checkout['commit'][:12]}{' with uncommitted edits' if checkout['dirty'] else ''}"
