"""Where each share lies in CephFS, as a monitor's host sees it through ROOT. Call these in a child with a deadline."""

from __future__ import annotations

import re

from ...core.files import read
from .places import ROOT, SUBVOLUME_GROUP

SHARES = f"{ROOT}/volumes/{SUBVOLUME_GROUP}"


def planned_path(share: str) -> str:
    """The subvolume as a whole. It holds Ceph's own notes, and the share's folder under a UUID."""
    return f"{SHARES}/{share}"


def real_folder(share: str) -> str | None:
    """What clients mount, or None before it is made. It needs no container, and triggers the automount.

    A file belongs to the share's namespace only if it was made in here. Clients cannot read one that was moved in.
    """
    found = re.search(r"^path = (/.*)$", read(f"{planned_path(share)}/.meta"), re.MULTILINE)
    return ROOT + found[1] if found else None


def share_in(path: str) -> str | None:
    """Of a path in CephFS, a mount's source, or a right."""
    found = re.search(rf"/volumes/{SUBVOLUME_GROUP}/([^/]+)", path)
    return found[1] if found else None
