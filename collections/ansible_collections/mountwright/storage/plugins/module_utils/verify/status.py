"""One host's line of `mountwright status`: the checks of `verify` that are quick and write nothing, by subject."""

from __future__ import annotations

import platform
from collections.abc import Collection
from contextlib import suppress
from typing import cast

from ..core.faults import Fault
from ..core.plan.hosts import HostPlan
from ..core.plan.links import Link
from ..core.plan.shares import Mount
from ..core.plan.systems import ClustersForHosts
from ..core.plan.volumes import Volume
from ..core.results import HostStatus, LinkStatus, MountStatus, VolumeStatus
from ..core.run import Run
from ..core.verdicts import CheckResult, Row, Verdict, as_fields, worst
from ..disks import capacity
from ..host import fingerprints
from ..host.machine import require_fit
from ..host.mount_table import mounted_at
from ..net import network
from .checks import judge
from .systems import SYSTEMS, transports_of

_OF_A_VOLUME = ("array", "scrub", "volume", "space", "size", "data")
_OF_THE_CAMPUS = ("directory", "kerberos")
_WITH_OWN_FIELDS = ("link", "speed", "mount", *_OF_A_VOLUME, *_OF_THE_CAMPUS)


def look_if_fit(run: Run, plan: HostPlan, clusters: ClustersForHosts) -> None:
    """It needs none of preflight's facts, so it makes that module's refusals itself."""
    require_fit(plan["staged"])
    look(run, plan, clusters)


def look(run: Run, plan: HostPlan, clusters: ClustersForHosts) -> None:
    status = of_host(plan, clusters)
    by_system = {name: _of_kinds(status["checks"], kinds) for name, kinds in _kinds_by_system(plan).items()}
    run.result["status"] = cast(HostStatus, {**status, **by_system})


def of_host(plan: HostPlan, clusters: ClustersForHosts) -> HostStatus:
    rows = judge(plan, clusters)
    checks = list(map(as_fields, rows))
    shown_elsewhere = set(_WITH_OWN_FIELDS).union(*_kinds_by_system(plan).values())
    return {
        "kernel": platform.release(),
        "checks": checks,
        "links": [_link(link, rows) for link in plan["links"]],
        "mounts": [_mount(mount, rows) for mount in plan["mounts"]],
        "volumes": [_volume(name, volume, rows) for name, volume in plan["volumes"].items()],
        "campus": _of_kinds(checks, _OF_THE_CAMPUS),
        "notes": [each for each in checks if each["check"] not in shown_elsewhere and each["status"] != "ok"],
        "machine_id": fingerprints.machine_id_digest(),
        "host_keys": [fingerprints.fingerprint(key) for key in fingerprints.host_keys()],
    }


def _kinds_by_system(plan: HostPlan) -> dict[str, Collection[str]]:
    return {system.name: system.status_kinds(plan) for system in SYSTEMS if system.status_kinds}


def _of_kinds(checks: list[CheckResult], kinds: Collection[str]) -> list[CheckResult]:
    return [each for each in checks if each["check"] in kinds]


def _verdicts(rows: list[Row], kinds: tuple[str, ...], subject: str) -> list[Verdict]:
    return [(status, detail) for kind, own, status, detail in rows if kind in kinds and own == subject]


def _link(link: Link, rows: list[Row]) -> LinkStatus:
    verdicts = _verdicts(rows, ("link",), link["device"]) + _verdicts(rows, ("speed",), link["interface"])
    status, detail = worst(verdicts)
    return {"device": link["device"], "speed": network.speed_of(link["interface"]), "status": status, "detail": detail}


def _mount(planned: Mount, rows: list[Row]) -> MountStatus:
    path, mount = planned["path"], mounted_at(planned["path"])
    status, detail = worst(_verdicts(rows, ("mount",), path))
    transport = transports_of(planned).live(mount.options) if mount else None
    return {"path": path, "transport": transport, "status": status, "detail": detail}


def _volume(name: str, volume: Volume, rows: list[Row]) -> VolumeStatus:
    free = size = None
    if _verdicts(rows, ("volume",), name)[0][0] == "ok":
        with suppress(Fault):  # its `space` check tells of it
            space = capacity.space_of(volume["mount"])
            free, size = space.free_bytes, space.size_bytes
    status, detail = worst(_verdicts(rows, _OF_A_VOLUME, name))
    if status == "ok":
        _, detail = _verdicts(rows, ("array",), name)[0]
    return {"name": name, "free_bytes": free, "size_bytes": size, "status": status, "detail": detail}
