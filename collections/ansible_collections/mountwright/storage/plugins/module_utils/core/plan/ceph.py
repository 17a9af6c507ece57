"""Ceph as a whole, and each host's end of it."""

from __future__ import annotations

from typing import Literal, TypedDict

from .ceph_rbd import RbdPool
from .ceph_s3 import CephS3
from .shares import Folder

FailureDomain = Literal["host", "osd"]
HostLoss = Literal["goes-on", "stops", "loses-data"]


class CephImage(TypedDict):
    name: str
    file: str | None
    """On the controller. Without it, hosts pull `name`."""


class CephServer(TypedDict):
    address: str
    services: list[str]
    """Of `mon`, `mgr`, `mds` and `rgw`. A monitor's host also has the administrator's key."""
    disks: list[str]
    """Each is one OSD."""
    raw_bytes: int | None


class Redundancy(TypedDict):
    """With `erasure`, `size` is its data and parity chunks together."""

    size: int
    min_size: int
    erasure: ErasureProfile | None


class ErasureProfile(TypedDict):
    data: int
    parity: int


class Survival(TypedDict):
    may_lose: int
    """How many failure domains can be lost at once with no data."""
    may_be_down: int
    """How many can be down while reads and writes go on."""
    host_loss: HostLoss
    heals_host: bool
    heals_disk: bool
    """Whether what it held has somewhere else to go."""


class CephFolder(Folder):
    """A subvolume. `path` is where the keepers see it, less the UUID that Ceph adds."""

    clients: list[str]
    writers: list[str]


class CephCluster(TypedDict):
    network: str
    subnet: str
    cluster_subnet: str | None
    """For the OSDs' own traffic."""
    image: CephImage
    servers: dict[str, CephServer]
    monitors: list[str]
    """Their hosts. Those also mount all of CephFS, to keep people's folders, and for backups and moves."""
    has_named_monitors: bool
    """Whether the inventory lists them. Otherwise they are the first by name, which a new host can upset."""
    encrypts_disks: bool
    """Whether new OSDs get Ceph's own dm-crypt."""
    failure_domain: FailureDomain
    replicated: Redundancy
    """Of all metadata, and of data unless `data` differs."""
    data: Redundancy
    config: dict[str, dict[str, str]]
    """Ceph's own options, by section."""
    survival: Survival
    usable_bytes: int | None
    healable_bytes: int | None
    """The most data with which it still heals from the loss of any one host."""
    folders: list[CephFolder]
    clients: list[str]
    retired: dict[str, list[str]]
    """Each with its links' addresses. Their keys end even while they are in use."""
    lab_addresses: list[str]
    """Those of all other hosts' links. A host that was renamed is known by its address, and none is ever blocked."""
    s3: CephS3 | None
    rbd: dict[str, RbdPool]
    staged: bool


class CephHost(TypedDict):
    device: str
    address: str
