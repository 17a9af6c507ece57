"""One pass over one run's local folder."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from .. import files, progress
from ..failures import Failure
from ..locks import locked
from ..places import Folder, Remote
from . import names, to_store
from .attempts import Attempt, Journal, Restarts
from .local import Local, behind_links, folders_in, locals_in
from .matching import Mismatch
from .pool import Answer, Held, Pool, held_in
from .references import References, bring_back
from .saves import SKEW_SECONDS, Save, in_order
from .to_pool import TRASH, Part, host_id
from .writers import NotUnderstood, NotWhole, Reading, Unreadable

LEFT = ".labdata-left"
STUCK_SECONDS = 1800


@dataclass
class Options:
    keep: int
    keep_local: int
    marker: str
    settle_seconds: float
    attempt: Attempt
    is_starting: bool = False
    is_ending: bool = False
    is_watching: bool = False


@dataclass
class Waiting:
    """Why something is still on the local disk."""

    reason: str
    since: float = field(default=0, compare=False)
    """When it last changed."""
    is_harmless: bool = False
    """It is in the pool, or is left over from a try that has no more need of it."""
    may_pass: bool = True
    """Whether it can still reach the pool when training has ended."""
    fix: str = "Run drain on every host of the job"


@dataclass
class Run:
    folder: Path
    pool: Pool
    store: Folder | Remote | None
    options: Options
    try_step: Callable[[str, Path, Callable[[], None]], None]
    waiting: dict[Path, Waiting]

    def __post_init__(self) -> None:
        self._host = host_id(self.folder)
        self._delivered: list[tuple[Part, Held]] = []
        self._unmatched: list[Local] = []

    def drain(self) -> None:
        with locked(self.folder / ".labdata.lock", str(self.folder)):
            files.remove_tree(self.folder / TRASH)
            journal, looked_at = Journal(self.folder), time.time()
            journal.enter(self.options.attempt, self.options.is_starting)
            places = [self.folder, *folders_in(self.folder / LEFT)]
            found = [each for place in places for each in locals_in(place, self.options.marker)]
            parts: list[Part] = []
            restarts = Restarts(self.folder, found)
            for local in found:
                self._try("read", local, partial(self._read, local, restarts, journal, parts))
            journal.save()
            self.try_step("answer", self.folder, partial(self._answer, journal, found, looked_at))
            known = [held.save for held in held_in(self.pool.incoming)]
            for part in sorted(parts, key=lambda part: part.local.ended_at):
                self._try("deliver", part.local, partial(self._deliver, part, journal.current, known))
            self._tell_saving()
            self._excuse_overtaken(parts)
            self._let_go(journal.current)
            if self.options.is_starting:
                self._clear_the_way(parts)
            for local in behind_links(self.folder, self.options.marker) if self.options.is_ending else ():
                reason, fix = "its path in the local folder is a link", f"Drain {local.path.resolve().parent} instead"
                self.waiting[local.path] = Waiting(reason, may_pass=False, fix=fix)

    def _try(self, step: str, local: Local, action: Callable[[], None]) -> None:
        """A trainer renames and removes its own files at any time, which is no fault."""

        def unless_changed() -> None:
            try:
                action()
            except (Failure, FileNotFoundError):
                if not local.path.exists():
                    return
                if local.listing() == local.found and step != "read":
                    raise
                self.waiting[local.path] = Waiting("it has changed", time.time())

        self.try_step(step, local.path, unless_changed)

    def _read(self, local: Local, restarts: Restarts, journal: Journal, parts: list[Part]) -> None:
        if local.is_only_notes(self.options.marker):
            return
        attempt = journal.attempt_at(max(map(local.arrived_at, local.found)))
        ranks = [local.folder / each.name for each in local.found if names.is_of_a_rank(each.name)]
        reading = Reading(local, self.options.marker, max(attempt.since, journal.rewritten_after(ranks)))
        if not attempt.since:
            reading.begun_at = max(reading.begun_at, restarts.during(local))
        if not attempt.id and not journal.current.id:
            attempt = self.options.attempt  # for `--hosts 1`
        elif attempt != journal.current:
            attempt = replace(attempt, since=0)  # its lead may have moved on, and can confirm nothing
        parts.append(Part(local, reading, attempt, self.pool, self._host, self._place_of(local)))

    def _place_of(self, local: Local) -> str:
        """The same after it has been moved out of the way."""
        parts = local.path.relative_to(self.folder).parts
        return "/".join(parts[2:] if parts[:1] == (LEFT,) else parts)

    def _answer(self, journal: Journal, found: list[Local], looked_at: float) -> None:
        own = sorted({local.name for local in found if self._may_hold_files(local)})
        answers = {}
        for attempt in (each for each in journal.attempts if each.hosts > 1 and journal.current.id):
            has_ended = self.options.is_ending or attempt.id != journal.current.id
            answers[attempt.id] = Answer(
                names=own, until=None if has_ended else looked_at - self.options.settle_seconds
            )
        if answers:
            self._with_room(partial(self.pool.answer, self._host, answers), 0, looked_at)

    def _tell_saving(self) -> None:
        """So that another host's marker does not speak for this one."""
        try:
            self.pool.tell_saving(self._host, {local.name: local.ended_at for local in self._unmatched})
        except OSError as error:
            if not files.is_full(error):
                raise

    @staticmethod
    def _may_hold_files(local: Local) -> bool:
        with suppress(Failure, OSError):
            return bool(local.found)
        return True

    def _with_room(self, action: Callable[[], None], begun_at: float, ended_at: float) -> None:
        while True:
            try:
                return action()
            except OSError as error:
                if not files.is_full(error):
                    raise
                if not to_store.make_room(self.pool, self.store, begun_at, ended_at):
                    fix = "Free some space" if self.store else "Free some space, or give --store for the older ones"
                    raise Failure(f"{self.pool.folder} is full. {fix}.") from None

    def _deliver(self, part: Part, current: Attempt, known: list[Save]) -> None:
        local, options = part.local, self.options
        age, is_left = time.time() - local.ended_at, LEFT in local.path.parts
        if options.settle_seconds and age < options.settle_seconds and not is_left:
            self.waiting[local.path] = Waiting("it was written a moment ago", time.time())
            self._unmatched.append(local)
            return

        def deliver() -> None:
            held = part.deliver(may_be_a_model=options.is_ending or options.is_starting or age > STUCK_SECONDS)
            if reason := held.lacking:
                self.waiting[local.path] = Waiting(reason, held.folder.stat().st_mtime)
            else:
                self._delivered.append((part, held))

        try:
            self._with_room(deliver, part.reading.begun_at, local.ended_at)
        except NotWhole as why:
            self.waiting[local.path] = self._waiting_for(why, part)
            # A save that was announced before this pass has had its answer.
            if not any(save.name == local.name and save.ended_at + SKEW_SECONDS >= local.begun_at for save in known):
                self._unmatched.append(local)
        is_of_earlier_job = bool(current.id) and part.attempt.id != current.id
        if local.path in self.waiting and (is_left or is_of_earlier_job or options.is_starting):
            self.waiting[local.path].is_harmless = True

    def _waiting_for(self, why: NotWhole, part: Part) -> Waiting:
        marker, attempt = self.options.marker, self.options.attempt
        if isinstance(why, Unreadable):
            return Waiting(str(why), since=0, may_pass=False, fix="Mend or remove it")
        # Outside a job, nothing says that there are no other hosts.
        may_pass = not attempt.id or attempt.hosts > 1 or (not attempt.hosts and part.reading.has_ranks)
        if isinstance(why, NotUnderstood):
            fix = f"Have the training code save each checkpoint as a folder, and write {marker} last on each host"
        elif isinstance(why, Mismatch) and part.reading.is_marked and not part.reading.has_ranks:
            fix = f"Have one host list the files of all hosts in {names.EXPECTED}"
        else:
            fix = "Remove it if its save broke off. Otherwise run drain on every host, with their clocks in step"
        return Waiting(str(why), part.local.ended_at, may_pass=may_pass, fix=fix)

    def _excuse_overtaken(self, parts: list[Part]) -> None:
        """A save that broke off is of no use once a later one is whole."""
        newest = max((held.save.begun_at for held in self.pool.whole()), default=0)
        for part in parts:
            is_a_save = names.is_step(part.local.name) or part.reading.has_ranks
            if is_a_save and part.local.ended_at < newest and (waiting := self.waiting.get(part.local.path)):
                waiting.is_harmless = True

    def _let_go(self, current: Attempt) -> None:
        order = {save.id: index for index, save in enumerate(in_order(held.save for _, held in self._delivered))}
        resumable = [each for each in self._delivered if each[1].save.is_resumable]
        resumable.sort(key=lambda each: order[each[1].save.id])
        # Each folder may be a trainer's own, unless its job has ended.
        live = [(part, held) for part, held in resumable if current.id in ("", part.attempt.id)]
        newest = {part.local.path.parent: held.save for part, held in live}
        references = References(self.folder, [*newest.values(), *(held.save for held in self.pool.whole()[-1:])])
        keep = self.options.keep_local
        if self.options.is_watching and resumable and _may_grow(resumable[-1][1]):
            keep = max(keep, 1)
        for part, held in resumable[: max(len(resumable) - keep, 0)]:
            if not references.hold(part.local.path):
                self._try("let go", part.local, partial(self._let_go_of, part, held))

    def _let_go_of(self, part: Part, held: Held) -> None:
        with self.pool.locked():  # it may have moved on, to make room for a later one
            held = self.pool.find(held.save) or held
        if reason := part.let_go(held):
            self.waiting[part.local.path] = Waiting(reason, is_harmless=True)
        else:
            progress.note(f"{part.local.path} has moved to {held.stored_at or held.folder}.")

    def _clear_the_way(self, parts: list[Part]) -> None:
        """A new try would write into what the last one left. Later passes still offer that to the pool."""
        aside, delivered = self.folder / LEFT / str(time.time_ns()), [part for part, _ in self._delivered]
        for part in parts:
            path = part.local.path
            if path in self.waiting and part not in delivered and LEFT not in path.parts and not part.local.is_loose:
                files.move(path, target := aside / part.place)
                self.waiting[target] = self.waiting.pop(path)
        bring_back(self.pool.whole(), self.folder)


def _may_grow(held: Held) -> bool:
    """Nothing says that no further state of torch's will be saved into its folder."""
    return all("/" in name or names.is_note(name) for name in held.save.expected) and any(
        name.endswith(f"/{names.METADATA}") for name in held.save.expected
    )
