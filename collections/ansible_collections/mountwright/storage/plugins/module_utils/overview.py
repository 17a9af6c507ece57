"""One host's line of `mountwright status`. It is quick, and writes nothing."""

from __future__ import annotations

import os
import platform
from collections.abc import Iterable
from functools import partial
from typing import Any

from . import client_checks, gb10, identity, network, nfs_state, server_checks, share_probe
from .commands import within
from .data_path import checks as on_data_path
from .faults import Fault, TimedOut
from .minio.installation import Cluster
from .mount_table import mounted_at
from .run import Run
from .verdicts import Check, verdict_of
from .verification import beegfs_checks, campus_checks, object_store_checks

_MOUNT_SECONDS = 10


def look(run: Run, plan: dict[str, Any], minio: Cluster, beegfs: Cluster) -> None:
    live = network.devices() if plan["links"] else {}
    silent: set[str] = set()
    on_beegfs = _results(beegfs_checks(plan, beegfs, None))
    run.result["status"] = {
        "kernel": platform.release(),
        "links": [_link(link, live, plan["link_speeds"][link["interface"]]) for link in plan["links"]],
        "mounts": [_mount(mount, silent) for mount in plan["mounts"] if mount["type"] == "nfs"]
        + _beegfs_mounts(on_beegfs),
        "volumes": [_volume(name, volume) for name, volume in plan["volumes"].items()],
        "minio": _results(object_store_checks(plan, minio)),
        "beegfs": [each for each in on_beegfs if each["check"] != "mount"],
        "archive": _results(on_data_path.of_host(plan)),
        "campus": _results(campus_checks(plan, [])),
        "notes": [{"status": status, "detail": detail} for _, status, detail in _others(plan) if status != "ok"],
        "machine_id": identity.machine_id_digest(),
        "host_keys": [identity.fingerprint(key) for key in identity.host_keys()],
    }


def _others(plan: dict[str, Any]) -> list[gb10.Finding]:
    served = [server_checks.tcp_listener(), server_checks.export_table(plan["exports"])] if plan["nfs_server"] else []
    # A mount answers small requests over a link that drops every write.
    servers = client_checks.neighbours([mount for mount in plan["mounts"] if mount["type"] == "nfs"], plan["links"])
    frames = [verdict_of(partial(client_checks.frames, *server)) for server in servers]
    served += [verdict for verdict in frames if verdict[0] == "fault"]
    return [*gb10.for_plan(plan), *(("server", *verdict) for verdict in served)]


def _results(checks: Iterable[Check]) -> list[dict[str, str]]:
    return [
        dict(zip(("check", "subject", "status", "detail"), (kind, subject, *verdict_of(check))))
        for kind, subject, check in checks
        if kind != "frames"
    ]


def _beegfs_mounts(results: list[dict[str, str]]) -> list[dict[str, Any]]:
    is_on_tcp = any("TCP" in each["detail"] for each in results if each["subject"] == "transport")
    transport = "tcp" if is_on_tcp else "rdma" if any(each["detail"].startswith("RDMA") for each in results) else None
    return [
        {"path": each["subject"], "transport": transport, "status": each["status"], "detail": each["detail"]}
        for each in results
        if each["check"] == "mount"
    ]


def _link(link: dict[str, Any], live: dict[str, network.Device], planned_speed: int | None) -> dict[str, Any]:
    device = live.get(link["device"])
    if device is None or not device.carrier or link["address"] not in device.addresses or device.mtu != link["mtu"]:
        reason = "is absent" if device is None else "is not as planned" if device.carrier else "has no carrier"
        status, detail = "fault", f"{link['device']} {reason}."
    else:
        status, detail = client_checks.speed(link["interface"], planned_speed)
    return {"device": link["device"], "speed": network.speed_of(link["interface"]), "status": status, "detail": detail}


def _mount(planned: dict[str, Any], silent: set[str]) -> dict[str, Any]:
    path, server = planned["path"], nfs_state.server_of(planned["source"])
    try:
        if server in silent:
            raise Fault(f"{path} was not tried, because {server} does not answer.")
        within(_MOUNT_SECONDS, path, partial(share_probe.reach, path))
        wrong = nfs_state.differences(planned, planned["options"])
        status = "ok" if not wrong else "warning" if nfs_state.fell_back(planned) else "fault"
        detail = f"{path}: {'; '.join(wrong)}." if wrong else ""
    except Fault as fault:
        silent.update([server] if isinstance(fault, TimedOut) else [])
        status, detail = "fault", str(fault)
    mount = mounted_at(path)
    return {"path": path, "transport": mount and mount.options.get("proto"), "status": status, "detail": detail}


def _space(path: str) -> tuple[int, int]:
    space = os.statvfs(path)
    return space.f_bavail * space.f_frsize, space.f_blocks * space.f_frsize


def _volume(name: str, volume: dict[str, Any]) -> dict[str, Any]:
    free = size = None
    try:
        status, detail = server_checks.filesystem(name, volume)
        if status == "ok":
            free, size = within(_MOUNT_SECONDS, volume["mount"], partial(_space, volume["mount"]))
            status, detail = server_checks.array(name, volume) if volume["disks"] else (status, "no array of ours")
    except Fault as fault:
        status, detail = "fault", str(fault)
    return {"name": name, "free_bytes": free, "size_bytes": size, "status": status, "detail": detail}
