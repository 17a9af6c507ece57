"""Lustre in the controller's list of storage systems."""

from ....module_utils.core.plan.lab import Plan
from ...ground.system import Reference, Shares, System, Variables
from .planning import TITLE, disks_by_host, file_system_of, place_share, plan_lustre, usable_bytes
from .settings import GROUPS, Lustre, Stripe, Target
from .tables import tables


def _servers(plan: Plan, share: str) -> list[str]:
    if (system := file_system_of(plan)) and any(folder["share"] == share for folder in system["folders"]):
        return list(system["servers"])
    return []


SYSTEM = System(
    name="lustre",
    title=TITLE,
    groups=GROUPS,
    disks="volumes",
    variables=Variables(of_lab=("lab_lustre",)),
    reference=(
        Reference("lab_lustre", "Set on `all`. See [Lustre](lustre.md).", Lustre),
        Reference("lab_volumes.*.lustre", "On a volume of a Lustre server.", Target),
        Reference("lab_shares.*.stripe", "On a share of type `lustre` without a `source`.", Stripe),
    ),
    shares=Shares("lustre", place_share, _servers),
    plan=plan_lustre,
    tables=tables,
    raw_disks=disks_by_host,
    usable_bytes=usable_bytes,
)
