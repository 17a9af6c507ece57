"""An object store's buckets and endpoints, for `mountwright plan`."""

from collections.abc import Iterator, Mapping

from ...module_utils.core.plan.s3 import S3Client, S3Contents
from ..core.problems import some
from ..core.spellings import format_size
from ..ground.system import Table


def store_tables(store: S3Contents, clients: Mapping[str, S3Client]) -> Iterator[Table]:
    yield Table("Buckets", ["Bucket", "Versioning", "Quota", "Expiry", "Readers", "Writers"], _buckets(store))
    endpoints: dict[str, list[str]] = {}
    for name, client in clients.items():
        endpoints.setdefault(client["endpoint"], []).append(name)
    rows = ([some(names), url] for url, names in endpoints.items())
    yield Table("S3 endpoints", ["Clients", "Endpoint"], rows, is_for_clients=True)


def _buckets(store: S3Contents) -> Iterator[list[object]]:
    for name, bucket in store["buckets"].items():
        ages = {"": bucket["expiry_days"], "old versions ": bucket["old_version_expiry_days"]}
        yield [
            name,
            {True: "on", False: "off", None: ""}[bucket["versioning"]],
            format_size(bucket["quota_bytes"]) if bucket["quota_bytes"] else "",
            ", ".join(f"{what}{days} days" for what, days in ages.items() if days),
            some(user for user, access in store["users"].items() if name in access["read"]),
            some(user for user, access in store["users"].items() if name in access["write"]),
        ]
