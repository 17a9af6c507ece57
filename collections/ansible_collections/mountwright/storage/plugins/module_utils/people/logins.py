"""What a person needs to log in at a desktop: SSH keys, a local home, and links to their folders."""

from __future__ import annotations

import os
import re
from functools import partial
from pathlib import Path

from ..core.commands import Output, execute, installed
from ..core.faults import Fault
from ..core.files import Opaque, OwnedFiles, has_drifted, keep_opaque, read
from ..core.plan.people import Accounts, Person
from ..core.run import Run
from ..core.wording import do_for_each
from ..host import systemd
from ..shares.personal_folders import make_private_folder
from . import own_keys

KEYS = Path("/etc/ssh/mountwright-keys")
SSHD_RULES = Path("/etc/ssh/sshd_config.d/mountwright-people.conf")
HOMES, CACHES = Path("/home"), Path("/var/cache/mountwright")
_NO_PASSWORDS = "  PasswordAuthentication no\n  KbdInteractiveAuthentication no\n"


def keep_keys(run: Run, people: list[Person]) -> None:
    """The roster's keys are kept on the desktop, so they need no server."""
    wanted = {each["user"]: "".join(f"{key}\n" for key in each["ssh_keys"]) for each in people if each["ssh_keys"]}
    stale = {
        path.name: partial(keep_opaque, Run(), path, None) for path in sorted(KEYS.glob("*")) if path.name not in wanted
    }
    do_for_each(run, "remove the SSH keys of", stale)
    outdated = {
        user: partial(keep_opaque, Run(), KEYS / user, Opaque(text.encode(), 0o644))
        for user, text in wanted.items()
        if read(KEYS / user) != text or has_drifted(KEYS / user)
    }
    do_for_each(run, "set the SSH keys of", outdated)


def keep_rules(run: Run, rules: str, users: list[str], host: Accounts) -> None:
    """sshd's `rules`, and those by which the `users` log in with keys that they have added themselves."""
    if (more := own_keys.rules(users, host)) and _has_another_key_command():
        run.warn("sshd has an AuthorizedKeysCommand of its own, which stays. So keys in people's folders are not used.")
        more, users = "", []
    own_keys.keep_programs(run, host if users else None)
    files = OwnedFiles(run, "people")
    if files.write(SSHD_RULES, rules + more) if rules or more else files.remove(SSHD_RULES):
        run.do("reload sshd, which ends no session", _reload_sshd)


def rule_against_passwords(rules: str) -> str:
    """That part of sshd's `rules`, for the same people."""
    blocks = re.findall(r"^(Match User .*\n)((?:  .*\n)+)", rules, re.MULTILINE)
    return "".join(match + _NO_PASSWORDS for match, settings in blocks if _NO_PASSWORDS in settings)


def _has_another_key_command() -> bool:
    """From the files, since check mode cannot always run sshd."""
    others = [Path("/etc/ssh/sshd_config"), *(path for path in SSHD_RULES.parent.glob("*.conf") if path != SSHD_RULES)]
    return any(re.search(r'(?im)^[ \t]*AuthorizedKeysCommand[ \t=]+"?/', read(path)) for path in others)


def _sshd(*options: str) -> Output:
    Path("/run/sshd").mkdir(exist_ok=True)
    return execute("sshd", *options, check=False)


def _reload_sshd() -> None:
    """On Ubuntu only the socket listens until the first login, which a refused configuration would then fail."""
    listening = systemd.active(["ssh.service", "ssh.socket"])
    if listening and (tested := _sshd("-t")).code:
        SSHD_RULES.unlink(missing_ok=True)
        raise Fault(f"sshd refuses its configuration, so {SSHD_RULES} was taken away again: {tested.complaint}")
    if "ssh.service" in listening:
        execute("systemctl", "reload", "ssh.service")


def _sshd_settings(user: str) -> str:
    return _sshd("-T", "-C", f"user={user},host=localhost,addr=127.0.0.1").text


def sshd_refuses_passwords(user: str) -> bool:
    refusals = {"passwordauthentication no", "kbdinteractiveauthentication no"}
    return installed("sshd") and refusals <= set(_sshd_settings(user).lower().splitlines())


def require_keys_in_use(user: str) -> None:
    if installed("sshd") and str(KEYS) not in _sshd_settings(user):
        raise Fault(
            f"sshd does not use {SSHD_RULES}. Put `Include {SSHD_RULES.parent}/*.conf` first in /etc/ssh/sshd_config."
        )


def _local_folder(host: Accounts, user: str) -> Path:
    """With a home on a share, compile caches need a place on this disk instead."""
    return (CACHES if host["home"] else HOMES) / user


def taken_folders(people: list[Person], host: Accounts) -> list[str]:
    found = ((each, _local_folder(host, each["user"])) for each in people)
    return [
        f"{path} belongs to UID {path.lstat().st_uid}, not to {each['user']}. Move it away."
        for each, path in found
        if path.exists() and path.stat().st_uid != each["uid"]
    ]


def keep_local_folders(run: Run, people: list[Person], host: Accounts) -> None:
    paths = {each["user"]: _local_folder(host, each["user"]) for each in people}
    missing = {
        each["user"]: partial(make_private_folder, paths[each["user"]], each, not host["home"])
        for each in people
        if not os.path.lexists(paths[each["user"]])
    }
    do_for_each(run, f"make the local {'caches' if host['home'] else 'homes'} of", missing)
    if host["home"]:
        return
    for name, mount in host["links"].items():
        links = {
            each["user"]: partial(_link, path, f"{mount}/{each['user']}")
            for each in people
            if _needs_link(path := paths[each["user"]] / name, each["user"], mount)
        }
        do_for_each(run, f"link ~/{name} to {mount} for", links)


def _needs_link(path: Path, user: str, mount: str) -> bool:
    """Something of the person's own by that name stays."""
    if not path.is_symlink():
        return not os.path.lexists(path)
    return path.lstat().st_uid == 0 and os.readlink(path) != f"{mount}/{user}"


def _link(path: Path, target: str) -> None:
    path.unlink(missing_ok=True)
    path.symlink_to(target)
