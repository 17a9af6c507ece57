"""Lustre as a whole, and each host's end of it."""

from __future__ import annotations

from typing import Literal, TypedDict

from .shares import Folder, Transport

LustreRole = Literal["mgt", "mdt", "ost"]
VdevKind = Literal["stripe", "mirror", "raidz1", "raidz2"]


class LustrePackages(TypedDict):
    url: str | None
    """Of an apt repository."""
    key: str | None
    """The file on the controller with the key that the repository is signed with."""
    suite: str | None
    """None is the codename of the host's system."""
    component: str
    folder: str | None
    version: str | None
    """None is the newest on offer."""
    any_kernel: bool


class Vdev(TypedDict):
    kind: VdevKind
    disks: list[str]


class LustreTarget(TypedDict):
    name: str
    """Lustre's own: MGS, or such as lab-OST000a."""
    role: LustreRole
    index: int | None
    """None for the management target."""
    host: str
    nid: str
    file_system: str
    mgs_nid: str
    pool: str
    dataset: str
    path: str
    """Where it is mounted, which starts its service."""
    usable_bytes: int | None


class Pool(TypedDict):
    name: str
    volume: str
    """Its name in `lab_volumes`."""
    vdevs: list[Vdev]
    spares: list[str]
    targets: list[LustreTarget]
    """One, or the management target and a metadata target."""


class Component(TypedDict):
    """The layout of one stretch of a file."""

    end_bytes: int | None
    """None is the end of the file."""
    targets: int
    """-1 is all of them."""
    chunk_bytes: int


class LustreFolder(Folder):
    layout: list[Component]


class Grant(TypedDict):
    """What one client may mount."""

    host: str
    nid: str
    filesets: dict[str, bool]
    """By folder from the top of the filesystem, such as /models: whether it is read-only."""


class LustreFileSystem(TypedDict):
    """The one that we build."""

    name: str
    transport: Transport
    mgs: str
    """The management host. It also keeps the shares' folders, since root is squashed on desktops."""
    mgs_nid: str
    servers: dict[str, str]
    """The NID of each."""
    targets: list[LustreTarget]
    capacity_bytes: int | None
    files: int | None
    folders: list[LustreFolder]
    grants: list[Grant]
    retired: list[str]
    """The NIDs of retired desktops."""


class LustreCluster(TypedDict):
    network: str
    subnet: str
    packages: LustrePackages
    file_system: LustreFileSystem | None
    """None where the lab only mounts what others run."""
    clients: list[str]


class LustreHost(TypedDict):
    device: str
    address: str
    nets: list[str]
    """The LNet networks on that device, as LNet prints them: tcp, o2ib, o2ib1."""
    rdma: bool
    is_server: bool
    pools: list[Pool]
    folders: list[str]
    """The paths of the shares, on the management host."""
