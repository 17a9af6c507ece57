"""What an NFS server offers, and how hosts are hardened around it."""

from __future__ import annotations

from typing import Literal, TypedDict

from .shares import TrunkLink

NfsPart = Literal["none", "client", "server"]
"""What a host is in the lab's NFS."""


class Export(TypedDict):
    share: str
    path: str
    clients: list[str]
    options: list[str]


class RdmaListener(TypedDict):
    address: str
    required: bool


class NfsServer(TypedDict):
    threads: int | None
    keep_old_versions: bool
    subnets: list[str]
    rdma: list[RdmaListener]


class Trunk(TypedDict):
    """A client's session with one server, over several links."""

    version: str
    links: list[TrunkLink]


class ClosedNic(TypedDict):
    interface: str
    group: str | None
    """Who may still use its RDMA devices, beside root."""


class Hardening(TypedDict):
    nics: list[ClosedNic]
    routed_servers: list[str]
    part: NfsPart
    keep_old_versions: bool
    serves_rdma: bool
