"""What `read` and `write` let a user do, in the words of an S3 policy."""

from __future__ import annotations

READ = ("GetBucketLocation", "GetObject", "GetObjectTagging", "GetObjectVersion", "ListBucket", "ListBucketVersions")
WRITE = (
    *READ,
    "AbortMultipartUpload",
    "DeleteObject",
    "DeleteObjectTagging",
    "ListBucketMultipartUploads",
    "ListMultipartUploadParts",
    "PutObject",
    "PutObjectTagging",
)


def actions(names: tuple[str, ...]) -> list[str]:
    return [f"s3:{name}" for name in names]


def resources(*buckets: str) -> list[str]:
    return [f"arn:aws:s3:::{bucket}{inside}" for bucket in buckets for inside in ("", "/*")]
