"""Checks of one run rather than of the inventory: whom it would contact, what it needs, and what it may do."""

import re
from collections.abc import Iterable, Mapping
from itertools import chain

from ...module_utils.backup.places import server_of
from ...module_utils.core.plan.lab import Plan
from ..core.problems import Problems, show, suggest
from ..lab import Lab
from ..switches.enterprise import collection, pins
from ..systems import SYSTEMS

_EXAMPLE = re.compile(r"(^|\.)example(\.com|\.net|\.org)?\.?$", re.IGNORECASE)


def is_example(name: str) -> bool:
    return bool(_EXAMPLE.search(name))


def refuse_examples(lab: Lab, plan: Plan, hosts: Iterable[str], problems: Problems) -> None:
    reason = "a name under .example is never contacted"
    fix = "Edit the inventory to name your own hosts, or try it as it is with `mountwright rehearse`."
    servers = {
        "lab_people.directory": plan["directory"]["servers"] if plan["directory"] else [],
        "lab_kerberos": plan["kerberos"]["kdcs"] if plan["kerberos"] else [],
    }
    for path, names in servers.items():
        for name in names:
            if is_example(re.sub(r":\d+$", "", name)):
                problems.error(path, reason, fix, found=name)
    for host in hosts:
        if host not in plan["hosts"] and host not in plan["switches"]:
            continue
        if is_example(address := lab.declared.addresses.get(host, host)):
            problems.error("ansible_host", reason, fix, found="*." + address.partition(".")[2], host=host)
        if host not in plan["hosts"]:
            continue
        if (backup := plan["hosts"][host]["backup"]) and _EXAMPLE.search(server_of(backup["target"])):
            problems.error("lab_backup.repository", reason, fix, found=server_of(backup["target"]), host=host)
        for mount in plan["hosts"][host]["mounts"]:
            if is_example(mount["source"].partition(":")[0]):
                problems.error(f"lab_shares.{mount['share']}.source", reason, fix, found=mount["source"], host=host)


def consented(extra_vars: Mapping[str, object], variable: str) -> list[str]:
    """The things that this run's extra vars name: a list, or text with commas."""
    value = extra_vars.get(variable) or []
    items = value if isinstance(value, list | tuple) else str(value).split(",")
    return [str(item).strip() for item in items if str(item).strip()]


def _owners(plan: Plan) -> dict[str, list[str]]:
    """The servers that have each disk, by its name and by HOST:NAME."""
    owners: dict[str, list[str]] = {}
    raw = {host: disks for system in SYSTEMS for host, disks in system.raw_disks(plan).items()}
    for host, planned in plan["hosts"].items():
        volumes = chain(planned["volumes"].values(), planned["drives"].values())
        formatted = [disk for volume in volumes for disk in (*volume["disks"], *volume["spares"], volume["device"])]
        for disk in filter(None, [*formatted, *raw.get(host, ())]):
            owners.setdefault(disk, []).append(host)
            owners[f"{host}:{disk}"] = [host]
    return owners


def _owner(plan: Plan, disk: str, variable: str, fix: str, problems: Problems) -> str | None:
    owners = _owners(plan)
    if disk not in owners:
        problems.error(variable, "name one disk exactly as the inventory does", fix, found=disk)
    elif len(owners[disk]) > 1:
        fix = f"Put the server in front, as in {show(f'{owners[disk][0]}:{disk}')}."
        problems.error(variable, "several servers have a disk of this name", fix, found=disk)
    else:
        return owners[disk][0]
    return None


def check_erase_consent(plan: Plan, named: list[str], problems: Problems) -> None:
    for disk in named:
        fix = suggest(disk, (name for name in _owners(plan) if name.startswith("/")), "Remove it.")
        _owner(plan, disk, "lab_erase", fix, problems)


def check_force_consent(plan: Plan, named: list[str], problems: Problems) -> None:
    servers: dict[str, list[str]] = {}
    for host, planned in plan["hosts"].items():
        for name, volume in planned["volumes"].items():
            if volume["raid"] in (5, 6):
                servers.setdefault(name, []).append(host)
                servers[f"{host}:{name}"] = [host]
    for name in named:
        if name not in servers:
            fix = suggest(name, servers, "Remove it.")
            problems.error("lab_force_start", "consent names one volume on RAID 5 or 6", fix, found=name)
        elif len(servers[name]) > 1:
            fix = f"Put the server in front, as in {show(f'{servers[name][0]}:{name}')}."
            problems.error("lab_force_start", "several servers have a volume of this name", fix, found=name)


def find_new_disk(plan: Plan, named: list[str], problems: Problems) -> dict[str, str]:
    """The `host` and `path` of the disk that is to replace a failed one; nothing if it cannot."""
    if len(named) != 1:
        problems.error(
            "lab_new_disk", "a run takes exactly one disk", "Name it with -e lab_new_disk=DISK.", found=named
        )
        return {}
    fix = "First put it in the place of the failed one, in the volume's `disks`."
    if plan["ceph"]:
        fix += " For a drive of Ceph, see docs/ceph-cluster.md."
    if not (host := _owner(plan, named[0], "lab_new_disk", fix, problems)):
        return {}
    path, planned = named[0].removeprefix(f"{host}:"), plan["hosts"][host]
    for pool in planned["lustre"]["pools"] if planned["lustre"] else ():
        if any(path in vdev["disks"] for vdev in pool["vdevs"]):
            return {"host": host, "path": path, "pool": pool["name"]}
        if path in pool["spares"]:
            problems.error("lab_new_disk", "this is a spare of a Lustre target", "Run `mountwright apply`.", found=path)
            return {}
    if any(path in volume["disks"] + volume["spares"] and volume["raid"] for volume in planned["volumes"].values()):
        return {"host": host, "path": path}
    if any(path == drive["device"] for drive in planned["drives"].values()):
        fix = f"Run `mountwright apply --erase {named[0]}`; see docs/runbook.md."
        problems.error("lab_new_disk", "this is a drive of MinIO or the archive, in no array", fix, found=path)
    elif users := [system for system in SYSTEMS if path in system.raw_disks(plan).get(host, ())]:
        fix = f"Replace it as docs/{users[0].name}.md says."
        problems.error("lab_new_disk", f"this is a disk of {users[0].title}, in no array", fix, found=path)
    elif system := next((each for each in SYSTEMS if path in each.raw_disks(plan).get(host, ())), None):
        fix = f"Take the failed one out as docs/{system.name}.md says, and run `mountwright apply`."
        problems.error("lab_new_disk", f"this is a drive of {system.title}, in no array", fix, found=path)
    else:
        fix = "Use its controller's own tool, or restore from a backup."
        problems.error("lab_new_disk", "its volume has no redundancy that md could rebuild from", fix, found=path)
    return {}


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


def _is_enterprise(plan: Plan, host: str) -> bool:
    return host in plan["switches"] and plan["switches"][host]["os"] == "enterprise"


def check_certificate_consent(plan: Plan, named: list[str], problems: Problems) -> None:
    for consent in named:
        switch, _, fingerprint = consent.partition(":")
        if not _is_enterprise(plan, switch) or not pins.is_fingerprint(fingerprint):
            reason = "consent names one Enterprise switch and the whole SHA-256 fingerprint of its certificate"
            problems.error("lab_certificate", reason, "Write SWITCH:FINGERPRINT, as the refusal does.", found=consent)


def require_dell_collection(plan: Plan, hosts: Iterable[str], problems: Problems) -> None:
    dells = [host for host in hosts if _is_enterprise(plan, host)]
    if dells and (missing := collection.what_is_missing()):
        problems.error("lab_switch.os", missing, collection.FIX, host=dells[0])
