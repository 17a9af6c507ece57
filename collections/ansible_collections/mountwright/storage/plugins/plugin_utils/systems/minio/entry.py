"""MinIO in the controller's list of storage systems."""

from ...ground.system import Reference, System, Variables
from ...s3.settings import Bucket, User
from . import settings
from .planning import plan_minio, usable_bytes
from .tables import tables

SYSTEM = System(
    name="minio",
    title="MinIO",
    groups=("minio_servers",),
    disks="drives",
    variables=Variables(
        of_lab=("lab_minio",), secrets=("lab_minio_root_user", "lab_minio_root_password", "lab_minio_secret_keys")
    ),
    reference=(
        Reference("lab_minio", "Set on `all`. See [MinIO](minio.md).", settings.Minio),
        Reference("lab_minio.pools", "A list.", settings.Pool),
        Reference("lab_minio.buckets", "By name.", Bucket),
        Reference("lab_minio.users", "By name.", User),
        Reference("lab_minio.binary", "By architecture.", settings.Build),
    ),
    plan=plan_minio,
    tables=tables,
    usable_bytes=usable_bytes,
)
