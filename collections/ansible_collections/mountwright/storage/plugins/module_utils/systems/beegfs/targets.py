"""A server's targets: which are initialised, for whom, and with which IDs."""

from __future__ import annotations

import os
from collections.abc import Container, Iterator
from functools import partial
from pathlib import Path
from typing import TypedDict

from ...core.commands import execute, within
from ...core.faults import raise_all
from ...core.files import read
from ...core.plan.beegfs import BeegfsCluster, BeegfsNode, BeegfsTarget
from ...core.plan.volumes import TargetRole
from ...core.records import Record
from ...core.run import Run
from ...host import systemd
from ...host.mount_table import mounted_at
from . import database
from .places import CERTIFICATE, DATABASE, PROGRAMS, SECRET, nodes_on
from .tool import Key, Target


class TargetSurvey(TypedDict):
    is_initialised: bool
    is_served: bool
    file_system: str | None
    """The UUID in our note on it."""


class Survey(TypedDict):
    file_system: str | None
    """The UUID in the database, on the management host."""
    has_secret: bool
    has_certificate: bool
    targets: dict[str, TargetSurvey]
    """By path."""


class _Note(TypedDict):
    file_system: str


def _note(path: str) -> Record[_Note]:
    return Record(Path(path, ".mountwright/beegfs.json"), "notes")


def is_initialised(path: str) -> bool:
    """The services' own test."""
    return Path(path, "format.conf").exists()


def identity(path: str) -> tuple[TargetRole, int, int] | None:
    """A target's role, ID and node. Only a storage target has an ID apart from its node's."""
    node, own = (read(Path(path, name)).strip() for name in ("nodeNumID", "targetNumID"))
    if not is_initialised(path) or not node.isdigit():
        return None
    return ("storage", int(own), int(node)) if own.isdigit() else ("meta", int(node), int(node))


def survey(run: Run, cluster: BeegfsCluster, host: str, staged: bool) -> None:
    own = [] if staged else [(node, target) for node in nodes_on(cluster, host) for target in node["targets"]]
    raise_all(filter(None, (_objection(node, target, run.check_mode) for node, target in own)))
    found: Survey = {
        "file_system": database.file_system(DATABASE) if host == cluster["management"]["host"] else None,
        "has_secret": SECRET.exists(),
        "has_certificate": CERTIFICATE.exists(),
        "targets": {
            target["path"]: {
                "is_initialised": is_initialised(target["path"]),
                "is_served": staged or _is_served(node, target["path"]),
                "file_system": note.get("file_system")
                if (note := _note(target["path"]).entries.get("target"))
                else None,
            }
            for node, target in own
        },
    }
    run.result["survey"] = found


def _is_served(node: BeegfsNode, path: str) -> bool:
    return is_initialised(path) and bool(systemd.active([f"{node['service']}.service"]))


def _objection(node: BeegfsNode, target: BeegfsTarget, may_be_yet_to_come: bool) -> str | None:
    path = target["path"]
    if not mounted_at(path):
        reason = f"Nothing is mounted at {path}, so {node['role']} target {target['id']} would land on the system disk."
        return None if may_be_yet_to_come else f"{reason} Run site.yml without --tags, or mount it."
    return mismatch(node, target, within(30, path, partial(os.listdir, path)))


def mismatch(node: BeegfsNode, target: BeegfsTarget, entries: list[str]) -> str | None:
    path = target["path"]
    if "format.conf" not in entries:
        others = sorted(set(entries) - {"lost+found"})
        return f"{path} is not a BeeGFS target, and holds {', '.join(others[:4])}. Move that away." if others else None
    found = [read(Path(path, name)).strip() or "none" for name in ("nodeNumID", "targetNumID")]
    wanted = [str(node["id"]), str(target["id"]) if node["role"] == "storage" else "none"]
    if found == wanted:
        return None
    return (
        f"{path} was initialised with node ID {found[0]} and target ID {found[1]}, and the inventory says "
        f"{wanted[0]} and {wanted[1]}. Files name their targets by ID, so put the inventory back."
    )


def against_registry(node: BeegfsNode, known: dict[Key, Target], unseen: Container[str] = ()) -> Iterator[str]:
    """In check mode a target may be `unseen`, because it is yet to be mounted."""
    for target in node["targets"]:
        registered = known.get((node["role"], target["id"]))
        if registered and target["path"] not in unseen and not is_initialised(target["path"]):
            yield (
                f"{target['path']} is empty, and the file system already has a {registered}, whose files would read as "
                "holes. Mount the right disk. If it is lost, see docs/beegfs.md."
            )
    planned = {target["id"] for target in node["targets"]}
    for registered in known.values():
        if (registered.role, registered.node) == (node["role"], node["id"]) and registered.id not in planned:
            yield (
                f"This host has {registered}, which the inventory lacks, so its files would vanish. Put it back, or "
                "move its files and remove it with `beegfs target delete --yes`."
            )


def initialise(run: Run, node: BeegfsNode) -> None:
    for target in node["targets"]:
        if is_initialised(target["path"]):
            continue
        program = str(PROGRAMS / f"beegfs-setup-{node['role']}")
        words = [program, "-C", "-p", target["path"], "-s", str(node["id"])]  # -C leaves the packaged config alone
        if node["role"] == "storage":
            words += ["-i", str(target["id"])]
        change = f"initialise {node['role']} target {target['id']} at {target['path']}"
        run.do(change if mounted_at(target["path"]) else f"{change}, if it is empty", partial(execute, *words))


def filesystem_uuids(node: BeegfsNode) -> str:
    """With these in its config, a service refuses any other filesystem. Empty unless all are known."""
    sources = [mount.source for target in node["targets"] if (mount := mounted_at(target["path"]))]
    found = [
        execute("blkid", "--probe", "-o", "value", "-s", "UUID", each, check=False).text.strip() for each in sources
    ]
    return ",".join(found) if len(found) == len(node["targets"]) and all(found) else ""


def take_note(run: Run, node: BeegfsNode, file_system: str) -> None:
    for path in (target["path"] for target in node["targets"]):
        if "target" not in (note := _note(path)).entries:
            run.do(
                f"record the file system's UUID on {path}", partial(note.put, "target", _Note(file_system=file_system))
            )
