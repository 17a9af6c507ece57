"""Buckets and users, as the inventory has them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from pydantic import BeforeValidator

from ..core import spellings as read
from ..core.model import Capacity, Entry, Flag, Hosts, within
from ..core.reader import Reader

Days = Annotated[int, BeforeValidator(read.days)]
DnsName = Annotated[str, BeforeValidator(lambda value: read.dns_name(value).lower())]
Port = Annotated[int, within(1024, 65535, "the service has no right to a port below 1024")]


class Bucket(Entry):
    versioning: Flag | None = None
    """`true` keeps overwritten and deleted objects, and `false` suspends that. By default it is left as it is."""
    quota: Capacity | None = None
    """The most that it may hold. The store counts with a delay, so a burst of writes can pass it."""
    expiry: Days | None = None
    """Delete objects at this age, such as `30 days`. It holds for the objects that are already there, too."""
    old_version_expiry: Days | None = None
    """Delete a version this long after it was overwritten or deleted."""


class User(Entry):
    read: Hosts = ()
    """Buckets that the user may list and read."""
    write: Hosts = ()
    """Buckets that the user may also write to and delete from. They cannot delete an old version by its ID, but
    MinIO's forced delete takes an object with all its versions, so there versioning guards against mistakes only."""


@dataclass
class Contents:
    path: str
    """Of the setting that holds them."""
    buckets: dict[str, Bucket]
    users: dict[str, User]


_bucket_name = read.matching(
    r"(?!minio$)(?![0-9.]+\.[0-9]+$)(?!.*(\.\.|\.-|-\.))[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]",
    "S3 does not take this as a bucket's name",
    "Use 3 to 63 small letters, digits and dashes; `minio` is reserved.",
)
user_name = read.matching(
    r"[A-Za-z0-9][\w.@-]{2,63}", "S3 does not take this as a user's name", "Use 3 to 64 letters, digits and . _ @ -"
)


def parse_contents(buckets: object, users: object, reader: Reader, path: str, keys_variable: str) -> Contents:
    buckets = read.listed(buckets)
    if isinstance(buckets, list) and not any(isinstance(each, Mapping | list) for each in buckets):
        buckets = dict.fromkeys(buckets)
    return Contents(
        path,
        reader.named(Bucket, buckets, f"{path}.buckets", _bucket_name),
        reader.named(User, _without_secrets(users, reader, f"{path}.users", keys_variable), f"{path}.users", user_name),
    )


def _without_secrets(users: object, reader: Reader, path: str, keys_variable: str) -> dict[str, object]:
    """`user: secret` is a natural mistake, and an error would show the value."""
    written = reader.mapping(users, path)
    for name in [name for name, value in written.items() if value is not None and not isinstance(value, Mapping)]:
        fix = f"Write `read` or `write` with a list of buckets. The secret goes in {keys_variable}."
        reader.error(f"{path}.{name}", "a mapping belongs here", fix)
        del written[name]
    return written
