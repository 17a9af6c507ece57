"""Which save a host's files belong to. No file says so, but the attempt and the times of the save do."""

import hashlib
import math
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from ..failures import some
from . import names
from .attempts import Attempt
from .pool import Held
from .saves import SKEW_SECONDS, Save
from .writers import NotWhole, Reading


@dataclass
class Match:
    held: Held
    is_doubted: bool = False
    """Its times do not fit. It counts once the lead has seen that nothing was saved under that name since."""
    objection: NotWhole | None = None
    """It shows that the save may not be whole, and this is why it cannot be added to it."""
    stale: frozenset[str] = frozenset()
    """Files of the save's names that are older than the save."""


class Mismatch(NotWhole):
    """The pool has a save of its name, and it is not part of that."""


@dataclass
class Matcher:
    reading: Reading
    attempt: Attempt
    host: str
    namesakes: list[Held]
    """The run's saves of its name, oldest first."""
    last_before: Callable[[float], Held | None]
    """The newest resumable save that was written by then."""

    def __post_init__(self) -> None:
        self._local = self.reading.local
        self._namesakes = self.namesakes[::-1]
        self._of_others = [each for each in self._namesakes if each.save.lead != self.host]

    def as_lead(self, own: Save, place: str) -> Match | Save:
        """A save that is known already, or the one to announce. `place` is where it lies in the run's folder."""
        # Two jobs can end a save of one name within one tick of the clock.
        unique = hashlib.sha256(os.fsencode(f"{own.id} {self.host} {place}")).hexdigest()[:12]
        for held in self._namesakes:
            if held.save.id == unique or (held.save.id == own.id and not held.save.lead):
                return Match(held)
        for held in self._of_others if own.is_marked_only else ():
            if not held.save.is_marked_only and self._is_share_of(own, held.save) and (match := self.as_follower()):
                return match
            if match := self._beside_other_marker(held):
                return match
        return self._like_the_last(replace(own, id=unique, lead=self.host, attempt=self.attempt.id))

    def share_of(self, own: Save) -> Held | None:
        """What another host has put into the pool as a whole save, not knowing that this one lists its files."""
        for held in self._of_others:
            is_meanwhile = self._overlaps(held.save) and not self._is_of_another_job(held.save)
            if held.save.is_marked_only and not held.stored_at and is_meanwhile and self._is_share_of(held.save, own):
                return held
        return None

    def _is_share_of(self, part: Save, whole: Save) -> bool:
        own = self._data(part.expected)
        return bool(own) and own <= set(whole.awaited) and own < self._data(whole.expected)

    def as_follower(self) -> Match | None:
        """A save that its times fit comes before one that they do not, and of several the first that ended after it."""
        found, objections = [], []
        for held in self._of_others:
            try:
                found.append(self._match(held))
            except Mismatch as objection:
                objections.append(objection)
        if matches := sorted(filter(None, found), key=self._distance):
            return matches[0]
        if objections:
            raise objections[0]
        return None

    def _distance(self, match: Match) -> tuple[bool, float]:
        seconds = match.held.save.ended_at - self._local.ended_at
        return match.is_doubted, seconds if seconds >= 0 else math.inf

    def _is_of_another_job(self, save: Save) -> bool:
        return bool(save.attempt and self.attempt.id and save.attempt != self.attempt.id)

    def _is_of_this_job(self, save: Save) -> bool:
        return bool(self.attempt.id) and save.attempt == self.attempt.id

    def _may_be_confirmed(self, held: Held, has_early_files: bool = False) -> bool:
        """Within one attempt, only another save of the same name could be mistaken for it.

        Its lead sees a later one. Nobody could see that an early part is left from an earlier one.
        """
        newest, *earlier = self._of_others
        is_early = has_early_files or self._local.ended_at < held.save.begun_at - SKEW_SECONDS
        if is_early and any(self._is_of_this_job(each.save) for each in earlier):
            return False
        return self._is_of_this_job(held.save) and bool(self.attempt.since and held.lacking) and held is newest

    def _may_be_of_a_later_save(self, held: Held) -> bool:
        """A folder that is overwritten keeps its birth time, so it overlaps each earlier save of its name too."""
        written = [self.reading.files[name].modified_ns / 1e9 for name in self._data(self.reading.files)]
        return max(written, default=0) > held.save.ended_at + SKEW_SECONDS and self._may_be_confirmed(held)

    def _overlaps(self, save: Save) -> bool:
        has_begun = self.reading.begun_at <= save.ended_at + SKEW_SECONDS
        return has_begun and self._local.ended_at >= save.begun_at - SKEW_SECONDS

    def _data(self, all_names: Iterable[str]) -> set[str]:
        own = {name for name in all_names if name != self.reading.marker and not Path(name).name.startswith(".")}
        return {name for name in own if not names.is_note(name)} or own

    def _beside_other_marker(self, held: Held) -> Match | None:
        """Parts of one save have different files, and two saves have the same."""
        save = held.save
        if not save.is_marked_only or self._is_of_another_job(save):
            return None
        own, theirs = self._data(self.reading.files), self._data(save.expected.keys() - set(save.awaited))
        is_one_job = self._is_of_this_job(save) and save.hosts > 1
        if not is_one_job and (own <= theirs or theirs <= own):
            return None
        if self._overlaps(save) and (is_one_job or own.isdisjoint(theirs)):
            return Match(held, is_doubted=self._may_be_of_a_later_save(held))
        if self._may_be_confirmed(held) and self.host not in held.hosts("answered") - held.hosts("doubted"):
            return Match(held, is_doubted=True)
        if is_one_job or save.awaited or self._was_joined(held):
            return None  # what it lacks is known, so this part cannot pass for the whole
        why = Mismatch(f"another host saved other files as {save.name}, and nothing says whether they belong together")
        if own.isdisjoint(theirs):
            return Match(held, objection=why)
        raise why

    @staticmethod
    def _was_joined(held: Held) -> bool:
        return len({entry["origin"][0] for entry in held.manifest.entries.values() if "origin" in entry}) > 1

    def _like_the_last(self, own: Save) -> Save:
        """Where a writer does not say what a save consists of, the save before it does."""
        if not (last := self.last_before(own.written_at)):
            return own
        if own.is_marked_only and self._was_joined(last) and not self._is_of_another_job(last.save):
            whole = self._data(name for name in last.manifest.entries if name[:-9] not in last.manifest.entries)
            if (data := self._data(own.expected)) and data < whole:
                awaited = sorted(whole - own.expected.keys())
                return replace(own, expected=own.expected | dict.fromkeys(awaited, 0), awaited=awaited)
        parts, last_parts = (
            {n for n in each.expected if n.endswith(f"/{names.METADATA}")} for each in (own, last.save)
        )
        if parts and parts < last_parts and not self.reading.is_marked and names.TRAINER_STATE not in own.expected:
            raise Mismatch(f"it lacks {some(sorted(last_parts - parts))}, which {last.save.name} has")
        return own

    def _match(self, held: Held) -> Match | None:
        save, reading = held.save, self.reading
        if self._is_of_another_job(save):
            raise Mismatch(f"it is from job {self.attempt.id}, and the pool's {save.name} from job {save.attempt}")
        if save.is_marked_only:
            if self._data(reading.files) <= self._data(save.expected.keys() - set(save.awaited)) and save.hosts <= 1:
                return None
            if self._overlaps(save):
                if reading.is_marked:
                    return Match(held, is_doubted=self._may_be_of_a_later_save(held))
                why = NotWhole(f"another host has marked its part, and this one has no {reading.marker}")
                return Match(held, objection=why)
            if reading.is_marked and self._may_be_confirmed(held):
                return Match(held, is_doubted=True)
            raise Mismatch(f"it was not written while the pool's {save.name} was")
        if own := [name for name in save.awaited if name in reading.files]:
            return self._by_times(held, own)
        # A rank with nothing to save has an empty file, which the metadata does not name.
        if reading.has_ranks or self._is_of_this_job(save):
            return self._by_times(held, list(reading.files))
        return None

    def _by_times(self, held: Held, own: list[str]) -> Match:
        save, files = held.save, self.reading.files
        if short := [name for name in own if files[name].size < save.expected.get(name, 0)]:
            raise Mismatch(f"{some(short)} is shorter than it should be")
        early = [name for name in own if files[name].modified_ns / 1e9 < save.begun_at - SKEW_SECONDS]
        late = [name for name in own if files[name].modified_ns / 1e9 > save.ended_at + SKEW_SECONDS]
        if (early or late) and self._may_be_confirmed(held, has_early_files=bool(early)):
            return Match(held, is_doubted=True)
        if late:
            # Only torch's lead waits for all ranks before it ends.
            is_slow = self._overlaps(save) and not any(name.endswith(names.RANK_FILE) for name in late)
            if not (is_slow and held.lacking and not early):
                raise Mismatch(f"{some(late)} is newer than the save, so it is from a later one or the clocks differ")
            return Match(held, is_doubted=True)
        if early == own:
            raise Mismatch(f"{some(early)} is older than the save, so it is left over from another")
        return Match(held, stale=frozenset(early))
