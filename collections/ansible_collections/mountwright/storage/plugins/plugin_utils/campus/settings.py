"""`lab_people.directory` and `lab_kerberos`."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator

from .. import spellings as read
from ..model import Entry, Flag, Text, within
from ..spellings import BadValue

_HOST = r"[A-Za-z0-9]([A-Za-z0-9.-]{0,251}[A-Za-z0-9])?"
_host = read.matching(rf"{_HOST}(:\d{{1,5}})?", "this is not a host", "Write it like kdc.campus.edu, with no scheme.")
_realm = read.matching(r"[A-Za-z0-9][\w.-]{0,252}", "this is not a realm", "Write it like CAMPUS.EDU.")
_principal = read.matching(r"\w[\w./@-]{0,252}", "this is not a principal", "Write it like lab/admin.")
_group = read.matching(r"\w[\w .-]{0,127}", "SSSD cannot list this group", "Give its plain name, and not its DN.")


def _server(value: object) -> str:
    parts = re.fullmatch(rf"(?:(ldaps?)://)?({_HOST})(?::(?P<port>\d{{1,5}}))?/?", read.text(value).lower())
    if not parts or int(parts["port"] or 1) > 65535:
        raise BadValue("this is not a directory server", "Write it like ldaps://ldap.campus.edu.")
    scheme = parts[1] or ("ldap" if parts["port"] == "389" else "ldaps")
    return f"{scheme}://{parts[2]}:{parts['port'] or (636 if scheme == 'ldaps' else 389)}"


def _distinguished(value: object) -> str:
    if not (name := read.text(value)).isprintable() or not re.match(r"[\w-]+\s*=|[\w.-]+@[\w.-]+$", name):
        raise BadValue("this is not a distinguished name", "Write it like dc=campus,dc=edu, in quotes.")
    return name


def _list_of(reader: Any) -> BeforeValidator:
    def each(value: object) -> tuple[str, ...]:
        if not isinstance(items := read.listed(value), list | tuple) or not items:
            raise BadValue("a list of at least one belongs here", "Write it like [first, second].")
        return tuple(dict.fromkeys(map(reader, items)))

    return BeforeValidator(each)


_kinds = read.one_of("rfc2307", "rfc2307bis", "ad", **{"active-directory": "ad", "activedirectory": "ad"})


class Directory(Entry):
    type: Annotated[str, BeforeValidator(_kinds)]
    """`ad` for Active Directory; `rfc2307` where groups list `memberUid`; `rfc2307bis` where they list `member` and
    can nest."""
    servers: Annotated[tuple[str, ...], _list_of(_server)]
    """`ldaps://HOST`, or `ldap://HOST` for StartTLS, in the order to try. Certificates are always checked."""
    base: Annotated[str, BeforeValidator(_distinguished)]
    """Where users and groups are searched."""
    groups: Annotated[tuple[str, ...], _list_of(_group)]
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
    quotas: Any = None
    """User: size, or `none`, instead of a share's `user_quota`."""


class Kerberos(Entry):
    realm: Annotated[str, BeforeValidator(_realm)]
    """As the KDC spells it, usually in capitals."""
    kdcs: Annotated[tuple[str, ...], _list_of(_host)]
    """Hosts, in the order to try. With Active Directory, domain controllers by name."""
    domain: Annotated[str, BeforeValidator(read.dns_name)] | None = None
    """Completes hosts' names in their principals, and is NFS's ID domain. By default the realm in lower case."""
    keytabs: Text | None = None
    """A folder with `HOST.keytab` for each host, in a vault or not. Keep it hidden from Ansible, as in `.keytabs`."""
    admin: Annotated[str, BeforeValidator(_principal)] | None = None
    """Instead of `keytabs`: who issues them, with `lab_kerberos_password`."""
    admin_server: Annotated[str, BeforeValidator(_host)] | None = None
    """Where `admin` does that. By default the first KDC."""
    type: Annotated[str, BeforeValidator(read.one_of("mit", "ad"))] | None = None
    """`mit` or `ad`. By default `ad` if the directory is."""
    time_servers: Annotated[tuple[str, ...], _list_of(_host)] = ()
    """For timesyncd or chrony. By default hosts keep theirs."""
