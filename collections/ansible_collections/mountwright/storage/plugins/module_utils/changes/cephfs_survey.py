"""CephFS's part of a host's survey: a client's mounts, and on a monitor's host the shares. Nothing changes."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import suppress

from ..core.commands import within
from ..core.faults import Fault
from ..core.options import as_mapping
from ..shares import served, share_probe
from ..shares.findings import Folder, Mounted, Served, Survey
from ..systems.ceph import admin, client, keeper, sessions, subvolumes
from ..systems.ceph.mounts import SECONDS
from ..systems.ceph.places import ROOT


def automounts() -> Iterator[Mounted]:
    for each in client.present():
        yield {
            "type": "cephfs",
            "share": subvolumes.share_in(each.source) or "",
            "path": each.path,
            "source": each.source,
            "peer": as_mapping(each.options).get("mon_addr", "").partition(":")[0],
        }


def add_shares(found: Survey, planned: list[str], look_at: Callable[[str], Folder]) -> None:
    """Nothing is added while Ceph is down, so that a run can still mend that."""

    def look() -> tuple[list[Served], dict[str, Folder]]:
        share_probe.reach(ROOT)
        recorded = served.recorded(ROOT) or []
        paths = {*planned, *(each["path"] for each in recorded)}
        return recorded, {path: look_at(subvolumes.real_folder(os.path.basename(path)) or path) for path in paths}

    if not keeper.has_root():
        return
    with suppress(Fault):
        recorded, folders = within(SECONDS, "CephFS", look)
        leaving = [each["share"] for each in recorded if each["path"] not in planned]
        found["cephfs_users"] = _users(leaving) if leaving else {}
        found["served"] += recorded
        found["folders"].update(folders)
        found["planned"].update({path: folders[path] for path in planned})


def _users(shares: list[str]) -> dict[str, list[str]]:
    with admin.connect() as ceph:
        listed = sessions.listed(ceph)
    return {
        share: sorted({each.entity.removeprefix(sessions.HOST_KEY) for each in listed if each.share == share})
        for share in shares
    }
