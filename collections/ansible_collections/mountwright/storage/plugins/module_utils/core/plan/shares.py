"""Shares, as folders on their servers and as mounts on their clients."""

from __future__ import annotations

from typing import Literal, TypedDict, Union

Access = Literal["read-only", "read-write"]
ShareType = Literal["nfs", "beegfs", "cephfs", "lustre"]
Transport = Literal["rdma", "tcp"]


class PerUser(TypedDict):
    user_quota_bytes: int | None
    total_bytes: int | None
    home: bool


class _FromPlaybook(TypedDict, total=False):
    administrator: int
    """The UID that Ansible logs in with on the `publishers`, or zero unless they agree."""


class _ForAGroup(TypedDict, total=False):
    is_write_group: bool
    """Whether `group` is to write, and everyone to read, all that the folder holds."""


class Folder(_FromPlaybook, _ForAGroup):
    share: str
    path: str
    volume: str
    """Where its filesystem is mounted."""
    owner: str | None
    group: str | None
    mode: str | None
    default_mode: str
    publishers: list[str]
    quota_bytes: int | None
    per_user: PerUser | None


class _Mount(TypedDict):
    share: str
    path: str
    source: str
    options: list[str]
    access: Access
    per_user: bool


class TrunkLink(TypedDict):
    server: str
    client: str
    """The addresses of its two ends."""
    device: str
    mtu: int


class NfsMount(_Mount):
    type: Literal["nfs"]
    trunk: list[TrunkLink]
    """Its links, from that of `source` on. Empty with only that one."""
    fallback_options: list[str] | None
    read_ahead_kib: int
    quota_bytes: int | None


class BeegfsMount(_Mount):
    type: Literal["beegfs"]
    pending: bool
    """Whether the host waits for a licence."""


class CephMount(_Mount):
    """`source` is its subvolume's path in CephFS, less the UUID that Ceph adds. `options` name no monitor or key."""

    type: Literal["cephfs"]
    quota_bytes: int | None


class LustreMount(_Mount):
    """A mount of its own for each share, as the server grants them one by one. `source` is NIDS:/NAME/FOLDER."""

    type: Literal["lustre"]
    is_foreign: bool
    """Whether others run its servers."""
    quota_bytes: int | None


Mount = Union[NfsMount, BeegfsMount, CephMount, LustreMount]
