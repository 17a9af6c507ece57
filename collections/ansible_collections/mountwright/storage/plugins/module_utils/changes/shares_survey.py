"""What a host serves and mounts today, for the controller to compare with the plan. Nothing changes."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypedDict

from ..core.commands import within
from ..core.faults import Fault
from ..core.files import OwnedFiles, read
from ..core.plan.hosts import HostPlan
from ..core.plan.volumes import Volume
from ..core.run import Run
from ..disks import volume_record
from ..host import systemd
from ..host.mount_table import mounted_at, mounts
from ..net import links, netplan, nfs_sessions, trunk_service
from ..shares import served, share_probe
from ..shares.contents import holds_files
from ..shares.findings import Folder, Mounted, Served, Survey
from ..systems.beegfs.places import CONFIGS as BEEGFS_CONFIGS
from ..systems.beegfs.places import ROOT as BEEGFS_ROOT
from ..systems.lustre import share_folders as lustre
from ..systems.lustre.places import ROOT as LUSTRE_ROOT
from ..systems.nfs import exports
from . import cephfs_survey
from .moving.route import GATE

_SECONDS = 120


class _Folders(TypedDict):
    """The part of a survey that is read from a filesystem, which may not answer."""

    served: list[Served]
    folders: dict[str, Folder | None]
    planned: dict[str, Folder | None]


def survey(run: Run, plan: HostPlan, beegfs_folders: list[str], cephfs_folders: Sequence[str] = ()) -> None:
    former = netplan.read_stanzas(netplan.OWN_FILE)
    sessions = nfs_sessions.connected()
    found: Survey = {
        "has_exported": exports.DROP_IN.exists(),
        "served": [],
        "folders": {},
        "planned": {},
        "sessions": sessions,
        "heard": nfs_sessions.heard_lately() if sessions else [],
        "trunks": trunk_service.configured(),
        "export_objections": list(exports.objections(plan["exports"])),
        "is_paused": GATE.exists(),
        "mounts": [*_automounts(run), *cephfs_survey.automounts()],
        "addresses": netplan.addresses_in(former),
        "leaving": links.leaving_addresses(former, netplan.stanzas_for(plan["links"])),
    }
    _add(found, within(_SECONDS, "The shares' folders", partial(_on_volumes, plan)))
    on_beegfs = [each for each in found["mounts"] if each["type"] == "beegfs"]
    # Only a change is worth a wait for BeeGFS, which may be down.
    if {(each["path"], each["source"]) for each in on_beegfs} != _planned_on_beegfs(plan) and on_beegfs:
        _add(found, _ask_beegfs(on_beegfs, beegfs_folders))
    cephfs_survey.add_shares(found, list(cephfs_folders), _look_at)
    if plan["lustre"] and lustre.is_kept_here():
        with suppress(Fault):  # then the clients' units say which shares there were
            _add(found, within(_SECONDS, "Lustre", partial(_in_lustre, plan["lustre"]["folders"])))
    run.result["survey"] = found


def survey_if_quick(run: Run, plan: HostPlan) -> None:
    """For preflight, which comes before leavers are locked out, and so may neither wait for storage nor fail for this.

    A host that gives no survey here is asked in its turn.
    """
    with suppress(Fault, OSError):
        is_only_nfs_client = not (plan["is_server"] or exports.DROP_IN.exists() or BEEGFS_CONFIGS.exists())
        if is_only_nfs_client and all(each["type"] == "nfs" for each in _automounts(run)):
            survey(run, plan, [])


def _planned_on_beegfs(plan: HostPlan) -> set[tuple[str, str]]:
    return {(each["path"], each["source"]) for each in plan["mounts"] if each["type"] == "beegfs"}


def _add(found: Survey, part: _Folders) -> None:
    found["served"] += part["served"]
    found["folders"].update(part["folders"])
    found["planned"].update(part["planned"])


def _automounts(run: Run) -> Iterator[Mounted]:
    for kind in ("nfs", "beegfs", "lustre"):
        for automount in OwnedFiles(run, f"{kind}_client").within(systemd.UNITS, "*.automount"):
            unit = dict(re.findall(r"^([\w-]+)=(.*)$", read(automount.with_suffix(".mount")), re.MULTILINE))
            if {"Description", "What", "Where"} <= unit.keys():
                beegfs_subnet = read(BEEGFS_CONFIGS / "client-networks").strip().rpartition("\n")[2]
                found: Mounted = {
                    "type": kind,
                    "share": unit["Description"].removeprefix("Share "),
                    "path": unit["Where"],
                    "source": unit["What"],
                    "peer": beegfs_subnet.partition("/")[0] if kind == "beegfs" else re.split("[@:]", unit["What"])[0],
                }
                if unit.get("X-Servers") == "others":
                    found["is_foreign"] = True
                yield found


def _look_at(path: str) -> Folder:
    if not os.path.isdir(path):
        return {"path": path, "device": 0, "inode": 0, "holds_files": False}
    found = os.stat(path)
    return {"path": path, "device": found.st_dev, "inode": found.st_ino, "holds_files": holds_files(path)}


def _present_mount_point(name: str, volume: Volume) -> str | None:
    """The planned one, unless the volume's filesystem is mounted only elsewhere."""
    uuid = None if volume["existing"] else volume_record.of(name).get("fs_uuid")
    device = os.path.realpath(f"/dev/disk/by-uuid/{uuid}")
    places = [each.path for each in mounts() if each.source.startswith("/dev/") and each.root == "/"]
    own = [path for path in places if (mount := mounted_at(path)) and os.path.realpath(mount.source) == device]
    if own and volume["mount"] not in own:
        return own[-1]
    return volume["mount"] if mounted_at(volume["mount"]) else None


def _on_volumes(plan: HostPlan) -> _Folders:
    present = {volume["mount"]: _present_mount_point(name, volume) for name, volume in plan["volumes"].items()}
    by_path: dict[str, Served] = {}
    folders: dict[str, Folder | None] = {}
    for each, volume in exports.exported():
        by_path.setdefault(each["path"], each)["clients"].update(each["clients"])
        if each["path"] not in folders:
            folders[each["path"]] = _look_at(each["path"]) if mounted_at(volume) else None
    for volume in filter(None, present.values()):
        for each in served.recorded(volume) or ():
            if by_path.setdefault(each["path"], each) is each:
                folders[each["path"]] = _look_at(each["path"])
    planned: dict[str, Folder | None] = {}
    for folder in plan["folders"]:
        now, inside = present[folder["volume"]], os.path.relpath(folder["path"], folder["volume"])
        planned[folder["path"]] = _look_at(str(Path(now, inside))) if now else None
    return {"served": list(by_path.values()), "folders": folders, "planned": planned}


def _in_lustre(planned: list[str]) -> _Folders:
    if not lustre.reach():
        raise Fault("it is not mounted")
    known = served.recorded(LUSTRE_ROOT) or []
    folders: dict[str, Folder | None] = {each["path"]: _look_at(each["path"]) for each in known}
    return {"served": known, "folders": folders, "planned": {path: _look_at(path) for path in planned}}


def _ask_beegfs(automounts: list[Mounted], planned: list[str]) -> _Folders:
    by_units: list[Served] = [{"share": each["share"], "path": each["source"], "clients": {}} for each in automounts]

    def look() -> _Folders:
        if not mounted_at(BEEGFS_ROOT):
            share_probe.reach(automounts[0]["path"])
        if not mounted_at(BEEGFS_ROOT):
            raise Fault("it is not mounted")
        known = by_units if (recorded := served.recorded(BEEGFS_ROOT)) is None else recorded
        # BeeGFS withdraws nothing, so a desktop that missed a change may have gone on writing to the former folder.
        known = known + [each for each in by_units if served.was_written_after_its_time(BEEGFS_ROOT, each["path"])]
        folders: dict[str, Folder | None] = {each["path"]: _look_at(each["path"]) for each in known}
        return {"served": known, "folders": folders, "planned": {path: _look_at(path) for path in planned}}

    with suppress(Fault):
        return within(_SECONDS, "BeeGFS", look)
    return {"served": by_units, "folders": {each["path"]: None for each in by_units}, "planned": {}}
