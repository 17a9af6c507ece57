"""People who have an account on a desktop, and nothing to log in to it with."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..core.files import read
from ..core.plan.hosts import HostPlan
from ..core.verdicts import Check, Verdict
from ..core.wording import for_some
from . import accounts
from .databases import Databases
from .logins import KEYS


def of_host(plan: HostPlan) -> Iterator[Check]:
    if plan["accounts"] and plan["accounts"]["logins"] and not plan.get("directory"):
        databases = Databases(Path("/etc"))
        with_shell = [
            user for user in accounts.ours(databases) if not databases.passwd.rows[user][6].endswith("nologin")
        ]
        if users := [user for user in with_shell if not accounts.is_turned_away(databases, user)]:
            yield "accounts", "logins", partial(_logins, databases, users, not plan["accounts"]["home"])


def _has_own_key(home: Path) -> bool:
    """A link is not followed. It may lead to a share, which refuses root or does not answer."""
    return (home / ".ssh").is_symlink() or os.path.lexists(home / ".ssh/authorized_keys")


def _logins(databases: Databases, users: list[str], homes_are_local: bool) -> Verdict:
    def can_log_in(user: str) -> bool:
        has_password = databases.shadow.rows.get(user, [user, "*"])[1].startswith("$")
        # Root cannot look into a home on a share.
        has_own_key = homes_are_local and _has_own_key(Path(databases.passwd.rows[user][5]))
        return has_password or has_own_key or bool(read(KEYS / user).strip())

    if shut_out := sorted(user for user in users if not can_log_in(user)):
        said = for_some("No SSH key and no password lets these people log in:", shut_out)
        return "warning", f"{said}. Run `mountwright people passwords`, or give each an `ssh_key` in the roster."
    return "ok", f"all {len(users)} have a key or a password"
