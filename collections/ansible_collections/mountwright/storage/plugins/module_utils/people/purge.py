"""A leaver's account, and what they have on a host's own disk. Only `people purge` calls this."""

from __future__ import annotations

import stat
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..core.files import keep_opaque
from ..core.plan.people import Leaver
from ..core.run import Run
from ..core.wording import for_some
from ..host import processes
from ..shares import removal
from . import accounts, key_command, logins, passwords, staged_copies
from .databases import Databases, opened

_CRONTABS = Path("/var/spool/cron/crontabs")
_SKELETON = Path("/etc/skel")
_NO_WORK = (".cache", key_command.LAST_SEEN)


def _local_folders(leaver: Leaver) -> list[Path]:
    """A folder of that name that is not theirs is a namesake's."""
    paths = (parent / leaver["user"] for parent in (logins.HOMES, logins.CACHES))
    return [path for path in paths if removal.is_folder_of(str(path), leaver["uid"])]


def _work_in(folder: Path) -> str | None:
    """Beside a home on a share, all is a cache but Podman's storage, which has their volumes."""
    if folder.parent == logins.HOMES:
        return next(_own_files(folder), None)
    files = (name for name, found in removal.entries(str(folder)) if stat.S_ISREG(found.st_mode))
    return next((name for name in files if name.startswith("containers/")), None)


def _own_files(home: Path) -> Iterator[str]:
    for name, found in removal.entries(str(home)):
        given = _SKELETON / name
        if stat.S_ISREG(found.st_mode) and name.partition("/")[0] not in _NO_WORK:
            is_as_given = given.is_file() and given.stat().st_size == found.st_size
            if not (is_as_given and given.read_bytes() == (home / name).read_bytes()):
                yield name


def objections(leavers: list[Leaver], with_local_homes: bool) -> Iterator[str]:
    databases, running = Databases(Path("/etc")), processes.running()
    own = accounts.ours(databases)
    for leaver in leavers:
        user, uid = leaver["user"], leaver["uid"]
        if own.get(user) == uid and not accounts.is_locked(databases, user):
            yield f"The account of {user} is not locked here yet. Run `mountwright apply --tags people` first."
        elif jobs := [each for each in running if each.uid == uid]:
            yield f"The UID of {user} still runs {processes.described(jobs)}. End that first."
        for folder in _local_folders(leaver):
            if mounted := removal.mount_inside(str(folder)):
                yield f"{mounted} is a mount in the folder of {user}. Unmount it first."
            elif not with_local_homes and (work := _work_in(folder)):
                yield (
                    f"{folder} holds files, such as {work!r}, and no backup covers a desktop's disk. Copy what is "
                    "wanted, and pass --with-local-homes."
                )


def remove(run: Run, leavers: list[Leaver]) -> None:
    """The account goes last. While it is there, the host gives its UID to nobody, and `verify` calls for a purge."""
    staged_copies.remove(run, {each["user"]: each["uid"] for each in leavers})
    for folder in (folder for leaver in leavers for folder in _local_folders(leaver)):
        run.do(f"remove {folder}", partial(removal.remove_tree, str(folder)))
    with opened(run) as databases:
        own = accounts.ours(databases)
        if users := [each["user"] for each in leavers if own.get(each["user"]) == each["uid"]]:
            run.do(for_some("remove the accounts of", users), partial(_remove_accounts, databases, users))


def _remove_accounts(databases: Databases, users: list[str]) -> None:
    for user in users:
        keep_opaque(Run(), logins.KEYS / user, None)
        (_CRONTABS / user).unlink(missing_ok=True)
    record = passwords.load_record()
    if record.entries.keys() & users:
        record.replace_all({user: given for user, given in record.entries.items() if user not in users})
    # Also ranges that were given by hand, which a namesake would inherit. A block of ours stays noted as taken.
    for table in databases.subordinate:
        table.drop([*users, *(databases.passwd.rows[user][2] for user in users)])
        table.write()
    accounts.drop(databases, users)
    databases.publish()


def remains(leavers: list[Leaver]) -> Iterator[str]:
    own = accounts.ours(Databases(Path("/etc")))
    for leaver in leavers:
        yield from map(str, [*_local_folders(leaver), *staged_copies.of(leaver["uid"])])
        if own.get(leaver["user"]) == leaver["uid"]:
            yield f"the account {leaver['user']}"
