"""`people purge` on one host: judge everything, then remove, and then look again."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Iterator
from functools import partial

from ..backup import cephfs, config, holding, keeping, origin, restic, sources
from ..backup.places import CONFIG
from ..core.faults import Fault, raise_all
from ..core.plan.backup import BackedUp
from ..core.plan.people import Leaver, Purge
from ..core.run import Run
from ..core.units import DAY
from ..core.verdicts import Verdict
from ..host import busy
from ..people import purge as local
from ..shares import removal

_WAIVED = "no backup was asked for"


def serve(run: Run, request: Purge, shares: list[BackedUp], only_judge: bool) -> None:
    """`shares` are the per-user shares that this host keeps."""
    with busy.with_work(run, "purge"):
        _purge(run, request, list(map(cephfs.located, shares)), only_judge)


def _purge(run: Run, request: Purge, shares: list[BackedUp], only_judge: bool) -> None:
    leavers, found = request["leavers"], list(local.objections(request["leavers"], request["with_local_homes"]))
    folders = []
    for share in shares:
        origin.require_folder(share)
        for leaver in leavers:
            try:
                if os.path.lexists(f"{share['path']}/{leaver['user']}"):
                    folders.append((share, leaver["user"], _judge(share, leaver, request)))
            except Fault as fault:
                found.append(str(fault))
    raise_all(found)
    if only_judge:
        return
    _remove(run, shares, folders, leavers)
    if not run.check_mode:
        _verify(run, shares, leavers)


def _remove(run: Run, shares: list[BackedUp], folders: list[tuple[BackedUp, str, str]], leavers: list[Leaver]) -> None:
    for share in shares:
        for path in _cut_short(share, leavers):
            run.do(f"finish removing {path}", partial(removal.finish, share["path"], share["volume"], path))
    for share, user, reason in folders:
        remove = partial(removal.remove_personal_folder, share["path"], share["volume"], user)
        run.do(f"remove {share['path']}/{user} and its quota; {reason}", remove)
        if kept := [each.point["id"] for each in sources.snapshots_of(share) if each.has(user)]:
            run.warn(
                f"Snapshots of {share['share']} cannot be changed. They keep the folder of {user}, and its space, "
                f"until {kept[0]} expires."
            )
    local.remove(run, leavers)


def _verify(run: Run, shares: list[BackedUp], leavers: list[Leaver]) -> None:
    raise_all(f"This is still there: {what}. Run the purge again." for what in _remains(shares, leavers))
    names = ", ".join(each["user"] for each in leavers)
    verdicts: list[Verdict] = [("ok", "no folder and no account is left")]
    verdicts += [("warning", warning) for warning in run.warnings]
    run.result["checks"] = [
        {"check": "purge", "subject": names, "status": status, "detail": detail} for status, detail in verdicts
    ]


def _cut_short(share: BackedUp, leavers: list[Leaver]) -> list[str]:
    paths = {removal.condemned(share["path"], each["user"]): each["uid"] for each in leavers}
    return [path for path, uid in paths.items() if removal.is_folder_of(path, uid) and not removal.mount_inside(path)]


def _remains(shares: list[BackedUp], leavers: list[Leaver]) -> Iterator[str]:
    yield from local.remains(leavers)
    for share in shares:
        for user in (each["user"] for each in leavers):
            yield from filter(os.path.lexists, (f"{share['path']}/{user}", removal.condemned(share["path"], user)))


def _judge(share: BackedUp, leaver: Leaver, request: Purge) -> str:
    """Why the folder may go, or a Fault."""
    path = f"{share['path']}/{leaver['user']}"
    if not removal.is_folder_of(path, leaver["uid"]):
        raise Fault(f"{path} is not a folder of UID {leaver['uid']}, so it may be someone else's. Move it away.")
    if mounted := removal.mount_inside(path):
        raise Fault(f"{mounted} is a mount in the folder of {leaver['user']}. Unmount it first.")
    if request["without_backup"] and not request["grace_days"]:
        return _WAIVED
    files = dict(removal.entries(path))
    if all(stat.S_ISDIR(found.st_mode) for found in files.values()):
        return "it holds no file"
    # Anyone can date a file ahead, and a restore or a move gives it a new ctime.
    written = max(min(found.st_mtime, found.st_ctime) for found in files.values() if not stat.S_ISDIR(found.st_mode))
    if request["grace_days"] and (days := int((time.time() - written) // DAY)) < request["grace_days"]:
        raise Fault(
            f"{path} was written to {days} days ago, within the grace period of {request['grace_days']} days. "
            "Wait, or pass a smaller --grace-days."
        )
    if request["without_backup"]:
        return _WAIVED
    changed = max(found.st_ctime for found in (os.lstat(path), *files.values()))
    try:
        planned = config.as_planned() if CONFIG.exists() else None
        if not planned or not any(each["share"] == share["share"] for each in planned["shares"]):
            raise Fault(f"This host does not back up {share['share']}.")
        with restic.opened(planned["target"], keeping.load(planned), share["share"]) as repository:
            return f"the backup {holding.holder(repository, leaver['user'], files, changed)} holds it"
    except Fault as fault:
        fix = "Run `systemctl start mountwright-backup` once the lab has a backup, or pass --without-backup."
        raise Fault(f"No backup is known to hold {path}. {fault} {fix}") from None
