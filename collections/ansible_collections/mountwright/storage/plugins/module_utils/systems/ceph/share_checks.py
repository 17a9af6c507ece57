"""What `verify` and `status` look at in CephFS: a client's mounts, and on a monitor's host the shares and the keys."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from ...core.commands import within
from ...core.faults import Fault
from ...core.plan.ceph import CephCluster
from ...core.plan.hosts import HostPlan
from ...core.plan.people import Person
from ...core.plan.shares import CephMount, Folder
from ...core.results import UsageRow
from ...core.run import Run
from ...core.system import Roster, Sample
from ...core.verdicts import Check, Verdict, worst
from ...core.wording import for_some
from ...disks.capacity import NEARLY_FULL, shown
from ...host import automounts
from ...host.mount_table import mounted_at
from ...shares import served, use_checks
from . import client, key_types, mounts, quotas, share_folders, subvolumes
from .admin import Admin
from .mounts import HOST_KEY_FILE, ROOT_KEY_FILE, KernelMount
from .places import ROOT
from .rights import Keyring

_QUICK_SECONDS = 30


class _Mounts:
    """After one that does not answer, the others are not waited for."""

    def __init__(self) -> None:
        self.usable: set[str] = set()
        self._is_silent = False

    def check(self, path: str, wanted: KernelMount | None, key_file: Path) -> Verdict:
        if unarmed := automounts.why_not_armed(path):
            return "fault", unarmed
        if wanted is None:
            return "fault", "The units of CephFS here are for other shares or rights than planned. Run site.yml."
        if not mounts.usable_key(key_file):
            return "fault", f"{key_file} is no key that this kernel can use, so {path} cannot be mounted. Run site.yml."
        if self._is_silent:
            return "fault", f"{path} was not tried, because CephFS does not answer."
        self._is_silent = True
        mounts.read_back([wanted])
        self._is_silent = False
        self.usable.add(path)
        return "ok", f"CephFS, {'read-write' if wanted.options[0] == 'rw' else 'read-only'}"


def of_client(cluster: CephCluster, plan: HostPlan, roster: Roster | None) -> Iterator[Check]:
    shares, live = [mount for mount in plan["mounts"] if mount["type"] == "cephfs"], _Mounts()
    wanted = {each.path: each for each in client.as_configured(cluster, plan["name"], shares) or ()}
    for share in shares:
        path = share["path"]
        yield "mount", path, partial(live.check, path, wanted.get(path), HOST_KEY_FILE)
        if roster and path in live.usable:
            yield "use", path, partial(use_checks.use, share, roster.users)
            if share["quota_bytes"]:
                yield "quota", path, partial(_enforced, share)


def _enforced(share: CephMount) -> Verdict:
    """Clients enforce a quota, so each must know of it. A kernel that does gives it as the size of the mount."""

    def measure() -> tuple[int, int]:
        found = os.statvfs(share["path"])
        return found.f_blocks * found.f_frsize, found.f_frsize

    size, block = within(mounts.SECONDS, share["path"], measure)
    if abs(size - (share["quota_bytes"] or 0)) >= block:
        return "fault", f"This host takes it for {shown(size)}, which is not its quota. Run site.yml on Ceph's servers."
    return "ok", f"this host enforces {shown(size)}"


def of_keeper(cluster: CephCluster, plan: HostPlan, roster: Roster | None) -> Iterator[Check]:
    if plan["name"] not in cluster["monitors"] or not cluster["folders"]:
        return
    root, live = next((each for each in mounts.configured() if each.path == ROOT), None), _Mounts()
    yield "ceph", "all of CephFS", partial(live.check, ROOT, root, ROOT_KEY_FILE)
    if not live.usable:
        return
    for folder in cluster["folders"]:
        yield "quota", folder["share"], partial(_share, folder, roster.people if roster else [])
    yield from map(served.unfinished_copy, _drafts_of_moves())


def _drafts_of_moves() -> list[Path]:
    """In every subvolume, since the plan no longer has that of a move that was called off."""

    def find() -> list[str]:
        return list(map(str, Path(subvolumes.SHARES).glob(f"*/{served.INCOMING}/*/files")))

    try:
        return sorted(map(Path, within(_QUICK_SECONDS, "CephFS", find)))
    except Fault:
        return []  # the shares' own checks tell of it


def _share(planned: Folder, people: list[Person]) -> Verdict:
    def look(folder: Folder) -> tuple[list[str], list[UsageRow]]:
        share_folders.keep_people_and_quotas(trial := Run(check_mode=True), folder, people)
        return trial.changes, quotas.usage(folder)

    pending, (whole, *personal) = share_folders.look_into(planned, look)
    if pending:
        return "fault", f"Run site.yml, to {'; '.join(pending)}."
    used, limit = whole["used_bytes"] or 0, whole["quota_bytes"]
    verdicts: list[Verdict] = [("ok", f"{shown(used)} used" + (f" of {shown(limit)}" if limit else ""))]
    if limit and _is_nearly_full(whole):
        # Nothing enforces the total of people's folders.
        said = f"Share {planned['share']} has used {used / limit:.0%} of {shown(limit)}. See `mountwright usage`."
        verdicts.append(("fault" if planned["per_user"] and used > limit else "warning", said))
    if crowded := [str(row["user"]) for row in personal if _is_nearly_full(row)]:
        said = for_some(f"Folders in {planned['share']} are nearly full:", crowded)
        verdicts.append(("warning", f"{said}. Have files removed, or raise the quota in the roster."))
    return worst(verdicts)


def _is_nearly_full(row: UsageRow) -> bool:
    return bool(row["quota_bytes"] and (row["used_bytes"] or 0) > NEARLY_FULL * row["quota_bytes"])


def of_cluster(ceph: Admin, cluster: CephCluster) -> Iterator[Check]:
    if cluster["folders"]:
        yield "ceph", "keys of CephFS", partial(_keys, ceph, cluster)


def _keys(ceph: Admin, cluster: CephCluster) -> Verdict:
    keyring = Keyring(trial := Run(check_mode=True), ceph, cluster)
    keyring.follow_plan()
    if trial.changes:
        return "fault", f"{for_some('Run site.yml, to', trial.changes)}."
    if trial.warnings:
        return "warning", " ".join(trial.warnings)
    older = sum(key_types.of_key(each["key"]) == "aes" for each in keyring.entities.values())
    return "ok", f"{len(keyring.entities)} with the planned rights, {older} of them of the type aes"


def samples(cluster: CephCluster, plan: HostPlan) -> Iterator[Sample]:
    """From one host, so that a full share raises one alert."""
    if [plan["name"]] != cluster["monitors"][:1] or not mounted_at(ROOT):
        return
    with suppress(Fault):  # the checks tell of it
        for folder in cluster["folders"]:
            for row in share_folders.look_into(folder, quotas.usage, _QUICK_SECONDS):
                if limit := row["quota_bytes"]:
                    labels = {"share": row["share"], "user": row["user"] or ""}
                    yield "quota_used_bytes", labels, row["used_bytes"] or 0
                    yield "quota_limit_bytes", labels, limit
