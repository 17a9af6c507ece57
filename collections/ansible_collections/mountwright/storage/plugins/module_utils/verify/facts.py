"""What preflight returns. The controller imports this, and so need not load the code that finds it."""

from __future__ import annotations

from typing import Literal, TypedDict

from ..changes import store_traces


class Facts(TypedDict):
    system: str
    renderer: Literal["NetworkManager", "networkd"]
    ufw: bool
    installed: dict[str, bool]
    """By storage system."""
    is_watched: bool
    is_audited: bool
    has_labdata: bool
    has_encryption: bool
    has_tang: bool
    has_roce: bool
    has_backup: bool
    stores: store_traces.Traces
    has_roster: bool
    has_snapd: bool
    has_snap_homes: bool
    has_directory: bool
    has_kerberos: bool
    login_uid: int
    listens_on_rdma: bool
    nfsd_threads: int
