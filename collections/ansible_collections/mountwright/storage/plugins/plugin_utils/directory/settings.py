"""`lab_people.directory`."""

import re
from collections.abc import Callable
from typing import Annotated

from pydantic import BeforeValidator

from ...module_utils.core.plan.people import DirectoryType
from ..core import spellings as read
from ..core.model import Entry, Flag, Text, within
from ..core.spellings import BadValue

HOST = r"[A-Za-z0-9]([A-Za-z0-9.-]{0,251}[A-Za-z0-9])?"
_group = read.matching(r"\w[\w .-]{0,127}", "SSSD cannot list this group", "Give its plain name, and not its DN.")


def _server(value: object) -> str:
    parts = re.fullmatch(rf"(?:(ldaps?)://)?({HOST})(?::(?P<port>\d{{1,5}}))?/?", read.text(value).lower())
    if not parts or int(parts["port"] or 1) > 65535:
        raise BadValue("this is not a directory server", "Write it like ldaps://ldap.campus.edu.")
    scheme = parts[1] or ("ldap" if parts["port"] == "389" else "ldaps")
    return f"{scheme}://{parts[2]}:{parts['port'] or (636 if scheme == 'ldaps' else 389)}"


def _distinguished(value: object) -> str:
    if not (name := read.text(value)).isprintable() or not re.match(r"[\w-]+\s*=|[\w.-]+@[\w.-]+$", name):
        raise BadValue("this is not a distinguished name", "Write it like dc=campus,dc=edu, in quotes.")
    return name


def list_of(reader: Callable[[object], str]) -> BeforeValidator:
    def each(value: object) -> tuple[str, ...]:
        if not isinstance(items := read.listed(value), list | tuple) or not items:
            raise BadValue("a list of at least one belongs here", "Write it like [first, second].")
        return tuple(dict.fromkeys(map(reader, items)))

    return BeforeValidator(each)


_kinds = read.one_of("rfc2307", "rfc2307bis", "ad", **{"active-directory": "ad", "activedirectory": "ad"})


class Directory(Entry):
    type: Annotated[DirectoryType, BeforeValidator(_kinds)]
    """`ad` for Active Directory; `rfc2307` where groups list `memberUid`; `rfc2307bis` where they list `member` and
    can nest."""
    servers: Annotated[tuple[str, ...], list_of(_server)]
    """`ldaps://HOST`, or `ldap://HOST` for StartTLS, in the order to try. Certificates are always checked."""
    base: Annotated[str, BeforeValidator(_distinguished)]
    """Where users and groups are searched."""
    groups: Annotated[tuple[str, ...], list_of(_group)]
    """Their members may log in at desktops, and get folders."""
    ca_file: Text | None = None
    """The CA of the servers' certificates, in PEM or DER, in full or from the inventory's folder. By default the
    system's CAs are used."""
    bind_dn: Annotated[str, BeforeValidator(_distinguished)] | None = None
    """An account that can only read, with `lab_directory_password`. By default the search is anonymous."""
    id_mapping: Flag | None = None
    """With `ad`: numbers follow from SIDs, as SSSD makes them by default. `false` uses `uidNumber` and `gidNumber`."""
    min_id: Annotated[int, within(100, 2**31 - 1, "lower numbers give rights on every host")] = 1000
    """Users and groups with a lower number are ignored, and so are users with such a primary group."""
    quotas: object = None
    """For each login, a size or `none`, which replaces the share's `user_quota` for that person."""
