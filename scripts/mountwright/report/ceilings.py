"""The table of upper bounds."""

from collections.abc import Iterator
from typing import get_args

from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.ceilings import (
    Bound,
    Bounds,
    Ceiling,
    Direction,
)
from ansible_collections.mountwright.storage.plugins.plugin_utils.core.spellings import format_rate
from mountwright.output import Section

DIRECTIONS: tuple[Direction, ...] = get_args(Direction)
BOUNDS: dict[Bound, str] = {
    "client_link": "client link",
    "all_client_links": "all client links",
    "server_links": "server links",
    "disks": "disks",
}


def section(ceilings: list[Ceiling]) -> Section:
    columns = ["Storage", "Direction", *map(str.capitalize, BOUNDS.values()), "Binds one client", "Binds all"]
    remarks = ["These follow from line rates and data sheets, and no lab reaches them. `mountwright bench` measures."]
    unknown = {key for each in ceilings for way in DIRECTIONS for key in BOUNDS if each[way][key] is None}
    if "disks" in unknown:
        remarks.append("An unknown bound may be the lowest. Give the disks a `disk_read` and a `disk_write`.")
    if unknown - {"disks"}:
        remarks.append("A link's speed is known from its `speed`, or from the breakout of its switch port.")
    return Section("Ceilings (upper bounds)", columns, _rows(ceilings), remarks)


def _rows(ceilings: list[Ceiling]) -> Iterator[list[object]]:
    for ceiling in ceilings:
        for direction in DIRECTIONS:
            bounds = ceiling[direction]
            rates = [format_rate(rate) if (rate := bounds[key]) else "unknown" for key in BOUNDS]
            binding = _lowest(bounds, bounds["binds_one"]), _lowest(bounds, bounds["binds_all"])
            yield [ceiling["name"], direction, *rates, *binding]


def _lowest(bounds: Bounds, lowest: Bound | None) -> str:
    if lowest is None:
        return "unknown"
    return BOUNDS[lowest] if all(bounds[key] for key in BOUNDS) else f"{BOUNDS[lowest]}, of those known"
