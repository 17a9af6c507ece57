"""What a server holds of Lustre today, and what speaks against its part of the plan. Nothing changes."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, TypedDict

from ...core.faults import Fault, raise_all
from ...core.plan.hosts import HostPlan
from ...core.plan.lustre import LustreTarget, Pool
from ...host.mount_table import why_not_free
from . import datasets, pools, registry, starter, zfs

LOST_MANAGER = (
    "A new management target would know none of the filesystem's other targets, so none is made. Put lustre_mgs and "
    "its disks back; see docs/lustre.md."
)


class Holdings(TypedDict):
    refusal: str | None
    served: list[LustreTarget]
    """As an earlier run set them up."""
    new: list[str]
    """The names of the targets that would be formatted."""
    kept: list[str]
    """Those of the planned ones that its disks hold."""
    registered: list[str] | None
    """Where the management service runs."""


@dataclass(frozen=True)
class Found:
    state: Literal["imported", "on its disks", "blank"]
    unformatted: list[LustreTarget]
    """None is known to be while the pool is not imported."""


def look_at(pool: Pool, consent: Collection[str]) -> Found:
    """Fails on whatever must not be built on."""
    raise_all(filter(None, (why_not_free(each["path"]) for each in pool["targets"] if not starter.mount_point(each))))
    if (comment := zfs.imported().get(pool["name"])) is not None:
        pools.require_own_address(pool, comment)
        raise_all(pools.objections(pool, consent))
        present = datasets.formatted(pool)
        return Found("imported", [target for target in pool["targets"] if target["name"] not in present])
    if pools.lies_on_its_disks(pool):
        return Found("on its disks", [])
    raise_all(filter(None, (pools.why_not_blank(path, consent) for path in pools.disks_of(pool))))
    return Found("blank", pool["targets"])


def survey(plan: HostPlan, consent: Collection[str]) -> Holdings | None:
    planned, before = plan["lustre"]["pools"] if plan["lustre"] else [], starter.configured()
    if plan["staged"] or not (planned or before):
        return None
    served = [target for pool in before for target in pool["targets"]]
    held = Holdings(refusal=None, served=served, new=[], kept=[], registered=None)
    for pool in planned:
        try:
            unformatted = look_at(pool, consent).unformatted
        except Fault as fault:
            # Disks that have died are no edit. That stops their own server alone, and later.
            if pool not in before:
                held["refusal"] = held["refusal"] or str(fault)
            continue
        held["new"] += [target["name"] for target in unformatted]
        held["kept"] += [target["name"] for target in pool["targets"] if target not in unformatted]
    if any(target["role"] == "mgt" and starter.mount_point(target) for target in served):
        held["registered"] = registry.targets()
    return held


def replaces_a_lost_one(name: str) -> str:
    return (
        f"{name} would start empty, in the place of a target that Lustre already has. Keep that target's host and "
        'disks, and give a new one a new index. If it is lost, follow "Removing a target" in docs/lustre.md.'
    )
