"""The server that a share leaves. Until `retire` has renamed its folder, the share is here and nowhere else."""

from __future__ import annotations

import fcntl
import hashlib
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from ipaddress import ip_address, ip_network

from ...audit.blind_spots import recall_delegations
from ...backup import origin
from ...core.commands import execute, wait_until
from ...core.faults import Fault, raise_all
from ...core.plan.snapshots import is_place
from ...core.run import Run
from ...host import packages
from ...host.locks import lock_file
from ...host.mount_table import mounts
from ...net import nfs_sessions
from ...systems.nfs import exports
from . import access, copying, local_writers, old_copies
from .route import Handed, Route, Size, is_local

_SAFETY_NET = "mountwright-move-reexport"
_TURN_SECONDS = 600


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


def _state_of(top: str, files: Iterable[tuple[str, os.stat_result]]) -> str:
    """Changes with any write. The top's own time of change is left out, since a rename sets it."""
    total = sum(int.from_bytes(hashlib.sha256(copying.listed(*each)).digest(), "big") for each in files)
    own = os.stat(top)
    return f"{total:x} {own.st_mode} {own.st_uid} {own.st_gid}"


def _walk_and_list(top: str) -> Iterator[tuple[str, os.stat_result]]:
    with copying.open_listing() as listing:
        for path, found in walk(top):
            if stat.S_ISREG(found.st_mode):
                listing.write(copying.listed(path, found))
            yield path, found


def offer(run: Run, route: Route, handed: Handed) -> Handed:
    top = route["source"]["path"]
    state = _state_of(top, _walk_and_list(top))
    return {"state": state, "public_key": "" if is_local(route) else access.grant(run, route, handed["public_key"])}


def _clients(route: Route) -> list[str]:
    return [client for path, client in exports.live_table() if path == route["source"]["path"]]


def _is_among(address: str, clients: list[str]) -> bool:
    return any(ip_address(address) in ip_network(each, strict=False) for each in clients)


@contextmanager
def _turn() -> Iterator[None]:
    """A step outlives a controller that was interrupted, and must not cross the run that gives the share back."""

    def is_ours() -> bool:
        with suppress(BlockingIOError):
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        return False

    handle = os.open(lock_file("exports"), os.O_RDONLY)
    try:
        if not wait_until(is_ours, _TURN_SECONDS):
            raise Fault("A step of another move is still at work on this server. Run again when it has ended.")
        yield
    finally:
        os.close(handle)


def fence(run: Run, route: Route, handed: Handed) -> Handed:
    """Only the live export goes, so that the timer, a reboot or any run gives the share back."""
    path, clients = route["source"]["path"], _clients(route)
    raise_all(
        f"{address} is connected to this server and may be using {path}, but is not in this run to be paused. Fix "
        "the SSH login to it, or unmount there. If it was just switched off, wait two minutes."
        for address in sorted(nfs_sessions.connected())
        if address not in route["asked"] and _is_among(address, clients)
    )
    raise_all(f"{each}, on the server itself. Run again when it is done." for each in local_writers.of(path))
    # A client that has another share of the volume mounted keeps its delegations, and under them unwritten data.
    if not recall_delegations(path, os.stat(path).st_dev, old_copies.RECALL_SECONDS):
        raise Fault(f"A client still holds a delegation in {path}, so it may have writes to send. Run again later.")
    timer = (f"--unit={_SAFETY_NET}", f"--on-active={route['pause_seconds']}", "--timer-property=AccuracySec=1")
    with _turn():
        _cancel_safety_net()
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


def retire(run: Run, route: Route, handed: Handed) -> Handed:
    """The point of no return."""
    with _turn():
        if os.path.isdir(route["source"]["path"]):
            _set_aside(run, route, handed.get("state", ""))
        return {"backups": old_copies.backups_of(route)}


def _set_aside(run: Run, route: Route, copied_state: str) -> None:
    source = route["source"]
    _cancel_safety_net()
    _require_fence(route)
    backups = origin.vouched_for(
        {"share": route["share"], "path": source["path"], "volume": source["volume"], "per_user": route["per_user"]}
    )
    place = old_copies.keep(run, route, backups)
    # Only after the rename can no program on this server find its way in.
    if any(local_writers.of(place)) or _state_of(place, walk(place)) != copied_state:
        old_copies.put_back(run, route, place)
        _export_again(run, source["path"])
        raise Fault(
            f"{source['path']} was changed on {source['host']} itself during the last pass, so the share stays where "
            "it is. Stop what writes there, such as a cron job or a restore, and run again."
        )


def _export_again(run: Run, path: str) -> None:
    def reload() -> None:
        # Its exit status also reflects other people's exports, so the live table decides.
        output = execute("exportfs", "-ra", seconds=120, check=False)
        if all(each != path for each, _ in exports.live_table()):
            raise Fault(f"{path} could not be exported again: {output.complaint}")

    run.do(f"export {path} again", reload)


def give_back(run: Run, share: str, planned: list[str]) -> bool:
    """Exports again what `fence` withdrew. Returns whether the share has yet to leave this host's folder."""
    own = {each["path"] for each, _ in exports.exported() if each["share"] == share and not is_place(each["path"])}
    if not (leaving := own.difference(planned)):
        return False
    with _turn():
        former = {path for path in leaving if os.path.isdir(path)}
        for path in sorted(former.difference(each for each, _ in exports.live_table())):
            _export_again(run, path)
        if former and not run.check_mode:
            _cancel_safety_net()
    return bool(former)
