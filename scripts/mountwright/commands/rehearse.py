import importlib.util
import json
import re
import shlex
import shutil
import sys
import tempfile
import time
from pathlib import Path
from typing import Annotated, TypedDict

import typer

from ansible_collections.mountwright.storage.plugins.plugin_utils.inventory.guards import require_dell_collection
from mountwright import options
from mountwright.answers import answer, refuse, require_plan
from mountwright.locations import cache
from mountwright.output import FAULT, note, print_checks, say
from mountwright.results import Check
from mountwright.twin.blueprint import Blueprint
from mountwright.twin.images import DEFAULT_IMAGE
from mountwright.twin.lifecycle import Twin, build_images
from mountwright.twin.scenario import run_scenario
from mountwright.twin.shrink import shrink
from mountwright.twin.tools import ProgramFailed, TwinError

_OLD_LOGS = 20


class Report(TypedDict):
    ok: bool
    error: str | None
    log: str | None
    """The file with all that a failed rehearsal printed."""
    ran: list[str]
    left_out: list[str]
    checks: list[Check]
    kept: dict[str, str] | None
    """Commands for a twin that stays up, by purpose."""


def rehearse(
    inventory: options.Sources = None,
    machines: Annotated[
        bool,
        typer.Option(
            "--machines",
            help="Use virtual machines, where disks and NFS work. Containers only get their files.",
        ),
    ] = False,
    drills: Annotated[
        bool,
        typer.Option("--drills", help="Break the twin in several ways, and recover from each. Implies --machines."),
    ] = False,
    image: Annotated[
        list[str] | None,
        typer.Option(
            metavar="IMAGE",
            help="The hosts' system: debian-12, debian-13 or an image in a registry. Several are used in turn.",
        ),
    ] = None,
    client_image: Annotated[
        str | None,
        typer.Option(
            metavar="IMAGE",
            help="Another image for the clients that serve nothing. With --machines, it may be debian-13-arm64.",
        ),
    ] = None,
    keep: Annotated[bool, typer.Option("--keep", help="Leave the twin running afterwards.")] = False,
    remove: Annotated[str | None, typer.Option(metavar="NAME", help="Remove a twin that was kept.")] = None,
    as_json: options.Json = False,
    extra_vars: options.ExtraVars = None,
    vault_ids: options.VaultIds = None,
    ask_vault: options.AskVault = False,
) -> None:
    """Try the inventory on a small copy of the lab.

    The copy, called a twin, runs on this machine in containers or virtual machines. None of the lab's hosts is
    contacted.
    """
    if remove is not None:
        _remove_kept(remove, as_json)
        return
    planned = options.inventory_options(inventory, extra_vars, vault_ids, ask_vault).plan()
    if planned.lab:
        require_dell_collection(planned.plan, planned.plan["switches"], planned.problems)
    lab, plan = require_plan(planned, as_json, "site")
    if not all(map(importlib.util.find_spec, ("molecule", "testinfra"))):
        refuse("rehearse", "Molecule is not installed", 'In a clone, run: pip install ".[rehearse]"', as_json)
    try:
        images = image or [DEFAULT_IMAGE]
        blueprint = shrink(lab, plan, machines or drills, images, client_image=client_image, for_drills=drills)
        if not blueprint.guests:
            refuse(
                "rehearse", "there is nothing to rehearse", "Add a server; BeeGFS and Lustre need --machines.", as_json
            )
        report = _rehearse(blueprint, keep, drills)
    except TwinError as error:
        report = _not_begun(error)
    if as_json:
        answer(report, planned.problems)
    else:
        _print_report(report)
    if not report["ok"]:
        raise typer.Exit(FAULT)


def _not_begun(error: TwinError) -> Report:
    log = None
    if isinstance(error, ProgramFailed):
        (path := _new_log("image")).write_text(error.said, encoding="utf-8")
        log = str(path)
    return {"ok": False, "error": str(error), "log": log, "ran": [], "left_out": [], "checks": [], "kept": None}


def _rehearse(blueprint: Blueprint, keep: bool, drills: bool) -> Report:
    build_images(blueprint, note)
    (cache() / "twins").mkdir(parents=True, exist_ok=True)
    twin = Twin(Path(tempfile.mkdtemp(dir=cache() / "twins", prefix="twin-")))
    log, kept = _new_log(twin.home.name), False
    try:
        with tempfile.NamedTemporaryFile(prefix="mountwright-") as results, log.open("w", encoding="utf-8") as lines:
            error = run_scenario("drills" if drills else "rehearsal", twin, blueprint, keep, Path(results.name), lines)
            checks: list[Check] = json.loads(results.read() or "[]")
        error = error or (None if checks else "Molecule ended without an error, but nothing was checked.")
        kept = keep and twin.inventory.exists()
        if not error:
            log.unlink()
        return {
            "ok": error is None,
            "error": error,
            "log": str(log) if error else None,
            "ran": [] if error else _what_ran(blueprint, checks if drills else None),
            "left_out": blueprint.left_out,
            "checks": checks,
            "kept": _how_to_use(twin, blueprint) if kept else None,
        }
    finally:
        if not kept:
            _remove(twin)


def _new_log(name: str) -> Path:
    folder = cache() / "logs"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for old in sorted(folder.glob("*.log"))[:-_OLD_LOGS]:
        old.unlink(missing_ok=True)
    return folder / f"{time.strftime('%Y-%m-%dT%H%M%S')}-{name}.log"


def _what_ran(blueprint: Blueprint, drills: list[Check] | None) -> list[str]:
    guests = ", ".join(f"{guest.name} ({guest.image})" for guest in blueprint.guests)
    tools = {"enterprise": "Dell's modules", "community": "our community module"}
    ran = [f"{tools[switch.os]}, against a stand-in for {switch.name}" for switch in blueprint.switches]
    if not blueprint.machines:
        if any(guest.drive_folders for guest in blueprint.guests):
            ran.append("the services of hosts with lab_drives, as verified, on folders in place of disks")
        if not all(guest.wires for guest in blueprint.guests):
            ran.append("packages and config files, staged and not verified")
        return [f"site.yml in containers, twice: {guests}", *ran]
    kernel = "the kernel's own networking, storage and mounts, as verified"
    if drills is not None:
        done = sum(drill["status"] == "ok" for drill in drills)
        return [f"{done} of {len(drills)} drills in virtual machines: {guests}", kernel, *ran]
    return [f"site.yml in virtual machines, twice: {guests}", kernel, *ran]


def _how_to_use(twin: Twin, blueprint: Blueprint) -> dict[str, str]:
    command = str(Path(sys.executable).with_name("mountwright"))
    return {
        "log_in": shlex.join(["ssh", "-F", str(twin.ssh_config), blueprint.guests[-1].name]),
        "verify": shlex.join([command, "verify", "-i", str(twin.inventory)]),
        "remove": shlex.join([command, "rehearse", "--remove", twin.home.name]),
    }


def _print_report(report: Report) -> None:
    if not report["ok"]:
        say(f"The rehearsal failed.\n{report['error']}", "red")
    print_checks([check for check in report["checks"] if report["ok"] or check["status"] != "ok"])
    for heading, items in (("Ran for real", report["ran"]), ("Left out", report["left_out"])):
        if items and report["ok"]:
            say("\n  - ".join([f"{heading}:", *items]))
    for purpose, command in (report["kept"] or {}).items():
        say(f"To {purpose.replace('_', ' ')}: {command}")
    if report["ok"]:
        say("The rehearsal passed.", "bold green")
    elif report["log"]:
        say(f"The whole log is in {report['log']}")


def _remove_kept(name: str, as_json: bool) -> None:
    home = cache() / "twins" / name
    if not re.fullmatch(r"twin-\w+", name) or not home.is_dir():
        kept = ", ".join(sorted(path.name for path in cache().glob("twins/twin-*"))) or "none"
        refuse("--remove", "there is no such twin", f"Kept twins: {kept}.", as_json, name)
    _remove(Twin(home))
    note(f"Removed {name}.")
    if as_json:
        answer({"removed": name})


def _remove(twin: Twin) -> None:
    twin.down()
    shutil.rmtree(twin.home, ignore_errors=True)
