"""What `verify` and `status` look at on a host whose people come from a directory."""

from __future__ import annotations

import re
import socket
import ssl
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from ..core.commands import execute, within
from ..core.faults import Fault
from ..core.files import read
from ..core.plan.hosts import HostPlan
from ..core.plan.people import Directory, Person
from ..core.verdicts import Check, Verdict
from ..core.wording import counted, for_some
from ..host import systemd
from .databases import Database
from .directory_config import AUTHORITY, CONFIG, SERVICE, hides_local_logins, local_logins
from .logins import sshd_refuses_passwords

_START_TLS = b"0\x1d\x02\x01\x01w\x18\x80\x161.3.6.1.4.1.1466.20037"


def of_host(plan: HostPlan, people: list[Person]) -> Iterator[Check]:
    if (directory := plan.get("directory")) and (accounts := plan["accounts"]):
        yield (
            "directory",
            "logins",
            partial(_logins, accounts.get("reserved_for") or directory["groups"], accounts["logins"]),
        )
        yield "directory", "servers", partial(_servers, directory)
        if people:
            yield "directory", "accounts", partial(_accounts, people, accounts["logins"])


def _logins(admitted: list[str], allows_logins: bool) -> Verdict:
    if not systemd.active([SERVICE]) or not systemd.is_enabled(SERVICE):
        return "fault", f"{SERVICE} is not active and enabled. See its journal, or run site.yml."
    if not re.search(r"^passwd:\s*(files|compat)\b.*\bsss\b", read("/etc/nsswitch.conf"), re.MULTILINE):
        return "fault", "In /etc/nsswitch.conf, `passwd` must have `files` first and `sss` after it. Put that back."
    if not re.search(r"^account.*pam_sss", read("/etc/pam.d/common-account"), re.MULTILINE):
        return "fault", "PAM does not ask SSSD, so the groups limit nobody. Run `pam-auth-update --enable sss`."
    if not hides_local_logins():
        return "fault", "Local accounts have changed, so a directory user of the same name could get in. Run site.yml."
    groups = ", ".join(admitted)
    rule = f"simple_allow_groups = {groups}" if allows_logins else "access_provider = deny"
    if f"\n{rule}\n" not in read(CONFIG):
        return "fault", "SSSD does not admit the groups that the inventory names. Run site.yml."
    return "ok", f"for the members of {groups}" if allows_logins else "for none of the directory's people"


def _greet(url: str, has_authority: bool) -> None:
    target, context = urlsplit(url), ssl.create_default_context(cafile=str(AUTHORITY) if has_authority else None)
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    with socket.create_connection((str(target.hostname), int(target.port or 0)), 10) as link:
        if target.scheme == "ldap":
            link.sendall(_START_TLS)
            link.recv(4096)
        context.wrap_socket(link, server_hostname=target.hostname).close()


def _servers(directory: Directory) -> Verdict:
    """Asked anew, since SSSD answers from its cache for long after it has lost them."""
    wrong = []
    for url in directory["servers"]:
        try:
            within(25, url, partial(_greet, url, bool(directory["ca_file"])))
        except Fault as fault:
            wrong.append(f"{str(fault).rstrip('.')}.")
    if not wrong:
        return "ok", f"{len(directory['servers'])} answer, with a certificate that is trusted"
    if len(wrong) < len(directory["servers"]):
        return "warning", " ".join(wrong)
    return "fault", f"{' '.join(wrong)} Only people who logged in here in the last 7 days can still log in."


def knows(people: list[Person]) -> Verdict:
    local = set(local_logins())
    asked = [each for each in people if each["user"] not in local]
    sample = {each["user"]: str(each["uid"]) for each in asked[:: len(asked) // 3 + 1]}
    lines = execute("getent", "--service=sss", "passwd", *sample, seconds=120, check=False).text.splitlines()
    found = {fields[0]: fields[2] for fields in (line.split(":") for line in lines)}
    for user, uid in sample.items():
        if found.get(user) != uid:
            said = f"gives {user} UID {found[user]}" if user in found else f"does not know {user}"
            return "fault", f"SSSD {said}, who is {uid} in the directory. See /var/log/sssd/."
    return "ok", counted(len(people), "member")


def _accounts(people: list[Person], allows_logins: bool) -> Verdict:
    local = Database(Path("/etc/passwd"))
    numbers = local.names_by_number()

    def is_hidden(user: str, uid: str) -> bool:
        has_namesake = user in local.rows and local.rows[user][2] != uid
        return has_namesake or numbers.get(uid, user) != user

    if hidden := [each["user"] for each in people if is_hidden(each["user"], str(each["uid"]))]:
        return "fault", for_some("Local accounts of this host have the name or the UID of", hidden) + ". Change those."
    verdict = knows(people)
    if verdict[0] == "ok" and allows_logins and sshd_refuses_passwords(people[0]["user"]):
        return "warning", (
            "sshd takes no password, so the directory's people cannot log in over SSH with theirs. "
            "See PasswordAuthentication in /etc/ssh/sshd_config.d/, where cloud-init may have turned it off."
        )
    return verdict
