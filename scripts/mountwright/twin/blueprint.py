"""What a twin consists of. `shrink` makes it from an inventory, whose secrets and management addresses stay out."""

from typing import Any

from pydantic import BaseModel

DISK_MIB = 384  # mkfs.xfs refuses less than 300
SPARES = ("sparemember", "sparedrive")


class Nic(BaseModel):
    name: str
    mac: str
    untagged: int | None = None
    tagged: list[int] = []
    mtu: int = 9216
    """What the other end of its cable takes."""
    half_of: str | None = None
    """The MAC address of the NIC whose cable it shares, as on a GB10."""


class Wire(BaseModel):
    """A container's link, which the twin sets up since a container may not."""

    name: str
    network: str
    address: str
    mtu: int


class Additions(BaseModel):
    """What makes a virtual machine's image ready for package files that come from outside the distribution."""

    packages: list[str] = []
    kernel: str | None = None
    """The package of the one that their modules were built for."""
    needs_contrib: bool = False
    files: list[str] = []
    """On this machine. `script` finds them in /tmp."""
    script: str = ""

    def joined(self, other: "Additions") -> "Additions":
        return Additions(
            packages=self.packages + other.packages,
            kernel=self.kernel or other.kernel,
            needs_contrib=self.needs_contrib or other.needs_contrib,
            files=self.files + other.files,
            script=self.script + other.script,
        )


class Guest(BaseModel):
    name: str
    image: str
    nics: list[Nic] = []
    wires: list[Wire] = []
    drive_folders: list[str] = []
    """Where a container gets a volume in place of a disk."""
    disks: list[str] = []
    """Serial numbers."""
    disk_mib: int = DISK_MIB
    system_disk_mib: int | None = None
    """For more than its image has."""
    premounted: dict[str, str] = {}
    """For `existing` volumes: the disk to format and mount, by mount point."""
    users: list[str] = []
    groups: list[str] = []
    additions: Additions = Additions()
    installed: list[str] = []
    """Packages that its image has beside ours, for the services that a scenario tests against."""
    services: dict[str, str] = {}
    """The text of units that run in it, by name, such as for what the real lab has outside itself."""
    has_packages: bool = False
    """A container that starts with the roles' packages installed, for when there are too many to install them in."""
    rdma: bool = False
    lossless: bool = False
    tpm: bool = False
    network_manager: bool = False
    factory_password: str = ""
    memory_mib: int = 640
    processors: int = 1
    needs_x86_64_v2: bool = False


class Cable(BaseModel):
    cage: int
    child: int
    children: int
    host: str
    interface: str
    mac: str


class StandIn(BaseModel):
    name: str
    os: str
    platform: dict[str, object]
    """As SONiC's platform.json."""
    platform_name: str
    buffers: bool
    cables: list[Cable]


class Blueprint(BaseModel):
    machines: bool
    guests: list[Guest]
    switches: list[StandIn] = []
    roster: str = ""
    consent: dict[str, list[str]] = {}
    """The extra vars that let a run do all that it must to the stand-ins."""
    inventory: dict[str, Any]
    """The group `all`, as Ansible reads it."""
    left_out: list[str]

    def add_spare_disks(self) -> None:
        """For the drills: blank disks that the inventory does not list."""
        for number, guest in enumerate(each for each in self.guests if each.disks):
            guest.disks += [f"{kind}{number}" for kind in SPARES]

    def guest(self, name: str) -> Guest:
        return next(guest for guest in self.guests if guest.name == name)


def disk_path(serial: str) -> str:
    return f"/dev/disk/by-id/nvme-QEMU_NVMe_Ctrl_{serial}"
