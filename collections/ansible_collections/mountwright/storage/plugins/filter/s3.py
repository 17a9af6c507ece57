"""Filters for what uses the lab's object store."""

from collections.abc import Callable

from ..module_utils.core.plan.lab import Plan
from ..module_utils.core.plan.object_store import ceph_s3
from ..plugin_utils.systems.ceph.s3_secrets import secret_keys


def s3_secret_keys(plan: Plan, of_minio: object, of_ceph: object) -> object:
    return secret_keys(of_ceph, s3) if (s3 := ceph_s3(plan)) else of_minio


class FilterModule:
    def filters(self) -> dict[str, Callable[..., object]]:
        return {"s3_secret_keys": s3_secret_keys}
