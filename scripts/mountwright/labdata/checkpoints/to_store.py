"""The third stage: all but the newest few go from the pool to the store."""

import os
from dataclasses import replace

from .. import files, manifest, places, progress, rclone
from ..failures import Failure, some
from ..locks import try_lock, workshop
from ..manifest import Manifest
from ..places import UNFINISHED, Folder, Remote
from ..trees import walk
from .pool import Held, Pool


def age(pool: Pool, store: Folder | Remote, keep: int) -> None:
    if len(pool.whole()) <= keep or (handle := try_lock(pool.own / "store.lock")) is None:
        return  # another host is at it
    try:
        files.remove_tree(pool.own / "trash")
        whole, failures = pool.whole(), []
        if not any(not held.manifest.damage(held.folder) for held in reversed(whole[-keep:])):
            raise Failure(f"The newest checkpoints in {pool.folder} are damaged, so the older ones stay there.")
        for held in whole[:-keep]:
            try:
                _move(pool, held, store)
            except Failure as failure:
                failures.append(str(failure))
        if failures:
            raise Failure("\n".join(failures))
    finally:
        os.close(handle)


def _move(pool: Pool, held: Held, store: Folder | Remote) -> None:
    before = list(walk(held.folder))
    # What people have put beside it, such as the results of an evaluation, goes with it.
    added = {
        name: {"bytes": (held.folder / name).stat().st_size, "sha256": files.checksum(held.folder / name)}
        for name in held.manifest.strays(held.folder)
    }
    held = Held(held.folder, replace(held.manifest, entries=held.manifest.entries | added))
    if wrong := held.manifest.damage(held.folder):
        raise Failure(f"In {held.folder}, {some(wrong.values())}. It stays there; remove it if it is of no use.")
    stored_at = _to_folder(held, store) if isinstance(store, Folder) else _to_remote(held, store)
    with pool.locked():
        if list(walk(held.folder)) != before:
            raise Failure(f"{held.folder} changed while it was stored, so it stays. Run again.")
        note = replace(held.manifest, details=held.manifest.details | {"stored_at": stored_at})
        note.save(pool.stored / held.save.id, pool.own)
        held.folder.rename(pool.own / "trash")
    files.remove_tree(pool.own / "trash")
    progress.note(f"{held.folder} has moved to {stored_at}.")


def _names(held: Held) -> list[str]:
    return [held.save.name, f"{held.save.name}.{held.save.id}"]


def _is_of(found: Manifest | None, held: Held) -> bool:
    return bool(found and found.details.get("save", {}).get("id") == held.save.id)


def _taken(held: Held, store: object) -> Failure:
    return Failure(f"{store} holds other things under the names {some(_names(held))}. Move them away.")


def _to_folder(held: Held, store: Folder) -> str:
    for final in (store.path / name for name in _names(held)):
        if os.path.lexists(final) and not _is_of(Manifest.of(final), held):
            continue
        with workshop(final) as work:
            target = final if final.exists() else work / "draft"
            target.mkdir(parents=True, exist_ok=True)
            due = list(held.manifest.damage(target))
            with progress.bar(f"Storing {held.folder}", held.manifest.size) as bar:
                for name in due:
                    if files.copy(held.folder / name, work / "file", bar) != held.manifest.entries[name]["sha256"]:
                        raise Failure(f"{held.folder / name} changed while it was stored, so it stays.")
                    files.move(work / "file", target / name)
            held.manifest.save(target)
            if target != final:
                files.move(target, final)
        return str(final)
    raise _taken(held, store)


def _to_remote(held: Held, store: Remote) -> str:
    own = held.save.id.encode()
    for final in (store / name for name in _names(held)):
        if final.listing() and final.read(UNFINISHED) != own and not _is_of(final.manifest(), held):
            continue
        rclone.run("rcat", "--", str(final / UNFINISHED), given=own)
        with progress.bar(f"Storing {held.folder}", held.manifest.size) as bar:
            places.copy(str(held.folder), str(final), list(held.manifest.entries), bar)
        with progress.bar(f"Verifying {final}", held.manifest.size) as bar:
            if wrong := final.damage(held.manifest, bar):
                raise Failure(f"In {final}, {some(wrong)}. {held.folder} stays. Remove that copy, and run again.")
        rclone.run("rcat", "--", str(final / manifest.NAME), given=held.manifest.encoded())
        rclone.run("deletefile", "--", str(final / UNFINISHED))
        return str(final)
    raise _taken(held, store)
