"""Desktops that only some groups may log in at.

With a roster the others' accounts are expired there, and with a directory SSSD turns them away. So neither PAM nor an
account of the host's own is touched, and nothing that runs is ended.
"""

from __future__ import annotations

import os
from pathlib import Path

from ..core.commands import execute
from ..core.faults import Fault
from ..core.files import Opaque, keep_opaque
from ..core.plan.people import Accounts, Person
from ..core.run import Run
from .databases import Databases

NOTICE = Path("/etc/ssh/mountwright-reserved.txt")


def turned_away(databases: Databases, people: list[Person], host: Accounts) -> list[str]:
    """Of the roster's active people. Whoever administers this host is let in."""
    if not (groups := set(host.get("reserved_for", ()))):
        return []
    administrators = databases.group.rows.get("sudo", [""])[-1].split(",")
    active = (person for person in people if person["state"] == "active")
    return [each["user"] for each in active if groups.isdisjoint(each["groups"]) and each["user"] not in administrators]


def _would_lock_out(login: str, host: Accounts) -> Fault:
    return Fault(
        f"This run logs in as {login}, whom a reservation for {', '.join(host['reserved_for'])} would turn away, so "
        "it was not made. Add a group of theirs to lab_reserved_for."
    )


def spare_login_from_roster(barred: list[str], host: Accounts) -> None:
    if (login := os.environ.get("SUDO_USER", "")) in barred:
        raise _would_lock_out(login, host)


def spare_login_from_directory(databases: Databases, host: Accounts) -> None:
    login, groups = os.environ.get("SUDO_USER"), set(host.get("reserved_for", ()))
    if groups and login and login not in databases.passwd.rows:
        own = execute("id", "--groups", "--name", "--zero", "--", login, check=False).text.split("\0")
        if groups.isdisjoint(own):
            raise _would_lock_out(login, host)


def rules(barred: list[str]) -> str:
    """For sshd, which would only say that their account has expired."""
    return f"Match User {','.join(barred)}\n  Banner {NOTICE}\n" if barred else ""


def keep_notice(run: Run, barred: list[str], host: Accounts) -> None:
    text = f"This desktop is reserved for {', '.join(host.get('reserved_for', ()))}. Please use another.\n"
    keep_opaque(run, NOTICE, Opaque(text.encode(), 0o644) if barred else None)
