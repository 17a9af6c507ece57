"""An object store's buckets and users in the plan, and what its clients call it."""

import zlib
from typing import NamedTuple

from ...module_utils.core.plan.s3 import OWN_DOMAIN, S3Bucket, S3Client, S3User
from ..core.problems import Problems, some, suggest
from ..ground.system import Ground
from ..lab import Lab
from .settings import Contents

DEFAULT_NAME = f"s3.lab{OWN_DOMAIN}"


class Front(NamedTuple):
    """A store as its clients see it."""

    scheme: str
    name: str | None
    port: int
    servers: dict[str, str]
    """By address, what each is called when the store has no name."""


def check_name_for_lab_authority(name: str, path: str, problems: Problems) -> None:
    if not name.endswith(OWN_DOMAIN):
        reason = f"clients trust the lab's CA for names under {OWN_DOMAIN} alone, so that it cannot pose as other sites"
        problems.error(path, reason, "Use such a name, or give `certificates`.", found=name)


def plan_buckets(store: Contents, problems: Problems) -> dict[str, S3Bucket]:
    for name, bucket in store.buckets.items():
        if bucket.versioning and bucket.expiry and not bucket.old_version_expiry:
            reason = "in a versioned bucket an expired object stays as an old version, so no space is freed"
            problems.warn(f"{store.path}.buckets.{name}.expiry", reason, "Add `old_version_expiry`.")
    return {
        name: {
            "versioning": bucket.versioning,
            "quota_bytes": bucket.quota,
            "expiry_days": bucket.expiry,
            "old_version_expiry_days": bucket.old_version_expiry,
        }
        for name, bucket in store.buckets.items()
    }


def plan_users(store: Contents, problems: Problems) -> dict[str, S3User]:
    for name, user in store.users.items():
        path = f"{store.path}.users.{name}"
        if not user.read and not user.write:
            problems.error(path, "the user has no bucket", "List some under `read` or `write`, or remove the user.")
        for key, bucket in [*(("read", each) for each in user.read), *(("write", each) for each in user.write)]:
            if bucket not in store.buckets and not problems.reported(f"{store.path}.buckets.{bucket}"):
                fix = suggest(bucket, store.buckets, f"Declare it in {store.path}.buckets.")
                problems.error(f"{path}.{key}", "there is no such bucket", fix, found=bucket)
    return {
        name: {"read": sorted(set(user.read) - set(user.write)), "write": sorted(set(user.write))}
        for name, user in store.users.items()
    }


def plan_clients(
    lab: Lab, ground: Ground, front: Front, network: str, network_path: str, problems: Problems
) -> dict[str, S3Client]:
    """For each client that is on the store's network: its endpoint, and the servers behind that."""
    addresses = list(front.servers)
    clients = [name for name in lab.group("clients") if not lab.hosts[name].retired] if addresses else []
    near = [name for name in clients if any(link.declared.network == network for link in ground.links[name])]
    if far := sorted(set(clients) - set(near)):
        reason = f"clients with no link on it get no endpoint: {some(far)}"
        problems.warn(network_path, reason, "Give them one, if they need the store.", found=network)
    planned: dict[str, S3Client] = {}
    for name in near:
        # By the client's own name, so that clients spread over the servers and adding one moves no other.
        first = zlib.crc32(name.encode()) % len(addresses)
        in_turn = addresses[first:] + addresses[:first]
        planned[name] = {
            "endpoint": f"{front.scheme}://{front.name or front.servers[in_turn[0]]}:{front.port}",
            "addresses": in_turn if str(front.name).endswith(OWN_DOMAIN) else [],
        }
    return planned
