"""Merge a class list into the roster. Rows are never removed, and columns that we do not read are kept."""

import itertools
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from ..core.problems import Problems, some
from . import cells, names
from .class_list import ClassList, Listed
from .membership import OWN_LIST, Membership
from .roster import READERS, Record, is_readable, roster_table
from .sheets import Sheet

_FIRST_UID = 20001

Kind = Literal["new", "returning", "changed", "leaving"]


@dataclass(frozen=True)
class Edit:
    user: str
    uid: int
    change: str
    kind: Kind
    name: str


@dataclass(frozen=True)
class Rules:
    add_only: bool = False
    same_people: Collection[str] = ()
    """Logins that the operator vouches for, whatever their names."""
    group_numbers: Collection[int] = ()
    default_quota: int | None = None
    group: str | None = None
    """The group whose list this is. Without one, it is the lab's own list."""
    new_staff: Collection[str] = ()


@dataclass(frozen=True)
class _Member:
    row: list[str]
    record: Record
    """As it was before the merge."""
    uid: int
    state: cells.State

    @property
    def membership(self) -> Membership:
        return Membership.of(self.record)


class Merge:
    """The roster must be free of errors. `issued` has every UID that was ever seen, with its user."""

    def __init__(self, roster: Sheet, issued: dict[int, str], rules: Rules) -> None:
        self.sheet = replace(roster, header=list(roster.header), rows=[(n, list(row)) for n, row in roster.rows])
        table = roster_table(self.sheet, "", Problems())
        self.columns, self.rules = table.columns, rules
        self.members: dict[str, _Member] = {}
        commented_out = {}
        for _, row in self.sheet.rows:
            record = table.record(row)
            if not table.is_comment(row):
                uid, state = cells.account_number(record["uid"]), cells.state(record.get("state", ""))
                self.members[record["user"]] = _Member(row, record, uid, state)
            elif is_readable("uid", record["uid"]):
                commented_out[cells.account_number(record["uid"])] = record["user"].lstrip("# ")
        self.uids = {user: member.uid for user, member in self.members.items()}
        self.issued = issued | {uid: user for user, uid in self.uids.items()}
        self.holders = commented_out | self.issued
        self.staff = {
            user for user, each in self.members.items() if each.record.get("state", "").lower() == cells.STAFF
        }
        self.edits: list[Edit] = []
        self.unchanged = 0

    def merge(self, listing: ClassList) -> None:
        asked = [cells.account_number(each.record["uid"]) for each in listing.people.values() if "uid" in each.record]
        unused = self._unused(max([_FIRST_UID - 1, *self.holders, *asked]) + 1)
        former = {user: uid for uid, user in self.holders.items()} | self.uids
        self._make_staff(listing)
        for user, listed in listing.people.items():
            uid = cells.account_number(listed.record["uid"]) if "uid" in listed.record else None
            own, member = former.get(user), self.members.get(user)
            if listed.state == "left" and not member and (own or not uid):
                listing.pass_over(listed.row, user, "they are not in the class")
            elif uid and own and uid != own:
                reason = f"{user} has {own}, and a UID never changes"
                listing.table.error(listed.row, "uid", reason, "Empty the cell.", uid)
            elif uid and self.holders.get(uid, user) != user:
                listing.table.error(listed.row, "uid", f"it was given to {self.holders[uid]}", "Empty the cell.", uid)
            elif own and listed.state != "left" and (doubt := self._doubt_about(user, own, listed.record)):
                fix = f"If it is the same person, pass --same-person {user}; if not, give them another login."
                listing.table.error(listed.row, "user", doubt, fix, user)
            elif member:
                self._update(member, listed, listing)
            else:
                self._add(own or uid or next(unused), listed)
        for user, member in sorted(self.members.items()):
            if not (self._only_adds_to(user) or listing.mentions(user, member.record["name"])):
                self._take_off_list(member)
        self.unchanged = len((self.members.keys() & listing.people.keys()) - {edit.user for edit in self.edits})
        self._warn_of_second_accounts(listing)
        self._warn_of_kept_groups(listing)

    def users(self, kind: Kind) -> list[str]:
        """Each person counts once, so whoever returns or leaves is not also changed."""
        others = {edit.user for edit in self.edits if kind == "changed" and edit.kind != kind}
        return list(dict.fromkeys(edit.user for edit in self.edits if edit.kind == kind and edit.user not in others))

    def _only_adds_to(self, user: str) -> bool:
        return self.rules.add_only or user in self.staff

    def _make_staff(self, listing: ClassList) -> None:
        for user in sorted(set(self.rules.new_staff) - self.staff):
            member, listed = self.members.get(user), listing.people.get(user)
            if member and member.state == "active":
                self._change(member, "state", cells.STAFF, "becomes staff")
            elif member or not (listed and listed.state == "active"):
                reason = "they are neither active in the roster nor new in the list"
                fix = "Check the login, or write staff as their state in the roster."
                listing.table.problems.error("--staff", reason, fix, found=user)
            self.staff.add(user)

    def _take_off_list(self, member: _Member) -> None:
        before, group = member.membership, self.rules.group
        if member.state != "active" or (group and group not in before.groups):
            return
        after = before.without(group)
        if not (reason := after.reason_to_stay() if group else ", ".join(after.courses)):
            self._set_membership(member.row, before, after)
            self._change(member, "state", "left", "leaves", "leaving")
            self._set(member.row, "left_on", f"{datetime.now().astimezone():%Y-%m-%d}")
        elif after != before:
            self._set_membership(member.row, before, after)
            self._note(member, f"is out of {group or OWN_LIST}, and stays for {reason}")

    def _set_membership(self, row: list[str], before: Membership, after: Membership) -> None:
        for column, cell in after.as_cells().items():
            if cell != before.as_cells()[column]:
                self._set(row, column, cell)

    def _doubt_about(self, user: str, uid: int, record: Record) -> str | None:
        """Logins get reused, and whoever gets an account gets its folder."""
        if user in self.rules.same_people:
            return None
        if user not in self.members:
            return f"someone whose row is gone had this login, with UID {uid}"
        known = self.members[user]
        holds = "has" if known.state == "active" else "had"
        remark = {"active": "", "left": ", who has left,", "locked": ", who is locked,"}[known.state]
        old_name, new_name = known.record["name"], record.get("name", "")
        old_address, new_address = known.record.get("email", ""), record.get("email", "")
        is_same_address = bool(old_address) and old_address.lower() == new_address.lower()
        if old_name and new_name:
            if not names.are_alike(old_name, new_name):
                return f"{old_name}{remark} {holds} this login, and the list says {new_name}"
        elif old_address and new_address and not is_same_address:
            return f"{old_address}{remark} {holds} this login, and the list says {new_address}"
        gets_old_folder = known.state == "left" and not cells.is_purged(known.record["state"])
        # An address that is made from the login passes on with it.
        has_own_address = is_same_address and old_address.lower().partition("@")[0] != user
        if gets_old_folder and not has_own_address and not names.show_one_person(old_name, new_name):
            return "a leaver's folder goes with this login, and no full name shows who is coming back"
        return None

    def _unused(self, first: int) -> Iterator[int]:
        taken = self.rules.group_numbers
        return (uid for uid in itertools.count(first) if not cells.is_reserved(uid) and uid not in taken)

    def _set(self, row: list[str], column: str, cell: str) -> None:
        if column not in self.columns:
            self.columns[column] = len(self.sheet.header)
            self.sheet.header.append(column)
        row += [""] * (self.columns[column] + 1 - len(row))
        row[self.columns[column]] = cell

    @property
    def _keeps_addresses(self) -> bool:
        """A course's first passwords have to be mailed."""
        return "email" in self.columns or bool(self.rules.group)

    def _add(self, uid: int, listed: Listed) -> None:
        record = listed.record | {"uid": str(uid)}
        if listed.state != "active":
            record["state"] = listed.state
        elif record["user"] in self.staff:
            record["state"] = cells.STAFF
        row: list[str] = []
        for column, cell in record.items():
            if column in READERS or self._keeps_addresses:
                self._set(row, column, cell)
        if self.rules.group and listed.state == "active":
            given = Membership.of(record)
            self._set_membership(row, given, given.with_course(self.rules.group))
        self.sheet.rows.append((listed.row, row))
        user, name = record["user"], record.get("name", "")
        self.issued[uid] = self.holders[uid] = user
        change = f"new, {record['state']}" if "state" in record else "new"
        self.edits.append(Edit(user, uid, f"{change}: {name}" if name else change, "new", name))

    def _change(self, member: _Member, column: str, cell: str, change: str, kind: Kind = "changed") -> None:
        self._set(member.row, column, cell)
        self._note(member, change, kind)

    def _note(self, member: _Member, change: str, kind: Kind = "changed") -> None:
        self.edits.append(Edit(member.record["user"], member.uid, change, kind, member.record["name"]))

    def _update(self, member: _Member, listed: Listed, listing: ClassList) -> None:
        user = member.record["user"]
        locks = listed.state == "locked" and not self.rules.group  # a course has no say beyond its group
        if member.state == "locked":
            if listed.state == "active":
                fix = "To lift the lock, change their state in the roster."
                listing.table.warn(listed.row, "names someone who is locked, and stays so", fix, user)
        elif listed.state == "active":
            self._update_cells(member, listed, listing)
            self._update_membership(member, listed)
            if member.state == "left":
                was_purged = cells.is_purged(member.record["state"])
                change = "returns, to an empty folder" if was_purged else "returns"
                self._change(member, "state", "active", change, "returning")
                if member.record.get("left_on"):
                    self._set(member.row, "left_on", "")
                if "docker" in member.record.get("containers", "").lower():
                    self._change(member, "containers", "", "does not get Docker back")
        elif member.state == "left":
            if locks and not cells.is_purged(member.record["state"]):
                self._change(member, "state", "locked", "is locked")
        elif self._only_adds_to(user):
            why = "as staff" if user in self.staff else "because of --add-only"
            reason = f"names someone who is not in the class, and who stays {why}"
            listing.table.warn(listed.row, reason, "To end their access, change their state in the roster.", user)
        elif locks:
            self._change(member, "state", "locked", "leaves", "leaving")
        else:
            self._take_off_list(member)

    def _update_membership(self, member: _Member, listed: Listed) -> None:
        before, group = member.membership, self.rules.group
        given = cells.group_names(listed.record.get("groups", ""))
        only_adds = self._only_adds_to(member.record["user"])
        if group and member.state == "left" and not only_adds:
            after = Membership(given).with_course(group)  # a course does not give back what they had in the lab
        elif group:
            was_here_without_group = member.state == "active" and not before.groups
            after = replace(before, is_on_own_list=before.is_on_own_list or was_here_without_group)
            after = after.with_groups(given).with_course(group)
        elif only_adds:
            after = before.with_groups(given)
        else:
            after = before.on_own_list(given)
        self._set_membership(member.row, before, after)
        if after.groups != before.groups:
            self._note(member, f"groups: {member.record.get('groups') or 'none'} -> {' '.join(after.groups)}")
        elif after != before:
            self._note(member, f"is on {f'the list of {group}' if group else OWN_LIST}")

    def _update_cells(self, member: _Member, listed: Listed, listing: ClassList) -> None:
        if self._keeps_addresses and not member.record.get("email") and (address := listed.record.get("email")):
            self._change(member, "email", address, f"email: {address}")
        for column in ("name", "quota", "ssh_key"):
            if column not in listed.record:
                continue
            old, cell = member.record.get(column, ""), listed.record[column]
            if column == "name":
                cell = self._better_name(member, cell, listing)
            elif self._only_adds_to(member.record["user"]):
                cell = self._added_to(column, old, cell)
            if READERS[column](old) != READERS[column](cell):
                change = "a new SSH key" if column == "ssh_key" else f"{column}: {old or 'none'} -> {cell}"
                self._change(member, column, cell, change)

    def _better_name(self, member: _Member, new: str, listing: ClassList) -> str:
        """A name never gets shorter, or `Jane Smith` could become `Smith`, and then `John Smith`."""
        old = member.record["name"]
        is_mended = names.is_misread(old, new) and not listing.table.sheet.guessed_encoding
        is_vouched_for = member.record["user"] in self.rules.same_people
        return new if is_vouched_for or is_mended or names.says_more(new, old) else old

    def _added_to(self, column: str, old: str, new: str) -> str:
        if column == "ssh_key":
            held = [key.split()[:2] for key in cells.ssh_keys(old)]
            further = [key for key in cells.ssh_keys(new) if key.split()[:2] not in held]
            return "\n".join([*cells.ssh_keys(old), *further])
        before, after = (self._limit(cell) for cell in (old, new))
        return new if before is None or (after is not None and after >= before) else old

    def _limit(self, cell: str) -> float | None:
        limit = cells.quota(cell)
        return self.rules.default_quota if limit is None else limit or float("inf")

    def _warn_of_kept_groups(self, listing: ClassList) -> None:
        """But for their course these people would have left, and so lost the use of their other groups."""
        if self.rules.group:
            return
        listed = {user for user, each in listing.people.items() if each.state == "active"}
        kept = [
            user
            for user, member in sorted(self.members.items())
            if member.state == "active" and user not in listed and not self._only_adds_to(user)
            if member.membership.courses and member.membership.groups != member.membership.courses
        ]
        if kept:
            reason = f"it lacks people who stay for a course, and so keep their other groups too: {some(kept, 8)}"
            listing.table.problems.warn(listing.table.setting, reason, "To end that, edit their groups in the roster.")

    def _warn_of_second_accounts(self, listing: ClassList) -> None:
        """One system may give a person's login, and another their e-mail address."""
        unlisted = {
            names.key(member.record["name"]): user
            for user, member in self.members.items()
            if member.record["name"] and user not in listing.people
        }
        for edit in self.edits:
            if edit.kind == "new" and (namesake := unlisted.get(names.key(edit.name))):
                reason = f"gets a new account and an empty folder, though {namesake} in the roster has the same name"
                fix = "If they are one person, give the old login in the list, or choose another --user-column."
                listing.table.warn(listing.people[edit.user].row, reason, fix, edit.user)
