"""What `people purge` is asked for, in the extra var `lab_purge`, and which hosts carry it out."""

import re
from collections.abc import Mapping
from datetime import date, datetime
from typing import Annotated, TypedDict

from pydantic import BeforeValidator

from ...module_utils.core.plan.backup import BackedUp
from ...module_utils.core.plan.lab import Plan
from ...module_utils.core.plan.people import Leaver, Purge
from ...module_utils.core.plan.shares import Folder
from ..backup.requests import as_backed_up
from ..core import spellings
from ..core.model import Entry, Flag, Text, within
from ..core.problems import Problems, suggest
from ..core.reader import Reader
from ..lab import Lab
from ..people import cells
from ..people.roster import Record, roster_table

VARIABLE = "lab_purge"
GRACE_DAYS = 90


class _Asked(Entry):
    users: Annotated[tuple[Text, ...], BeforeValidator(spellings.listed)] = ()
    grace_days: Annotated[int, within(0, 36500, "a grace period is 0 to 36500 days")] = GRACE_DAYS
    without_backup: Flag = False
    with_local_homes: Flag = False


class Order(TypedDict):
    request: Purge
    shares: dict[str, list[BackedUp]]
    """For every host that takes part."""
    keepers: list[str]
    """The hosts without which nothing is removed."""


def order_of(lab: Lab, plan: Plan, extra_vars: Mapping[str, object], problems: Problems) -> Order:
    asked = Reader(problems, None).entry(_Asked, extra_vars.get(VARIABLE) or {}, VARIABLE)
    leavers = _leavers(lab, asked, problems) if asked else []
    asked = asked or _Asked()
    shares: dict[str, list[BackedUp]] = {}
    for name, host in plan["hosts"].items():
        kept = [*map(as_backed_up, host["folders"]), *(host["backup"]["shares"] if host["backup"] else [])]
        kept += _only_in_a_cluster(plan, name)
        personal = {each["share"]: each for each in kept if each["per_user"]}
        if (personal or host["accounts"]) and not host["staged"] and not host["retired"]:
            shares[name] = list(personal.values())
    reached = {each["share"] for own in shares.values() for each in own}
    for name, share in lab.shares.items():
        if share.per_user and name not in reached:
            reason, fix = "no host serves it or backs it up, so leavers' folders stay in it", "Remove them by hand."
            problems.warn(f"lab_shares.{name}", reason, fix, kind="not-purged")
    request = Purge(
        leavers=leavers,
        grace_days=asked.grace_days,
        without_backup=asked.without_backup,
        with_local_homes=asked.with_local_homes,
    )
    return {"request": request, "shares": shares, "keepers": sorted(name for name, own in shares.items() if own)}


def _only_in_a_cluster(plan: Plan, host: str) -> list[BackedUp]:
    """Ceph's first monitor and Lustre's management host take the shares that no host backs up."""
    folders: list[Folder] = []
    if (ceph := plan["ceph"]) and [host] == ceph["monitors"][:1]:
        folders += ceph["folders"]
    if (lustre := plan["lustre"] and plan["lustre"]["file_system"]) and host == lustre["mgs"]:
        folders += lustre["folders"]
    backed_up = plan["backup"]["hosts"] if plan["backup"] else {}
    return [as_backed_up(folder) for folder in folders if folder["share"] not in backed_up]


def _leavers(lab: Lab, asked: _Asked, problems: Problems) -> list[Leaver]:
    path = f"{VARIABLE}.users"
    if not lab.declared.roster:
        problems.error("lab_people", "only a roster's people can be purged", "Remove a directory's folders by hand.")
        return []
    if not asked.users:
        problems.error(path, "it names nobody", "Name the leavers.")
    table = roster_table(lab.declared.roster, "", Problems())
    records = {record["user"]: record for record in (table.record(row) for _, row in table.rows())}
    leavers: list[Leaver] = []
    for user in dict.fromkeys(each.lower() for each in asked.users):
        if user not in records:
            fix = suggest(user, records, "Put their row back, with the state left.")
            problems.error(path, "the roster has no such person", fix, found=user)
        elif objection := _objection(records[user], asked.grace_days):
            problems.error(path, *objection, found=user)
        else:
            leavers.append({"user": user, "uid": cells.account_number(records[user]["uid"])})
    return leavers


def _objection(record: Record, grace_days: int) -> tuple[str, str] | None:
    written = record.get("state", "")
    if cells.state(written) == "active":
        return "they have not left", "Set their state to left, and run `mountwright apply --tags people`."
    if cells.state(written) == "locked":
        return "they are locked, which keeps their files", "Set their state to left if those may go."
    if cells.is_purged(written) or not grace_days:
        return None
    if not (cell := record.get("left_on", "")):
        fix = "Write it in the column left_on as YYYY-MM-DD, or pass --grace-days 0."
        return "the roster does not say on which day they left", fix
    if not (left_on := _day(cell)):
        return f"their left_on is {cell!r}, which is not a day with its year first", "Write it as YYYY-MM-DD."
    if (days := (datetime.now().astimezone().date() - left_on).days) < grace_days:
        return (
            f"they left {days} days ago, and the grace period is {grace_days}",
            "Wait, or pass a smaller --grace-days.",
        )
    return None


def _day(cell: str) -> date | None:
    """A spreadsheet saves dates in its own way, and only with the year first is the order certain."""
    found = re.match(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)", cell)
    try:
        return date(*map(int, found.groups())) if found else None
    except ValueError:
        return None
