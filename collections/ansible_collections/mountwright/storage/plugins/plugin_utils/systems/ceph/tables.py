"""Ceph's tables of `mountwright plan`."""

from collections.abc import Iterator

from ....module_utils.core.plan.lab import Plan
from ...ground.system import Table


def tables(plan: Plan) -> Iterator[Table]:
    if not (cluster := plan["ceph"]):
        return
    rows = [[name, each["address"], ", ".join(each["services"])] for name, each in cluster["servers"].items()]
    yield Table("Ceph", ["Host", "Address", "Runs"], rows)
