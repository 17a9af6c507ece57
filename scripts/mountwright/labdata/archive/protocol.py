"""Requests between clients and servers. Each is signed, so that no key crosses the network."""

import base64
import hashlib
import hmac
import http.client
import json
import socket
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode, urlsplit

from ..failures import Failure, WrongInput
from ..trees import is_inside

MOST_SKEW_SECONDS = 900
SEAL_BYTES = 32
Record = dict[str, Any]


class Body(NamedTuple):
    length: int
    send: Callable[[socket.socket], None]


class Refusal(Failure):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def require_name(name: str) -> str:
    sizes = [len(part.encode(errors="replace")) for part in name.split("/")]
    has_controls = any(letter < " " or letter == "\x7f" or "\ud800" <= letter <= "\udfff" for letter in name)
    if has_controls or not is_inside(name) or max(sizes) > 255 or sum(sizes) + len(sizes) > 1024:
        raise WrongInput(f"{name!r} is not a valid name. Use a UTF-8 path like sets/a.tar, of up to 1,023 bytes.")
    return name


def signature(key: str, method: str, target: str, moment: int) -> str:
    return f"labdata {moment}:{hmac.new(key.encode(), f'{method} {target} {moment}'.encode(), 'sha256').hexdigest()}"


def seal(key: str, name: str, digest: str) -> bytes:
    """Follows a file that was hashed as it was sent, so that its request has an empty `sha256`."""
    return hmac.new(key.encode(), f"SEAL {name} {digest}".encode(), "sha256").digest()


def link(server: str, slot: str, name: str, secret: str, expires: int) -> str:
    """As nginx's secure_link checks it. The secret comes last, so that the digest cannot be extended."""
    path = f"/files/{slot}/{name}"
    digest = base64.urlsafe_b64encode(hashlib.md5(f"{expires}{path} {secret}".encode()).digest()).rstrip(b"=")
    return f"{server}{quote(path)}?md5={digest.decode()}&expires={expires}"


@contextmanager
def exchange(
    method: str, url: str, headers: Mapping[str, str], body: Body | None = None, seconds: float = 300
) -> Iterator[http.client.HTTPResponse]:
    """Never through a proxy, since the servers are on the lab's own network."""
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc, timeout=min(seconds, 10))
    try:
        connection.connect()
        connection.sock.settimeout(seconds)
        try:
            connection.request(method, f"{parts.path}?{parts.query}", headers=dict(headers))
            if body:
                body.send(connection.sock)
        except (BrokenPipeError, ConnectionResetError):
            pass  # it may have said why it stopped listening
        yield connection.getresponse()
    except (http.client.HTTPException, OSError) as error:
        if getattr(error, "filename", None):
            raise  # a file of ours, and not the network
        raise Refusal(502, f"{parts.netloc} does not answer: {error}. See `mountwright status`.") from None
    finally:
        connection.close()


def stream(
    server: str,
    key: str,
    method: str,
    verb: str,
    query: Mapping[str, object],
    body: Body | None = None,
    seconds: float = 300,
) -> Iterator[Record]:
    """An answer is one JSON object on each line. The last says how it ended, so one that was cut short is known."""
    target = f"/v1/{verb}?{urlencode(query)}"
    headers = {
        "Authorization": signature(key, method, target, int(time.time())),
        "Content-Length": str(body.length if body else 0),
    }
    with exchange(method, server + target, headers, body, seconds) as answer:
        for line in answer:
            try:
                record = dict(json.loads(line))
            except (ValueError, TypeError):
                break
            if "status" not in record:
                yield record
            elif record["status"] == 200:
                return
            else:
                raise Refusal(record["status"], record["message"])
    raise Refusal(502, f"{server} gave no whole answer (HTTP {answer.status}). See `mountwright status`.")
