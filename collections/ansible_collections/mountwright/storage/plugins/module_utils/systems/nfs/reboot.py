"""Our mounts are hard, so the clients of an NFS server wait for it, and take their locks back."""

from __future__ import annotations

from collections.abc import Iterator

from ...core.plan.hosts import HostPlan
from ...core.reboot import Finding, finding
from ...core.wording import for_some
from ...net import nfs_sessions


def findings(plan: HostPlan) -> Iterator[Finding]:
    if plan["nfs_server"]:
        clients = nfs_sessions.connected()
        for has_files, what in ((True, "with files open"), (False, "with no file open")):
            if addresses := sorted(address for address in clients if clients[address] == has_files):
                yield finding("note", "NFS", f"{for_some(f'Clients {what} wait for it:', addresses)}.")
