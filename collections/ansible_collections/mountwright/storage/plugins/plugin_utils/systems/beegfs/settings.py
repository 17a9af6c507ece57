"""`lab_beegfs`, and the stripe patterns of shares, as the inventory has them."""

import re
from collections.abc import Mapping
from typing import Annotated

from pydantic import BeforeValidator

from ....module_utils.core.plan import beegfs
from ....module_utils.core.plan.shares import Transport
from ....module_utils.core.plan.volumes import TargetRole
from ...core import spellings as read
from ...core.model import Entry, Flag, Name, Text, within
from ...core.reader import Reader
from ...core.spellings import GIB, KIB, MIB, BadValue

GROUPS = ("beegfs_mgmt", "beegfs_meta", "beegfs_storage")
# What a short version stands for. These move only to a later patch, of which a host keeps its own.
_RELEASES = {"8": "8.4.2", "8.3": "8.3.1", "8.4": "8.4.2"}
_PAID = re.compile(r"mirror|budd|quota|pool|pattern")
PAID = "mirroring, quotas and storage pools need a paid BeeGFS licence, and Mountwright does not set them up"


def _stripe_chunk(value: object) -> int:
    amount = read.size(64 * KIB, GIB, "1 MiB")(value)
    if amount & (amount - 1):
        raise BadValue("BeeGFS needs a chunk that is a power of two", "Use a size such as 512 KiB or 1 MiB, not 1 MB.")
    return amount


read_id = read.whole_number(1, 65535, "BeeGFS numbers its nodes and targets from 1 to 65535")


def _version(value: object) -> str:
    written = read.text(value).lower().removeprefix("20:").removeprefix("v")
    if re.match(r"8\.[0-2](\.|$)", written):
        raise BadValue("BeeGFS is supported from 8.3", "Upgrade as the vendor's guide says, and then write 8.4.2.")
    if not written.startswith("8") or not re.fullmatch(r"8\.\d{1,2}\.\d{1,2}", _RELEASES.get(written, written)):
        raise BadValue("only BeeGFS 8 is supported, by a release that can be pinned", "Write it in full, like 8.4.2.")
    return _RELEASES.get(written, written)


def _fingerprint(value: object) -> str:
    digits = re.sub(r"\s", "", read.text(value)).upper().removeprefix("0X")
    if not re.fullmatch(r"[0-9A-F]{40}", digits):
        raise BadValue("this is not a key's fingerprint", "Copy all 40 hex digits from `gpg --show-keys`.")
    return digits


def _source(value: object) -> str:
    return read.web_address(value).rstrip("/") if "://" in read.text(value) else read.text(value)


class Beegfs(Entry):
    network: Name | None = None
    """The network that servers and clients use. Needed when the lab has more than one."""
    version: Annotated[str, BeforeValidator(_version)] = "8.4.2"
    """The release to install, from 8.3 on. `8.3` is 8.3.1, and `8.4` is 8.4.2. No run upgrades a host."""
    licence: Text | None = None
    """The licence file, in full or from the inventory's folder, such as `group_vars/all/beegfs.pem`."""
    packages: Annotated[str, BeforeValidator(_source)] = "vendor"
    """`vendor`, the URL of a mirror of one release's repository, or a folder of packages on the controller."""
    key_fingerprint: Annotated[str, BeforeValidator(_fingerprint)] = "0683AF2B9AC5BC7D59B2D62340CE4E243CD50804"
    """The fingerprint of the key that the repository must be signed with."""
    transport: Annotated[Transport, BeforeValidator(read.one_of("rdma", "tcp"))] = "tcp"
    """`rdma` or `tcp`."""
    fallback: Flag = False
    """Let RDMA fall back to TCP with a warning, instead of failing."""
    rdma_buffers: Annotated[int, within(3, 4096, "BeeGFS needs at least 3, and more only take memory")] = 70
    """The number of buffers for each connection. Together they must hold more than the largest chunk."""
    rdma_buffer_size: Annotated[int, BeforeValidator(read.size(4 * KIB, 16 * MIB, "16 KiB"))] = 8 * KIB
    """The size of each buffer, in bytes or with a unit."""
    authentication: Flag = True
    """`false` lets any host on the network mount it, with no shared secret."""
    tls: Flag = True
    """Encrypt the `beegfs` command's calls to the management service. File data is never encrypted."""
    copies: Annotated[str, BeforeValidator(read.volume_folder)] = "/var/backups/beegfs"
    """Where the management host keeps its daily copies of the database."""


class Target(Entry):
    role: Annotated[TargetRole, BeforeValidator(read.one_of("meta", "storage", metadata="meta"))]
    """`meta` gets ext4, and `storage` XFS. The host must be in the group of that role."""
    id: Annotated[int, BeforeValidator(read_id)] | None = None
    """1 to 65535, unique within the role, and fixed for life. A metadata target's service has this ID too."""
    sync: Flag = True
    """Whether a metadata target writes each change to its disks before it answers. Without that, files are created
    faster, and a power cut loses those of the last seconds."""


class Stripe(Entry):
    chunk: Annotated[int, BeforeValidator(_stripe_chunk)] | None = None
    """How much of a file goes to one target at a time: a power of two from 64 KiB. BeeGFS's default is 512 KiB."""
    targets: Annotated[int, within(1, 65535, "a file lies on at least one target")] | None = None
    """How many targets each new file is spread over. BeeGFS's default is 4."""
    folders: object = None
    """Folders inside the share, each with a `chunk` and `targets` of its own. They are made if they are missing."""


def without_paid(raw: object, path: str, reader: Reader) -> object:
    """Asking for what is left out gets its own message, and saying no to it is fine."""
    if not isinstance(raw, Mapping):
        return raw
    for key, value in raw.items():
        if _PAID.search(str(key)) and str(value).lower() not in ("false", "none", "no", "off", "raid0"):
            reader.error(f"{path}.{key}", PAID, "Remove it, and put each target on RAID.", key)
    return {key: value for key, value in raw.items() if not _PAID.search(str(key))}


def parse_beegfs(raw: object, reader: Reader) -> Beegfs | None:
    if isinstance(raw, Mapping):
        raw = {"licence" if key == "license" else key: value for key, value in raw.items()}
    return None if raw is None else reader.entry(Beegfs, without_paid(raw, "lab_beegfs", reader), "lab_beegfs")


def parse_stripes(raw: object, path: str, reader: Reader) -> dict[str, beegfs.Stripe]:
    """By folder inside the share, with "" for the share itself. A folder takes what it lacks from the share."""
    top = reader.entry(Stripe, without_paid(raw, path, reader), path) or Stripe()
    patterns = {"": top}
    for key, written in reader.mapping(top.folders, f"{path}.folders").items():
        place = f"{path}.folders.{key}"
        folder = reader.value(read.folder, f"/{key}", place)
        own = reader.entry(Stripe, without_paid(written, place, reader), place)
        if own and (own.folders or folder == "/"):
            reader.error(place, "each folder is named once, by its path inside the share", "Write it like a/b.", key)
        elif own and folder:
            patterns[folder] = own
    merged: dict[str, beegfs.Stripe] = {
        folder: {"chunk_bytes": each.chunk or top.chunk, "targets": each.targets or top.targets}
        for folder, each in sorted(patterns.items())
    }
    return {folder: each for folder, each in merged.items() if folder or any(each.values())}
