"""What the node exporter cannot know: the plan, and whether the host meets it. The checks are those of `status`."""

from __future__ import annotations

import json
import time
from collections.abc import Iterator
from pathlib import Path

from ..backup import checks as on_backup
from ..core.files import read, replace
from ..core.plan.hosts import HostPlan
from ..core.plan.systems import ClustersForHosts
from ..core.plan.volumes import Drive, Volume
from ..core.results import HostStatus
from ..core.system import Sample
from ..disks import graid
from ..disks.backing import disks_under
from ..host.mount_table import mounted_at
from ..monitoring.places import METRICS, PLAN
from . import status as verify_status
from .systems import SYSTEMS, raw_disks, transports_of


def main() -> None:
    given = json.loads(read(PLAN).partition("\n")[2])
    plan: HostPlan = given.pop("plan")
    replace(METRICS, as_text(samples(plan, given)), 0o644)


def as_text(found: Iterator[Sample]) -> str:
    """Of two samples with the same labels, which the exporter would refuse, the lower is kept."""
    values: dict[str, float] = {}
    for name, labels, value in found:
        pairs = ",".join(f"{key}={json.dumps(text, ensure_ascii=False)}" for key, text in labels.items())
        series = f"mountwright_{name}{{{pairs}}}"
        values[series] = min(values.get(series, value), value)
    return "".join(f"{series} {float(value)}\n" for series, value in sorted(values.items()))


def samples(plan: HostPlan, clusters: ClustersForHosts) -> Iterator[Sample]:
    yield from of_status(verify_status.of_host(plan, clusters), plan, clusters)
    for interface, speed in plan["link_speeds"].items():
        if speed:
            yield "link_planned_bytes", {"device": interface}, speed * 10**6 / 8
    peers = {node: f"{plan['name']} drives" for disk in raw_disks(plan, clusters) for node in disks_under(disk)}
    volumes: dict[str, Volume | Drive] = {**plan["volumes"], **plan["drives"]}
    for name, volume in volumes.items():
        yield "volume_info", {"volume": name, "mountpoint": volume["mount"]}, 1
        peers |= dict(_disks(plan["name"], name, volume))
    yield from (("disk_info", {"device": device, "peers": group}, 1) for device, group in peers.items())
    yield from graid.samples()
    for system in SYSTEMS:
        yield from system.metrics(plan, clusters)
    yield from on_backup.metrics(plan.get("backup"))
    yield "collected_timestamp_seconds", {}, int(time.time())


def of_status(status: HostStatus, plan: HostPlan, clusters: ClustersForHosts) -> Iterator[Sample]:
    wanted = {each["path"]: transports_of(each).planned(each["options"], clusters) for each in plan["mounts"]}
    for mount in status["mounts"]:
        path, found = mount["path"], mount["transport"]
        yield "mount_ok", {"path": path}, mount["status"] != "fault"
        if found:
            yield "mount_transport_ok", {"path": path, "planned": wanted[path], "found": found}, found == wanted[path]
    for each in status["checks"]:
        labels = {"check": each["check"], "subject": each["subject"]}
        yield "check_status", {**labels, "status": each["status"]}, 1
        if each["status"] != "unchecked":
            yield "check_ok", labels, each["status"] != "fault"
    yield (
        "check_ok",
        {"check": "host", "subject": "services"},
        all(each["status"] != "fault" for each in status["notes"]),
    )


def _disks(host: str, name: str, volume: Volume | Drive) -> Iterator[tuple[str, str]]:
    """Each with its peers' name: an array's members, a host's drives, or all of BeeGFS's devices of one role."""
    peers = f"{host} {'drives' if 'slot' in volume else name}"
    if "beegfs" in volume and volume["beegfs"] and not volume["disks"]:
        peers = f"BeeGFS {volume['beegfs']['role']}"
    mount = mounted_at(volume["mount"])
    for disk in volume["disks"] or ([mount.source] if mount else []):
        block = Path("/sys/class/block", Path(disk).resolve().name).resolve()
        if block.exists():
            yield (block.parent if (block / "partition").exists() else block).name, peers
