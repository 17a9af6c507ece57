"""Lustre's tables of `mountwright plan`."""

from collections.abc import Iterator

from ....module_utils.core.plan.lab import Plan
from ....module_utils.core.plan.lustre import Component, LustreFileSystem, Pool
from ...core.spellings import format_size
from ...ground.system import Table
from .planning import file_system_of

_UNKNOWN = "unknown without `disk_size`"


def tables(plan: Plan) -> Iterator[Table]:
    if not (system := file_system_of(plan)):
        return
    title = f"Lustre {system['name']} over {system['transport'].upper()}, managed by {system['mgs']}"
    capacity = f"{format_size(system['capacity_bytes'])}, less what ZFS takes" if system["capacity_bytes"] else _UNKNOWN
    files = f"about {system['files']:,}" if system["files"] else _UNKNOWN
    remarks = [
        f"Capacity: {capacity}. Files that the metadata space holds: {files}.",
        "There is no failover: while a server is down, programs that need it wait.",
        "Nothing is mirrored between targets: a lost pool loses every file that has a part on it.",
    ]
    yield Table(title, ["Target", "Host", "Address", "Dataset", "Disks", "Usable"], _targets(plan, system), remarks)
    layouts = [[folder["share"], ", ".join(map(_stretch, folder["layout"]))] for folder in system["folders"]]
    yield Table("Layouts of new files", ["Share", "Object targets"], layouts)


def _targets(plan: Plan, system: LustreFileSystem) -> Iterator[list[object]]:
    pools = {
        pool["name"]: pool for host in plan["hosts"].values() if host["lustre"] for pool in host["lustre"]["pools"]
    }
    for target in system["targets"]:
        usable = format_size(target["usable_bytes"]) if target["usable_bytes"] else ""
        yield [target["name"], target["host"], target["nid"], target["dataset"], _disks(pools[target["pool"]]), usable]


def _disks(pool: Pool) -> str:
    first, count = pool["vdevs"][0], len(pool["vdevs"])
    shape = f"{first['kind']} of {len(first['disks'])}" if len(first["disks"]) > 1 else "one device"
    spares = f", {len(pool['spares'])} spare" if pool["spares"] else ""
    return f"{count} x {shape}{spares}" if count > 1 else shape + spares


def _stretch(component: Component) -> str:
    width = "all" if component["targets"] < 0 else str(component["targets"])
    end = component["end_bytes"]
    return f"{width} up to {format_size(end, binary=True)}" if end else f"{width} to the end"
