"""The host that a share comes to. The copy is made aside, so that no run can serve half of it."""

from __future__ import annotations

import os
import shutil
from functools import partial
from pathlib import Path

from ...audit.segments import segments_in
from ...backup import origin
from ...core.commands import execute
from ...core.faults import Fault
from ...core.plan.audit import log_of
from ...core.plan.backup import BackedUp
from ...core.run import Run
from ...core.wording import counted
from ...disks.capacity import shown
from ...host import packages
from ...host.mount_table import mounted_at
from ...shares import folders, personal_folders, quotas, served
from ...shares.projects import Projects
from . import access, cephfs, copying
from .route import LOGIN, Handed, Route, Size, draft, is_local, workshop
from .source import size_of

_HEADROOM = 1.05


def _placed(route: Route) -> Path:
    """Holds the inode of a copy that has been given the share's path."""
    return workshop(route) / "placed"


def _folder(route: Route) -> str:
    """The one that the copy becomes. In check mode, a subvolume may be yet to be made."""
    return (route["to_cephfs"] and cephfs.folder_of(route["share"])) or route["target"]["path"]


def prepare(run: Run, route: Route, handed: Handed) -> Handed:
    path, volume = _folder(route), route["target"]["volume"]
    if not mounted_at(volume):
        raise Fault(f"{volume} is not mounted. Build it with `mountwright apply` before you edit the share.")
    if os.path.realpath(path) != path:
        raise Fault(f"{path} leads elsewhere through a symbolic link. Give the real folder as `path`.")
    if any(each["path"] == route["target"]["path"] for each in served.recorded(volume) or ()):
        raise Fault(f"{path} is served already, and a move would overwrite it. Give the share another `path`.")
    is_ours = os.path.isdir(path) and _placed(route).exists() and _placed(route).read_text() == _inode(path)
    if os.path.lexists(path) and not is_ours and (not os.path.isdir(path) or os.listdir(path) or mounted_at(path)):
        raise Fault(f"{path} is not an empty folder, and a move overwrites nothing. Move it away, or give a `path`.")
    if route["has_quota"] and not route["to_cephfs"] and not quotas.are_on(volume):
        raise Fault(f"The share's quotas need XFS mounted with prjquota, and {volume} is not. Use another volume.")
    _require_room(route, handed["size"], size_of(path if is_ours else str(draft(route))))
    packages.converge(run, ["rsync"], start_services=False)
    if run.check_mode:
        run.report([f"copy share {route['share']} to {path}"])
        return {}
    copying.stop()
    if is_ours:
        run.do(
            f"take {path} back as the unfinished copy, since the last move was cut short",
            partial(os.rename, path, draft(route)),
        )
    for folder in (workshop(route).parent, workshop(route)):
        folder.mkdir(mode=0o700, exist_ok=True)
    if not draft(route).exists():
        (workshop(route) / "compared").unlink(missing_ok=True)
        draft(route).mkdir()
    if route["to_cephfs"]:
        cephfs.match_layouts(path, draft(route))
    return {"public_key": "" if is_local(route) else access.new_key(LOGIN)}


def _inode(path: str | Path) -> str:
    return str(os.stat(path).st_ino)


def _require_room(route: Route, whole: Size, copied: Size) -> None:
    space = os.statvfs(volume := route["target"]["volume"])
    needed, free = int((whole["bytes"] - copied["bytes"]) * route["cost"] * _HEADROOM), space.f_bavail * space.f_frsize
    if needed > free:
        raise Fault(f"The copy needs {shown(needed)} more, and {volume} has {shown(free)} free. Make room, or grow it.")
    # CephFS has no limit, and says -1.
    if space.f_files and space.f_favail >= 0 and (files := whole["files"] - copied["files"]) > space.f_favail:
        raise Fault(f"The copy needs {files:,} more inodes, and {volume} has {space.f_favail:,}. Make room.")


def copy(run: Run, route: Route, handed: Handed) -> Handed:
    copier = copying.Copier(route, handed["public_key"], is_last=False)
    run.do(f"copy share {route['share']} while it is in use", copier.copy)
    _count(run, route)
    return {}


def finish(run: Run, route: Route, handed: Handed) -> Handed:
    copier, path = copying.Copier(route, handed["public_key"], is_last=True), _folder(route)
    run.do(f"copy the last changes to share {route['share']}", copier.copy)
    _count(run, route)
    if differing := copier.differences():
        raise Fault(
            f"The copy still differs in {counted(len(differing), 'place')}, such as `{differing[0]}`. Something on "
            f"{route['source']['host']} itself may be writing there. The share stays where it is."
        )
    _bring_audit_log(run, route, copier)

    def place() -> None:
        _placed(route).write_text(_inode(draft(route)))
        os.makedirs(os.path.dirname(path), exist_ok=True)
        os.rename(draft(route), path)
        execute("sync", "--file-system", path, seconds=route["pause_seconds"])

    run.do(f"put the compared copy at {path}", place)
    return {}


def _count(run: Run, route: Route) -> None:
    """Limits come with the share's folder, so that someone who is over theirs loses no file."""
    volume, top = route["target"]["volume"], str(draft(route))
    if not quotas.are_on(volume):
        return
    projects, record = Projects(run, volume), folders.record_of(volume)
    if route["per_user"]:
        for user, owner in sorted(personal_folders.owners(top).items()):
            if owner and projects.of(f"{top}/{user}") < quotas.FIRST_PERSONAL_PROJECT:
                projects.taken.add(project := projects.unused(quotas.FIRST_PERSONAL_PROJECT, 2**32, set()))
                projects.tagger(f"{top}/{user}", project)()
    elif route["has_quota"] and not projects.of(top):
        recorded = {entry.get("project", 0) for entry in record.entries.values()}
        project = projects.unused(folders.FIRST_PROJECT, quotas.FIRST_PERSONAL_PROJECT, recorded)
        record.put(os.path.relpath(route["target"]["path"], volume), {"project": project, "tagged": True})
        run.do(f"count the copy as quota project {project}", projects.tagger(top, project))


def _bring_audit_log(run: Run, route: Route, copier: copying.Copier) -> None:
    target, fetched = route["target"], workshop(route) / "audit"
    log = Path(log_of({"share": route["share"], "path": target["path"], "volume": target["volume"]}))
    if not route["has_audit_log"] or (is_local(route) and str(log) == access.folders(route)["audit"]):
        return
    if (output := copier.fetch("audit", fetched, "--archive", "--delete")).code:
        run.warn(f"The share's audit log stays on {route['source']['host']} alone: {output.complaint}")
        return
    for folder in (*reversed(log.parents), log):
        folder.mkdir(mode=0o700, exist_ok=True)
    present = {segment.start_ms for segment in segments_in(log)}
    for segment in segments_in(fetched):
        if segment.start_ms not in present:
            shutil.move(str(segment.path), log / segment.path.name)


def adopt(run: Run, route: Route, handed: Handed) -> Handed:
    target = route["target"]
    if not workshop(route).exists():
        return {}
    if handed["backups"]:
        share = BackedUp(share=route["share"], path=_folder(route), volume=target["volume"], per_user=route["per_user"])
        run.do(f"let the backup go on from {target['path']}", partial(origin.inherit, share, handed["backups"]))
    if not draft(route).exists() and not run.check_mode:
        shutil.rmtree(workshop(route))
    return {}
