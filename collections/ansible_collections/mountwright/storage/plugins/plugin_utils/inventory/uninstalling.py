"""Which hosts an uninstall takes, and that it leaves none of the rest without a server."""

from collections.abc import Iterator, Sequence
from typing import TypedDict

from ...module_utils.core.plan.lab import Plan
from ..core.problems import Problems, some, suggest
from ..lab import Lab
from ..systems import SYSTEMS

VARIABLE = "lab_uninstall"


class Order(TypedDict):
    hosts: list[str]
    waits_for: dict[str, list[str]]
    """By host, those that must have let go of it."""
    addresses: list[str]


def order_of(lab: Lab, plan: Plan, named: list[str], in_run: Sequence[str], problems: Problems) -> Order:
    if not named:
        problems.error(VARIABLE, "no host is named", f"Name each, as in -e {VARIABLE}=spark-01.")
    for host in named:
        if host not in plan["hosts"]:
            problems.error(VARIABLE, "there is no such server or client", suggest(host, plan["hosts"]), found=host)
        elif host not in in_run:
            problems.error("--limit", f"it leaves out {host}", "Remove it.")
    hosts = [host for host in named if host in plan["hosts"]]
    waits_for: dict[str, list[str]] = {host: [] for host in hosts}
    for host in hosts:
        for what, users in _needs(lab, plan, host):
            others = sorted({user for user in users if user != host and not plan["hosts"][user]["retired"]})
            waits_for[host] = sorted({*waits_for[host], *others})
            if staying := [user for user in others if user not in hosts]:
                fix = "Name them too, or first move that to another host in the inventory, and run `apply`."
                problems.error(VARIABLE, f"without it, {some(staying)} would lose {what}", fix, host=host)
    addresses = [link["address"].partition("/")[0] for host in hosts for link in plan["hosts"][host]["links"]]
    return {"hosts": hosts, "waits_for": waits_for, "addresses": addresses}


def _needs(lab: Lab, plan: Plan, host: str) -> Iterator[tuple[str, list[str]]]:
    """What others need of a host, and who they are."""
    everyone = plan["hosts"]
    served = {name for name, share in lab.shares.items() if share.server == host}
    yield "its shares", [name for name in everyone if served & {each["share"] for each in everyone[name]["mounts"]}]
    for system in SYSTEMS:
        members = [name for group in system.groups for name in lab.group(group)]
        if system.name != "nfs" and host in members:
            yield f"its part of {system.title}", [*members, *lab.group("clients")]
    for name, planned in everyone.items():
        for store in [*planned["volumes"].values(), *planned["drives"].values()]:
            if store["encryption"] and any(tang["host"] == host for tang in store["encryption"]["tang"]):
                yield "the Tang that unlocks its disks", [name]
    if plan["monitoring"] and plan["monitoring"]["server"] == host:
        yield "Prometheus and its alerts", list(everyone)
