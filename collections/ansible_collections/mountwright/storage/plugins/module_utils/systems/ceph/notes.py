"""What the cluster keeps for us, in its monitors' store, so that it outlives any host."""

from __future__ import annotations

import errno
import json
from typing import Literal, TypedDict

from ...core.faults import Fault
from .admin import Admin

_KEY = "mountwright/cluster"
_VERSION = 1

Contents = Literal["data", "metadata"]


class Notes(TypedDict):
    version: int
    options: dict[str, list[str]]
    """Those that we set, by `SECTION NAME`: the value that we gave, and Ceph's spelling of it."""
    pools: dict[str, Contents]
    """Those that we made."""


def begin(ceph: Admin) -> None:
    save(ceph, Notes(version=_VERSION, options={}, pools={}))


def load(ceph: Admin) -> Notes | None:
    """None in a cluster that we did not build."""
    found = ceph.execute("ceph", "config-key", "get", _KEY, check=False)
    if found.code == errno.ENOENT:
        return None
    if found.code:
        raise Fault(f"Ceph did not give its key {_KEY}: {found.complaint}")
    notes: Notes = json.loads(found.text)
    if notes["version"] != _VERSION:
        raise Fault(f"Ceph's key {_KEY} has format {notes['version']}, from a newer Mountwright. Use that version.")
    return notes


def require(ceph: Admin) -> Notes:
    if notes := load(ceph):
        return notes
    raise Fault("This Ceph was not built by Mountwright, so it is left alone.")


def save(ceph: Admin, notes: Notes) -> None:
    ceph.tell("config-key", "set", _KEY, stdin=json.dumps(notes))
