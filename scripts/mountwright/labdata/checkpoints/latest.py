"""The newest checkpoint that a job can resume from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .. import progress
from ..failures import Failure, some
from ..manifest import Manifest
from ..places import UNFINISHED, Folder, Remote
from ..trees import require_folder, walk
from .pool import Held
from .saves import Save, folders_in, in_order, save_in


@dataclass
class _Candidate:
    place: str
    save: Save
    damage: Callable[[], list[str]]


def latest(places: Sequence[Folder | Remote], marker: str, read: bool) -> str | None:
    """Of two copies of one save, that in the earlier place."""
    found = [
        each
        for place in places
        for each in (_in_folder(place.path, marker, read) if isinstance(place, Folder) else _in_remote(place, read))
    ]
    for save in reversed(in_order(each.save for each in found)):
        for candidate in (each for each in found if each.save == save):
            if wrong := candidate.damage():
                progress.note(f"Passing over {candidate.place}: {some(wrong)}.")
                continue
            last = max(found, key=lambda each: each.save.ended_at)
            if last.save.ended_at > save.ended_at + 60 and not last.damage():
                progress.note(f"{last.place} was written later, and has a lower number than {candidate.place}.")
            return candidate.place
    if found:
        raise Failure("There are checkpoints, and none is whole. Restore one, or move them away to start afresh.")
    return None


def _in_folder(top: Path, marker: str, read: bool) -> Iterator[_Candidate]:
    require_folder(top if top.exists() else top.parent)  # a run that has yet to save has no folder
    for folder in folders_in(top):
        try:
            if (listed := Manifest.of(folder)) and listed.kind == "checkpoint":
                yield _Candidate(str(folder), Save(**listed.details["save"]), partial(_damage, listed, folder, read))
            elif save := save_in(folder, list(walk(folder)), marker):
                yield _Candidate(str(folder), save, partial(_gaps, save, folder))
        except Failure as failure:
            unknown = Save(folder.name, "", 0, folder.stat().st_mtime, {})
            yield _Candidate(str(folder), unknown, [str(failure).rstrip(".")].copy)


def _damage(listed: Manifest, folder: Path, read: bool) -> list[str]:
    doubted = list(listed.entries) if read else Held(folder, listed).rewritten()
    return list((listed.damage(folder, read=False) or listed.damage(folder, doubted)).values())


def _gaps(save: Save, folder: Path) -> list[str]:
    """One that was not drained has no checksums, and may be one host's part alone."""
    found = list(walk(folder))
    missing = [f"{name} is missing" for name in sorted(save.expected.keys() - {each.name for each in found})]
    return missing + list(filter(None, [save.objection(found)]))


def _in_remote(top: Remote, read: bool) -> Iterator[_Candidate]:
    def damage(place: Remote, listed: Manifest) -> list[str]:
        sizes = {name: each.size for name, each in place.listing().items()}
        wrong = [f"{name} is not whole" for name, each in listed.entries.items() if sizes.get(name) != each["bytes"]]
        wrong += ["its upload is not finished"] * (UNFINISHED in sizes)
        return wrong or (place.damage(listed, progress.UNSEEN) if read else [])

    for place in (top / name for name in top.folders()):
        if (listed := place.manifest()) and listed.kind == "checkpoint":
            yield _Candidate(str(place), Save(**listed.details["save"]), partial(damage, place, listed))
