"""The archive as its users see it: one file at a time."""

import hashlib
import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from .. import files, parallel, uncached
from ..failures import Failure, WrongInput, naming
from ..locks import workshop
from ..progress import UNSEEN, Bar, alive, note
from ..settings import setting
from . import protocol
from .protocol import Record, Refusal, require_name
from .upload import Upload

_MOST_DRIVES_TRIED = 4


def _key(kind: str) -> str:
    """From a file, since a command line or an environment is easily seen."""
    path = setting(f"archive_{kind}_key_file") or f"/etc/labdata/archive-{kind}.key"
    try:
        return Path(path).read_text("utf-8-sig").strip()
    except (OSError, UnicodeError):
        variable = f"LABDATA_ARCHIVE_{kind.upper()}_KEY_FILE"
        raise WrongInput(
            f"This needs the archive's {kind} key, and {path} cannot be read. Name yours in {variable}."
        ) from None


@dataclass
class Archive:
    url: str

    @classmethod
    def configured(cls) -> "Archive":
        if not re.fullmatch(r"http://[\w.-]+:\d{1,5}", url := setting("archive").rstrip("/")):
            raise WrongInput("This host knows of no archive. Run site.yml, or set LABDATA_ARCHIVE to http://HOST:PORT.")
        return cls(url)

    def ask(self, method: str, verb: str, **query: object) -> Iterator[Record]:
        for record in protocol.stream(self.url, _key("read" if method == "GET" else "write"), method, verb, query):
            alive()
            yield record

    def find(self, name: str, seconds: int = 3600) -> Record | None:
        return next(iter(list(self.ask("GET", "find", name=require_name(name), seconds=seconds))), None)

    def require(self, name: str, seconds: int = 3600) -> Record:
        if not (record := self.find(name, seconds)):
            raise WrongInput(f"The archive has no file {name}. See `labdata archive list`.")
        return record

    def listing(self, prefix: str) -> Iterator[Record]:
        for record in self.ask("GET", "list", prefix=prefix):
            require_name(record["name"])
            yield record

    def folder(self, prefix: str) -> list[Record]:
        """Its files, unless some are yet to come. A put can begin or end while they are listed."""
        self._require_finished(prefix)
        found = list(self.listing(prefix))
        self._require_finished(prefix)
        return found

    def _require_finished(self, prefix: str) -> None:
        for folder in (each["folder"] for each in self._ask_of_puts("GET", "unfinished")):
            if f"{folder}/".startswith(prefix) or prefix.startswith(f"{folder}/"):
                outer = min(folder, prefix.rstrip("/") or folder, key=len)
                raise Failure(
                    f"{folder} is still being put, or its put was cut short. Wait, or run that put again. To use the "
                    f"files that it has, run `labdata archive accept {shlex.quote(outer)}`."
                )

    def begin_put(self, folder: str, put: str) -> None:
        self._ask_of_puts("POST", "begin", name=folder, put=put)

    def end_put(self, folder: str, put: str = "") -> bool:
        """Without `put`, all puts in that folder. False if none had begun."""
        return bool(self._ask_of_puts("POST", "end", name=require_name(folder), put=put))

    def _ask_of_puts(self, method: str, verb: str, **query: object) -> list[Record]:
        try:
            return list(self.ask(method, verb, **query))
        except Refusal as refusal:
            if refusal.status != 404:  # a client may be upgraded before the catalogue's server
                raise
            return []

    def put(self, source: Path, name: str, bar: Bar) -> bool:
        """False if the archive had it whole."""
        upload = Upload(source, require_name(name), _key("write"))
        if upload.size > files.CHUNK:
            try:
                if self._add(upload, bar):
                    return True
            except Refusal as refusal:
                # The name is taken, or the server wants the checksum first. With that, it says what is wrong.
                if refusal.status not in (400, 409):
                    raise
        upload.hash_first()
        if self._add(upload, bar):
            return True
        record = self.require(name)
        if self.checksum(record, bar) == upload.digest:
            return False
        note(f"{name} is damaged in the archive. Storing it again.")
        drive = {"slot": record["slot"], "drive": record["drive"]}
        upload.send(f"http://{urlsplit(record['url']).netloc}", drive, UNSEEN)
        list(self.ask("POST", "commit", **upload.described, **drive))
        return True

    def _add(self, upload: Upload, bar: Bar) -> bool:
        """False if the catalogue has it. A drive that fails is left for another."""
        avoid: list[str] = []
        while chosen := list(self.ask("POST", "place", **upload.described, avoid=" ".join(avoid))):
            drive = {"slot": chosen[0]["slot"], "drive": chosen[0]["drive"]}
            try:
                upload.send(chosen[0]["url"], drive, bar)
            except Refusal as refusal:
                avoid.append(chosen[0]["drive"])
                if refusal.status < 500 or len(avoid) == _MOST_DRIVES_TRIED:
                    raise
            else:
                list(self.ask("POST", "commit", **upload.described, **drive))
                return True
        return False

    def checksum(self, record: Record, bar: Bar) -> str:
        """Of what its disk has."""
        digest = hashlib.sha256()
        for piece in self.pieces(record):
            digest.update(piece)
            bar.add(len(piece))
        return digest.hexdigest()

    def pieces(self, record: Record, start: int = 0) -> Iterator[bytes]:
        with protocol.exchange("GET", record["url"], {"Range": f"bytes={start}-"} if start else {}) as answer:
            if answer.status != (206 if start else 200):
                place = f"slot {record['slot']} of {record['server']}"
                raise Failure(
                    f"{record['name']} cannot be read from {place} (HTTP {answer.status}). See `labdata archive lost`."
                )
            while piece := answer.read(files.CHUNK):
                parallel.give_up_if_in_vain()
                yield piece

    def get(self, name: str, target: Path, bar: Bar) -> str:
        """Returns its checksum. Goes on where an interrupted run stopped."""
        self._get(record := self.require(name), target, bar)
        return str(record["sha256"])

    def _get(self, record: Record, target: Path, bar: Bar) -> None:
        name = record["name"]
        with workshop(target) as work:
            if os.path.lexists(target):
                if not target.is_file() or files.checksum(target, bar) != record["sha256"]:
                    raise WrongInput(f"{target} is something else, which is left as it is. Move it away.")
                return
            draft = work / Path(record["sha256"]).name
            with naming(draft), open(draft, "ab") as file:
                bar.add(file.tell())
                for piece in self.pieces(record, file.tell()) if file.tell() < record["bytes"] else ():
                    bar.add(file.write(piece))
                    uncached.drop(file.fileno())  # which also starts the writing, so the sync has little left
                file.flush()
                os.fsync(file.fileno())
            if draft.stat().st_size < record["bytes"]:
                raise Failure(f"{name} was cut short. Run again; if that stays so, its disk is failing.")
            if files.checksum(draft) != record["sha256"]:
                draft.unlink()
                raise Failure(f"{name} came with other contents than its checksum says. Run again, and check its disk.")
            files.move(draft, target)
