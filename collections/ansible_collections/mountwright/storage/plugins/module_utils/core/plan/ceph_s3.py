"""Ceph's S3 gateways, with their buckets and users."""

from __future__ import annotations

from .s3 import OWN_DOMAIN, S3Client, S3Contents

OWNER = "mountwright"
"""The S3 user that owns our buckets."""
LAB_AUTHORITY_MARK = "# The Mountwright lab CA for Ceph's S3\n"


class CephS3(S3Contents):
    gateways: dict[str, str]
    """Each host with its address."""
    port: int
    name: str
    certificates: str | None
    """A folder on the controller. Without it, the lab's CA issues the certificate."""
    clients: dict[str, S3Client]


def certified_names(s3: CephS3) -> list[str]:
    """Only clients know a name of our own, so servers use the gateways' addresses."""
    return [*(s3["gateways"].values() if s3["name"].endswith(OWN_DOMAIN) else ()), s3["name"]]
