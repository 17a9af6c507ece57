"""Make OSDs of this host's listed disks, one by one.

`ceph orch daemon add osd` would do the same, but from Ceph 20 it also saves a spec that takes the disk again whenever
it is blank. So cephadm prepares each disk here, and a manager then starts the OSDs that it finds, as after a reinstall.
"""

from __future__ import annotations

import json
import uuid
from collections.abc import Iterator, Mapping
from functools import partial
from typing import TypedDict

from ...core.faults import raise_all
from ...core.files import replace
from ...core.plan.ceph import CephCluster
from ...core.run import Run
from ...disks.mix_ups import aliases
from ...disks.signatures import Disk
from . import admin, cephadm, osd_disks, progress
from .osd_disks import SeenDisk
from .overview import KnownOsd, Overview
from .places import ADMIN_KEYRING, SETTINGS
from .survey import look_at_disks


class Keys(TypedDict):
    config: str
    osd: str
    admin: str


def is_kept(disk: SeenDisk, known: Mapping[str, KnownOsd]) -> bool:
    """Whether it holds an OSD of the cluster. No consent erases one that has ever started."""
    osd = known.get(disk["osd"]["uuid"]) if disk["osd"] else None
    return osd is not None and (osd["has_started"] or not (disk["half_made"] or disk["may_erase"]))


def is_new(disk: SeenDisk, known: Mapping[str, KnownOsd]) -> bool:
    return not disk["fault"] and not is_kept(disk, known)


def objections(disks: Mapping[str, SeenDisk], known: Mapping[str, KnownOsd]) -> Iterator[str]:
    yield from aliases([Disk(path, disk["node"]) for path, disk in disks.items()])
    for path, disk in disks.items():
        if not is_new(disk, known):
            continue
        if others := disk["formatted_with"]:
            yield (
                f"Ceph formats {path} to make an OSD of it, and on this drive that would also erase "
                f"{', '.join(others)}. Take it out of lab_drives, or give the drive a single namespace."
            )
        elif disk["contents"] and not disk["half_made"] and not disk["may_erase"]:
            whose = f" of the cluster {osd['cluster']}, and this one has no such OSD" if (osd := disk["osd"]) else ""
            yield (
                f"{path} holds {disk['contents']}{whose}, so it is left untouched. Take it out of lab_drives. "
                f"To destroy it, run once with --erase {path} (or -e lab_erase={path})."
            )
        elif disk["is_in_use"]:
            yield f"{path} is in use, so it is not erased even with consent. Unmount or stop what `lsblk` shows on it."


def hand_out_keys(run: Run) -> None:
    with admin.connect() as ceph:

        def keyring(name: str) -> str:
            return f"[{name}]\n\tkey = {ceph.ask('auth', 'get-key', name)['key']}\n"

        config = ceph.execute("ceph", "config", "generate-minimal-conf").text
        keys = Keys(config=config, osd=keyring("client.bootstrap-osd"), admin=keyring("client.admin"))
    run.result["answers"] = keys


def converge(
    run: Run, cluster: CephCluster, host: str, overview: Overview | None, erase: list[str], secrets: str
) -> None:
    """Check mode needs no `secrets`, and on a bare lab has no `overview`."""
    cephadm.await_earlier_call()
    disks, known = look_at_disks(cluster, host, erase), overview["osds"] if overview else {}
    keys: Keys = json.loads(secrets or "{}")
    raise_all(objections(disks, known))
    # cephadm keeps these two current, but does not notice that a reinstall has taken them away.
    is_monitor = overview is not None and host in cluster["monitors"]
    if is_monitor and not (SETTINGS / "ceph.conf").exists():
        run.do(f"write {SETTINGS}/ceph.conf", lambda: replace(SETTINGS / "ceph.conf", keys["config"], 0o644))
    if is_monitor and not ADMIN_KEYRING.exists():
        run.do(f"write {ADMIN_KEYRING}", lambda: replace(ADMIN_KEYRING, keys["admin"], 0o600))

    def make(path: str) -> None:
        assert overview
        progress.note(path, name := str(uuid.uuid4()))
        cephadm.call(
            overview["image"],
            *("ceph-volume", f"--fsid={overview['fsid']}", "--config-json=-", "--"),
            *("lvm", "prepare", "--bluestore", "--no-systemd", f"--osd-fsid={name}", f"--data={path}"),
            *(["--dmcrypt"] if cluster["encrypts_disks"] else []),
            stdin=json.dumps({"config": keys["config"], "keyring": keys["osd"]}),
        )
        progress.finish(path)

    for path, disk in disks.items():
        if is_new(disk, known):
            if disk["contents"]:
                what = "the half-made OSD" if disk["half_made"] else disk["contents"]
                run.do(f"erase {what} on {path}", partial(osd_disks.erase, path))
            run.do(f"make an OSD of {path}", partial(make, path))
        elif (osd := disk["osd"]) and not osd_disks.is_active(path):
            # LVM was not installed when a reinstalled host booted.
            run.command(f"activate osd.{osd['number']}'s volume", "vgchange", "--activate=y", osd["volume_group"])
    run.result["survey"] = look_at_disks(cluster, host, [])
