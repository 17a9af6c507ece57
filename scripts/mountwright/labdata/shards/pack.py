"""Turn a tree of small files into shards."""

import hashlib
import json
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from .. import files, manifest, progress
from ..access import access_of, restrict, way_to
from ..failures import Failure, WrongInput, some
from ..locks import workshop
from ..manifest import Manifest
from ..selection import Selection
from ..trees import Found
from . import tar
from .samples import Census, Samples


@dataclass
class Shard:
    name: str
    keys: list[str] = field(default_factory=list)
    size: int = len(tar.END)
    files: int = 0


def pack(chosen: Selection, target: Path, shard_size: int, seed: int | None, at_first_dot: bool) -> Manifest:
    source = chosen.folder
    if target.is_relative_to(source):
        raise WrongInput(f"{target} lies inside {source}, so it would be packed too. Put it beside the source.")
    _require_vacant(target)
    packer = _Packer(source, Samples(_counted(chosen.listed()), at_first_dot))
    shards = packer.divide(shard_size, seed)
    details = {
        "samples": sum(len(shard.keys) for shard in shards),
        "files": sum(shard.files for shard in shards),
        "shard_size": shard_size,
        "seed": seed,
        "extension": "first" if at_first_dot else "last",
    }
    allowed = chosen.access.narrowed(way_to(source, target))
    with workshop(target) as work:
        if result := Manifest.of(target):
            packer.require_same(shards, result, target)
            progress.note(f"{target} holds these shards already.")
            draft = target
        else:
            result = Manifest("shards", details=details)
            draft = packer.write(shards, result, work, chosen.stamp)
            result.save(draft, work)
        chosen.require_unchanged()
        for path in (draft, *(draft / name for name in (*result.entries, manifest.NAME))):
            restrict(path, allowed)
        if draft != target:
            if target.exists():  # an empty folder, which its maker may have closed
                restrict(draft, access_of(target))
            files.move(draft, target)
    if not allowed.is_public:
        progress.note(f"Not everyone can read all of {source}, so not everyone can read the shards.")
        progress.note(f"To share them: chmod -R a+rX {shlex.quote(str(target))}")
    return result


def _require_vacant(target: Path) -> None:
    if target.is_mount() or (target.exists() and target.samefile(".")):
        raise WrongInput(
            f"{target} is a mount point or the current folder, and pack needs a new one. Name one inside it."
        )
    if target.exists() and not Manifest.of(target) and (not target.is_dir() or any(target.iterdir())):
        raise WrongInput(f"{target} holds something else, which is left as it is. Name a new folder.")


def _counted(found: Iterator[Found]) -> Iterator[Found]:
    with progress.bar("Listing", None, " files") as bar:
        for each in found:
            bar.add(1)
            yield each


@dataclass
class _Packer:
    source: Path
    samples: Samples

    def divide(self, limit: int, seed: int | None) -> list[Shard]:
        """A sample is never split, so one that is larger than the limit gets a shard of its own."""
        shards: list[Shard] = []
        census = Census()
        for key in self.samples.keys(seed):
            census.add(key, members := self.samples.members(key))
            room = tar.room_for(members)
            if not shards or shards[-1].size + room > limit:
                shards.append(Shard(f"shard-{len(shards):06}.tar"))
                progress.alive()
            shards[-1].keys.append(key)
            shards[-1].size += room
            shards[-1].files += len(members)
        if not shards:
            raise WrongInput(f"{self.source} holds no file. Check the name, and that its share is mounted.")
        for remark in census.remarks():
            progress.note(remark)
        return shards

    def _pieces(self, shard: Shard) -> Iterator[bytes]:
        return tar.pieces(str(self.source), (member for key in shard.keys for member in self.samples.members(key)))

    def write(self, shards: list[Shard], result: Manifest, work: Path, stamp: str) -> Path:
        """Keeps the shards that an interrupted run of the same job has finished."""
        job = hashlib.sha256(json.dumps([str(self.source), stamp, result.details]).encode()).hexdigest()
        draft, sums = work / job, work / "sums"
        if not draft.exists():
            files.remove_tree(work)
            work.mkdir(mode=0o700)
            draft.mkdir()
        due = {shard.name for shard in shards if not (sums / shard.name).exists()}
        for name in due:
            (draft / name).unlink(missing_ok=True)
        files.require_space(draft, needed := sum(shard.size for shard in shards if shard.name in due))
        sums.mkdir(exist_ok=True)
        with progress.bar("Packing", needed) as bar:
            for shard in shards:
                if shard.name in due:
                    files.replace(sums / shard.name, files.write(self._pieces(shard), draft / shard.name, bar).encode())
                digest = (sums / shard.name).read_text()
                result.entries[shard.name] = {"bytes": shard.size, "sha256": digest, "samples": len(shard.keys)}
        return draft

    def require_same(self, shards: list[Shard], earlier: Manifest, target: Path) -> None:
        other = WrongInput(f"{target} holds shards of other files or options, which stay. Name a new folder.")
        if {shard.name: shard.size for shard in shards} != {
            name: each["bytes"] for name, each in earlier.entries.items()
        }:
            raise other
        with progress.bar("Comparing", earlier.size) as bar:
            for shard in shards:
                digest = hashlib.sha256()
                for piece in self._pieces(shard):
                    digest.update(piece)
                    bar.add(len(piece))
                if digest.hexdigest() != earlier.entries[shard.name]["sha256"]:
                    raise other
        added = [f"{name} is not in the manifest" for name in earlier.added(earlier.strays(target))]
        if wrong := [*earlier.damage(target).values(), *added]:
            raise Failure(f"In {target}, {some(wrong)}. Remove that folder, and pack again.")
