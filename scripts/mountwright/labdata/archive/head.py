"""The server that has the catalogue: it finds files, chooses drives, and knows which are lost."""

import random
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from threading import Event, Lock

from . import protocol
from .catalogue import Catalogue
from .protocol import Record, Refusal

_FRESH_SECONDS, _SILENT_SECONDS = 5, 30
_NEW_DRIVE_SECONDS = 10
_KEPT_FREE = 2**24  # XFS needs room to change its own records
_LONGEST_LINK_SECONDS = 30 * 86400


@dataclass
class Survey:
    drives: dict[str, Record]
    """Those that work, by ID."""
    faults: list[Record]
    silent: dict[str, str]
    """Servers that did not answer. Their files are out of reach, and not known to be lost."""
    ended: float

    @property
    def undecided(self) -> set[str]:
        """Servers of which it cannot be said yet which drives they have."""
        return self.silent.keys() | {each["server"] for each in self.faults if each.get("may_come")}


class Head:
    def __init__(self, catalogue: Catalogue, servers: Mapping[str, str], write_key: str, link_secret: str) -> None:
        self.catalogue, self.servers, self._key, self._secret = catalogue, servers, write_key, link_secret
        self._last: Survey | None = None
        self._unreadable: dict[str, str] = {}
        """Drives that answer, and whose scan has failed."""
        self._surveying, self._indexing, self._placing = Lock(), Lock(), Lock()
        self.is_awaited = Event()
        """Set when a request waits for `index` to read a new drive."""

    def _ask(self, server: str, verb: str, seconds: float = 300, **query: object) -> Iterator[Record]:
        return protocol.stream(self.servers[server], self._key, "GET", verb, query, seconds=seconds)

    def _states(self, server: str) -> list[Record] | str:
        try:
            return [each | {"server": server} for each in self._ask(server, "drives", seconds=30)]
        except Refusal as refusal:
            return str(refusal)

    def survey(self, fresh: bool = True) -> Survey:
        with self._surveying:
            last = self._last
            if (
                last
                and not fresh
                and time.monotonic() - last.ended < (_SILENT_SECONDS if last.silent else _FRESH_SECONDS)
            ):
                return last
            with ThreadPoolExecutor(len(self.servers)) as threads:
                answers = dict(zip(self.servers, threads.map(self._states, self.servers), strict=True))
            states = [each for answer in answers.values() if isinstance(answer, list) for each in answer]
            drives = {each["id"]: each for each in states if "id" in each}
            self.catalogue.locate(drives.values())
            silent = {server: answer for server, answer in answers.items() if isinstance(answer, str)}
            self._last = Survey(drives, [each for each in states if "fault" in each], silent, time.monotonic())
            return self._last

    def _new_drives(self, survey: Survey) -> list[str]:
        readable = survey.drives.keys() - self._unreadable.keys()
        new = [row for row in self.catalogue.drives() if not row["indexed"] and row["id"] in readable]
        return [f"slot {row['slot']} of {row['server']}" for row in new]

    def _unread(self, survey: Survey) -> list[str]:
        """An empty drive is read in a moment, so waiting for that lets no job fail because a drive was added."""
        deadline = time.monotonic() + _NEW_DRIVE_SECONDS
        while (drives := self._new_drives(survey)) and time.monotonic() < deadline:
            self.is_awaited.set()
            time.sleep(0.5)
        return drives + sorted(survey.undecided - {row["server"] for row in self.catalogue.drives()})

    def _require_whole_catalogue(self) -> Survey:
        """Otherwise a name would seem free, or a listing complete, when it is not."""
        if unread := self._unread(survey := self.survey(fresh=False)):
            raise Refusal(503, f"The catalogue has yet to read {', '.join(unread[:4])}. Try again in a while.")
        return survey

    def index(self, everything: bool) -> Iterator[Record]:
        """A drive that is out of reach keeps its rows, so that its files can be listed as lost."""
        with self._indexing:
            survey = self.survey()
            for row in self.catalogue.drives():
                if row["id"] in survey.drives and (everything or not row["indexed"]):
                    try:
                        yield from self._index_drive(row)
                        self._unreadable.pop(row["id"], None)
                    except Refusal as refusal:
                        if refusal.status != 502:  # the drive, and not the way to it
                            self._unreadable[row["id"]] = f"slot {row['slot']} of {row['server']}"
                        yield {"fault": f"Slot {row['slot']} of {row['server']} was not read in full: {refusal}"}
            yield from ({"fault": f"{server} was not read: {said}"} for server, said in survey.silent.items())

    def _index_drive(self, row: Record) -> Iterator[Record]:
        begun, found = time.time(), self._ask(row["server"], "scan", slot=row["slot"], drive=row["id"])
        while batch := list(islice(found, 2000)):
            for each in batch:
                if whole := self.catalogue.cut_short(row["id"], each):
                    yield {"fault": f"{each['name']} has {each['bytes']} of its {whole['bytes']} bytes. Put it again."}
                    each.update(bytes=whole["bytes"], sha256=whole["sha256"])
            self._record(row["id"], batch)
            yield {"files": len(batch)}
        yield from ({"gone": each["name"]} for each in self.catalogue.indexed(row["id"], begun))

    def _record(self, drive: str, found: list[Record]) -> None:
        """This ends a name's promise, so `place` must not see the name as free before it and as unpromised after."""
        with self._placing:
            self.catalogue.record(drive, found)

    def find(self, name: str, seconds: int) -> Iterator[Record]:
        if not 0 < seconds <= _LONGEST_LINK_SECONDS:
            raise Refusal(400, "A link lasts from 1 second to 30 days. Ask for less.")
        if not (row := self.catalogue.find(name)):
            self._require_whole_catalogue()
        elif row["server"] not in self.servers:
            raise Refusal(410, f"{name} was on {row['server']}, which has left the archive.")
        else:
            expires = int(time.time()) + seconds
            yield row | {"url": protocol.link(self.servers[row["server"]], row["slot"], name, self._secret, expires)}

    def listing(self, prefix: str) -> Iterator[Record]:
        self._require_whole_catalogue()
        return self.catalogue.under(prefix)

    def _described(self, drive: Record, name: str) -> Record | None:
        return next(
            iter(list(self._ask(drive["server"], "file", slot=drive["slot"], drive=drive["id"], name=name))), None
        )

    def place(self, name: str, size: int, digest: str, avoid: list[str]) -> Iterator[Record]:
        """Nothing, if the archive has the file already."""
        survey = self._require_whole_catalogue()
        if row := self.catalogue.find(name):
            _require_same(row, digest)
            if row["server"] in survey.silent:
                raise Refusal(503, f"{name} is on {row['server']}, which does not answer. Run again when it is back.")
            if (drive := survey.drives.get(row["drive"])) and self._still_holds(drive, name):
                return
        with self._placing:
            if (now := self.catalogue.find(name)) != row and now:
                _require_same(now, digest)
                return
            drive = self._choose(survey, name, size, avoid)
            self.catalogue.promise(name, drive["id"], size)
        yield {"url": self.servers[drive["server"]], "slot": drive["slot"], "drive": drive["id"]}

    def _still_holds(self, drive: Record, name: str) -> bool:
        try:
            return bool(self._described(drive, name))
        except Refusal:
            return False

    def _choose(self, survey: Survey, name: str, size: int, avoid: list[str]) -> Record:
        """At random, weighted by free space, so that drives fill together and writers do not queue for one."""
        avoid = [*avoid, *self._unreadable]
        usable = {key: each for key, each in survey.drives.items() if each["writable"] and key not in avoid}
        if (promised := self.catalogue.promised_drive(name)) in usable:
            return usable[promised]
        reserved = self.catalogue.reserved()
        room = {key: each["free"] - reserved.get(key, 0) - _KEPT_FREE - size for key, each in usable.items()}
        if not (fitting := {key: left for key, left in room.items() if left > 0}):
            raise Refusal(507, f"No working drive has room for {name}. See `labdata archive drives`, and add some.")
        return usable[random.choices(list(fitting), list(fitting.values()))[0]]

    def commit(self, name: str, drive: str, digest: str) -> Iterator[Record]:
        """Records what the drive says that it has, and not what the writer says."""
        row = next((each for each in self.catalogue.drives() if each["id"] == drive), None)
        if not row or not (found := self._described(row, name)):
            raise Refusal(404, f"{name} did not reach its drive. Run again.")
        self._record(drive, [found])
        _require_same(found, digest)
        yield found

    def _lost_drives(self, survey: Survey) -> list[Record]:
        known = self.catalogue.drives()
        return [row for row in known if row["id"] not in survey.drives and row["server"] not in survey.undecided]

    def lost(self) -> Iterator[Record]:
        survey = self.survey()
        for row in self._lost_drives(survey):
            yield from self.catalogue.on_drive(row["id"])
        if servers := ", ".join(sorted(survey.undecided)):
            raise Refusal(503, f"Nothing is known yet of the drives of {servers}. Try again once that has booted.")
        if unknown := self._unknown(survey):
            raise Refusal(
                503, f"The list may lack files of {', '.join(unknown[:8])}, which the catalogue could not read."
            )

    def _unknown(self, survey: Survey) -> list[str]:
        """Bad drives that this catalogue has never read in full."""
        known = {(row["server"], row["slot"]) for row in self.catalogue.drives() if row["indexed"]}
        never = [
            f"slot {each['slot']} of {each['server']}"
            for each in survey.faults
            if (each["server"], each["slot"]) not in known
        ]
        return never + [place for key, place in self._unreadable.items() if key in survey.drives]

    def forget(self) -> Iterator[Record]:
        """A drive that comes back is read again, so this deletes nothing."""
        for row in self._lost_drives(self.survey()):
            self.catalogue.forget(row["id"])
            yield row

    def health(self) -> Iterator[Record]:
        survey = self.survey()
        lost = [row for row in self._lost_drives(survey) if self.catalogue.holds_files(row["id"])]
        yield {
            "drives": [*survey.drives.values(), *survey.faults],
            "silent": survey.silent,
            "unread": self._unread(survey),
            "lost": lost,
            "unreadable": [place for key, place in self._unreadable.items() if key in survey.drives],
        }


def _require_same(found: Record, digest: str) -> None:
    if found["sha256"] != digest:
        raise Refusal(409, f"The archive has another file named {found['name']}, and replaces none. Use a new name.")
