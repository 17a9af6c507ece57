"""Reboot hosts in a safe order."""

import json
import re
from collections.abc import Iterator
from typing import Annotated

import typer

from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.lab import Plan
from ansible_collections.mountwright.storage.plugins.plugin_utils.core.problems import some
from ansible_collections.mountwright.storage.plugins.plugin_utils.reboot.turns import Row
from mountwright import options
from mountwright.answers import answer, require_plan
from mountwright.commands.confirmation import confirm, must_ask
from mountwright.commands.named_hosts import hosts_named
from mountwright.commands.remote import Reach, flags, reaches_hosts, summarise
from mountwright.output import FAULT, print_checks, print_table, say
from mountwright.results import Outcome

# As playbooks/reboot.yml names them.
_WAIT_TASK, _REFUSAL_TASK, _OLD_FAULT_TASK = (
    "The host reboots and answers again",
    "The host was not refused",
    "The host has no fault from before",
)


@reaches_hosts
def reboot(
    reach: Reach,
    hosts: options.Hosts,
    end_jobs: Annotated[
        list[str] | None, typer.Option(metavar="HOST", help="Reboot this host even if that ends logins and jobs.")
    ] = None,
    outage: Annotated[
        list[str] | None,
        typer.Option(metavar="HOST", help="Reboot this server even if its storage system stops meanwhile."),
    ] = None,
    at_once: Annotated[
        int, typer.Option(min=1, metavar="N", help="How many desktops may be down at the same time.")
    ] = 10,
    wait: Annotated[int, typer.Option(min=1, metavar="MINUTES", help="How long a host may take to come back.")] = 20,
    again_after: Annotated[
        int,
        typer.Option(
            min=0,
            metavar="HOURS",
            help="Skip a host that this command rebooted within this time, unless a new update needs a reboot.",
        ),
    ] = 168,
    yes: options.Yes = False,
    check: options.Check = False,
    diff: options.Diff = False,
) -> None:
    """Reboot hosts in a safe order, and verify each.

    It shows the order, and asks. It refuses a host that is in use, or whose reboot would put data at risk.
    """
    planned = reach.source.plan()
    named = hosts_named(planned, hosts, "HOST", list(planned.plan["hosts"]), "server or client")
    settings = {
        "lab_end_jobs": hosts_named(planned, end_jobs, "--end-jobs", named, "host in this run") if named else [],
        "lab_outage": hosts_named(planned, outage, "--outage", named, "host in this run") if named else [],
        "lab_at_once": at_once,
        "lab_wait": wait,
        "lab_again_after": again_after,
    }
    reach.source.extra_vars.append(json.dumps(settings))
    asks = must_ask(planned.problems, yes=yes, check=check, as_json=reach.as_json)
    if not named:
        require_plan(planned, reach.as_json, "reboot")
    reach.check(",".join(named), "reboot", planned)

    is_preview = check or asks
    outcome = reach.run("reboot", ",".join(named), *flags({"--check": is_preview, "--diff": diff}))
    rows: list[Row] = [row for _, row in outcome.measured]
    if not reach.as_json:
        _print_turns(rows, planned.plan)
    if asks and (agreed := [row["host"] for row in rows if row["turn"]]):
        if due := [row["host"] for row in rows if row["turn"] and not row["is_finished"]]:
            confirm(f"Reboot {some(due, 200)}?")
        outcome, is_preview = _run_agreed(reach, agreed, outcome), False
    _finish(reach, outcome, rows, is_preview)


def _run_agreed(reach: Reach, agreed: list[str], preview: Outcome) -> Outcome:
    """A host that was shown as refused stays so, even if it has become free."""
    outcome = reach.run("reboot", ",".join(agreed))
    outcome.failures += preview.failures
    outcome.checks += preview.checks
    outcome.ok &= preview.ok
    return outcome


def _state(row: Row, outcome: Outcome, is_preview: bool) -> str:
    failed = {each["task"] for each in outcome.failures if each["host"] == row["host"]} - {_OLD_FAULT_TASK}
    if row["obstacles"] or _REFUSAL_TASK in failed:
        return "refused"
    if failed:
        return "failed"
    if row["is_finished"]:
        return "finished"
    is_verified = any(each["host"] == row["host"] and each["status"] != "off" for each in outcome.checks)
    return "rebooted" if is_verified and not is_preview else "due"


def _finish(reach: Reach, outcome: Outcome, rows: list[Row], is_preview: bool) -> None:
    for failure in outcome.failures:
        if failure["task"] == _WAIT_TASK:
            fix = "Look at its screen. The hosts after it were not rebooted. Run the same command again to go on."
            failure["message"] = f"It did not come back ({failure['message']}). {fix}"
    states = {row["host"]: _state(row, outcome, is_preview) for row in rows}
    if reach.as_json:
        shown = [{**row, "state": states[row["host"]]} for row in rows]
        answer({**outcome.as_json(), "hosts": shown}, reach.problems)
    else:
        print_checks(each for each in outcome.checks if each["status"] != "ok")
        summarise("warning", outcome.warnings, "yellow")
        summarise("failed", outcome.failures, "red")
        headings = {
            "rebooted": "Rebooted and verified",
            "finished": "Skipped, since they were rebooted recently (see --again-after)",
            "due": "Would reboot" if is_preview else "Still to reboot",
            "refused": "Refused",
            "failed": "Failed",
        }
        for state, heading in headings.items():
            if hosts := [host for host in states if states[host] == state]:
                say(f"{heading}: {some(hosts, 200)}.", "bold" if outcome.ok else "bold red")
    if not outcome.ok:
        raise typer.Exit(FAULT)


def _print_turns(rows: list[Row], plan: Plan) -> None:
    print_table("Who and what is affected", ["Host", "Kind", "Subject", "Detail"], _findings(rows, plan))
    print_table("Order", ["Turn", "Host", "Kernel", "Next kernel", "Step"], map(_turn, rows))


def _findings(rows: list[Row], plan: Plan) -> Iterator[list[str]]:
    """A server knows its clients only by address."""
    names = {link["address"].partition("/")[0]: name for name, own in plan["hosts"].items() for link in own["links"]}
    for row in rows:
        for each in row["findings"]:
            detail = re.sub(r"\d+(\.\d+){3}", lambda address: names.get(address[0], address[0]), each["detail"])
            yield [row["host"], each["weight"], each["subject"], detail]


def _turn(row: Row) -> list[object]:
    step = "refused" if row["obstacles"] else "verify only" if row["is_finished"] else "reboot"
    new = "" if row["next_kernel"] == row["kernel"] else row["next_kernel"]
    return [row["turn"] or "", row["host"], row["kernel"], new, step]
