"""What a run has begun on this host and not finished. Nothing else is ever cleared away without consent."""

from __future__ import annotations

from pathlib import Path
from typing import TypedDict

from ...core.records import Record
from ...core.run import Run

_FILE = Path("/var/lib/mountwright/ceph.json")
BOOTSTRAP = "bootstrap"


class Begun(TypedDict):
    uuid: str


def _record() -> Record[Begun]:
    return Record(_FILE, "unfinished")


def is_server() -> bool:
    return _FILE.exists()


def begin(run: Run) -> None:
    """The record also says that Ceph's daemons on this host are ours."""
    if not is_server():
        run.do(f"write {_FILE}", lambda: _record().replace_all({}))


def unfinished() -> dict[str, str]:
    """The UUID of the cluster under `BOOTSTRAP`, and that of an OSD under the path of its disk."""
    return {name: begun["uuid"] for name, begun in _record().entries.items()}


def note(name: str, uuid: str) -> None:
    _record().put(name, Begun(uuid=uuid))


def finish(name: str) -> None:
    record = _record()
    record.replace_all({other: begun for other, begun in record.entries.items() if other != name})
