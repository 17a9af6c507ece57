"""The ZFS pools beneath the targets. One is made only of blank disks, and imported only at its own address."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path

from ...core.commands import execute
from ...core.faults import Fault, raise_all
from ...core.plan.lustre import Pool
from ...core.run import Run
from ...disks import signatures
from ...disks.signatures import Disk
from ...host import systemd
from . import zfs

_STAMP = "mw1 "
"""With the server's NID, a pool's comment. It is written with the pool, and can be read before an import."""
_HOST_ID = Path("/etc/hostid")
CHANGING_ADDRESS = 'Put it back, or follow "Changing an address" in docs/lustre.md.'


def members(pool: Pool) -> list[str]:
    return [disk for vdev in pool["vdevs"] for disk in vdev["disks"]]


def disks_of(pool: Pool) -> list[str]:
    return [*members(pool), *pool["spares"]]


def scrub_timer(name: str) -> str:
    return f"zfs-scrub-monthly@{name}.timer"


def load_modules() -> None:
    execute("modprobe", "--all", "zfs", "lustre", "osd_zfs", seconds=300)


def _stamp(pool: Pool) -> str:
    return _STAMP + pool["targets"][0]["nid"]


def require_own_address(pool: Pool, comment: str) -> None:
    if not comment.startswith(_STAMP):
        raise Fault(f"The pool {pool['name']} has no comment of this Mountwright's making, so it is left alone.")
    if comment != _stamp(pool):
        raise Fault(
            f"The pool {pool['name']} is served at {comment.removeprefix(_STAMP)}, and the inventory says "
            f"{pool['targets'][0]['nid']}. Lustre has recorded that address, and clients would wait there for ever. "
            + CHANGING_ADDRESS
        )


def import_pool(pool: Pool) -> None:
    search = [word for folder in sorted(set(map(os.path.dirname, disks_of(pool)))) for word in ("-d", folder)]
    comments = [comment for name, comment in zfs.importable(search) if name == pool["name"]]
    if len(comments) != 1:
        raise Fault(f"This server has {len(comments)} pools named {pool['name']}. Check its disks with `zpool import`.")
    require_own_address(pool, comments[0])
    # Forced, as a reinstalled server has a new host ID. No other host can have this address, and so this pool.
    zfs.import_by_force(pool["name"], search)


def _pools_on(disk: Disk) -> set[str]:
    parts = [disk, *(signatures.probe(f"/dev/{name}") for name in disk.partitions)]
    return {part.label for part in parts if "zfs_member" in part.signatures and part.label}


def lies_on_its_disks(pool: Pool) -> bool:
    """For one that is not imported. It needs no ZFS, which a reinstalled server lacks."""
    return any(pool["name"] in _pools_on(signatures.probe(path)) for path in disks_of(pool))


def why_not_blank(path: str, consent: Collection[str]) -> str | None:
    disk = signatures.probe(path)
    if not disk.node:
        return f"{path} is not on this server. Copy its name from `ls -l /dev/disk/by-id`."
    if disk.unreadable:
        return f"{path} cannot be read, so it is not proven blank ({disk.unreadable}). Check the disk."
    if disk.busy or disk.holders:
        return f"{path} is in use, so it is not erased even with consent. Unmount or stop that first."
    if disk.contents and path not in consent:
        held = f"a part of the ZFS pool {min(names)}" if (names := _pools_on(disk)) else disk.contents
        keep = " To keep a target, give it its former name, role and index." if names else ""
        return (
            f"{path} holds {held}, so it is left untouched.{keep} "
            f"To destroy it, run once with --erase {path} (or -e lab_erase={path})."
        )
    return None


def _erase(run: Run, paths: list[str], consent: Collection[str]) -> None:
    # Once more, since packages and other pools have taken their time since the first look.
    raise_all(filter(None, (why_not_blank(path, consent) for path in paths)))
    for disk in map(signatures.probe, paths):
        if disk.contents:
            run.do(f"erase {disk.path}", partial(signatures.erase, disk))


def keep_host_id(run: Run) -> None:
    if not _HOST_ID.exists():
        run.command("give this host an ID for ZFS", "zgenhostid")


def create(run: Run, pool: Pool, consent: Collection[str]) -> None:
    _erase(run, disks_of(pool), consent)
    layout: list[str] = []
    for vdev in pool["vdevs"]:
        layout += vdev["disks"] if vdev["kind"] == "stripe" else [vdev["kind"], *vdev["disks"]]
    layout += ["spare", *pool["spares"]] if pool["spares"] else []
    # Without a cache file, nothing but our own unit imports it. Without -f, ZFS is a second guard.
    options = ("-o", "ashift=12", "-o", "cachefile=none", "-o", f"comment={_stamp(pool)}", "-O", "canmount=off")
    words = ("zpool", "create", *options, "-m", "none", pool["name"], *layout)
    run.command(f"make the pool {pool['name']} of {' '.join(layout)}", *words, seconds=900)


def _outsiders(disks: list[str], status: zfs.Status) -> list[str]:
    return [disk for disk in disks if not any(leaf.is_on(disk) for leaf in status.leaves)]


def _unlisted(pool: Pool, status: zfs.Status) -> list[zfs.Leaf]:
    spares = {leaf.path for leaf in status.leaves if leaf.is_spare}
    return [leaf for leaf in status.leaves if leaf.path not in spares and not any(map(leaf.is_on, disks_of(pool)))]


def differences(pool: Pool, status: zfs.Status) -> Iterator[str]:
    """A disk that is being replaced stays in the pool until its successor is whole, and is none."""
    groups = [vdev["kind"] for vdev in pool["vdevs"] if vdev["kind"] != "stripe"]
    outsiders, unlisted = _outsiders(members(pool), status), _unlisted(pool, status)
    # A dead disk has no links, so ZFS's name for it cannot be matched with the inventory's.
    dead = [leaf for leaf in unlisted if leaf.state != "ONLINE"]
    if len(dead) == len(outsiders) and not any(signatures.probe(disk).node for disk in outsiders):
        outsiders, unlisted = [], [leaf for leaf in unlisted if leaf not in dead]
    if groups != status.groups:
        yield f"it is {' + '.join(status.groups) or 'a stripe'}, and should be {' + '.join(groups) or 'a stripe'}"
    elif outsiders:
        yield f"it lacks {', '.join(outsiders)}"
    elif unlisted and "in progress" not in status.scan:
        yield f"it also has {', '.join(leaf.path for leaf in unlisted)}"


def objections(pool: Pool, consent: Collection[str]) -> Iterator[str]:
    """To an imported pool."""
    status = zfs.status(pool["name"])
    for difference in differences(pool, status):
        yield (
            f"The pool {pool['name']} of volume {pool['volume']} is not as the inventory has it: {difference}. No run "
            "reshapes a pool. If a disk has failed, run `mountwright replace-disk` with the new one. For more space, "
            "add a target. Otherwise put the inventory back."
        )
    yield from filter(None, (why_not_blank(path, consent) for path in _outsiders(pool["spares"], status)))


def keep_spares(run: Run, pool: Pool, consent: Collection[str]) -> None:
    for path in _outsiders(pool["spares"], zfs.status(pool["name"])):
        _erase(run, [path], consent)
        run.command(f"give {pool['name']} the spare {path}", "zpool", "add", pool["name"], "spare", path, seconds=600)


def keep_scrubs(run: Run, pool: Pool) -> None:
    if not systemd.is_enabled(timer := scrub_timer(pool["name"])):
        run.command(f"enable {timer}", "systemctl", "enable", "--", timer)
    if not systemd.active([timer]):
        run.do(f"start {timer}", partial(systemd.start, timer))


def _replace(pool: str, leaving: zfs.Leaf, disk: str) -> None:
    done = execute("zpool", "replace", pool, leaving.name, disk, seconds=900, check=False)
    if not done.code:
        return
    # ZFS partitions a disk before it judges its size. It was blank a moment ago, so only that is removed.
    if _outsiders([disk], zfs.status(pool)) and (found := signatures.probe(disk)).contents and not found.busy:
        signatures.erase(found)
    raise Fault(f"ZFS did not take {disk} into {pool}: {done.complaint}")


def replace_disk(run: Run, pools: list[Pool], disk: str, erase: list[str]) -> None:
    pool = next(pool for pool in pools if disk in members(pool))
    if (name := pool["name"]) not in zfs.imported():
        raise Fault(f"The pool {name} is not imported. See `zpool import`, and run site.yml with the former disk list.")
    status = zfs.status(name)
    if _outsiders([disk], status):
        leaving = _unlisted(pool, status)
        if len(leaving) != 1 or len(_outsiders(members(pool), status)) != 1:
            raise Fault(
                f"The disks of volume {pool['volume']} must differ from the pool {name} by this one alone. Replace one "
                f"at a time, and let each finish: see `zpool status {name}`."
            )
        _erase(run, [disk], erase)
        run.do(f"replace {leaving[0].path} with {disk} in {name}", partial(_replace, name, leaving[0], disk))
    run.warn(
        f"ZFS copies onto {disk} by itself. Remove no disk until `zpool status {name}` shows that it has finished."
    )
