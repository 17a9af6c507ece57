"""Draft an inventory from hosts that are running."""

import getpass
import os
import re
import shlex
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from ansible_collections.mountwright.storage.plugins.module_utils.discovery.survey import Survey
from ansible_collections.mountwright.storage.plugins.plugin_utils.core.problems import Problems, as_lines, suggest
from mountwright import options
from mountwright.answers import answer, refuse, require_sound
from mountwright.commands.remote import Reach, flags, summarise
from mountwright.discovery import host_keys
from mountwright.discovery.commented import DECIDE, document
from mountwright.discovery.draft import Draft
from mountwright.discovery.targets import Access, read_hosts
from mountwright.output import FAULT, note, print_table, say
from mountwright.results import Failure

_FORKS = 25


def discover(
    hosts: Annotated[
        list[str], typer.Argument(metavar="HOST...", help="A name or address, NAME=ADDRESS, or 'spark-[01:08]'.")
    ],
    folder: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", help="Write the inventory to this new folder.")
    ] = Path("lab"),
    host_key: Annotated[
        list[str] | None, typer.Option(metavar="HOST=SHA256:...", help="Trust the SSH host key with this fingerprint.")
    ] = None,
    ssh_config: Annotated[
        Path | None,
        typer.Option(
            "--ssh-config",
            "-F",
            exists=True,
            dir_okay=False,
            metavar="FILE",
            help="Use this SSH configuration, as `ssh -F` does.",
        ),
    ] = None,
    lldp_wait: Annotated[
        int,
        typer.Option(
            min=0, max=600, metavar="SECONDS", help="How long to listen for LLDP, by which a switch names its ports."
        ),
    ] = 35,
    user: options.User = None,
    private_key: options.PrivateKey = None,
    ask_pass: Annotated[bool, typer.Option("--ask-pass", "-k", help="Ask for the user's password.")] = False,
    become_method: options.BecomeMethod = None,
    ask_become: options.AskBecome = False,
    become_file: options.BecomeFile = None,
    forks: options.Forks = None,
    as_json: options.Json = False,
) -> None:
    """Draft an inventory from hosts that are running.

    It reads their disks, NICs, mounts and exports over SSH, and changes nothing on them.
    """
    problems = Problems()
    access = Access(read_hosts(hosts, problems), user, private_key, ssh_config)
    fingerprints = _read_fingerprints(host_key or [], access, problems)
    _check_folder(folder, problems)
    require_sound(problems, as_json)

    reasons = host_keys.settle(access, fingerprints, forks or _FORKS, may_ask=sys.stdin.isatty())
    surveys: dict[str, Survey] = {}
    if trusted := [host for host in access.addresses if host not in reasons]:
        reach = Reach(forks=forks, become_method=become_method, ask_become=ask_become, become_file=become_file)
        surveys = _survey(reach, access, trusted, lldp_wait, ask_pass, reasons)
    if surveys:
        draft = Draft(surveys, access, reasons)
        problems = draft.settle()
        try:
            draft.write(folder)
        except OSError as error:
            refuse("--output", f"it cannot be written ({error.strerror})", "Name another.", as_json, str(folder))

    failures: list[Failure] = [{"host": host, "task": "discover", "message": why} for host, why in reasons.items()]
    is_fine = not failures and not problems.errors
    if as_json:
        errors = [each.as_json() for each in problems.errors]
        written = str(folder) if surveys else None
        answer({"ok": is_fine, "folder": written, "hosts": surveys, "failures": failures, "errors": errors}, problems)
    else:
        summarise("failed", failures, "red")
        if surveys:
            _show(draft, folder, problems)
        else:
            say("No host could be read, so nothing was written.", "bold red")
    if not is_fine:
        raise typer.Exit(FAULT)


def _read_fingerprints(words: list[str], access: Access, problems: Problems) -> dict[str, str]:
    fingerprints = {}
    for word in words:
        host, _, fingerprint = word.partition("=")
        fingerprints[host] = fingerprint
        if not re.fullmatch(r"(SHA256:)?[A-Za-z0-9+/]{43}", fingerprint):
            problems.error("--host-key", "this is not a host with a fingerprint", "Write HOST=SHA256:...", found=word)
        elif host not in access.addresses:
            problems.error("--host-key", "this host was not named", suggest(host, access.addresses), found=host)
    return fingerprints


def _check_folder(folder: Path, problems: Problems) -> None:
    try:
        nearest = next(each for each in (folder, *folder.absolute().parents) if os.path.lexists(each))
        if nearest == folder and (folder.is_file() or any(each.name[0] != "." for each in folder.iterdir())):
            reason = "it is not an empty folder, and nothing is overwritten"
            problems.error("--output", reason, "Name a new one.", found=str(folder))
        else:
            tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        problems.error("--output", f"it cannot be written ({error.strerror})", "Name another.", found=str(folder))


def _survey(
    reach: Reach, access: Access, hosts: list[str], lldp_wait: int, ask_pass: bool, reasons: dict[str, str]
) -> dict[str, Survey]:
    """Adds to `reasons` for each host that gives none."""
    if ask_pass:
        reach.source.answers[r"SSH password:\s*$"] = getpass.getpass("SSH password: ")
    # A connection that Ansible has kept open may lead to another machine of the same name.
    for_this_run = {"ansible_connection": "ssh", "ansible_ssh_extra_args": "-o ControlPath=none"}
    variables = access.of_all() | for_this_run | {"mountwright_lldp_seconds": lldp_wait}
    inventory = {"all": {"vars": variables, "hosts": {host: access.of(host) for host in hosts}}}
    with tempfile.TemporaryDirectory(prefix="mountwright-") as folder:
        (path := Path(folder, "hosts.yml")).write_text(document([], inventory), encoding="utf-8")
        reach.source.sources = [str(path)]
        outcome = reach.run("discover", None, *flags({"--ask-pass": ask_pass}))
    found, said = dict(outcome.measured), {each["host"]: each["message"] for each in outcome.failures}
    for host in hosts:
        if host not in found:
            reason = said.get(host) or said.get("controller") or "It gave no answer."
            hint = " Check --user, and pass --private-key or --ask-pass." if "Permission denied (" in reason else ""
            reasons[host] = reason + (" Pass --ask-become-pass." if "Missing sudo password" in reason else hint)
    return {host: found[host] for host in hosts if host in found}


def _show(draft: Draft, folder: Path, problems: Problems) -> None:
    groups = {"server": draft.servers, "client": draft.clients}
    rows = (
        [
            host,
            "GB10" if survey["is_gb10"] else survey["product"],
            " and ".join(role for role, members in groups.items() if host in members),
            len(survey["disks"]),
            sum(not disk["contents"] for disk in survey["disks"]),
            len(survey["exports"]),
            len(survey["mounts"]),
        ]
        for host, survey in draft.surveys.items()
    )
    print_table("Hosts", ["Host", "Machine", "Drafted as", "Disks", "Blank", "Exports", "NFS mounts"], rows)
    for line in as_lines(problems.errors):
        note(f"still to correct: {line}", "red")
    decisions, place = sum(text.count(f"# {DECIDE}") for text in draft.files().values()), shlex.quote(str(folder))
    say(f"Wrote {folder}. Decisions left to you: {decisions}. List them with: grep -rn -A2 {DECIDE.strip()} {place}")
    say(f"Then run: mountwright check -i {place}")
