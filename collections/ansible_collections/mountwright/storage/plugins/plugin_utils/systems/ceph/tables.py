"""Ceph's tables of `mountwright plan`."""

from collections.abc import Iterator

from ....module_utils.core.plan.ceph import CephCluster, Redundancy
from ....module_utils.core.plan.lab import Plan
from ...core.spellings import format_size
from ...ground.system import Table
from ...s3.tables import store_tables
from . import rbd
from .capacity import FULL, NEARLY_FULL
from .redundancy import needed_to_read

Rows = Iterator[list[object]]


def tables(plan: Plan) -> Iterator[Table]:
    if not (cluster := plan["ceph"]):
        return
    is_alone = sum(bool(server["disks"]) for server in cluster["servers"].values()) == 1
    title = "Ceph on one host" if is_alone else "Ceph"
    image = cluster["image"]
    remarks = [f"Image: {image['name']}" + (f", from {image['file']}" if image["file"] else "")]
    yield Table(title, ["Host", "Address", "Runs", "Disks", "Raw"], _servers(cluster), remarks)

    columns = ["Contents", "Kept as", "Failure domain", "Needed to serve", "Needed to recover"]
    outlook = [_disk_loss(cluster), _host_loss(cluster)]
    is_safe = cluster["survival"]["host_loss"] == "goes-on"
    remarks = [_capacity(cluster), *(outlook if is_safe else [])]
    yield Table("Ceph's redundancy", columns, _redundancy(cluster), remarks, [] if is_safe else outlook)

    options = ([section, *pair] for section, own in cluster["config"].items() for pair in own.items())
    yield Table("Ceph's own options", ["Section", "Option", "Value"], options)

    if s3 := cluster["s3"]:
        yield from store_tables(s3, s3["clients"])
    yield rbd.table(cluster["rbd"])


def _servers(cluster: CephCluster) -> Rows:
    for name, server in cluster["servers"].items():
        raw = format_size(server["raw_bytes"]) if server["raw_bytes"] else ""
        yield [name, server["address"], ", ".join(server["services"]), len(server["disks"]), raw]


def _redundancy(cluster: CephCluster) -> Rows:
    place = "host" if cluster["failure_domain"] == "host" else "disk"
    pools = {"data": cluster["data"], "metadata": cluster["replicated"]}
    for what, kept in pools.items() if cluster["data"]["erasure"] else [("everything", cluster["data"])]:
        yield [what, _kept_as(kept), place, f"{kept['min_size']} up", f"{needed_to_read(kept)} intact"]


def _kept_as(kept: Redundancy) -> str:
    if profile := kept["erasure"]:
        return f"{profile['data']}+{profile['parity']} chunks"
    return f"{kept['size']} copies" if kept["size"] > 1 else "1 copy"


def _capacity(cluster: CephCluster) -> str:
    if not (usable := cluster["usable_bytes"]):
        share = needed_to_read(cluster["data"]) / cluster["data"]["size"] * FULL
        return f"Usable: at most {share:.0%} of the disks. Give lab_ceph a `disk_size` to see how much that is."
    warned = format_size(int(usable / FULL * NEARLY_FULL))
    return f"Usable: at most {format_size(usable)}, where writes stop. Ceph warns at {warned} or sooner."


def _disk_loss(cluster: CephCluster) -> str:
    survival = cluster["survival"]
    if not survival["may_lose"]:
        return "A lost disk: data is lost."
    now = "all goes on" if survival["may_be_down"] else "nothing is lost, but reads and writes wait"
    later = "heals by itself, given room" if survival["heals_disk"] else "cannot heal until the disk is replaced"
    return f"A lost disk: {now}. Ceph {later}."


def _host_loss(cluster: CephCluster) -> str:
    survival, monitors = cluster["survival"], cluster["monitors"]
    if survival["host_loss"] == "loses-data":
        return "A lost host: Ceph stops, and data is lost unless the host's disks come back."
    if survival["host_loss"] == "stops":
        alone = f" {monitors[0]} has the only monitor, whose database is hard to rebuild." if len(monitors) == 1 else ""
        return f"A lost host: the data survives, but Ceph can stop until that host is back.{alone}"
    if not survival["heals_host"]:
        return "A lost host: all goes on. Ceph cannot heal until that host is back or replaced."
    room = f"up to {format_size(cluster['healable_bytes'])} of data" if cluster["healable_bytes"] else "given room"
    return f"A lost host: all goes on. Ceph heals by itself, {room}."
