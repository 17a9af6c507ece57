"""Take desktops into the lab, and out of it."""

import getpass
import json
import os
import re
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated

import typer

from ansible_collections.mountwright.storage.plugins.action.trust import QUESTION
from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.lab import Plan
from ansible_collections.mountwright.storage.plugins.module_utils.core.returned import UntrustedKey
from ansible_collections.mountwright.storage.plugins.plugin_utils.core.problems import some, suggest
from ansible_collections.mountwright.storage.plugins.plugin_utils.inventory.jobs import is_server
from ansible_collections.mountwright.storage.plugins.plugin_utils.inventory.loading import Planned
from ansible_collections.mountwright.storage.plugins.plugin_utils.lab import Lab
from ansible_collections.mountwright.storage.plugins.plugin_utils.planner.retirement import Leftover, left_on
from mountwright import options
from mountwright.answers import require_plan
from mountwright.commands.confirmation import agrees
from mountwright.commands.named_hosts import hosts_named
from mountwright.commands.remote import Reach, finish, flags, reaches_hosts
from mountwright.output import can_ask, note, say
from mountwright.results import Outcome

_ANY = ""


def plan_for_desktop(planned: Planned, host: str) -> Planned:
    if planned.lab and host not in planned.lab.group("clients"):
        planned.problems.error(
            "HOST", "there is no such client", suggest(host, planned.lab.group("clients")), found=host
        )
        planned.lab = None
    return planned


@reaches_hosts
def rejoin(
    reach: Reach,
    context: typer.Context,
    hosts: options.Hosts,
    address: Annotated[
        list[str] | None, typer.Option(metavar="[HOST=]ADDRESS", help="Reach the desktop at this temporary address.")
    ] = None,
    host_key: Annotated[
        list[str] | None,
        typer.Option(metavar="[HOST=]SHA256:...", help="Trust the SSH host key with this fingerprint."),
    ] = None,
    first_user: Annotated[
        str | None, typer.Option(metavar="USER", help="The user that the installer made, if it is not your login.")
    ] = None,
    ask_pass: Annotated[bool, typer.Option("--ask-pass", "-k", help="Ask once for that user's password.")] = False,
    password_file: Annotated[
        Path | None, typer.Option(exists=True, metavar="FILE", help="A file with that password.")
    ] = None,
    admin_key: options.AdminKey = None,
    new_identity: Annotated[
        bool, typer.Option("--new-identity", help="Make new SSH host keys and a new machine ID, as cloned images need.")
    ] = False,
    check: options.Check = False,
    diff: options.Diff = False,
) -> None:
    """Set up freshly installed desktops, and verify them.

    Several desktops are set up in parallel. No other host is changed.
    """
    addresses, fingerprints = _by_host(address), _by_host(host_key)
    values = {
        "lab_address": addresses.pop(_ANY, None),
        "lab_addresses": addresses,
        "lab_first_user": first_user,
        "lab_admin_key": admin_key,
        "lab_new_identity": new_identity,
    }
    reach.source.extra_vars.append(json.dumps({variable: value for variable, value in values.items() if value}))
    planned = reach.source.plan()
    named = _desktops_named(planned, hosts, {"--address": addresses, "--host-key": fingerprints})
    if not named:
        require_plan(planned, reach.as_json, "rejoin")
    reach.check(",".join(named), "rejoin", planned)
    if can_ask() and _ANY not in fingerprints and (open_hosts := [each for each in named if each not in fingerprints]):
        fingerprints |= _confirmed(reach.run("rejoin_keys", ",".join(open_hosts), quiet=True).untrusted)
    reach.pass_on("--host-key", "lab_host_key", _as_consent(fingerprints))
    arguments = flags({"--check": check, "--diff": diff})
    if ask_pass or password_file:
        arguments.append(f"--extra-vars=@{_password_variables(reach, password_file, context)}")
    # Nobody sees the playbook's own question.
    reach.source.answers[re.escape(QUESTION)] = "no"
    outcome = reach.run("rejoin", ",".join(named), *arguments)
    for failure in outcome.failures:
        if "Permission denied (" in failure["message"]:
            failure["message"] += " Pass --ask-pass, and --first-user if the desktop's first user is not yours."
    _finish_rejoin(reach, outcome, named, check)


def _by_host(words: list[str] | None) -> dict[str, str]:
    """Of HOST=VALUE. A value alone is for any host."""
    pairs = (word.strip().rstrip("=").rpartition("=") for word in words or ())
    return {host: value for host, _, value in pairs if value}


def _desktops_named(planned: Planned, words: list[str], given: Mapping[str, Iterable[str]]) -> list[str]:
    if not (lab := planned.lab):
        return []
    # A server that is named itself gets its own refusal later.
    fit = [host for host in lab.group("clients") if host in words or not is_server(lab, host)]
    named = hosts_named(planned, words, "HOST", fit, "client")
    for option, hosts in given.items():
        for host in sorted(set(hosts) - {_ANY, *named}):
            planned.problems.error(option, "this host is not in the run", suggest(host, named), found=host)
    return named


def _as_consent(fingerprints: Mapping[str, str]) -> list[str]:
    """The role takes the first entry that fits a host, so the one for any comes last."""
    ordered = sorted(fingerprints.items(), reverse=True)
    return [f"{host}:SHA256:{each.removeprefix('SHA256:')}".removeprefix(":") for host, each in ordered]


def _confirmed(untrusted: Mapping[str, UntrustedKey]) -> dict[str, str]:
    if not untrusted:
        return {}
    _show_keys(untrusted)
    if not agrees("Does it print the same fingerprint on each?"):
        return {}
    return {host: key["fingerprint"] for host, key in untrusted.items()}


def _show_keys(untrusted: Mapping[str, UntrustedKey]) -> None:
    """Not as a Rich table, which would break a fingerprint across lines."""
    width = max(map(len, untrusted))
    note("Host keys that are not trusted yet", "bold")
    for host, key in sorted(untrusted.items()):
        news = "CHANGED" if key["is_changed"] else "unknown"
        note(f"  {host:{width}}  {news}  {key['fingerprint']}  {key['file']}", "bold yellow")
    if len({key["fingerprint"] for key in untrusted.values()}) < len(untrusted):
        note("Some have the same key, as factory images do. --new-identity gives each its own.", "yellow")
    note("At each desktop's screen, run `ssh-keygen -lf /etc/ssh/FILE` on the file named above.")


def _finish_rejoin(reach: Reach, outcome: Outcome, named: list[str], check: bool) -> None:
    failed = {each["host"] for each in outcome.failures}
    # One whose run was cut short has neither a failure nor checks.
    verified = {each["host"] for each in outcome.checks if each["status"] != "off"} - failed
    rejoined = [host for host in named if host in verified]
    keys = [{"host": host, "fingerprint": key["fingerprint"]} for host, key in sorted(outcome.untrusted.items())]
    try:
        finish(outcome, reach, "Would change" if check else "Changes", {"rejoined": rejoined, "untrusted": keys})
    finally:
        if len(named) > 1 and not reach.as_json:
            if outcome.untrusted:
                _show_keys(outcome.untrusted)
                note("Then pass --host-key HOST=SHA256:... for each.")
            if not check:
                left = [host for host in named if host not in verified]
                say(f"Rejoined: {len(rejoined)} of {len(named)}." + (f" Not yet: {some(left, 200)}." if left else ""))


def _password_variables(reach: Reach, file: Path | None, context: typer.Context) -> str:
    """A private file in memory. As extra vars, since the inventory's own passwords would outrank -k and -K."""
    typed = file.read_text("utf-8-sig").strip("\r\n") if file else getpass.getpass("The first user's password: ")
    names = ["ansible_ssh_password", *([] if reach.ask_become or reach.become_file else ["ansible_become_pass"])]
    folder = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
    variables = context.with_resource(tempfile.NamedTemporaryFile("w", dir=folder, suffix=".yml"))  # noqa: SIM115
    variables.write("".join(f"{name}: !unsafe {json.dumps(typed, ensure_ascii=False)}\n" for name in names))
    variables.flush()
    return variables.name


@reaches_hosts
def retire(reach: Reach, host: options.Desktop, check: options.Check = False, diff: options.Diff = False) -> None:
    """Take a retired desktop's mounts and access away.

    First set `lab_state: retired` on it in the inventory. The desktop need not be running, and no shared data is
    removed.
    """
    planned = plan_for_desktop(reach.source.plan(), host)
    limit = ",".join(_concerned(planned.lab, planned.plan, host)) if planned.lab else host
    reach.check(limit, "retire", planned)
    outcome = reach.run("retire", limit, *flags({"--check": check, "--diff": diff}))
    left = left_on(planned.lab, planned.plan, host) if planned.lab and _was_not_cleared(host, outcome) else []
    try:
        finish(
            outcome,
            reach,
            "Would change" if check else "Changes",
            {"left_on_desktop": [each._asdict() for each in left]},
        )
    finally:  # last, also when the run failed
        if left and not reach.as_json:
            _print_leftovers(host, left)


def _was_not_cleared(host: str, outcome: Outcome) -> bool:
    """Ansible leaves a host out of the later plays once it has failed, and those remove its keys."""
    is_off = any(check["host"] == host and check["status"] == "off" for check in outcome.checks)
    return is_off or any(failure["host"] == host for failure in outcome.failures)


def _print_leftovers(host: str, left: list[Leftover]) -> None:
    """Not as a table, which would break the commands in it across lines."""
    say(f"\n{host} was not cleared. Retire it again once that can succeed, or erase its disk.", "bold yellow")
    say("If it is lost or in other hands, this is what it may hold:", "bold yellow")
    for each in left:
        say(f"- {each.what}" + (f" (rotate {each.secret})" if each.secret else ""))
        say(f"    {each.remedy}")


def _concerned(lab: Lab, plan: Plan, desktop: str) -> list[str]:
    """The desktop, the servers that know of it, the hosts that may take over its backups, and its switches."""
    hosts = [desktop, *lab.group("nfs_servers"), *(plan["backup"]["hosts"].values() if plan["backup"] else ())]
    hosts += lab.group("lustre_mgs")
    if plan["ceph"]:
        hosts += plan["ceph"]["monitors"]
    if plan["monitoring"] and plan["monitoring"]["server"]:
        hosts.append(plan["monitoring"]["server"])
    cabled_to = {link["port"].partition(":")[0] for link in plan["hosts"][desktop]["links"] if link["port"]}
    return list(dict.fromkeys([*hosts, *sorted(cabled_to & plan["switches"].keys())]))
