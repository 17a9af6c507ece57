"""An NFS server's folders, with the record of which are served."""

from __future__ import annotations

from ...core.faults import raise_all
from ...core.plan.people import Person
from ...core.plan.shares import Folder
from ...core.run import Run
from ...host.mount_table import mounted_at
from ...shares import served
from ...shares.folders import converge
from . import exports


def converge_on_server(
    run: Run,
    folders: list[Folder],
    people: list[Person],
    volumes: list[str],
    leave_behind: list[str],
    counter_unit: str,
) -> None:
    """Each of `volumes` also gets the record of its shares, by which later runs are judged."""
    if not exports.DROP_IN.exists():
        raise_all(reason for volume in volumes for reason in served.forgotten(volume, folders, leave_behind))
    raise_all(reason for volume in volumes for reason in served.refilled(volume, folders))
    converge(run, folders, people, counter_unit)
    for volume in volumes:
        if mounted_at(volume) or run.check_mode:
            served.keep(run, volume, folders)
