from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypedDict

import typer

from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.lab import Plan
from ansible_collections.mountwright.storage.plugins.module_utils.core.results import HostStatus
from ansible_collections.mountwright.storage.plugins.plugin_utils.core.problems import some
from mountwright import options
from mountwright.answers import answer
from mountwright.commands.remote import Reach, reaches_hosts, summarise
from mountwright.output import FAULT, print_sections, say
from mountwright.report import status as tables
from mountwright.results import Failure, Message, Outcome

_LISTS = ("checks", "links", "mounts", "volumes", *tables.SYSTEM_NAMES, "campus")


class Finding(TypedDict):
    status: str
    detail: str


class Duplicate(TypedDict):
    what: str
    hosts: list[str]


@dataclass
class Host:
    state: str
    findings: list[Finding]
    """The checks that are not `ok`, or why the host was not reached."""
    seen: HostStatus | None = None

    def as_json(self) -> dict[str, object]:
        if self.seen:
            return {"state": self.state, **self.seen}
        return {"state": self.state, "kernel": None, **{name: [] for name in _LISTS}, "notes": self.findings}


@reaches_hosts
def status(reach: Reach, limit: options.Limit = None) -> None:
    """Show the servers and desktops on one screen.

    It changes no configuration.
    """
    planned = reach.check(limit, "status")
    names = [name for name in planned.hosts_within(limit) if name in planned.plan["hosts"]]
    outcome = reach.run("status", limit, "--skip-tags=show", quiet=True)
    hosts = {name: _host(name, planned.plan["hosts"][name]["retired"], outcome) for name in sorted(names)}
    clones = duplicates({name: host.seen for name, host in hosts.items() if host.seen})
    is_fine = outcome.ok and not any(host.state == "fault" for host in hosts.values())
    unprotected = without_backup(planned.plan, list(planned.lab.shares) if planned.lab else [])
    if reach.as_json:
        shown = {name: host.as_json() for name, host in hosts.items()}
        found = {"ok": is_fine, "hosts": shown, "duplicates": clones, "failures": outcome.failures}
        answer(found | {"without_backup": unprotected}, reach.problems)
    else:
        _print(hosts, clones, outcome.failures)
        if not planned.plan["backup"]:
            say("This lab has no backup, so what its disks lose is gone. See docs/backup.md.", "yellow")
        elif unprotected:
            say(f"These shares have no backup: {some(unprotected, 16)}.", "yellow")
    if not is_fine:
        raise typer.Exit(FAULT)


def without_backup(plan: Plan, shares: list[str]) -> list[str]:
    return list(plan["backup"]["left_out"]) if plan["backup"] else shares


def _host(name: str, is_retired: bool, outcome: Outcome) -> Host:
    if seen := outcome.status.get(name):
        findings = [
            Finding(status=each["status"], detail=f"{each['check']} {each['subject']}: {each['detail']}")
            for each in seen["checks"]
            if each["status"] != "ok"
        ]
        statuses = {each["status"] for each in findings}
        state = next((word for word in ("fault", "warning") if word in statuses), "ok")
        return Host("retired" if is_retired else state, findings, seen)
    if any(check["host"] == name and check["status"] == "off" for check in outcome.checks):
        return Host("retired" if is_retired else "off", [])
    reasons = [each["message"] for each in outcome.failures if each["host"] == name]
    return Host("unreachable", [Finding(status="fault", detail=reason) for reason in reasons])


def duplicates(hosts: dict[str, HostStatus]) -> list[Duplicate]:
    holders: dict[tuple[str, str], list[str]] = {}
    for name, host in hosts.items():
        for what, values in (("machine ID", [host["machine_id"]]), ("SSH host key", host["host_keys"])):
            for value in filter(None, values):
                holders.setdefault((what, value), []).append(name)
    shared = {(what, tuple(names)) for (what, _), names in holders.items() if len(names) > 1}
    return [{"what": what, "hosts": list(names)} for what, names in sorted(shared)]


def _findings(hosts: dict[str, Host], status: str) -> Iterator[Message]:
    for name, host in hosts.items():
        for each in host.findings:
            if each["status"] == status and host.state != "retired":
                yield {"host": name, "message": each["detail"]}


def _print(hosts: dict[str, Host], clones: list[Duplicate], failures: list[Failure]) -> None:
    states = {name: host.state for name, host in hosts.items()}
    print_sections(tables.sections(states, {name: host.seen for name, host in hosts.items() if host.seen}))
    for word, style in (("unchecked", "cyan"), ("warning", "yellow"), ("fault", "red")):
        summarise(word, _findings(hosts, word), style)
    # Why a host is unreachable is among the faults above.
    summarise("failed", [each for each in failures if states.get(each["host"]) != "unreachable"], "red")
    for each in clones:
        say(
            f"{some(each['hosts'], 200)} share one {each['what']}. Run `rejoin HOST --new-identity` on each.",
            "yellow",
        )
