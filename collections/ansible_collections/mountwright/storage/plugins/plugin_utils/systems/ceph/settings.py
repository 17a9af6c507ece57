"""`lab_ceph`, as the inventory has it."""

import re
from typing import Annotated

from pydantic import BeforeValidator

from ....module_utils.core.plan.ceph import ErasureProfile, FailureDomain
from ...core import spellings as read
from ...core.model import Entry, Flag, Hosts, Name, Rate, Text, within
from ...core.reader import Reader
from ...core.spellings import BadValue

GROUP = "ceph_servers"
UPSTREAM_TAG = "quay.io/ceph/ceph:v20.2.4"
UPSTREAM_DIGEST = "sha256:6bb1c8a42fbc0bf87938946990b65174466997bc11c31eb5a323225a779fd8f9"
"""Of the index of all architectures."""
_MOST_CHUNKS = 20


def _erasure(value: object) -> tuple[int, int]:
    chunks = re.fullmatch(r"(?:k\s*=\s*)?([0-9]{1,2})\s*(?:\+|,?\s*m\s*=)\s*([0-9]{1,2})", read.text(value).lower())
    if not chunks or int(chunks[1]) < 2 or int(chunks[2]) < 1 or int(chunks[1]) + int(chunks[2]) > _MOST_CHUNKS:
        reason = f"a profile has at least 2 data chunks and 1 of parity, and at most {_MOST_CHUNKS} in all"
        raise BadValue(reason, "Write it like 4+2.")
    return int(chunks[1]), int(chunks[2])


_image_name = read.matching(
    r"(localhost|[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)+|[A-Za-z0-9-]+(?=:))(:\d{1,5})?(/[a-z0-9][a-z0-9._-]*)+"
    r"(:\w[\w.-]{0,127})?(@sha256:[0-9a-f]{64})?",
    "this is not an image's full name, which starts with its registry",
    "Write it like registry.lab.internal:5000/ceph/ceph:v20.2.4@sha256:DIGEST.",
)


class Image(Entry):
    name: Annotated[str, BeforeValidator(_image_name)] | None = None
    """In full: its registry, its release as the tag, and `@sha256:` with its digest unless it has a `file`. By default
    it is upstream's 20.2.4."""
    file: Text | None = None
    """What `podman save` wrote of it, in full or from the inventory's folder. Hosts then need no registry."""
    allow_insecure: Flag = False
    """Accept a release in which any client's key can be turned into the administrator's."""


class Ceph(Entry):
    network: Name | None = None
    """The network that servers and clients use. Needed when the lab has more than one, beside `cluster_network`."""
    cluster_network: Name | None = None
    """A second network of the servers, for the copies that disks send each other."""
    image: object = None
    """The container image of all daemons. By default it is upstream's 20.2.4, pinned by its digest."""
    monitors: Hosts = ()
    """1, 3 or 5 hosts of `ceph_servers`. By default they are the first by name, and as many as the group allows."""
    failure_domain: Annotated[FailureDomain, BeforeValidator(read.one_of("host", "osd", disk="osd"))] | None = None
    """`host` keeps each copy on another host, and `osd` only on another disk, which is the default for one host."""
    replicas: Annotated[int, within(1, 10, "Ceph keeps 1 to 10 copies")] = 3
    """How many copies are kept. With `erasure`, that is of metadata alone."""
    erasure: Annotated[tuple[int, int], BeforeValidator(_erasure)] | None = None
    """Data and parity chunks, such as `4+2`, in place of copies of the data. It is fixed once data is stored."""
    write_without_redundancy: Flag = False
    """Accept writes that one more failed disk would lose. `replicas: 1` and a single parity chunk need it."""
    encrypt_disks: Flag = False
    """Put Ceph's own dm-crypt beneath new disks. The monitors hold the keys."""
    disk_size: object = None
    """The size of each disk; or by host, one size or a list in the order of `lab_drives`. It only lets `plan` show
    the capacity."""
    disk_read: Rate | None = None
    """How fast one disk reads large files. It only lets `plan` and `bench` show the disks' ceiling."""
    disk_write: Rate | None = None
    """The same for writes."""
    config: object = None
    """Ceph's own options, by section, such as `osd: {osd_memory_target: 8G}`."""
    s3: object = None
    """Buckets and users of the S3 gateway."""
    rbd: object = None
    """Pools of block devices, by name."""

    @property
    def profile(self) -> ErasureProfile | None:
        return {"data": self.erasure[0], "parity": self.erasure[1]} if self.erasure else None


def parse_ceph(raw: object, reader: Reader) -> Ceph:
    return reader.entry(Ceph, raw, "lab_ceph") or Ceph()
