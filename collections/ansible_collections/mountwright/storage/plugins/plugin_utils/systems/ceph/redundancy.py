"""How many copies or chunks are kept, and on how many of them writing goes on."""

from ....module_utils.core.plan.ceph import Redundancy
from .settings import Ceph


def replicated(settings: Ceph) -> Redundancy:
    size = settings.replicas
    min_size = 1 if size <= 2 and settings.write_without_redundancy else max(2, size - size // 2)
    return {"size": size, "min_size": min_size, "erasure": None}


def of_data(settings: Ceph) -> Redundancy:
    if not (profile := settings.profile):
        return replicated(settings)
    spare = 1 if profile["parity"] > 1 else 0
    return {"size": profile["data"] + profile["parity"], "min_size": profile["data"] + spare, "erasure": profile}
