"""Bring a host's accounts to the roster, after refusing every clash."""

from __future__ import annotations

from functools import partial
from typing import Literal

from ..core.commands import within
from ..core.faults import Fault, raise_all
from ..core.plan.people import Accounts, Person
from ..core.run import Run
from ..core.verdicts import Verdict
from ..core.wording import for_some
from ..shares import personal_folders
from . import accounts, containers, leavers, logins, passwords, reservations
from .databases import Databases, opened

Part = Literal["all", "leavers", "rest"]


def converge(
    run: Run,
    people: list[Person],
    groups: dict[str, int],
    host: Accounts,
    hashes: dict[str, str] | None,
    sshd_rules: str | None,
    staged: bool,
    part: Part = "all",
) -> None:
    """`part` may be `leavers`, which nothing can hold up, or the `rest`. None for the secrets or rules skips them."""
    if part != "rest":
        _shut_out(run, people, host, staged)
    if not host["admits"]:
        people, groups = [], {}
    if part == "leavers":
        run.result["more_to_do"] = _is_more_to_do(people, groups, host, hashes, sshd_rules)
        return
    users = [person for person in people if person["state"] == "active" and host["logins"]]
    with opened(run) as databases:
        people = _without_purged(run, databases, people)
        barred = reservations.turned_away(databases, users, host)
        reservations.spare_login_from_roster(barred, host)
        # Check mode has named this already, and needs it in memory.
        _lock(Run(check_mode=True) if run.check_mode else run, databases, people, host)
        found = [*accounts.clashes(databases, people, groups), *accounts.bad_hashes(hashes or {})]
        found = found or logins.taken_folders(users, host)
        if not found and not staged:
            found = _clashes_on_shares(databases, people, host)
        if found:
            raise_all(["Leavers are locked out, and no other account was changed.", *found[:20]])
        _edit(run, databases, people, groups, host, hashes, barred)
        containers.take_away(run, databases, people, host)  # from those whom that has turned away
        containers.give(run, databases, people, host)
    reservations.keep_notice(run, barred, host)
    logins.keep_keys(run, users)
    if sshd_rules is not None:
        rules = sshd_rules + reservations.rules(barred) if users else ""
        logins.keep_rules(run, rules, [person["user"] for person in users], host)
    logins.keep_local_folders(run, users, host)
    containers.prepare_podman(run, people, host)
    strangers = sorted((hashes or {}).keys() - {person["user"] for person in people})
    if people and strangers:
        run.warn(for_some("lab_password_hashes has users who are not in the roster:", strangers))
    if users and not staged and not run.check_mode:
        logins.require_keys_in_use(users[0]["user"])


def _without_purged(run: Run, databases: Databases, people: list[Person]) -> list[Person]:
    """A host that was off during a purge keeps the account, locked, until the purge is repeated."""
    own = accounts.ours(databases)
    if missed := [person["user"] for person in people if person["state"] == "purged" and person["user"] in own]:
        run.warn(f"{for_some('This host missed the purge of', missed)}. Run `mountwright people purge` for them again.")
    return [person for person in people if person["state"] != "purged" or person["user"] in own]


def _edit(
    run: Run,
    databases: Databases,
    people: list[Person],
    groups: dict[str, int],
    host: Accounts,
    hashes: dict[str, str] | None,
    barred: list[str],
) -> None:
    record = passwords.load_record()
    edits = accounts.Edits(databases, host, chosen := passwords.Passwords(hashes, record.entries), barred)
    edits.apply(people, groups)
    changes = [for_some(*change) for change in edits.done.items()]

    def publish() -> None:
        databases.publish()
        # Afterwards, so that a run that dies in between does not take a reset for done.
        if chosen.given != record.entries:
            record.replace_all(chosen.given)

    if changes or chosen.given != record.entries:
        run.do_all(changes or ["record which passwords came from the vault"], publish)


def _clashes_on_shares(databases: Databases, people: list[Person], host: Accounts) -> list[str]:
    """Shares are looked at only when someone is new to this host."""
    found: list[str] = []
    if {person["user"] for person in people} - accounts.ours(databases).keys():
        for root in host["folders"]:
            owners = within(120, root, partial(personal_folders.owners, root))
            found += personal_folders.clashes(root, owners, people)
    return found


def _shut_out(run: Run, people: list[Person], host: Accounts, staged: bool) -> None:
    with opened(run) as databases:
        _lock(run, databases, people if host["admits"] else [], host)
    # An image that is being built may see the processes of the machine that builds it.
    if not staged:
        leavers.clear_out(run, databases, people, is_retired=not host["admits"])
        containers.name_lingering_access(run, databases, people, host)


def _lock(run: Run, databases: Databases, people: list[Person], host: Accounts) -> None:
    if users := accounts.lock_leavers(databases, people):
        run.do(for_some("lock the accounts of", users), databases.publish)
    containers.take_away(run, databases, people, host)


def _is_more_to_do(
    people: list[Person], groups: dict[str, int], host: Accounts, hashes: dict[str, str] | None, rules: str | None
) -> bool:
    try:
        converge(trial := Run(check_mode=True), people, groups, host, hashes, rules, staged=True, part="rest")
    except Fault:
        return True
    return bool(trial.changes or trial.warnings)


def check(people: list[Person], groups: dict[str, int], host: Accounts) -> Verdict:
    converge(trial := Run(check_mode=True), people, groups, host, None, None, False)
    if trial.changes:
        return "fault", f"Run site.yml, to {'; '.join(trial.changes)}."
    active = [person["user"] for person in people if person["state"] == "active" and host["admits"]]
    if active and host["logins"]:
        logins.require_keys_in_use(active[0])
    if trial.warnings:
        return "warning", " ".join(trial.warnings)
    if not active:
        return "ok", "nobody from the roster has an active account here"
    if reserved := host.get("reserved_for"):
        return "ok", f"{len(active)} active, with logins only for {', '.join(reserved)}"
    return "ok", f"{len(active)} active, {'with' if host['logins'] else 'without'} logins"
