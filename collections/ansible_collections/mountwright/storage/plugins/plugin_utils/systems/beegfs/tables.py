"""BeeGFS's tables of `mountwright plan`."""

from collections.abc import Iterator

from ....module_utils.core.plan.beegfs import BeegfsCluster
from ....module_utils.core.plan.lab import Plan
from ....module_utils.systems.beegfs.places import ROOT
from ...core.problems import some
from ...core.spellings import format_size
from ...ground.system import Table

Rows = Iterator[list[object]]


def tables(plan: Plan) -> Iterator[Table]:
    if not (cluster := plan["beegfs"]):
        return
    title = (
        f"BeeGFS {cluster['version']} over {cluster['transport'].upper()}, managed by {cluster['management']['host']}"
    )
    capacity = format_size(cluster["capacity_bytes"]) if cluster["capacity_bytes"] else "unknown without `disk_size`"
    files = f"about {cluster['files']:,}" if cluster["files"] else "unknown without `disk_size`"
    remarks = [
        f"Capacity: {capacity}. Files that the metadata space holds: {files}.",
        "Nothing is mirrored: a lost target loses every file that has a part on it.",
    ]
    pending = [f"Pending until there is a licence: {some(cluster['pending'], 100)}."] if cluster["pending"] else []
    columns = ["Role", "Target", "Node", "Host", "Address", "Path", "Usable"]
    yield Table(title, columns, _targets(cluster), remarks, pending)
    yield Table("Stripe patterns", ["Folder", "Chunk", "Targets"], _patterns(cluster))


def _targets(cluster: BeegfsCluster) -> Rows:
    for node in cluster["nodes"]:
        for target in node["targets"]:
            usable = format_size(target["usable_bytes"]) if target["usable_bytes"] else ""
            place = f"{node['address']}:{node['port']}"
            yield [node["role"], target["id"], node["id"], node["host"], place, target["path"], usable]


def _patterns(cluster: BeegfsCluster) -> Rows:
    for folder in cluster["folders"]:
        stripe = folder["stripe"]
        chunk, targets = (stripe["chunk_bytes"], stripe["targets"]) if stripe else (None, None)
        shown = format_size(chunk, binary=True) if chunk else "not set (512 KiB by default)"
        yield [folder["path"].removeprefix(f"{ROOT}/"), shown, targets or "not set (4 by default)"]
