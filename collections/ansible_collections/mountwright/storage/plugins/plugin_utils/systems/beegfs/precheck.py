"""Whether the management database and the targets belong together. Nothing here touches a host."""

from collections.abc import Mapping

from ....module_utils.core.plan.beegfs import BeegfsCluster
from ....module_utils.systems.beegfs.places import DATABASE
from ....module_utils.systems.beegfs.targets import Survey
from ...core.problems import some


def objection(cluster: BeegfsCluster, surveys: Mapping[str, Survey]) -> str | None:
    manager = cluster["management"]["host"]
    targets = {f"{path} on {host}": seen for host in surveys for path, seen in surveys[host]["targets"].items()}
    if manager not in surveys:
        idle = [name for name, seen in targets.items() if not seen["is_served"]]
        if not idle:
            return None
        return (
            f"{some(idle)} would start without a check against the database. Run it when {manager} is up and included."
        )
    if own := surveys[manager]["file_system"]:
        strangers = [name for name, seen in targets.items() if seen["file_system"] not in (None, own)]
        if not strangers:
            return None
        return (
            f"{some(strangers)} belong to another file system than the database on {manager} ({own}). Restore the "
            "right database, or take those targets out of the inventory. See docs/beegfs.md."
        )
    if used := [name for name, seen in targets.items() if seen["is_initialised"]]:
        return (
            f"{manager} has no {DATABASE}, and {some(used)} already belong to a file system. A new database would "
            "orphan their files, so none is made. Restore a copy of the old one; see docs/beegfs.md."
        )
    if absent := [host for host in cluster["servers"] if host not in surveys]:
        return (
            f"{manager} has no database, and one is made only when every target is seen to be empty. This run lacks "
            f"{some(absent)}. Run it without --limit, when every BeeGFS server is up and without fault."
        )
    return None
