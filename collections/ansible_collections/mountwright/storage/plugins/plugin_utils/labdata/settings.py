"""`lab_data`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import BeforeValidator

from ..core import spellings as read
from ..core.model import Account, Capacity, Entry, Flag, Folder, Text, within
from ..core.reader import Reader

_bucket_path = read.matching(
    r"(s3://|lake:)?[a-z0-9][a-z0-9.-]{1,62}(/\w[\w.=+-]*)*/?",
    "this is not a bucket",
    "Write it like checkpoints/alice.",
)
_file_name = read.matching(r"\.?\w[\w.+-]*", "this is not a plain file name", "Write it like DONE.")


class Labdata(Entry):
    cache: Folder = "/var/tmp"
    """A folder on the local disk, in which each person gets a cache of their own."""
    cache_limit: Capacity | None = None
    """The most that one person's cache may hold. By default half of that disk."""
    drains: object = None
    """Checkpoint services by name."""


class Drain(Entry):
    user: Account
    """The user that the service runs as: the owner of the checkpoints."""
    local: Folder
    """The folder on the local disk that training writes to."""
    pool: Folder
    """The folder that the checkpoints move to, in a share that this host may write to."""
    runs: Flag = False
    """`local` holds a folder for each run, and those hold the checkpoints."""
    marker: Annotated[str, BeforeValidator(_file_name)] | None = None
    """The file that training writes last in each checkpoint, if not `.complete`. Known trainers need none."""
    keep: Annotated[int, within(1, 10000, "the newest checkpoint always stays")] = 3
    """How many of the newest stay in the pool."""
    keep_local: Annotated[int, within(0, 10000, "this is not a number of checkpoints")] = 0
    """How many of the newest stay on the local disk too."""
    store: Annotated[str, BeforeValidator(_bucket_path)] | None = None
    """A bucket of `lab_minio` or `lab_ceph.s3`, with a path, for older ones. Without it all stay in the pool."""
    minio_user: Text | None = None
    """With `store`: a user of that store, be it MinIO or Ceph, who may write there."""


@dataclass
class DataTools:
    settings: Labdata = field(default_factory=Labdata)
    drains: dict[str, Drain] = field(default_factory=dict)


def parse_data_tools(raw: object, reader: Reader) -> DataTools | bool | None:
    """False where it is turned off, and None where nothing is said."""
    if not isinstance(raw, Mapping):
        is_wanted = reader.value(read.flag, raw, "lab_data")
        return DataTools() if is_wanted else is_wanted
    settings = reader.entry(Labdata, raw, "lab_data") or Labdata()
    return DataTools(settings, reader.named(Drain, settings.drains, "lab_data.drains"))
