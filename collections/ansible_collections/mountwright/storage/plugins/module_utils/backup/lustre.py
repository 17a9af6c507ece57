"""What differs for a share in our Lustre, which the management host reads through its mount of the whole."""

from __future__ import annotations

from pathlib import Path

from ..core.commands import execute, within
from ..core.plan.backup import BackedUp
from ..systems.lustre import share_folders
from ..systems.lustre.places import ROOT


def holds(share: BackedUp) -> bool:
    return share["volume"] == ROOT


def wake(share: BackedUp) -> None:
    """It is mounted at first use, which after a boot may be ours."""
    if holds(share):
        within(share_folders.MOUNT_SECONDS, "Lustre", share_folders.reach)


def lay_out_like(share: BackedUp, stage: Path) -> None:
    """A file keeps the layout that it is made with, and Lustre's default would put it whole on one target."""
    if holds(share):
        execute("lfs", "setstripe", *share_folders.options_for(share_folders.live_layout(share["path"])), str(stage))
