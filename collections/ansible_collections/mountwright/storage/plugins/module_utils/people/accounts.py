"""What the roster means for a host's account databases. Accounts are locked, and only a purge removes one."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping

from ..core.plan.people import Accounts, Person
from ..shares.personal_folders import changed_uid
from .databases import Databases
from .passwords import Password, Passwords

# In the last part of the comment field, which only root can change.
_MARK = ",,,,mountwright"
_NO_LOGIN, _NO_HOME = "/usr/sbin/nologin", "/nonexistent"
_LOCKED, _EXPIRED = Password("!"), "1"
_TURNED_AWAY = "2"
"""Also a day of expiry. It tells a reserved desktop from leaving, which costs the password."""
_HASH = re.compile(r"\$(y|gy|7|2[aby]|6|5)\$[./A-Za-z0-9$=,]{20,300}")


def ours(databases: Databases) -> dict[str, int]:
    rows = databases.passwd.rows.items()
    return {user: int(row[2]) for user, row in rows if len(row) == 7 and row[4].endswith(_MARK[3:])}


def our_groups(databases: Databases) -> set[str]:
    """Known by our mark in their locked password."""
    return {
        name for name, row in databases.gshadow.rows.items() if row[1:2] == ["!mountwright"]
    } & databases.group.rows.keys()


def are_in(passwd: str) -> bool:
    return f"{_MARK[3:]}:" in passwd


def clashes(databases: Databases, people: list[Person], groups: Mapping[str, int]) -> Iterator[str]:
    own, users = ours(databases), databases.passwd.names_by_number()
    for person in people:
        user, uid = person["user"], person["uid"]
        if own.get(user, uid) != uid:
            yield changed_uid(user, own[user], uid)
        elif user in databases.passwd.rows and user not in own:
            yield f"This host has its own account {user}. Give the person another login in the roster."
        elif (holder := users.get(str(uid), user)) != user:
            yield f"UID {uid} of {user} belongs to the account {holder} on this host. Give {user} an unused UID."
    holders = databases.group.names_by_number()
    personal = {person["user"]: person["uid"] for person in people if own.get(person["user"]) is None}
    for name, number in {**personal, **groups}.items():
        if name in databases.group.rows and (found := databases.group.rows[name][2]) != str(number):
            yield f"The group {name} is {found} on this host, not {number}. Files have that GID, so use another name."
        elif (holder := holders.get(str(number), name)) != name:
            yield f"The number {number} of the group {name} belongs to {holder} on this host. Choose an unused one."


def bad_hashes(hashes: Mapping[str, object]) -> Iterator[str]:
    for user, value in hashes.items():
        if not _HASH.fullmatch(str(value).strip()):
            yield f"lab_password_hashes.{user} is not a password hash. Make one with `openssl passwd -6`."


def lock_leavers(databases: Databases, people: list[Person]) -> list[str]:
    """In memory. An expiry date shuts out keys too, which a locked password does not."""
    active = {person["user"] for person in people if person["state"] == "active"}

    def lock(user: str) -> bool:
        row = databases.passwd.rows[user]
        return any(
            [databases.passwd.put([*row[:6], _NO_LOGIN]), databases.shadow.put(_secret(user, _LOCKED, _EXPIRED))]
        )

    return [user for user in sorted(ours(databases).keys() - active) if lock(user)]


def is_locked(databases: Databases, user: str) -> bool:
    """A removal that was cut short leaves no row in shadow."""
    return user not in databases.shadow.rows or databases.shadow.rows[user][7:8] == [_EXPIRED]


def is_turned_away(databases: Databases, user: str) -> bool:
    return databases.shadow.rows.get(user, [])[7:8] == [_TURNED_AWAY]


def let_in_again(databases: Databases) -> list[str]:
    """In memory. Returns those whom a reservation had turned away."""
    users = [user for user in sorted(ours(databases)) if is_turned_away(databases, user)]
    for user in users:
        databases.shadow.rows[user][7] = ""
    return users


def drop(databases: Databases, users: list[str]) -> None:
    """In memory, with their own groups and their places in all others, which a namesake would inherit."""
    groups = databases.group.rows
    personal = [user for user in users if user not in groups or groups[user][2] == databases.passwd.rows[user][2]]
    for database in (databases.passwd, databases.shadow):
        database.drop(users)
    for database in (databases.group, databases.gshadow):
        database.drop(personal)
        for row in (row for row in database.lines if len(row) == 4):
            row[3] = ",".join(member for member in row[3].split(",") if member not in users)


def _secret(user: str, password: Password, expiry: str) -> list[str]:
    return [user, *password, "", "", "", "", expiry, ""]


class Edits:
    """Applies the roster to the databases in memory, and notes whom that changes."""

    def __init__(
        self, databases: Databases, host: Accounts, passwords: Passwords, barred: Collection[str] = ()
    ) -> None:
        self.databases, self.host, self.passwords, self.barred = databases, host, passwords, set(barred)
        self.done: dict[str, list[str]] = {}

    def apply(self, people: list[Person], groups: Mapping[str, int]) -> None:
        before, listed = ours(self.databases), {person["user"] for person in people}
        for person in people:
            was_barred = is_turned_away(self.databases, person["user"])
            if self._account(person, person["state"] == "active"):
                change = "update the accounts of" if person["user"] in before else "add the accounts of"
                if person["user"] in before and was_barred != (person["user"] in self.barred):
                    change = "allow logins again for" if was_barred else "refuse new logins by"
                if person["user"] in self.passwords.replaced:
                    change = "replace the passwords that were changed here, of"
                self.done.setdefault(change, []).append(person["user"])
        self._groups(people, groups, {*before, *listed})

    def _account(self, person: Person, is_active: bool) -> bool:
        user, number, databases = person["user"], str(person["uid"]), self.databases
        logs_in = is_active and self.host["logins"]
        home = f"{self.host['home'] or '/home'}/{user}" if self.host["logins"] else _NO_HOME
        chosen = databases.passwd.rows.get(user, [_NO_LOGIN])[-1]  # people may pick their own shell
        shell = (chosen if chosen != _NO_LOGIN else "/bin/bash") if logs_in else _NO_LOGIN
        name = " ".join(re.sub("[:,]", " ", person["name"]).split())
        password = self._password(user) if logs_in else _LOCKED
        expiry = _TURNED_AWAY if user in self.barred else "" if is_active else _EXPIRED
        return any(
            [
                databases.passwd.put([user, "x", number, number, name + _MARK, home, shell]),
                databases.shadow.put(_secret(user, password, expiry)),
                user not in databases.group.rows and self._group(user, number, []),
            ]
        )

    def _password(self, user: str) -> Password:
        row = self.databases.shadow.rows.get(user, [user, "*"])
        has_left = row[7:8] == [_EXPIRED]  # what a leaver set from a session that stayed open does not count
        return self.passwords.choose(user, _LOCKED if has_left else Password(*row[1:3]))

    def _group(self, name: str, number: str, members: list[str]) -> bool:
        secret = self.databases.gshadow.rows.get(name, [name, "!", ""])
        self.databases.gshadow.put([*secret[:3], ",".join(members)])
        return self.databases.group.put([name, "x", number, ",".join(members)])

    def _groups(self, people: list[Person], groups: Mapping[str, int], managed: set[str]) -> None:
        members: dict[str, list[str]] = {name: [] for name in groups}
        for person in people:
            if person["state"] == "active":
                for name in person["groups"]:
                    members[name].append(person["user"])
        for name in dict.fromkeys([*sorted(our_groups(self.databases)), *groups]):
            row = self.databases.group.rows.get(name, [name, "x", str(groups.get(name, "")), ""])
            if name in groups or name in self.databases.group.rows:
                self.databases.gshadow.put([name, "!mountwright", "", ""])
                others = [user for user in row[3].split(",") if user and user not in managed]
                if self._group(name, row[2], others + sorted(members.get(name, ()))):
                    self.done.setdefault("update the groups", []).append(name)
