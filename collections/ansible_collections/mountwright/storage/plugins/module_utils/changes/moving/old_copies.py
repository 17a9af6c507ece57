"""What a move leaves behind: the share's former folder, where only root can enter, until it is named for removal."""

from __future__ import annotations

import os
import time
from functools import partial
from pathlib import Path
from typing import TypedDict

from ...audit.blind_spots import recall_delegations
from ...core.commands import execute
from ...core.faults import Fault
from ...core.records import Record
from ...core.run import Run
from ...host.mount_table import mounts
from ...shares import served
from .route import Route

RECALL_SECONDS = 240
"""The server revokes a delegation that has not come back within two of its leases."""

Backups = dict[str, dict[str, object]]


class _Kept(TypedDict):
    share: str
    path: str
    backups: Backups


def _record(volume: str) -> Record[_Kept]:
    return Record(Path(volume, ".mountwright/moved.json"), "copies")


def of(share: str, volumes: list[str]) -> list[str]:
    kept = [(volume, *item) for volume in volumes for item in _record(volume).entries.items()]
    paths = [Path(volume, served.MOVED, name) for volume, name, entry in kept if entry["share"] == share]
    return [str(path) for path in paths if path.is_dir()]


def keep(run: Run, route: Route, backups: Backups) -> str:
    path, volume = route["source"]["path"], route["source"]["volume"]
    place = Path(volume, served.MOVED, f"{route['share']}-{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}")

    def set_aside() -> None:
        place.parent.mkdir(mode=0o700, exist_ok=True)
        _record(volume).put(place.name, {"share": route["share"], "path": path, "backups": backups})
        os.rename(path, place)
        execute("sync", str(place.parent), os.path.dirname(path))

    run.do(f"keep {path} as {place}", set_aside)
    return str(place)


def put_back(run: Run, route: Route, place: str) -> None:
    path = route["source"]["path"]
    run.do(f"put {path} back", partial(os.rename, place, path))
    execute("sync", os.path.dirname(place), os.path.dirname(path))
    _forget(Path(place))


def backups_of(route: Route) -> Backups:
    source = route["source"]
    own = [entry for entry in _record(source["volume"]).entries.values() if entry["path"] == source["path"]]
    if not own:
        raise Fault(f"{source['path']} is gone, and no move took it away. Put it back, or run `mountwright apply`.")
    return own[-1]["backups"]


def remove(run: Run, share: str, volumes: list[str], name: str) -> None:
    for path in (each for each in of(share, volumes) if os.path.basename(each) == name):
        if reason := served.half_moved(str(Path(path).parents[1])).get(path):
            raise Fault(reason)
        if any(f"{each.path}/".startswith(f"{path}/") for each in mounts()):
            raise Fault(f"A filesystem is mounted in {path}. Unmount it first.")
        run.do(f"remove {path}", partial(_remove, Path(path)))


def _remove(path: Path) -> None:
    # All at once. A client cannot return one to an export that is gone, so rm would wait for each to lapse in turn.
    recall_delegations(str(path), path.stat().st_dev, RECALL_SECONDS)
    execute("rm", "-rf", "--one-file-system", "--", str(path), seconds=7 * 86400)
    _forget(path)


def _forget(path: Path) -> None:
    record = _record(str(path.parent.parent))
    record.replace_all({name: entry for name, entry in record.entries.items() if name != path.name})
