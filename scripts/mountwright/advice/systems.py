"""The simplest system that fits a workload, and why."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from ansible_collections.mountwright.storage.plugins.plugin_utils.core.spellings import format_rate, format_size
from ansible_collections.mountwright.storage.plugins.plugin_utils.systems.ceph.capacity import NEARLY_FULL

NAMES = {"nfs": "NFS", "beegfs": "BeeGFS", "ceph": "Ceph", "lustre": "Lustre"}
GB, TB, PB = 10**9, 10**12, 10**15
GUIDE = "Kentino's storage guide for AI clusters"
REVIEW = "a Solidigm-sponsored review of eight GB10 desktops on one server"

_NFS_DATASET, _NFS_NODES, _NFS_NODES_AT_MOST, _NFS_CHECKPOINT = 2 * TB, 8, 12, 50 * GB
_MANY_FILES, _SMALL_FILE = 10_000_000, 10**6
_ONE_SERVER_WRITES = 2.4 * 2**30
_BEEGFS_NODES, _BEEGFS_DATASET = 32, 100 * TB
_BEEGFS_FEWEST_NODES, _BEEGFS_LEAST_DATASET = 4, 10 * TB
_ONE_FABRIC_NODES = 8
_CEPH_COPIES = 3
_ONE_SERVER_DESKTOPS, _ONE_SERVER_HOLDS, _ONE_SERVER_READS = 100, 430 * TB, 24.9 * 2**30
_BEEGFS_FITS = f"BeeGFS suits 4 to 32 nodes and 10 to 100 TB; Lustre is for more nodes, or 1 PB ({GUIDE})."


@dataclass(frozen=True)
class Workload:
    nodes: int
    """Of the largest job. They read and save in step."""
    dataset: int
    files: int
    checkpoint: int | None = None
    """What each node writes, all at the same moment."""
    every_seconds: int | None = None
    desktops: int = 0
    """Machines that each do their own work."""
    must_stay_up: bool = False
    """Through the loss of a server."""
    needs_block_devices: bool = False

    @property
    def is_mainly_desktops(self) -> bool:
        """No job is large enough to gain from a parallel file system."""
        return self.desktops > 0 and self.nodes < _BEEGFS_FEWEST_NODES

    @property
    def has_small_files(self) -> bool:
        return self.dataset < self.files * _SMALL_FILE

    @property
    def has_large_checkpoints(self) -> bool:
        return self.nodes > 1 and (self.checkpoint or 0) >= _NFS_CHECKPOINT

    @property
    def write_rate(self) -> float | None:
        writers = max(self.nodes, self.desktops)
        return self.checkpoint * writers / self.every_seconds if self.checkpoint and self.every_seconds else None


@dataclass
class Advice:
    system: str
    object_tier: bool
    separate_fabric: bool
    pack_small_files: bool
    checkpoint_bytes_per_second: float | None
    reasons: list[str] = field(default_factory=list)
    nfs_servers: int | None = None
    """How many, when the system is NFS."""
    built_by_mountwright: bool = True
    """A field of the JSON. It holds for every system."""


def advise(work: Workload) -> Advice:
    limits = list(_nfs_limits(work))
    passed = [reason for is_passed, reason in limits if is_passed]
    lustre = list(_beyond_beegfs(work))
    system = "lustre" if lustre else "beegfs" if passed else "nfs"
    reasons = passed or [reason for _, reason in limits]
    reasons += [*lustre, *([_BEEGFS_FITS] if system == "beegfs" else [])]
    if for_ceph := list(_needs_ceph(work)):
        reasons, system = [*for_ceph, *_costs_of_ceph(work, otherwise=system)], "ceph"
    packs, tier, fabric = _packing(work, system), _object_tier(work), _fabric(work)
    reasons += [packs[1], tier[1], fabric[1]]
    if work.nodes > _NFS_NODES_AT_MOST and not work.desktops and not for_ceph:
        reasons.append(
            f"This takes the {work.nodes} nodes for one job. If each does its own work, use --desktops {work.nodes}: "
            f"a university plans up to 100 such desktops on one NFS server ({REVIEW})."
        )
    servers = _nfs_servers(work) if system == "nfs" else None
    return Advice(system, tier[0], fabric[0], packs[0], work.write_rate, reasons, servers)


def _needs_ceph(work: Workload) -> Iterator[str]:
    if work.must_stay_up:
        yield "Of the file systems that Mountwright builds, only Ceph goes on when a server is lost."
    if work.needs_block_devices:
        yield "Only Ceph serves disks for virtual machines, from the same cluster as its shares and S3."


def _costs_of_ceph(work: Workload, otherwise: str) -> Iterator[str]:
    raw = format_size(math.ceil(work.dataset * _CEPH_COPIES / NEARLY_FULL))
    yield (
        f"It takes three servers to go on without one, and four to heal. With three copies, "
        f"{format_size(work.dataset)} needs {raw} of disks before Ceph warns that it is nearly full."
    )
    yield f"Otherwise {NAMES[otherwise]} would do, which needs fewer disks and can use RDMA."


def _nfs_servers(work: Workload) -> int:
    """Desktops need no single namespace, so their shares can be spread over servers."""
    if not work.desktops:
        return 1
    loads = (
        work.desktops / _ONE_SERVER_DESKTOPS,
        work.dataset / _ONE_SERVER_HOLDS,
        (work.write_rate or 0) / _ONE_SERVER_WRITES,
    )
    return math.ceil(max(loads))


def _desktop_reasons(work: Workload) -> Iterator[str]:
    servers = _nfs_servers(work)
    yield (
        f"Independent desktops do not read in step, so the limits for one job's nodes and data do not apply. "
        f"A university plans up to 100 on one NFS server of 430 TB, and has measured 8 ({REVIEW})."
    )
    if servers > 1:
        yield f"At 100 desktops, 430 TB or 2.4 GiB/s of writes each, the shares need {servers} servers ({REVIEW})."
    if work.desktops > _NFS_NODES:
        each = format_rate(_ONE_SERVER_READS * servers / work.desktops)
        yield (
            f"If all {work.desktops} read at once, each gets about {each} of the 24.9 GiB/s that such a server read, "
            f"so stage data that is read often on the desktops ({REVIEW})."
        )


def _nfs_limits(work: Workload) -> Iterator[tuple[bool, str]]:
    if work.is_mainly_desktops:
        yield from ((False, reason) for reason in _desktop_reasons(work))
    else:
        yield from _job_limits(work)
    yield from _file_and_write_limits(work)


def _job_limits(work: Workload) -> Iterator[tuple[bool, str]]:
    over = work.dataset > _NFS_DATASET
    if over and work.nodes < _BEEGFS_FEWEST_NODES and work.dataset < _BEEGFS_LEAST_DATASET:
        yield False, f"Reads of over 2 TB miss NFS's cache, but BeeGFS starts at 4 nodes or 10 TB ({GUIDE})."
    else:
        yield (
            over,
            (
                f"A data set of {format_size(work.dataset)} is {'above' if over else 'within'} the 2 TB or so "
                f"that one NFS server's cache holds under shuffling ({GUIDE})."
            ),
        )
    over = work.nodes > _NFS_NODES_AT_MOST
    standing = "above" if over else "at the edge of" if work.nodes > _NFS_NODES else "within"
    yield (
        over,
        f"A node count of {work.nodes} is {standing} the 8 to 12 that one NFS server carries under load ({GUIDE}).",
    )


def _file_and_write_limits(work: Workload) -> Iterator[tuple[bool, str]]:
    if work.files >= _MANY_FILES and not work.has_small_files:
        yield (
            True,
            f"{work.files:,} files reach NFS's limit of 10 million, and are too large to gain from packing ({GUIDE}).",
        )
    if work.checkpoint and work.nodes > 1:
        over = work.has_large_checkpoints
        yield (
            over,
            (
                f"Checkpoints of {format_size(work.checkpoint)} a node {'reach' if over else 'stay below'} the "
                f"50 to 100 GB that overwhelm NFS when all write at once ({GUIDE})."
            ),
        )
    if work.write_rate:
        over = work.write_rate > _ONE_SERVER_WRITES
        yield (
            over and not work.is_mainly_desktops,
            (
                f"Keeping up with the checkpoints takes {format_rate(work.write_rate)}, which is "
                f"{'above' if over else 'within'} the 2.4 GiB/s that one RAID 5 server wrote ({REVIEW})."
            ),
        )


def _beyond_beegfs(work: Workload) -> Iterator[str]:
    if work.nodes > _BEEGFS_NODES:
        yield f"{work.nodes} nodes pass BeeGFS's 32 and call for Lustre, whose packages you supply ({GUIDE})."
    if work.dataset >= PB:
        yield f"{format_size(work.dataset)} is 1 PB or more, for Lustre, whose packages you supply ({GUIDE})."


def _packing(work: Workload, system: str) -> tuple[bool, str]:
    files = f"{work.files:,} files of {format_size(work.dataset // work.files)} on average"
    if work.files < _MANY_FILES or not work.has_small_files:
        return False, f"No packing is needed for {files}: trouble starts at 10 million files below 1 MB ({GUIDE})."
    cure = "is the cheaper cure, and NFS fits only after it" if system == "nfs" else "comes before any purchase"
    return True, (
        f"{files} reach the 10 million small files that starve a metadata server. Packing them into shards of "
        f"100 MB to 10 GB gives 3 to 5 times the speed, and {cure} ({GUIDE})."
    )


def _object_tier(work: Workload) -> tuple[bool, str]:
    if work.dataset > _BEEGFS_DATASET:
        return (
            True,
            f"Above 100 TB, keep the whole set in an object tier such as MinIO, and its hot part on files ({GUIDE}).",
        )
    if work.has_large_checkpoints:
        return (
            True,
            f"With checkpoints of 50 GB or more, keep the last 2 or 3 and move the rest to an object tier ({GUIDE}).",
        )
    return False, f"No object tier is needed up to 100 TB, without simultaneous checkpoints of 50 GB ({GUIDE})."


def _fabric(work: Workload) -> tuple[bool, str]:
    if work.nodes > _ONE_FABRIC_NODES:
        return True, f"One 100G fabric with a storage VLAN serves up to 8 nodes, so give storage its own ({GUIDE})."
    if work.has_large_checkpoints:
        return True, f"Simultaneous checkpoints of 50 GB or more call for a separate storage fabric ({GUIDE})."
    if work.desktops > _ONE_FABRIC_NODES:
        return False, f"One fabric serves, since only jobs of over 8 nodes compete with storage for it ({GUIDE})."
    return False, f"One 100G fabric with a storage VLAN serves up to 8 nodes ({GUIDE})."
