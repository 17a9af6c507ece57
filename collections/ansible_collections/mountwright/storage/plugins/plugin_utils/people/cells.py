"""The roster's columns: what people call them, and how their cells are read."""

import base64
import binascii
import re
from typing import Literal

from ..core import spellings
from ..core.spellings import MIB, BadValue

SYNONYMS = {
    "user": "user username login loginname loginid logon account accountname userid netid samaccountname",
    "uid": "uid uidnumber unixid unixuid posixuid numericid",
    "name": "name fullname realname displayname gecos student studentname person",
    "groups": "groups group team teams memberof",
    "quota": "quota diskquota storagequota limit",
    "ssh_key": "sshkey sshkeys sshpublickey publickey pubkey key authorizedkey authorizedkeys",
    "state": "state status active",
    "containers": "containers container",
    "listed_in": "listedin",
    "left_on": "lefton",
    "first_name": "firstname givenname forename first",
    "last_name": "lastname surname familyname last",
    "email": "email emailaddress mail",
    "password": "password passwd passwordhash hash",
}
_COLUMNS = {word: column for column, words in SYNONYMS.items() for word in words.split()}
_KEY = re.compile(r"((?:ssh|ecdsa|sk)-[\w@.-]+)\s+([A-Za-z0-9+/]+=*)(?:[ \t]+([^\x00-\x1f\x7f]*))?", re.ASCII)
_ACTIVE = ("", "active", "enabled", "enrolled", "registered", "current", "present", "yes", "y", "true", "1")
_LEFT = ("left", "inactive", "retired", "absent", "withdrawn", "dropped", "graduated", "no", "n", "false", "0")
_LOCKED = ("locked", "disabled", "suspended")
State = Literal["active", "left", "locked"]
_WORDS: dict[State, tuple[str, ...]] = {"active": _ACTIVE, "left": _LEFT, "locked": _LOCKED}
STATES = {word: meaning for meaning, words in _WORDS.items() for word in words}
STAFF = "staff"
"""Active, whatever a list says. Only the roster can say so, and so it is not among `STATES`, which lists share."""
PURGED = "purged"
"""Has left, and has no folder and no account. Like `STAFF`, only the roster can say so."""
# Users and groups that Debian or Ubuntu always have, and docker.
_SYSTEM_NAMES = """
    adm audio backup bin cdrom daemon dialout dip disk docker fax floppy games input irc kmem kvm list lp mail man news
    nobody nogroup operator plugdev proxy render root sasl shadow src sshd staff sudo sys sync tape tty users utmp uucp
    video voice www-data
"""


def folded(heading: str) -> str:
    """Without case, spaces, signs and remarks. A separator inside it stays, since `user;name` is two headings."""
    return re.sub(r"\(.*?\)|[^\w,;|\t]|_", "", heading.lower()).strip(",;|\t")


def column_of(heading: str) -> str | None:
    return _COLUMNS.get(folded(heading))


def is_reserved(number: int) -> bool:
    """By the distributions, systemd, and `nobody`."""
    return number < 1000 or 60000 < number < 65536


def account_name(cell: object) -> str:
    if not re.fullmatch(r"[a-z_][a-z0-9_.-]{0,31}", name := spellings.text(cell)):
        fix = "Use up to 32 lower-case letters, digits, dots, dashes and underscores, starting with a letter."
        raise BadValue("this cannot be an account's name", fix)
    if name in _SYSTEM_NAMES.split():
        raise BadValue("this name belongs to the system", "Choose another.")
    return name


def account_number(cell: object) -> int:
    digits = re.sub(r"[.,]0{1,2}$", "", spellings.text(cell))
    if re.fullmatch(r"\d{1,3}([,.' \u202f\u2019]\d{3})+", digits):
        digits = re.sub(r"\D", "", digits)
    scientific = re.fullmatch(r"(\d)[.,](\d+)[eE]\+?(\d\d?)", digits)
    if scientific and len(scientific[2]) == int(scientific[3]):  # no digit was rounded away
        digits = scientific[1] + scientific[2]
    number = spellings.whole_number(0, 2**31 - 1, "programs take numbers this large for negative")(digits)
    if is_reserved(number):
        raise BadValue("this number belongs to the system", "Use one from 2000 to 60000, or above 65535.")
    return number


def full_name(cell: str) -> str:
    if re.search(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029]", cell) or len(cell) > 200:
        raise BadValue("a name is one line of up to 200 characters", "Look for a quotation mark that is not closed.")
    return " ".join(cell.split())


def group_names(cell: str) -> tuple[str, ...]:
    return tuple(sorted(set(re.findall(r"[^\s,;|]+", cell.lower()))))


def quota(cell: str) -> int | None:
    """None takes the share's `user_quota`, and 0 is no limit."""
    if cell.lower() in ("", "default", "-"):
        return None
    if cell.lower() in ("none", "unlimited"):
        return 0
    if re.search(r"\d[.,]\d{3}\b|\d[.,]\d{3}[a-zA-Z]", cell):
        raise BadValue("this may be thousands or decimals", "Write it without a separator, such as 1500 GB.")
    return spellings.size(MIB, 2**62, "500 GB")(cell.replace(",", "."))


def ssh_keys(cell: str) -> tuple[str, ...]:
    """One on each line."""
    if "PRIVATE KEY" in cell:
        raise BadValue("this is a private key", "Remove it, have its owner make a new pair, and give the public half.")
    keys = []
    for line in filter(None, map(str.strip, cell.splitlines())):
        if not (found := _KEY.fullmatch(line)) or not _is_whole(found[1], found[2]):
            raise BadValue("this is not a whole SSH public key", "Paste the one line of a .pub file, with no options.")
        keys.append(" ".join(filter(None, found.groups())))
    return tuple(keys)


def _is_whole(kind: str, encoded: str) -> bool:
    try:
        blob = base64.b64decode(encoded, validate=True)
    except binascii.Error:
        return False
    fields, end = [], 0
    while end < len(blob):
        start, end = end + 4, end + 4 + int.from_bytes(blob[end : end + 4])
        fields.append(blob[start:end])
    return end == len(blob) and len(fields) > 1 and fields[0] == kind.encode()


def state(cell: str) -> State:
    if cell.lower() == STAFF:
        return "active"
    if is_purged(cell):
        return "left"
    if cell.lower() not in STATES:
        raise BadValue("this is not a state", "Write active or left; or staff or locked, which no import changes.")
    return STATES[cell.lower()]


def is_purged(cell: str) -> bool:
    return cell.lower() == PURGED


def is_active(cell: str) -> bool:
    return state(cell) == "active"
