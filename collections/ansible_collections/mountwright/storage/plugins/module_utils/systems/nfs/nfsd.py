"""The kernel's NFS server. It is restarted only while it exports nothing."""

from __future__ import annotations

import os
import re
from functools import partial
from pathlib import Path
from typing import TypedDict

from ...core.commands import execute
from ...core.faults import Fault, raise_all
from ...core.files import OwnedFiles, read
from ...core.options import as_mapping
from ...core.plan.nfs import Export, RdmaListener
from ...core.run import Run
from ...host import systemd
from ...host.mount_table import mounted_at
from ...net import rdma as rdma_parts
from . import exports as export_table
from . import old_versions
from .nfs_options import NFS_PORT, RDMA_PORT

SERVICE = "nfs-server.service"
_CONTROL = Path("/proc/fs/nfsd")
_ORDERING = systemd.UNITS / f"{SERVICE}.d/mountwright.conf"
_RDMA_LISTENER = f"rdma {RDMA_PORT}"


class Files(TypedDict):
    config: str
    exports: str
    ordering: str


def live_threads() -> int:
    return int(read(_CONTROL / "threads") or 0)


def listens_on(transport: str) -> bool:
    listener = _RDMA_LISTENER if transport == "rdma" else f"tcp {NFS_PORT}"
    return listener in read(_CONTROL / "portlist").splitlines()


def missing_versions() -> list[str]:
    return [version for version in ("4.1", "4.2") if f"+{version}" not in read(_CONTROL / "versions").split()]


def why_no_rdma(address: str) -> str | None:
    if missing := rdma_parts.missing_locally(address, own=True):
        return missing
    return None if listens_on("rdma") else f"listener: nfsd does not listen on RDMA port {RDMA_PORT}. See its journal."


def converge(
    run: Run,
    files: Files,
    exports: list[Export],
    threads: int,
    rdma: list[RdmaListener],
    keep_old_versions: bool,
    staged: bool,
) -> None:
    if not staged and not run.check_mode:
        volumes = sorted({as_mapping(export["options"])["mountpoint"] for export in exports})
        raise_all(
            f"{path} is not mounted, so it is not exported. Mount it." for path in volumes if not mounted_at(path)
        )
    raise_all(export_table.objections(exports))
    owned = OwnedFiles(run, "nfs_server")
    keep_old_versions = keep_old_versions or old_versions.stay_for_other_exports()
    owned.write(old_versions.CONFIG, old_versions.left_alone(files["config"]) if keep_old_versions else files["config"])
    # The ordering is written after this, so that a run that is killed here is made up for by the next.
    if not staged and not _ORDERING.exists() and systemd.active([SERVICE]):
        _take_over(run)
    exports_changed = owned.write(export_table.DROP_IN, files["exports"])
    if owned.write(_ORDERING, files["ordering"]) or systemd.has_missed_changes([SERVICE]):
        systemd.reload(run)
    if not (systemd.UNITS / "multi-user.target.wants" / SERVICE).is_symlink():
        run.command(f"enable {SERVICE}", "systemctl", "enable", SERVICE)
    if staged:
        return
    if _start(run, keep_old_versions):
        if run.check_mode:
            return
        exports_changed = False
    if live_threads() != threads:
        run.do(f"run {threads} nfsd threads", partial(_control, "threads", str(threads)))
    _keep_exports(run, exports, exports_changed)
    _keep_rdma(run, rdma)
    if not run.check_mode and not (live_threads() and listens_on("tcp")):
        raise Fault(f"nfsd does not listen on TCP port {NFS_PORT}. See `journalctl -u {SERVICE}`.")


def _take_over(run: Run) -> None:
    # mountd alone, which clients do not notice.
    restart = ("systemctl", "restart", "--job-mode=ignore-dependencies", "nfs-mountd.service")
    run.command("have mountd read its new settings", *restart)
    if export_table.live_table():
        run.warn("This server's other exports now trust the groups that clients send, too (manage-gids = n).")


def _control(name: str, text: str) -> None:
    handle = os.open(_CONTROL / name, os.O_WRONLY)
    try:
        os.write(handle, f"{text}\n".encode())
    finally:
        os.close(handle)


def _start(run: Run, keep_old_versions: bool) -> bool:
    if not systemd.active([SERVICE]):
        run.do(f"start {SERVICE}", partial(systemd.start, SERVICE, seconds=300))
        return True
    offers_old = "+3" in read(_CONTROL / "versions").split() and not keep_old_versions
    if not live_threads() or ((offers_old or missing_versions()) and not export_table.live_table()):
        run.command(f"restart {SERVICE}, which serves nothing yet", "systemctl", "restart", SERVICE, seconds=300)
        return True
    if lacking := missing_versions():
        raise Fault(
            f"The running server does not offer NFS {' and '.join(lacking)}, and a restart would stall its clients. "
            f"When that suits, run `systemctl restart {SERVICE}`, and then this playbook again."
        )
    if offers_old:
        run.warn("NFS 3 and 4.0 end at the server's next restart. If others need them, set `keep_old_versions`.")
    return False


def _keep_exports(run: Run, exports: list[Export], changed: bool) -> None:
    def differences() -> list[str]:
        return list(export_table.differences(exports, export_table.live_table(), export_table.paths_of_others()))

    def reload() -> None:
        # Its exit status also reflects other people's exports, so the live table decides.
        output = execute("exportfs", "-ra", seconds=120, check=False)
        # These it puts in the table all the same.
        unfit = re.findall(r"^exportfs: ((.*) (?:requires fsid=|does not support NFS).*)", output.errors, re.MULTILINE)
        ours = {export["path"] for export in exports}
        raise_all(f"{said}. Put the share on XFS or ext4." for said, path in dict.fromkeys(unfit) if path in ours)
        if wrong := differences():
            raise_all([*wrong[:10], output.complaint])

    if changed or differences():
        run.do("reload the exports", reload)
    for warning in export_table.wider_exports(exports, export_table.live_table()):
        run.warn(warning)


def _keep_rdma(run: Run, addresses: list[RdmaListener]) -> None:
    if addresses and not listens_on("rdma") and rdma_parts.module_is_available():
        try:
            run.do(f"listen on RDMA port {RDMA_PORT}", partial(_control, "portlist", _RDMA_LISTENER))
        except OSError as error:
            run.warn(f"nfsd refused to listen on RDMA: {error.strerror}.")
    if run.check_mode:
        return
    failures = []
    for each in addresses:
        if reason := why_no_rdma(each["address"]):
            message = f"RDMA cannot work on {each['address']}. Missing {reason}"
            if each["required"]:
                failures.append(message)
            else:
                run.warn(f"{message} Its clients fall back to TCP.")
    raise_all(failures)
