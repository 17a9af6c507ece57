"""MinIO as a whole, and what its clients are told."""

from __future__ import annotations

from typing import NoReturn, TypedDict, final

from .s3 import S3Bucket, S3User


class ErasureLayout(TypedDict):
    drives_per_host: int
    set_size: int
    set_count: int
    parity: int
    read_quorum: int
    write_quorum: int
    may_fail_for_reads: int
    may_fail_for_writes: int
    most_on_one_host: int
    survives_host_loss: bool
    reads_survive_host_loss: bool
    usable_fraction: float
    usable_bytes: int | None
    inline_bytes: int
    inline_bytes_versioned: int


class MinioPool(ErasureLayout):
    hosts: list[str]
    advice: str | None
    drives: list[str]
    """As the server's command line has them."""


class MinioServer(TypedDict):
    address: str
    known_as: str
    url: str
    drives: list[str]


class MinioBuild(TypedDict):
    url: str | None
    file: str | None
    sha256: str


@final
class MinioCluster(TypedDict):
    pools: list[MinioPool]
    servers: dict[str, MinioServer]
    network: str
    subnet: str
    port: int
    console_port: int | None
    tls: bool
    certificates: str | None
    name: str | None
    builds: dict[str, MinioBuild]
    """By architecture."""
    environment: dict[str, str]
    buckets: dict[str, S3Bucket]
    users: dict[str, S3User]
    staged: bool


@final
class NoMinio(TypedDict):
    """Both are empty."""

    pools: list[NoReturn]
    servers: dict[str, NoReturn]


def minio_cluster(part: MinioCluster | NoMinio) -> MinioCluster | None:
    return part if "port" in part else None
