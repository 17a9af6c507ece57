"""The server that a share leaves. Until `retire` has renamed its folder, the share is here and nowhere else."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import ip_address, ip_network
from pathlib import Path

from ...backup import origin
from ...core.commands import execute
from ...core.faults import Fault, raise_all
from ...core.files import read
from ...core.plan.snapshots import is_place
from ...core.run import Run
from ...host import packages
from ...host.mount_table import mounts
from ...net import nfs_sessions
from ...systems.nfs import exports
from . import access, copying, old_copies
from .route import Handed, Route, Size, is_local

_SAFETY_NET = "mountwright-move-reexport"


def walk(top: str) -> Iterator[tuple[str, os.stat_result]]:
    """All that is in a folder, by its path inside. People may go on working meanwhile."""
    pending = [""]
    while pending:
        folder = pending.pop()
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(os.path.join(top, folder)) as entries:
            for entry in entries:
                with suppress(FileNotFoundError):
                    path, found = os.path.join(folder, entry.name), entry.stat(follow_symlinks=False)
                    if stat.S_ISDIR(found.st_mode):
                        pending.append(path)
                    yield path, found


def size_of(top: str) -> Size:
    size, linked = Size(bytes=0, files=0), set()
    for _, found in walk(top):
        if found.st_ino not in linked:
            size["bytes"] += found.st_blocks * 512
            size["files"] += 1
            if found.st_nlink > 1:
                linked.add(found.st_ino)
    return size


def measure(run: Run, route: Route, _: Handed) -> Handed:
    raise_all(_objections(route))
    packages.converge(run, ["rsync"], start_services=False)
    size = size_of(route["source"]["path"])
    run.result["measured"] = [size]
    return {"size": size}


def _objections(route: Route) -> Iterator[str]:
    path, volume = route["source"]["path"], route["source"]["volume"]
    if inner := [each.path for each in mounts() if f"{each.path}/".startswith(f"{path}/")]:
        yield f"A filesystem is mounted at {inner[0]}, so {path} cannot be set aside. See docs/moving.md."
    elif os.stat(path).st_dev != os.stat(volume).st_dev:
        yield f"{path} is not on the filesystem of {volume}. Declare its own as an `existing` volume first."
    for other in sorted(exports.paths_of_others()):
        if f"{path}/".startswith(f"{other.rstrip('/')}/") or other.startswith(f"{path}/"):
            yield f"Another file exports {other}, through which {path} could be written to. Remove that export first."
    if route["to_beegfs"] and not route["drop_attributes"] and (found := _first_with_attributes(path)):
        yield (
            f"{found!r} has an ACL or an extended attribute, and BeeGFS keeps neither here. Without its ACL, a "
            "file's group gets the rights of the ACL's mask. To move the files without them, add --drop-attributes."
        )


def _first_with_attributes(top: str) -> str | None:
    for path, _ in walk(top):
        with suppress(FileNotFoundError):
            if os.listxattr(os.path.join(top, path), follow_symlinks=False):
                return os.path.join(top, path)
    return top if os.listxattr(top) else None


def offer(run: Run, route: Route, handed: Handed) -> Handed:
    with copying.open_listing() as listing:
        for path, found in walk(route["source"]["path"]):
            if stat.S_ISREG(found.st_mode):
                listing.write(copying.listed(path, found))
    return {"public_key": "" if is_local(route) else access.grant(run, route, handed["public_key"])}


def _clients(route: Route) -> list[str]:
    return [client for path, client in exports.live_table() if path == route["source"]["path"]]


def _is_among(address: str, clients: list[str]) -> bool:
    return any(ip_address(address) in ip_network(each, strict=False) for each in clients)


def _local_writers(path: str) -> Iterator[str]:
    """Readers, such as the backup, lose nothing."""
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            links = (link for link in (process / "fd").iterdir() if link.lstat().st_mode & stat.S_IWUSR)
            if any(os.readlink(link).startswith(f"{path}/") for link in links):
                yield f"{read(process / 'comm').strip()} (PID {process.name})"


def fence(run: Run, route: Route, handed: Handed) -> Handed:
    """Only the live export goes, so that the timer, a reboot or any run gives the share back."""
    path, clients = route["source"]["path"], _clients(route)
    raise_all(
        f"{address} is connected to this server and may be using {path}, but is not in this run to be paused. Mend "
        "its login, or unmount there. If it was just switched off, wait two minutes."
        for address in sorted(nfs_sessions.connected())
        if address not in route["asked"] and _is_among(address, clients)
    )
    raise_all(
        f"{writer} has a file in {path} open for writing, on the server itself. Run again when it is done."
        for writer in _local_writers(path)
    )
    _cancel_safety_net()
    timer = (f"--unit={_SAFETY_NET}", f"--on-active={route['pause_seconds']}", "--timer-property=AccuracySec=1")
    execute("systemd-run", "--collect", *timer, "exportfs", "-ra")
    if clients:
        run.command(f"stop exporting {path}", "exportfs", "-u", *(f"{client}:{path}" for client in clients))
    execute("exportfs", "-f")
    _require_fence(route)
    return offer(run, route, handed)


def _require_fence(route: Route) -> None:
    if _clients(route):
        raise Fault(
            f"{route['source']['path']} is exported again, so the copy may lack the latest writes. The share stays "
            "where it is. If the last pass took too long, run again with a greater --max-pause."
        )


def _cancel_safety_net() -> None:
    execute("systemctl", "stop", f"{_SAFETY_NET}.timer", f"{_SAFETY_NET}.service", check=False)


def retire(run: Run, route: Route, _: Handed) -> Handed:
    """The point of no return."""
    source = route["source"]
    if os.path.isdir(source["path"]):
        _cancel_safety_net()
        _require_fence(route)
        backups = origin.vouched_for(
            {"share": route["share"], "path": source["path"], "volume": source["volume"], "per_user": route["per_user"]}
        )
        old_copies.keep(run, route, backups)
    return {"backups": old_copies.backups_of(route)}


def give_back(run: Run, share: str, planned: list[str]) -> bool:
    """Exports again what `fence` withdrew. Returns whether the share has yet to leave this host's folder."""
    own = {each["path"] for each, _ in exports.exported() if each["share"] == share and not is_place(each["path"])}
    former = {path for path in own.difference(planned) if os.path.isdir(path)}
    for path in sorted(former.difference(each for each, _ in exports.live_table())):
        run.command(f"export {path} again", "exportfs", "-ra")
    if former and not run.check_mode:
        _cancel_safety_net()
    return bool(former)
