"""Copy a data set into the cache. A source that has changed gets a new copy, so a running job keeps its own."""

import hashlib
import json
import os
import tempfile
from pathlib import Path

from .. import files, manifest, parallel, progress, uncached
from ..failures import Failure, WrongInput, some
from ..locks import locked
from ..manifest import Manifest
from ..places import UNFINISHED, Folder, Listed, Place
from ..trees import statuses
from .cache import Cache, Copy


def stage(source: Place, cache: Cache, recheck: bool) -> tuple[Copy, int]:
    """The copy, and a handle that keeps it from being evicted."""
    empty: list[str] = []  # a loader that numbers its classes by folder counts them too
    listed = source.listing(empty) if isinstance(source, Folder) else source.listing()
    _require_whole(source, listed, promised := source.manifest())
    state = json.dumps([str(source), sorted((name, each[:2]) for name, each in listed.items()), *empty])
    wanted = {*listed, *empty, *(name.rpartition("/")[0] for name in listed)}
    needed = sum(each.size for each in listed.values())
    digest = hashlib.sha256(state.encode()).hexdigest()
    while not _can_serve(cache.copy_for(digest), source, listed, wanted, recheck):
        digest = hashlib.sha256(digest.encode()).hexdigest()
    copy, handle = cache.claim(digest, str(source), needed)
    with locked(copy.folder / "copy.lock", str(source)):
        _set_aside_additions(copy, wanted)
        if _is_intact(copy, recheck):
            progress.note(f"{source} is staged already.")
        else:
            _fill(source, copy, listed, promised)
        for name in empty:
            (copy.data / name).mkdir(parents=True, exist_ok=True)
    return copy, handle


def _can_serve(copy: Copy, source: Place, listed: dict[str, Listed], wanted: set[str], recheck: bool) -> bool:
    """Not if the source was rewritten with the same sizes and times, or a running job has added files to the copy."""
    if not copy.data.is_dir() or not (kept := Manifest.of(copy.folder)):
        return True
    if isinstance(source, Folder):
        copied_ns = (copy.folder / manifest.NAME).stat().st_mtime_ns
        doubted = [name for name in kept.entries if recheck or listed[name].changed_ns > copied_ns]
        if kept.damage(source.path, doubted):
            return False
        if doubted:
            (copy.folder / manifest.NAME).touch()
    return not (_additions(copy, wanted) and copy.users())


def _additions(copy: Copy, wanted: set[str]) -> list[str]:
    """Files and empty folders, without following links, which a job may have left dangling."""
    found = []
    for folder, inner, names in os.walk(copy.data):
        links = [name for name in inner if os.path.islink(f"{folder}/{name}")]
        found += [os.path.relpath(f"{folder}/{name}", copy.data) for name in names + links]
        if not inner and not names and folder != str(copy.data):
            found.append(os.path.relpath(folder, copy.data))
    return [name for name in found if name not in wanted]


def _set_aside_additions(copy: Copy, wanted: set[str]) -> None:
    if added := _additions(copy, wanted):
        aside = Path(tempfile.mkdtemp(prefix="added-", dir=copy.folder))
        for name in added:
            os.renames(copy.data / name, aside / name)
        progress.note(f"{some(added)} is in the copy and not in the source, and has moved to {aside}.")


def _require_whole(source: Place, listed: dict[str, Listed], promised: Manifest | None) -> None:
    if not listed:
        raise WrongInput(f"{source} holds no file. Check the name, and that its share is mounted.")
    if UNFINISHED in listed:
        raise Failure(f"{source} is still being written, or its upload was cut short. Let that finish first.")
    if promised and (missing := sorted(promised.entries.keys() - listed.keys())):
        raise Failure(f"{source} lacks {some(missing)}, which its manifest lists. Make or copy it anew.")
    added = promised.added(listed) if promised and promised.kind == "shards" else []
    if shards := [name for name in added if name.endswith(".tar")]:
        raise Failure(f"{source} has {some(shards)}, which its manifest does not list. Move that away.")


def _stamps(folder: Path) -> dict[str, list[int]]:
    return {name: [status.st_size, status.st_mtime_ns] for name, status in statuses(folder, [])}


def _is_intact(copy: Copy, recheck: bool) -> bool:
    if not copy.data.is_dir() or not (kept := Manifest.of(copy.folder)):
        return False
    found = _stamps(copy.data)
    touched = [name for name, entry in kept.entries.items() if found.get(name) != [entry["bytes"], entry["modified"]]]
    if not (wrong := kept.damage(copy.data, None if recheck else touched)):
        return True
    progress.note(f"In the copy, {some(wrong.values())}. Fetching that again.")
    for name in wrong:
        (copy.data / name).unlink(missing_ok=True)
    return False


def _fill(source: Place, copy: Copy, listed: dict[str, Listed], promised: Manifest | None) -> None:
    draft = copy.folder / "draft"
    draft.mkdir(exist_ok=True)
    for leftover in copy.folder.glob(".labdata-*"):
        leftover.unlink()
    served = {name for name in listed if (copy.data / name).exists()} if copy.data.exists() else set()
    found = _stamps(draft)

    def is_fetched(name: str) -> bool:
        """By an interrupted run, after the source last changed."""
        size, modified_ns = found.get(name, (None, 0))
        return size == listed[name].size and modified_ns >= listed[name].changed_ns

    due = {name: each.size for name, each in listed.items() if name not in served and not is_fetched(name)}
    with progress.bar(f"Staging {source}", sum(due.values())) as bar:
        digests = source.fetch(due, draft, bar)
    if source.listing() != listed:
        files.remove_tree(draft)
        raise Failure(f"{source} changed while it was copied. Run again once nothing writes to it.")
    # What is not on the disk yet would be read back from memory.
    uncached.sync_filesystem(draft)
    homes = {name: copy.data if name in served else draft for name in listed}
    kept = _verified(source, homes, digests, promised)
    for stray in _names_in(draft) - listed.keys():
        (draft / stray).unlink()
    kept.save(copy.folder)
    if not copy.data.exists():
        files.move(draft, copy.data)
        return
    # File by file, since a job may be reading the rest.
    for name in (name for name in listed if name not in served):
        files.move(draft / name, copy.data / name)


def _names_in(folder: Path) -> set[str]:
    start = len(f"{folder}/")
    return {f"{inner}/{name}"[start:] for inner, _, names in os.walk(folder) for name in names}


def _verified(source: Place, homes: dict[str, Path], digests: dict[str, str], promised: Manifest | None) -> Manifest:
    """`digests` are of the files that this run has read back already."""
    if unread := [name for name in homes if name not in digests]:
        with progress.bar("Verifying", sum((homes[name] / name).stat().st_size for name in unread)) as bar:
            read = parallel.each(lambda name: files.checksum(homes[name] / name, bar), unread)
        digests = digests | dict(zip(unread, read, strict=True))
    kept, wrong = Manifest("copy"), []
    for name, home in homes.items():
        progress.alive()
        if (status := os.stat(path := f"{home}/{name}")).st_mode & 0o7777 != 0o444:
            os.chmod(path, 0o444)
        kept.entries[name] = {"bytes": status.st_size, "sha256": digests[name], "modified": status.st_mtime_ns}
        if promised and name in promised.entries and promised.entries[name]["sha256"] != digests[name]:
            wrong.append(name)
            os.unlink(path)
    if wrong:
        raise Failure(
            f"{some(wrong)} came with other contents than {manifest.NAME} says. Run `labdata verify {source}`."
        )
    return kept
