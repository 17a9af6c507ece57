"""Who is in the lab's groups, in the form that a roster's people have."""

import re
import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypedDict

from ldap3.utils.conv import escape_filter_chars

from ...module_utils.core.faults import Fault
from ...module_utils.core.plan.people import Directory, Person
from ...module_utils.core.units import DAY
from ...module_utils.people.directory_config import NESTING
from ..core.problems import show, some
from . import sids

_BATCH, _DISABLED = 100, 2
_ATTRIBUTES = ["objectClass", "cn", "uid", "uidNumber", "gidNumber", "member", "memberUid"]
_OF_AD = ["sAMAccountName", "objectSid", "primaryGroupID", "userAccountControl", "accountExpires"]
_OF_OTHERS = ["nsAccountLock", "pwdAccountLockedTime", "shadowExpire"]
# OpenLDAP's password policy. Any other time is a lockout, which a stranger can cause by guessing passwords.
_LOCKED_FOR_GOOD = "000001010000Z"
_SECONDS_FROM_1601_TO_1970 = 11_644_473_600


@dataclass
class Found:
    dn: str
    values: dict[str, list[bytes]]

    def all(self, attribute: str) -> list[str]:
        return [value.decode(errors="replace") for value in self.values.get(attribute.lower(), ())]

    def one(self, attribute: str) -> str:
        return next(iter(self.all(attribute)), "")


Search = Callable[[str, list[str]], list[Found]]


class Membership(TypedDict):
    people: list[Person]
    groups: dict[str, int]
    empty_groups: list[str]


def parts_of(dn: str) -> tuple[tuple[str, str], ...]:
    """Alike for all spellings of one name."""

    def plain(value: str) -> str:
        return re.sub(
            rb"\\(?:([0-9a-fA-F]{2})|(.))", lambda found: found[2] or bytes([int(found[1], 16)]), value.encode()
        ).decode(errors="replace")

    pairs = (part.partition("=") for part in re.findall(r"(?:\\.|[^,+\\])+", dn))
    return tuple((key.strip().lower(), plain(value.strip()).lower()) for key, _, value in pairs)


def _is_disabled(user: Found) -> bool:
    """LDAP has no one mark for that, so each kind of server has its own."""

    def number(attribute: str) -> int:
        return int(user.one(attribute)) if user.one(attribute).isdecimal() else 0

    now = time.time()
    return (
        bool(number("userAccountControl") & _DISABLED)
        or 0 < number("accountExpires") <= (now + _SECONDS_FROM_1601_TO_1970) * 10**7
        or user.one("nsAccountLock").lower() == "true"
        or user.one("pwdAccountLockedTime") == _LOCKED_FOR_GOOD
        or 0 < number("shadowExpire") <= now // DAY
    )


class Members:
    def __init__(self, directory: Directory, search: Search) -> None:
        self.directory, self._search, self.is_ad = directory, search, directory["type"] == "ad"
        self.user_class, self.group_class = ("user", "group") if self.is_ad else ("posixAccount", "posixGroup")
        self.remarks: list[str] = []

    def _find(self, kind: str, pairs: Iterable[tuple[str, str]]) -> list[Found]:
        terms = [f"({key}={escape_filter_chars(value)})" for key, value in pairs if re.fullmatch(r"[\w-]+", key)]
        attributes = _ATTRIBUTES + (_OF_AD if self.is_ad else _OF_OTHERS)
        batches = ("".join(terms[start : start + _BATCH]) for start in range(0, len(terms), _BATCH))
        return [each for batch in batches for each in self._search(f"(&(objectClass={kind})(|{batch}))", attributes)]

    def _named(self, names: Iterable[str]) -> dict[str, Found]:
        key = "sAMAccountName" if self.is_ad else "cn"
        found = self._find(self.group_class, ((key, name) for name in names))
        named = {name: [each for each in found if name in map(self._spelt, each.all(key))] for name in names}
        if twice := [name for name, groups in named.items() if len(groups) > 1]:
            raise Fault(f"The directory has several groups named {twice[0]}. Narrow `base`.")
        return {name: groups[0] for name, groups in named.items() if groups}

    def _spelt(self, name: str) -> str:
        return name.lower() if self.is_ad else name

    def _number(self, entry: Found, attribute: str) -> int | None:
        if self.directory["id_mapping"]:
            return next((sids.number_of(sids.as_text(sid)) for sid in entry.values.get("objectsid", ())), None)
        return int(entry.one(attribute)) if entry.one(attribute).isdecimal() else None

    def _primary_group(self, user: Found) -> int | None:
        if not self.directory["id_mapping"]:
            return self._number(user, "gidNumber")
        domain = sids.as_text(user.values["objectsid"][0]).rpartition("-")[0]
        return sids.number_of(f"{domain}-{user.one('primaryGroupID')}")

    def _with_primary(self, group: Found) -> list[Found]:
        """A group does not list those whose primary group it is."""
        if self.directory["id_mapping"]:
            relative = sids.as_text(group.values["objectsid"][0]).rpartition("-")[2]
            return self._find(self.user_class, [("primaryGroupID", relative)])
        return self._find(self.user_class, (("gidNumber", number) for number in group.all("gidNumber")))

    def _by_dn(self, kind: str, names: set[tuple[tuple[str, str], ...]]) -> list[Found]:
        return [each for each in self._find(kind, sorted({name[0] for name in names})) if parts_of(each.dn) in names]

    def _users_of(self, top: Found) -> list[Found]:
        users, level, seen = self._with_primary(top), [top], {parts_of(top.dn)}
        if self.directory["type"] == "rfc2307":
            if top.all("member") and not top.all("memberUid"):
                raise Fault(f"{top.dn} lists `member`, and not `memberUid`. Set the directory's type to rfc2307bis.")
            return users + self._find(self.user_class, (("uid", name) for name in top.all("memberUid")))
        if top.all("memberUid") and not top.all("member"):
            raise Fault(f"{top.dn} lists `memberUid`, and not `member`. Set the directory's type to rfc2307.")
        for _ in range(NESTING + 1):
            listed = {parts_of(name): name for group in level for name in group.all("member")}
            new = listed.keys() - seen - {()}
            seen |= new
            users += (found := self._by_dn(self.user_class, new))
            level = self._by_dn(self.group_class, rest := new - {parts_of(each.dn) for each in found})
            if unknown := sorted(listed[name] for name in rest - {parts_of(each.dn) for each in level}):
                self.remarks.append(
                    f"Not a {self.user_class} or {self.group_class} under `base`, so left out: {show(unknown)}"
                )
            if not level:
                return users
        raise Fault(f"Groups nest more than {NESTING} deep in {top.dn}, and SSSD follows no more. Name an inner one.")

    def read(self) -> Membership:
        wanted = self.directory["groups"]
        groups = self._named([*wanted, *self.directory["other_groups"]])
        if missing := [name for name in wanted if name not in groups]:
            raise Fault(f"The directory shows no group {some(missing)}. Check its name and case, `base` and `bind_dn`.")
        numbers = {name: self._number(group, "gidNumber") for name, group in groups.items()}
        least = self.directory["min_id"]
        self.remarks += [
            f"The group {name} has GID {number}, so SSSD ignores it and its members lack its rights. Lower `min_id`."
            for name, number in numbers.items()
            if number and number < least
        ]
        people: dict[str, Person] = {}
        for name in wanted:
            if not (users := self._users_of(groups[name])):
                self.remarks.append(f"The group {name} has no member.")
            for user in users:
                if (person := people.get(user.dn) or self._person(user)) and name not in person["groups"]:
                    people.setdefault(user.dn, person)["groups"].append(name)
        if not (sound := self._without_doubles(list(people.values()))):
            raise Fault(" ".join(["The directory shows nobody in the lab's groups.", *self.remarks[:3]]))
        return {
            "people": sound,
            "groups": {name: number for name, number in numbers.items() if number},
            "empty_groups": [name for name in wanted if not any(name in each["groups"] for each in sound)],
        }

    def _person(self, user: Found) -> Person | None:
        names = [self._spelt(each) for each in user.all("sAMAccountName" if self.is_ad else "uid")] or [""]
        name = next((each for each in names if each.lower() == parts_of(user.dn)[0][1]), names[0])
        uid, gid = self._number(user, "uidNumber"), self._primary_group(user)
        least = self.directory["min_id"]
        is_plain = re.fullmatch(r"\w[\w.-]{0,63}", name, re.ASCII)
        if not (is_plain and uid and gid and uid >= max(least, 1000) and gid >= least and uid not in (65534, 65535)):
            self.remarks.append(
                f"{show(user.dn)} gets no folder: it needs a plain login, a UID and a GID from `min_id`."
            )
            return None
        return {
            "user": name,
            "uid": uid,
            "gid": gid,
            "name": "",
            "groups": [],
            "state": "left" if _is_disabled(user) else "active",
            "quota_bytes": self.directory["quotas"].get(name),
            "ssh_keys": [],
        }

    def _without_doubles(self, people: list[Person]) -> list[Person]:
        names, uids = Counter(each["user"] for each in people), Counter(each["uid"] for each in people)
        doubles = {each["user"] for each in people if names[each["user"]] > 1 or uids[each["uid"]] > 1}
        if doubles:
            self.remarks.append(f"{some(sorted(doubles))} share a name or a UID with another, and get no folder.")
        return sorted((each for each in people if each["user"] not in doubles), key=lambda each: each["user"])
