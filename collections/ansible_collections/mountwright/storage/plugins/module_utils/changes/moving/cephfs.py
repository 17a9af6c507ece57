"""What differs for a move to CephFS. The copy is made inside the share's subvolume, and replaces its empty folder."""

from __future__ import annotations

import os
from functools import partial
from pathlib import Path
from typing import cast

from ...core.commands import within
from ...core.plan.ceph import CephCluster
from ...core.plan.shares import CephMount
from ...core.run import Run
from ...systems.ceph import admin, client, file_system, subvolumes
from ...systems.ceph.mounts import SECONDS
from ...systems.ceph.places import ROOT
from .clients import NewMount
from .route import Handed

_LAYOUT = ("ceph.dir.layout.pool", "ceph.dir.layout.pool_namespace")


def folder_of(share: str) -> str | None:
    return within(SECONDS, "CephFS", partial(subvolumes.real_folder, share))


def make_subvolume(run: Run, cluster: CephCluster, share: str) -> Handed:
    """It is served to nobody yet."""
    if not folder_of(share):
        own = [each for each in cluster["folders"] if each["share"] == share]
        with admin.connect() as ceph:
            file_system.keep_subvolumes(run, ceph, {**cluster, "folders": own})
    return {"subvolume": (folder_of(share) or "").removeprefix(ROOT)}


def match_layouts(folder: str, draft: Path) -> None:
    """A file stays in the pool and namespace where it was made, and the clients' keys open only the share's.

    The share's folder is absent if it was a copy that has been set aside again.
    """
    if not os.path.isdir(folder):
        (empty := draft.with_name("empty")).mkdir(exist_ok=True)
        _copy_layout(draft, empty)
        empty.rename(folder)
    _copy_layout(Path(folder), draft)


def _copy_layout(source: Path, target: Path) -> None:
    for name in _LAYOUT:
        os.setxattr(target, name, os.getxattr(source, name))


def with_units(cluster: CephCluster, mounts: list[NewMount], subvolume: str) -> list[NewMount]:
    """With the key and the cluster's ID of the host's other shares. A host without any is left to site.yml."""
    if not (others := client.present()):
        return []
    source = f"{others[0].source.partition('=')[0]}={subvolume}"
    return [{**each, "files": client.mount_of(cluster, cast(CephMount, each), source).units} for each in mounts]
