"""Why a host cannot be uninstalled now. Nothing here changes it."""

from __future__ import annotations

import glob
from collections.abc import Iterator
from pathlib import Path

from ..core.wording import for_some
from ..disks import arrays
from ..host.mount_table import mounted_at
from ..host.mount_users import holders
from ..net import nfs_sessions
from ..people import accounts
from ..people.databases import Databases
from ..reboot import hazards
from ..shares import removal, served
from ..shares.served import INCOMING
from ..systems.nfs.exports import DROP_IN, exported
from .traces import Config, copies_of_moves


def objections(configs: list[Config], login_uid: int, leaving: list[str]) -> Iterator[str]:
    """`leaving` are the addresses of the hosts that are uninstalled before this one."""
    yield from _unfinished_work()
    for path in share_paths(configs):
        if mounted_at(path) and (users := holders(path)):
            yield f"{for_some(f'{path} is in use by', users)}. It is never forced: end that work, and run again."
    if any(each.path == DROP_IN for each in configs) and (
        clients := sorted(nfs_sessions.connected().keys() - set(leaving))
    ):
        yield f"{for_some('This server is still mounted by', clients)}. Unmount it there first."
    if login_uid and _owes_its_login_to_us(login_uid, {each.role for each in configs}):
        yield "Your own login here comes from the roster or the directory, and would end. Use a local account."


def _unfinished_work() -> Iterator[str]:
    yield from (each["detail"] for each in hazards.work_in_progress())
    for array in arrays.live_arrays():
        if array.is_reshaping or array.is_replacing:
            yield f"{array.device} is being grown. Let `mountwright grow` finish first."
    for folder in copies_of_moves():
        if (folder / "placed").exists() and folder.parent.name == INCOMING:
            yield f"The move of {folder.name} is not finished. Run `move-share` again, or call it off: delete {folder}."
    for volume in sorted({str(folder.parents[1]) for folder in copies_of_moves()}):
        yield from served.half_moved(volume).values()
    for share in sorted({each["path"] for each, _ in exported()}):
        for path in sorted(glob.glob(removal.condemned(glob.escape(share), "*"))):
            yield f"A purge was cut short, and left {path}. Run `people purge` again, or delete that."


def share_paths(configs: list[Config]) -> list[str]:
    """BeeGFS's shares come before its root, to which they are bound."""
    units = sorted((each for each in configs if each.is_of_share), key=lambda each: each.setting("Type") == "beegfs")
    return list(dict.fromkeys(unit.setting("Where") for unit in units))


def _owes_its_login_to_us(uid: int, roles: set[str]) -> bool:
    databases = Databases(Path("/etc"))
    is_local = str(uid) in databases.passwd.names_by_number()
    return uid in accounts.ours(databases).values() or ("directory" in roles and not is_local)
