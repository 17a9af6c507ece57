"""What an object store has in the plan, whichever system serves it."""

from __future__ import annotations

from typing import TypedDict

OWN_DOMAIN = ".internal"
"""Names under it are written to the clients' /etc/hosts, and the lab's CA vouches for no others."""


class S3Bucket(TypedDict):
    versioning: bool | None
    quota_bytes: int | None
    expiry_days: int | None
    old_version_expiry_days: int | None


class S3User(TypedDict):
    read: list[str]
    write: list[str]


class S3Contents(TypedDict):
    buckets: dict[str, S3Bucket]
    users: dict[str, S3User]


class S3Client(TypedDict):
    endpoint: str
    addresses: list[str]
    """For the endpoint's name in /etc/hosts."""
