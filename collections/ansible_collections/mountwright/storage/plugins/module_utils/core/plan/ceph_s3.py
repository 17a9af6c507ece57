"""Ceph's S3 gateways, with their buckets and users."""

from __future__ import annotations

from .s3 import S3Client, S3Contents


class CephS3(S3Contents):
    gateways: dict[str, str]
    """Each host with its address."""
    port: int
    name: str
    certificates: str | None
    """A folder on the controller. Without it, the lab's CA issues the certificate."""
    clients: dict[str, S3Client]
