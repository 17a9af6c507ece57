"""A target is a dataset that says who it is. None is ever formatted twice."""

from __future__ import annotations

import re

from ...core.commands import execute
from ...core.faults import Fault
from ...core.plan.lustre import LustreTarget, Pool
from . import zfs
from .pools import CHANGING_ADDRESS

_NAME, _MANAGER = "lustre:svname", "lustre:mgsnode"


def formatted(pool: Pool) -> list[str]:
    """The names of its targets that are there, each of which has been compared with the plan."""
    found = zfs.datasets(pool["name"], _NAME, _MANAGER)
    present = [target for target in pool["targets"] if target["dataset"] in found]
    for target in present:
        _require_identity(target, found[target["dataset"]])
    return [target["name"] for target in present]


def _require_identity(target: LustreTarget, properties: dict[str, str]) -> None:
    # Another sign than the dash says what the target has yet to tell the management service.
    name = re.sub(r"[:=+](?=[A-Z]{3}[0-9a-f]{4}$)", "-", properties[_NAME])
    if name != target["name"]:
        held = "no Lustre target" if name == "-" else name
        raise Fault(
            f"{target['dataset']} holds {held}, and the inventory says {target['name']}. It is neither started nor "
            f"formatted. See `zfs get all {target['dataset']}`."
        )
    if target["role"] != "mgt" and properties[_MANAGER] != target["mgs_nid"]:
        raise Fault(
            f"{name} is managed from {properties[_MANAGER]}, and the inventory says {target['mgs_nid']}. "
            + CHANGING_ADDRESS
        )


def make(target: LustreTarget) -> None:
    """Under another name, which nothing starts. So a dataset with a target's name is whole, and a draft is empty."""
    pool, draft = target["pool"], f"{target['dataset']}-draft"
    if draft in zfs.datasets(pool):
        execute("zfs", "destroy", draft, seconds=300)
    identity = ["--mgs"]
    if target["role"] != "mgt":
        identity = [f"--{target['role']}", f"--index={target['index']}", f"--mgsnode={target['mgs_nid']}"]
    execute("mkfs.lustre", "--backfstype=zfs", f"--fsname={target['file_system']}", *identity, draft, seconds=900)
    # mkfs.lustre turns this on for failover. Without that, it would only suspend the pool whenever disks are slow.
    execute("zpool", "set", "multihost=off", pool, seconds=300)
    execute("zfs", "rename", draft, target["dataset"], seconds=300)
