"""Turn a tree of small files into shards."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .. import files, progress
from ..failures import Failure, WrongInput, some
from ..locks import workshop
from ..manifest import Manifest
from ..trees import Found, matcher, walk
from . import tar
from .samples import Census, Samples


@dataclass
class Shard:
    name: str
    keys: list[str] = field(default_factory=list)
    size: int = len(tar.END)
    files: int = 0


def pack(
    source: Path, target: Path, shard_size: int, seed: int | None, exclude: Sequence[str], at_first_dot: bool
) -> Manifest:
    source, target = source.resolve(), target.resolve()
    if target.is_relative_to(source):
        raise WrongInput(f"{target} lies inside {source}, so it would be packed too. Put it beside the source.")
    _require_vacant(target)
    packer = _Packer(source, Samples(_listed(source, exclude), at_first_dot))
    shards = packer.divide(shard_size, seed)
    details = {
        "samples": sum(len(shard.keys) for shard in shards),
        "files": sum(shard.files for shard in shards),
        "shard_size": shard_size,
        "seed": seed,
        "extension": "first" if at_first_dot else "last",
    }
    with workshop(target) as work:
        if earlier := Manifest.of(target):
            packer.require_same(shards, earlier, target)
            progress.note(f"{target} holds these shards already.")
            return earlier
        result = Manifest("shards", details=details)
        draft = packer.write(shards, result, work)
        result.save(draft, work)
        files.move(draft, target)
    return result


def _require_vacant(target: Path) -> None:
    if target.is_mount() or (target.exists() and target.samefile(".")):
        raise WrongInput(
            f"{target} cannot appear all at once, being a mount or the current folder. Name one inside it."
        )
    if target.exists() and not Manifest.of(target) and (not target.is_dir() or any(target.iterdir())):
        raise WrongInput(f"{target} holds something else, which is left as it is. Name a new folder.")


def _listed(source: Path, exclude: Sequence[str]) -> Iterator[Found]:
    matches, left_out = matcher(exclude), []

    def skip(name: str) -> bool:
        if found := matches(name):
            left_out.append(name)
        return found

    with progress.bar("Listing", None, " files") as bar:
        for each in walk(source, skip):
            bar.add(1)
            yield each
    if left_out:
        progress.note(f"Left out by --exclude: {some(left_out)}")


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

    def write(self, shards: list[Shard], result: Manifest, work: Path) -> Path:
        """Keeps the shards that an interrupted run of the same job has finished."""
        job = hashlib.sha256(json.dumps([str(self.source), self.samples.stamp, result.details]).encode()).hexdigest()
        draft, sums = work / job, work / "sums"
        if not draft.exists():
            files.remove_tree(work)
            draft.mkdir(parents=True)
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
        if wrong := earlier.damage(target):
            raise Failure(f"In {target}, {some(wrong.values())}. Remove that folder, and pack again.")
