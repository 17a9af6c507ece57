"""What a server needs before cephadm can use it."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from ...core.commands import execute, installed
from ...core.faults import Fault
from ...core.files import OwnedFiles
from ...core.plan.ceph import CephCluster
from ...core.run import Run
from ...host import clock, firewall, own_units
from . import cephadm, progress
from .overview import Overview
from .places import MONITOR_PORT

_SSH_PORT, _OLD_MONITOR_PORT, _DAEMON_PORTS = 22, 6789, "6800:7568"
_IMAGE_SECONDS = 3600
_NEEDRESTART = Path("/etc/needrestart/conf.d/mountwright-ceph.conf")


def converge(
    run: Run,
    cluster: CephCluster,
    host: str,
    overview: Overview | None,
    tools: list[str],
    time_packages: list[str],
    upload: str | None,
) -> None:
    """Ends early, with `lacks`, if it needs the image's file."""
    own_units.install(run, tools, not cluster["staged"], masked=["smartmontools"])
    clock.ensure_daemon(run, time_packages, not cluster["staged"])
    owned = OwnedFiles(run, "ceph_server")
    cephadm.close_logs(run)
    cephadm.keep_login(owned, cluster["subnet"], overview["public_key"] if overview else "")
    # After an unattended upgrade of a library, Ubuntu would restart every daemon, on all servers within the hour.
    owned.write(_NEEDRESTART, "$nrconf{override_rc}{qr(^ceph-)} = 0;\n")
    if cluster["staged"]:
        return
    progress.begin(run)
    _open_ports(run, cluster, host)
    name = cluster["image"]["name"]
    if not _has_image(name):
        if not cluster["image"]["file"]:
            _pull(run, name)
        elif upload or run.check_mode:
            run.do(f"load the image {name}", partial(_load, name, upload or ""))
        else:
            run.result["lacks"] = [name]
            return
    running = overview["image"] if overview else name
    if running != name and not _has_image(running):
        _pull(run, running)
    cephadm.keep_program(run, running)


def _open_ports(run: Run, cluster: CephCluster, host: str) -> None:
    services = cluster["servers"][host]["services"]
    ports: list[int | str] = [_SSH_PORT, _DAEMON_PORTS]
    if "mon" in services:
        ports += [MONITOR_PORT, _OLD_MONITOR_PORT]
    if "rgw" in services and cluster["s3"]:
        ports.append(cluster["s3"]["port"])
    firewall.keep_if_active(run, [cluster["subnet"]], [(port, "tcp") for port in ports], "mountwright ceph")
    among_osds = [cluster["cluster_subnet"]] if cluster["cluster_subnet"] else []
    firewall.keep_if_active(run, among_osds, [(_DAEMON_PORTS, "tcp")], "mountwright ceph osds")


def _has_image(name: str) -> bool:
    return installed("podman") and not execute("podman", "image", "exists", name, seconds=300, check=False).code


def _pull(run: Run, name: str) -> None:
    def pull() -> None:
        if (done := execute("podman", "pull", "--quiet", name, seconds=_IMAGE_SECONDS, check=False)).code:
            raise Fault(
                f"This host needs the image {name}, and could not pull it: {done.complaint} Without a registry, give "
                "that name and its `file` in lab_ceph.image."
            )

    run.do(f"pull the image {name}", pull)


def _load(name: str, upload: str) -> None:
    try:
        loaded = execute("podman", "load", "--quiet", f"--input={upload}", seconds=_IMAGE_SECONDS).text.strip()
    finally:
        Path(upload).unlink(missing_ok=True)
    if not _has_image(name):
        raise Fault(f"lab_ceph.image.file does not hold {name}. Podman says: {loaded}. Give that as its `name`.")
