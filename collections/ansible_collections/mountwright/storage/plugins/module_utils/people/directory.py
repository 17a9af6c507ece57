"""People from a directory: the move from a roster, and their local folders. Nothing here removes a folder."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TypedDict

from ..core.commands import wait_until
from ..core.faults import Fault, raise_all
from ..core.files import OwnedFiles
from ..core.plan.absent import Absent
from ..core.plan.people import Accounts, Directory, Person
from ..core.run import Run
from ..core.verdicts import verdict_of
from ..core.wording import for_some
from ..host import packages
from . import accounts, directory_checks, directory_config, logins, reservations
from .databases import Databases, opened


class Files(TypedDict):
    """The texts of SSSD's settings and of the directory's CA, which may be empty."""

    config: str
    authority: str


def differences(databases: Databases, people: list[Person], groups: dict[str, int]) -> Iterator[str]:
    own = accounts.ours(databases)
    holders = {uid: user for user, uid in own.items()}
    for user, uid in ((person["user"], person["uid"]) for person in people):
        if own.get(user, uid) != uid:
            yield f"{user} has UID {own[user]} from the roster, and {uid} in the directory."
        if holders.get(uid, user) != user:
            yield f"UID {uid} is {holders[uid]} from the roster, and {user} in the directory."
    for name in sorted(accounts.our_groups(databases) & groups.keys()):
        if (number := databases.group.rows[name][2]) != str(groups[name]):
            yield f"The group {name} is {number} from the roster, and {groups[name]} in the directory."


def compare(run: Run, people: list[Person], groups: dict[str, int], empty_groups: list[str]) -> None:
    databases = Databases(Path("/etc"))
    has_open_accounts = bool(accounts.lock_leavers(databases, []))  # in memory only
    if empty_groups and has_open_accounts:
        raise Fault(
            f"The directory shows nobody in {', '.join(empty_groups)}, so their accounts from the roster would be "
            "locked. Nothing was changed. Let bind_dn read that group, or take it out of `groups`."
        )
    if not people and has_open_accounts:
        raise Fault(
            "The roster's accounts cannot be compared with a directory that gave no answer. Nothing was changed."
        )
    if found := list(differences(databases, people, groups)):
        fix = "Files are owned by number. Put the roster's numbers in the directory, or renumber as in docs/campus.md."
        raise_all([*found, f"Nothing was changed. {fix}"])


def converge(
    run: Run,
    directory: Directory | Absent,
    host: Accounts,
    people: list[Person],
    groups: dict[str, int],
    files: Files,
    password: str,
    names: list[str],
    staged: bool,
) -> None:
    """No `people` means that the directory gave no answer. An empty `directory` takes SSSD's settings away."""
    if not directory:
        if OwnedFiles(run, "directory").owns(directory_config.CONFIG) and not host.get("logins"):
            logins.keep_rules(run, "", [], host)
        directory_config.remove(run)
        return
    compare(run, people, groups, [])
    reservations.spare_login_from_directory(Databases(Path("/etc")), host)
    OwnedFiles(run, "directory").require_free(directory_config.CONFIG)
    packages.converge(run, names, start_services=False)
    directory_config.keep(run, files["config"], files["authority"], password, staged)
    if staged or not people:
        return
    if not run.check_mode:
        knows = partial(verdict_of, partial(directory_checks.knows, people))
        if not wait_until(lambda: knows()[0] == "ok", 90, pause=3):
            run.warn(f"{knows()[1]} Accounts and homes stay as they are.")
            return
    _hand_over(run, people, groups)
    users = [person for person in people if person["state"] == "active" and host["logins"]]
    local = set(directory_config.local_logins())
    logins.keep_keys(run, [])
    rules = _rules_against_disabled(people, local) if host["logins"] else ""
    logins.keep_rules(run, rules, [each["user"] for each in users if each["user"] not in local], host)
    reservations.keep_notice(run, [], host)
    for reason in logins.taken_folders(users, host):
        run.warn(reason)
    logins.keep_local_folders(run, [each for each in users if not logins.taken_folders([each], host)], host)


def _rules_against_disabled(people: list[Person], local: set[str]) -> str:
    """For sshd. The directory refuses a disabled account's password, but is never asked about a key in its home.

    Unlike `Match User`, this goes by the account's own name, and not by the case in which someone typed it.
    """
    spared = {*local, os.environ.get("SUDO_USER")}
    disabled = [each["user"] for each in people if each["state"] != "active" and each["user"] not in spared]
    return "".join(f"DenyUsers {user}\n" for user in disabled)


def _hand_over(run: Run, people: list[Person], groups: dict[str, int]) -> None:
    """A roster's account would hide the directory's. One that the directory lacks is locked, as a leaver's is."""
    with opened(run) as databases:
        users = sorted(accounts.ours(databases).keys() & {person["user"] for person in people})
        shared = sorted(accounts.our_groups(databases) & groups.keys())
        for database in (databases.passwd, databases.shadow):
            database.drop(users)
        for database in (databases.group, databases.gshadow):
            database.drop(shared)
        done = {"leave to the directory": users + shared, "lock the accounts of": accounts.lock_leavers(databases, [])}
        if changes := [for_some(change, names) for change, names in done.items() if names]:
            run.do_all(changes, databases.publish)
