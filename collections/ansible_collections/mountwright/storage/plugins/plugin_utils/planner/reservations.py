"""Desktops that are reserved for groups, by `lab_reserved_for`."""

from collections.abc import Mapping

from ...module_utils.core.plan.people import Accounts, Directory, Person
from ..core import spellings
from ..core.problems import Problems, suggest
from ..core.reader import Reader
from ..lab import Lab

VARIABLE = "lab_reserved_for"


def _names(value: object) -> list[str]:
    listed = spellings.listed(value)
    return sorted({spellings.text(each) for each in (listed if isinstance(listed, list | tuple) else [listed])})


def reserve_desktops(
    lab: Lab, accounts: Mapping[str, Accounts], people: list[Person], directory: Directory | None, problems: Problems
) -> None:
    # SSSD takes one list of groups, so a wider one would let in people who are not the lab's.
    known = directory["groups"] if directory else list(lab.people_groups)
    fix = f"Add it to lab_people.{'directory.' if directory else ''}groups."
    with_members = {group for person in people if person["state"] == "active" for group in person["groups"]}
    for host, own in accounts.items():
        written = lab.declared.hosts[host].get(VARIABLE)
        if not own["logins"] or written in (None, ""):
            continue
        groups = Reader(problems, host).value(_names, written, VARIABLE) or []
        if not directory or directory["type"] == "ad":
            groups = sorted({group.lower() for group in groups})
        for group in groups:
            if group not in known:
                problems.error(
                    VARIABLE, "the lab has no such group", suggest(group, known, fix), found=group, host=host
                )
        if groups and not directory and set(groups) <= set(known) and with_members.isdisjoint(groups):
            reason = "no active person is in these groups, so only administrators can log in"
            problems.warn(VARIABLE, reason, "Import the group's list, or remove it.", found=groups, host=host)
        if groups:
            own["reserved_for"] = groups
