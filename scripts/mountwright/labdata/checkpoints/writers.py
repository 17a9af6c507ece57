"""Whether a trainer has finished a save on this host, and what the save consists of."""

import hashlib
import os
import re
import time
from dataclasses import dataclass, field
from pathlib import Path

from .. import formats
from ..failures import Failure, some
from ..trees import Found
from . import names, ranks
from .local import Local
from .saves import SKEW_SECONDS, Save, numbers_in

_RANK_PART = re.compile(r"mp_rank_[\d_]+/.*|[^/]+$")
_MEGATRON_FOLDER = re.compile(r"iter_\d{7,}|release")


class NotWhole(Exception):
    """This host cannot vouch for it. Its text is the reason."""


class NotUnderstood(NotWhole):
    """Nothing says whose it is."""


class Unsound(NotWhole):
    """Its files cannot be part of a save as they are."""


class Unreadable(Unsound):
    """Waiting will not mend it."""


@dataclass
class _End:
    """How a writer shows that it has finished."""

    last: Found
    names_all_files: bool = True
    is_final: bool = True
    """Whether the other ranks are done too by then."""
    pointer: dict[str, str] = field(default_factory=dict)
    refers_to: list[str] = field(default_factory=list)
    is_resumable: bool = True


@dataclass
class Reading:
    local: Local
    marker: str
    not_before: float = 0
    """What is known of when this save began, apart from its files' times."""

    def __post_init__(self) -> None:
        self.folder = self.local.folder
        self.begun_at = max(self.local.begun_at, self.not_before)
        self.stale = self._stale()
        """Files that an earlier try left in the same folder."""
        self.files = {each.name: each for each in self.local.found if each.name not in self.stale}
        self.is_marked = self.marker in self.files
        self.has_ranks = any(map(names.is_of_a_rank, self.files))

    def _stale(self) -> set[str]:
        local = self.local
        found = [each for each in local.found if names.is_of_a_rank(each.name)]
        stale = {each.name for each in found if local.arrived_at(each) < self.not_before}
        if self.not_before or _MEGATRON_FOLDER.fullmatch(local.name):
            return stale
        # Torch's ranks open their files together, unlike Megatron's.
        for first in (each for each in found if Path(each.name).name == f"__0_0{names.RANK_FILE}"):
            opened, inner = local.opened_at(first), first.name.removesuffix(f"0_0{names.RANK_FILE}")
            beside = (each for each in found if each.name.startswith(inner))
            if early := {each.name for each in beside if each.modified_ns / 1e9 < opened - SKEW_SECONDS}:
                stale, self.begun_at = stale | early, max(self.begun_at, opened)
        return stale

    def save(self, may_be_a_model: bool, hosts: int = 1) -> Save:
        # Under a marker, a rank with nothing to save may leave an empty file.
        checked = [name for name, each in self.files.items() if each.size or not self._may_be_empty(name)]
        if cut := [name for name in checked if formats.is_cut_short(self.folder / name)]:
            raise Unsound(f"{some(cut)} is cut short")
        self._require_first_rank()
        end = self._end(may_be_a_model)
        expected = self._expected()
        self._require_one_save(end, expected)
        digest = hashlib.sha256()
        for name in self._named(names.METADATA):
            digest.update((self.folder / name).read_bytes())
        digest.update(os.fsencode(f"{self.local.name} {end.last.modified_ns}"))
        data = [each for name, each in self.files.items() if not names.is_note(name) and name != self.marker]
        return Save(
            name=self.local.name,
            id=digest.hexdigest()[:12],
            begun_at=self.begun_at,
            ended_at=end.last.modified_ns / 1e9 if end.is_final else self.local.ended_at,
            expected=expected,
            # A clock that is ahead must not make it the newest for good.
            written_at=min(max(each.modified_ns for each in data or [end.last]) / 1e9, time.time()),
            awaited=sorted(expected.keys() - self.files.keys()),
            hosts=1 if end.names_all_files or names.EXPECTED in self.files else hosts,
            is_marked_only=self.is_marked and not self.has_ranks and names.EXPECTED not in self.files,
            is_resumable=end.is_resumable,
            file=self.local.path.name if self.local.is_file else "",
            pointer=end.pointer,
            refers_to=end.refers_to,
        )

    def _may_be_empty(self, name: str) -> bool:
        return self.is_marked and not name.endswith((".safetensors", ".pt", ".pth", names.LIGHTNING))

    def _named(self, last_part: str) -> list[str]:
        return [name for name in self.files if name.rpartition("/")[2] == last_part]

    def _require_first_rank(self) -> None:
        """Whatever a marker says: it speaks for this host alone."""
        for name in self.files:
            if name.endswith(names.RANK_FILE) and str(Path(name).with_name(names.METADATA)) not in self.files:
                raise NotWhole(f"no host has brought the {names.METADATA} of {name}")
        if names.EXPECTED in self.files:
            return
        data = [name for name in self.files if not names.is_note(name) and name != self.marker]
        if (ranked := list(filter(names.is_of_a_rank, data))) and all(any(_ranks_in(name)) for name in ranked):
            if not any(name.endswith(names.RANK_FILE) for name in ranked):
                raise NotWhole("no host has brought the files of rank 0")
        elif data and all(any(names.ranks_in(name)) for name in data):
            raise NotWhole("no host has brought the files of rank 0")

    def _end(self, may_be_a_model: bool) -> _End:
        if self.is_marked:
            known = self._end_if_known()
            pointer, refers_to = (known.pointer, known.refers_to) if known else ({}, [])
            return _End(self.files[self.marker], names_all_files=False, pointer=pointer, refers_to=refers_to)
        # Whoever names a marker writes more after the trainer has finished.
        if self.marker == names.MARKER and (end := self._by_trainer()):
            return end
        if may_be_a_model and (end := self._of_model()):
            return end
        if self.has_ranks:
            raise NotWhole(f"no host has finished it, or written {self.marker} in it")
        raise NotUnderstood(f"it has no {self.marker}, and is not a finished save of a trainer that labdata knows")

    def _end_if_known(self) -> _End | None:
        try:
            return self._by_trainer()
        except NotWhole:
            return None

    def _by_trainer(self) -> _End | None:
        if self.local.is_loose:
            return None
        readers = (self._of_lightning, self._of_hugging_face, self._of_megatron, self._of_deepspeed, self._of_torch)
        return next(filter(None, (read() for read in readers)), None)

    def _of_lightning(self) -> _End | None:
        """One file, or a folder of torch's with `meta.pt` after it."""
        if self.local.is_file:
            name = self.local.path.name
        elif names.METADATA in self.files and self._is_lightnings_folder():
            name = "meta.pt"
        else:
            return None
        if name not in self.files:
            raise NotWhole(f"Lightning has not written its {name}")
        return _End(self.files[name], refers_to=_lightning_refers_to(self.folder / name))

    def _is_lightnings_folder(self) -> bool:
        has_sign = "meta.pt" in self.files or self.local.name.startswith(("epoch=", "step=", "last"))
        return has_sign and self.local.name.endswith(names.LIGHTNING)

    def _of_hugging_face(self) -> _End | None:
        """Trainer or Accelerate, which may have FSDP's or DeepSpeed's folders inside."""
        if last := self.files.get(names.TRAINER_STATE):
            if not isinstance(state := formats.json_in(self.folder / last.name), dict):
                raise Unsound(f"{last.name} is cut short")
            best = state.get("best_model_checkpoint")
            names_all = not any(name.endswith("_states.pt") for name in self.files)
            return _End(last, names_all, is_final=False, refers_to=[best] if isinstance(best, str) else [])
        if last := self.files.get(names.ACCELERATE_STATE):
            return _End(last, names_all_files=False, is_final=False)
        signs = ("training_args.bin", "pytorch_model_fsdp", "global_step")
        if re.fullmatch(r"checkpoint-\d+", self.local.name) and any(name.startswith(signs) for name in self.files):
            raise NotWhole(f"Trainer has not written its {names.TRAINER_STATE}")
        if any(name.startswith("pytorch_model_fsdp") for name in self.files):
            raise NotWhole(f"Accelerate has not written its {names.ACCELERATE_STATE}")
        return None

    def _of_megatron(self) -> _End | None:
        first = next(filter(ranks.MEGATRON_FIRST.fullmatch, self.files), None)
        is_sharded = names.METADATA in self.files
        if is_sharded and "common.pt" in self.files and "metadata.json" not in self.files:
            raise NotWhole("Megatron has not written its metadata.json")
        tracker, is_iteration = self.folder.parent / names.MEGATRON_POINTER, _MEGATRON_FOLDER.fullmatch(self.local.name)
        if not is_iteration or not (first or (is_sharded and tracker.exists())):
            return None
        last = self.files[first or names.METADATA]
        text = "".join(map(str, numbers_in(self.local.name))) or self.local.name
        self._require_named_by(tracker, text, last)
        return _End(last, not first, is_final=not first, pointer={tracker.name: text}, refers_to=[self.local.name])

    def _of_deepspeed(self) -> _End | None:
        firsts = [name for name in self.files if ranks.DEEPSPEED_FIRST.fullmatch(Path(name).name)]
        if not firsts:
            return None
        last = self.files[firsts[0]]
        tag = (self.folder / last.name).parent
        self._require_named_by(tag.parent / names.DEEPSPEED_POINTER, tag.name, last)
        end = _End(last, names_all_files=False, is_final=False)
        if tag == self.folder:
            end.pointer, end.refers_to = {names.DEEPSPEED_POINTER: tag.name}, [tag.name]
        elif self.local.name.endswith(names.LIGHTNING):
            end.refers_to = _lightning_refers_to(self.folder / last.name)
        return end

    def _require_named_by(self, pointer: Path, text: str, last: Found) -> None:
        """The first rank writes it after each save, so it names this one or a later one."""
        if pointer.is_file():
            said, lead_seconds = (
                os.fsdecode(pointer.read_bytes()).strip(),
                pointer.stat().st_mtime - last.modified_ns / 1e9,
            )
            if said == text and lead_seconds > -SKEW_SECONDS:
                return
            if said != text and lead_seconds >= 0 and numbers_in(said) >= numbers_in(text):
                return
        raise NotWhole(f"{pointer} has not named it")

    def _of_torch(self) -> _End | None:
        written = [self.files[name] for name in self._named(names.METADATA)]
        if written and names.METADATA not in self.files:
            empty: list[str] = []
            self.local.listing(empty)
            if begun := [name for name in empty if "/" not in name]:
                raise NotWhole(f"nothing has been saved in its {some(begun)}")
        return _End(max(written, key=lambda each: each.modified_ns)) if written else None

    def _of_model(self) -> _End | None:
        """What `save_pretrained` leaves when training has ended. It is worth keeping, and nothing resumes from it."""
        weights = [each for name, each in self.files.items() if name.endswith(formats.WEIGHTS)]
        has_config = not self.files.keys().isdisjoint(formats.CONFIGS)
        if not weights or not has_config or names.is_step(self.local.name):
            return None
        return _End(max(weights, key=lambda each: each.modified_ns), is_resumable=False)

    def _expected(self) -> ranks.Expected:
        expected = dict.fromkeys(self.files, 0)
        try:
            if names.EXPECTED in self.files:
                expected |= ranks.of_list(self.folder / names.EXPECTED)
            for name in self.files:
                # Other programs have a `.metadata` too.
                if not (self.is_marked and name.endswith(names.METADATA) and not self.has_ranks):
                    expected |= ranks.implied_by(self.folder, name)
        except Failure as failure:
            raise Unreadable(str(failure)) from None
        return expected

    def _require_one_save(self, end: _End, expected: ranks.Expected) -> None:
        ended = end.last.modified_ns / 1e9 + SKEW_SECONDS
        for name, each in self.files.items():
            if each.size < expected[name]:
                raise Unsound(f"{name} is shorter than it should be")
            # A file that is made later, such as an evaluation, is an addition.
            is_of_the_save = name.endswith(names.RANK_FILE) or self.local.opened_at(each) <= ended - SKEW_SECONDS
            may_be_late = names.is_note(name) or (not end.is_final and names.is_of_a_rank(name))
            if each.modified_ns / 1e9 > ended and is_of_the_save and not may_be_late:
                raise NotWhole(f"{name} is newer than {end.last.name}, so it is being saved again")


def _lightning_refers_to(path: Path) -> list[str]:
    callbacks = formats.item(formats.saved_by_torch(path), "callbacks")
    states = callbacks.values() if isinstance(callbacks, dict) else ()
    paths = [formats.item(state, key) for state in states for key in ("best_model_path", "last_model_path")]
    return [each for each in paths if each and isinstance(each, str)]


def _ranks_in(name: str) -> list[int]:
    """Those of a known trainer's file, without the step's number in a folder above it."""
    return [int(number) for number in re.findall(r"_([0-9]+)", _RANK_PART.findall(name)[-1])]
