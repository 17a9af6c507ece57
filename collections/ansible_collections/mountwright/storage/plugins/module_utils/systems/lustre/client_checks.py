"""What `verify` and `status` look at on a host that mounts Lustre."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterator
from functools import partial

from ...core.commands import execute, wait_until, within
from ...core.faults import Fault, TimedOut
from ...core.plan.hosts import HostPlan
from ...core.plan.lustre import LustreCluster
from ...core.plan.shares import LustreMount
from ...core.verdicts import Check, Verdict
from ...core.wording import for_some
from ...disks.capacity import shown
from ...host.mount_table import mounted_at
from ...shares import share_probe, use_checks
from . import lnet, mounts

_SECONDS = 60
_STATES = {"D": "degraded", "N": "closed to new files", "S": "full", "I": "out of inodes", "R": "read-only"}
_ROW = re.compile(r"^(\S+)_UUID +\d+ +\d+ +(\d+) +\S+ +.*\[(?:MDT|OST):\d+\] ?(\S*)$", re.MULTILINE)


def of_client(cluster: LustreCluster, plan: HostPlan, users: list[str] | None) -> Iterator[Check]:
    """Without `users`, shares are not written to."""
    by_top: dict[tuple[str, str], list[LustreMount]] = {}
    for each in plan["mounts"]:
        if each["type"] == "lustre":
            top = each["source"].partition(":/")[0], mounts.file_system_of(each["source"])
            by_top.setdefault(top, []).append(each)
    for (_, name), shares in by_top.items():
        is_ours = not all(share["is_foreign"] for share in shares)
        planned = cluster["file_system"]["targets"] if is_ours and cluster["file_system"] else []
        silent: list[str] = []
        for share in shares:
            yield "mount", share["path"], partial(_share, share, silent)
        mounted = [share for share in shares if mounted_at(share["path"])]
        if mounted:
            names = [target["name"] for target in planned if target["role"] != "mgt"]
            subject = "targets" if is_ours else f"targets of {name}"
            yield "lustre", subject, partial(_targets, mounted[0]["path"], name, names, silent)
        for share in mounted if users is not None and not silent else ():
            yield "use", share["path"], partial(use_checks.use, share, users or [])


def _share(share: LustreMount, silent: list[str]) -> Verdict:
    if silent:
        return "fault", f"{share['path']} was not tried, because its filesystem does not answer."
    try:
        return mounts.share_check(share)
    except Fault as fault:
        if isinstance(fault, TimedOut):
            silent.append(share["path"])
        return "fault", f"{str(fault).rstrip('.')}. Check Lustre's servers, and see `journalctl -k`."


def _known(file_system: str) -> dict[str, bool]:
    """The targets that the management server has told this host of, and whether each is in service."""
    patterns = [f"{kind}.{file_system}-*.active" for kind in ("mdc", "osc")]
    listing = execute("lctl", "get_param", *patterns, check=False).text
    pattern = rf"\.({re.escape(file_system)}-(?:MDT|OST)[0-9a-f]{{4}})-(?:mdc|osc)-[0-9a-f]+\.active=(\d)"
    return {name: state == "1" for name, state in re.findall(pattern, listing)}


def _as_reader_of(path: str) -> list[str]:
    """`lfs` opens the folder, which the server refuses to squashed root unless everyone may."""
    folder = os.stat(path)
    if folder.st_mode & stat.S_IROTH or not (reader := share_probe.identity(folder, 0o5)):
        return []
    return ["setpriv", f"--reuid={reader[0]}", f"--regid={reader[1]}", "--clear-groups"]


def _rows(path: str, expected: set[str]) -> dict[str, tuple[int, str]]:
    """The free KiB and the flags of each target that answers."""
    reader = within(_SECONDS, path, partial(_as_reader_of, path))
    rows: dict[str, tuple[int, str]] = {}

    def all_have_answered() -> bool:
        listing = execute(*reader, "lfs", "df", "--lazy", path, seconds=_SECONDS, check=False).text
        rows.update({name: (int(free), flags) for name, free, flags in _ROW.findall(listing)})
        return expected <= rows.keys()

    wait_until(all_have_answered, lnet.CONNECT_SECONDS, pause=2)
    return rows


def _targets(path: str, file_system: str, planned: list[str], silent: list[str]) -> Verdict:
    """`lfs df` leaves out a target that is away, so its rows are compared with those that should be there."""
    if silent:
        return "fault", f"{file_system} does not answer. Check its servers, and see `journalctl -k`."
    known = _known(file_system)
    expected = {*planned, *(name for name in known if known[name])}
    try:
        rows = _rows(path, expected)
    except TimedOut:
        silent.append(path)
        return "fault", f"A target of {file_system} did not answer in {_SECONDS} s. `lfs check servers` names it."
    away = sorted(expected - rows.keys())
    if away or not rows:
        silent.append(path)  # a write could land there, and would wait for it
        return "fault", f"{for_some('These targets do not answer:', away or ['all'])}. Their files are out of reach."
    flagged = [f"{name} is {_STATES[flag]}" for name in rows for flag in rows[name][1] if flag in _STATES]
    if flagged:
        is_broken = any("R" in flags for _, flags in rows.values())
        return "fault" if is_broken else "warning", f"{for_some(f'All {len(rows)} answer, and', flagged)}."
    free = sum(kib for name, (kib, _) in rows.items() if "-OST" in name) * 1024
    idle = sum(not is_active for is_active in known.values())
    return "ok", f"all {len(rows)} answer, {shown(free)} free" + (f"; {idle} more are out of service" if idle else "")
