"""Checks of one run rather than of the inventory: whom it would contact, what it needs, and what it may do."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from .enterprise import collection
from .lab import Lab
from .planner import Plan
from .problems import Problems, show, suggest

_EXAMPLE = re.compile(r"(^|\.)example(\.com|\.net|\.org)?\.?$", re.IGNORECASE)


def refuse_examples(lab: Lab, plan: Plan, hosts: Iterable[str], problems: Problems) -> None:
    reason = "a name under .example is never contacted"
    fix = "Edit the inventory to name your own hosts, or try it as it is with `mountwright rehearse`."
    for path, names in (
        ("lab_people.directory", plan["directory"].get("servers")),
        ("lab_kerberos", plan["kerberos"].get("kdcs")),
    ):
        for name in (name for name in names or () if _EXAMPLE.search(re.sub(r":\d+$", "", name))):
            problems.error(path, reason, fix, found=name)
    for host in hosts:
        if host not in plan["hosts"] and host not in plan["switches"]:
            continue
        if _EXAMPLE.search(address := lab.declared.addresses.get(host, host)):
            problems.error("ansible_host", reason, fix, found="*." + address.partition(".")[2], host=host)
        for mount in plan["hosts"].get(host, {}).get("mounts", ()):
            if _EXAMPLE.search(mount["source"].partition(":")[0]):
                problems.error(f"lab_shares.{mount['share']}.source", reason, fix, found=mount["source"], host=host)


def consented(extra_vars: Mapping[str, Any], variable: str) -> list[str]:
    """The things that this run's extra vars name: a list, or text with commas."""
    value = extra_vars.get(variable) or []
    items = value if isinstance(value, list | tuple) else str(value).split(",")
    return [str(item).strip() for item in items if str(item).strip()]


def check_erase_consent(plan: Plan, named: list[str], problems: Problems) -> None:
    owners: dict[str, list[str]] = {}
    for host, planned in plan["hosts"].items():
        for volume in (planned["volumes"] | planned["drives"]).values():
            for disk in filter(None, [*volume["disks"], volume["device"]]):
                owners.setdefault(disk, []).append(host)
                owners[f"{host}:{disk}"] = [host]
    for disk in named:
        if disk not in owners:
            fix = suggest(disk, (name for name in owners if name.startswith("/")), "Remove it.")
            problems.error("lab_erase", "consent names one disk exactly as the inventory does", fix, found=disk)
        elif len(owners[disk]) > 1:
            fix = f"Put the server in front, as in {show(f'{owners[disk][0]}:{disk}')}."
            problems.error("lab_erase", "several servers have a disk of this name", fix, found=disk)


def check_switch_consent(plan: Plan, cages: list[str], reboots: list[str], problems: Problems) -> None:
    for cage in cages:
        switch, _, number = cage.partition(":")
        if switch not in plan["switches"] or not re.fullmatch(r"0|[1-9][0-9]{0,2}", number):
            fix = f"Write it like {next(iter(plan['switches']), 'core')}:1."
            problems.error("lab_disrupt", "consent names one switch and one whole cage", fix, found=cage)
    for switch in reboots:
        if switch not in plan["switches"]:
            fix = suggest(switch, plan["switches"], "Remove it.")
            problems.error("lab_reboot", "consent names one switch", fix, found=switch)


def require_dell_collection(plan: Plan, hosts: Iterable[str], problems: Problems) -> None:
    dells = [host for host in hosts if plan["switches"].get(host, {}).get("os") == "enterprise"]
    if dells and (missing := collection.what_is_missing()):
        problems.error("lab_switch.os", missing, collection.FIX, host=dells[0])
