"""The third stage: all but the newest few go from the pool to the store."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from .. import files, manifest, parallel, places, progress, rclone
from ..access import Access, access_of, restrict, way_to
from ..failures import Failure, some
from ..locks import try_lock, workshop
from ..manifest import Manifest
from ..places import UNFINISHED, Folder, Remote
from ..trees import copy_folders, walk
from .pool import Held, Pool, held_in, oldest_first
from .references import References


def age(pool: Pool, store: Folder | Remote, keep: int) -> None:
    if not _unreferenced(pool, pool.whole()[:-keep]):
        return
    with _alone(pool) as is_alone:
        if not is_alone:
            return  # another host is at it
        whole, failures = pool.whole(), []
        _require_a_good_one(pool, whole[-keep:])
        for held in _unreferenced(pool, whole[:-keep]):
            try:
                _move(pool, held, store)
            except Failure as failure:
                failures.append(str(failure))
        if failures:
            raise Failure("\n".join(failures))


def make_room(pool: Pool, store: Folder | Remote | None, begun_at: float, ended_at: float) -> bool:
    """Frees the room of one save for a newer one with these times, whatever `keep` says. False if nothing can go."""
    older = oldest_first([each for each in held_in(pool.folder) if each.save.written_at < ended_at])
    newest = pool.whole()[-1:]
    spare = [each for each in _unreferenced(pool, older) if each not in newest]
    return _store_one(pool, spare, store) or pool.drop_unfinished(begun_at) or _store_one(pool, older, store)


def _store_one(pool: Pool, candidates: list[Held], store: Folder | Remote | None) -> bool:
    if not store or not candidates:
        return False
    with _alone(pool) as is_alone:
        if not is_alone:
            progress.rest(2)  # another host is making room
            return True
        for held in candidates:
            try:
                _move(pool, held, store)
                return True
            except Failure as failure:
                progress.note(str(failure))
    return False


def _unreferenced(pool: Pool, candidates: list[Held]) -> list[Held]:
    if not candidates:
        return []
    references = References(pool.folder, [held.save for held in pool.whole()[-1:]])
    return [held for held in candidates if not any(map(references.hold, {held.folder, held.folder / held.save.file}))]


def _require_a_good_one(pool: Pool, newest: list[Held]) -> None:
    if all(held.manifest.damage(held.folder) for held in reversed(newest)):
        raise Failure(f"The newest checkpoints in {pool.folder} are damaged, so the older ones stay there.")


@contextmanager
def _alone(pool: Pool) -> Iterator[bool]:
    try:
        handle = try_lock(pool.own / "store.lock")
    except OSError as error:
        if not files.is_full(error):
            raise
        # A full quota refuses even an empty file, so one that is there already serves as the lock.
        handle = try_lock(next(held_in(pool.folder)).folder / manifest.NAME)
    try:
        if handle is not None:
            files.remove_tree(pool.own / "trash")
        yield handle is not None
    finally:
        if handle is not None:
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
        allowed, trash = access_of(held.folder), held.folder.rename(pool.own / "trash")
        # Before the note, for which a full pool has no room. Without a note, a late host only brings its part again.
        files.remove_tree(trash)
        (pool.stored / held.save.id).mkdir(parents=True, exist_ok=True)
        restrict(pool.stored / held.save.id, allowed)
        note.save(pool.stored / held.save.id)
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
            for leftover in work.glob(".labdata-*"):
                leftover.unlink()
            target = final if final.exists() else work / "draft"
            target.mkdir(parents=True, exist_ok=True)
            due, folders, way = list(held.manifest.damage(target)), ["."], way_to(held.folder, final)
            access = {each.name: way.narrowed(each.access) for each in walk(held.folder, empty=folders)}
            copy_folders(held.folder, target, [*folders, *(str(Path(name).parent) for name in due)], way)
            with progress.bar(f"Storing {held.folder}", held.manifest.size) as bar:
                parallel.each(partial(_store_file, held, access, work, target, bar), due)
            held.manifest.save(target)
            restrict(target / manifest.NAME, access[manifest.NAME])
            if target != final:
                files.move(target, final)
        return str(final)
    raise _taken(held, store)


def _store_file(held: Held, access: dict[str, Access], work: Path, target: Path, bar: progress.Bar, name: str) -> None:
    with files.aside(target / name, work) as draft:
        if files.copy(held.folder / name, draft, bar) != held.manifest.entries[name]["sha256"]:
            raise Failure(f"{held.folder / name} changed while it was stored, so it stays.")
        restrict(draft, access[name])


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
