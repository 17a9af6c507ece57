"""The service on each archive server, behind nginx. Reads of files never come here."""

import errno
import hmac
import json
import re
import sqlite3
import sys
import threading
import time
from collections.abc import Callable, Iterable
from functools import partial
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingUnixStreamServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from ..failures import Failure, explain
from . import protocol
from .catalogue import Catalogue
from .drives import Drive, Shelf
from .head import Head
from .protocol import Record, Refusal, require_name

Query = dict[str, str]
_INDEX_EVERY_SECONDS = 60


class Service(ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = 1024

    def __init__(self, settings: dict[str, Any], keys: dict[str, str]) -> None:
        self.keys, self.shelf, self.head = keys, Shelf(settings["drives"]), None
        if settings["catalogue"]:
            self.head = Head(Catalogue(Path(settings["catalogue"])), settings["servers"], keys["write"], keys["link"])
        Path(settings["socket"]).unlink(missing_ok=True)
        super().__init__(settings["socket"], _Handler)

    def read_new_drives(self, head: Head) -> None:
        """This is also what fills a new catalogue, after its server was reinstalled."""
        while True:
            head.is_awaited.clear()
            try:
                faults = [each["fault"] for each in head.index(everything=False) if "fault" in each]
            except sqlite3.Error as error:
                faults = [f"The catalogue cannot be written: {error}"]
            for fault in faults:
                print(fault, file=sys.stderr, flush=True)
            head.is_awaited.wait(5 if faults else _INDEX_EVERY_SECONDS)


class _Handler(BaseHTTPRequestHandler):
    server: Service
    timeout = 300
    has_begun = False

    def log_message(self, format: str, *arguments: Any) -> None:
        pass

    def _answer(self) -> None:
        target = urlsplit(self.path)
        query, ending = dict(parse_qsl(target.query, keep_blank_values=True)), {"status": 200}
        try:
            self._authorise()
            for record in self._verb(target.path.removeprefix("/v1/"), query)():
                self._send(record)
        except (KeyError, ValueError):
            ending = _ending(Refusal(400, "The request is malformed. Use the labdata of the same Mountwright."))
        except (Failure, OSError, sqlite3.Error) as error:
            ending = _ending(error)
        self._send(ending)

    do_GET = do_PUT = do_POST = _answer

    def _send(self, record: Record) -> None:
        if not self.has_begun:
            self.has_begun = True
            self.send_response(record.get("status", 200))
            self.end_headers()
        self.wfile.write(json.dumps(record).encode() + b"\n")

    def _authorise(self) -> None:
        given = self.headers.get("Authorization", "")
        moment = int(found[1]) if (found := re.match(r"labdata ([0-9]{1,12}):", given)) else 0
        kinds = ["write", "read"] if self.command == "GET" else ["write"]
        right = (protocol.signature(self.server.keys[kind], self.command, self.path, moment) for kind in kinds)
        if not any(hmac.compare_digest(each.encode(), given.encode()) for each in right):
            raise Refusal(
                403, f"This needs the archive's {kinds[-1]} key, and yours does not match. See docs/archive.md."
            )
        if abs(time.time() - moment) > protocol.MOST_SKEW_SECONDS:
            raise Refusal(403, "This host's clock and the archive's are over 15 minutes apart. Set them.")

    def _drive(self, query: Query) -> Drive:
        return self.server.shelf.drive(query["slot"], query["drive"])

    def _verb(self, name: str, query: Query) -> Callable[[], Iterable[Record]]:
        if "name" in query:
            require_name(query["name"])
        verbs: dict[str, Callable[[], Iterable[Record]]] = {
            "GET drives": self.server.shelf.states,
            "GET scan": lambda: self._drive(query).scan(),
            "GET file": lambda: filter(None, [self._drive(query).describe(query["name"])]),
            "PUT file": partial(self._store, query),
        }
        if head := self.server.head:
            verbs |= {
                "GET find": lambda: head.find(query["name"], int(query["seconds"])),
                "GET list": lambda: head.listing(query["prefix"]),
                "GET unfinished": head.catalogue.unfinished,
                "GET lost": head.lost,
                "GET health": head.health,
                "POST place": lambda: head.place(
                    query["name"], int(query["bytes"]), query["sha256"], query["avoid"].split()
                ),
                "POST commit": lambda: head.commit(query["name"], query["drive"], query["sha256"]),
                "POST begin": lambda: head.catalogue.begin_put(query["name"], query["put"]),
                "POST end": lambda: head.catalogue.end_put(query["name"], query["put"]),
                "POST index": lambda: head.index(query["everything"] == "True"),
                "POST forget": head.forget,
            }
        if f"{self.command} {name}" not in verbs:
            raise Refusal(404, "This server does not have the catalogue. Check `archive` in /etc/labdata.conf.")
        return verbs[f"{self.command} {name}"]

    def _store(self, query: Query) -> list[Record]:
        def is_right(digest: str) -> bool:
            if query["sha256"]:
                return digest == query["sha256"]
            right = protocol.seal(self.server.keys["write"], query["name"], digest)
            return hmac.compare_digest(self.rfile.read(protocol.SEAL_BYTES), right)

        self._drive(query).store(query["name"], self.rfile, int(query["bytes"]), is_right)
        return []


def _ending(error: Failure | OSError | sqlite3.Error) -> Record:
    if isinstance(error, sqlite3.Error):
        return {"status": 500, "message": f"The catalogue failed: {error}. Check its server's system disk."}
    is_full = isinstance(error, OSError) and error.errno == errno.ENOSPC
    status = getattr(error, "status", 400 if isinstance(error, Failure) else 507 if is_full else 503)
    return {"status": status, "message": explain(error)}


def serve(settings: dict[str, Any], keys: dict[str, str]) -> None:
    with Service(settings, keys) as service:
        if service.head:
            threading.Thread(target=service.read_new_drives, args=[service.head], daemon=True).start()
        service.serve_forever()
