"""Requests to one server of an object store. Hosts have no SDK."""

from __future__ import annotations

import hashlib
import hmac
import socket
import ssl
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from http.client import HTTPConnection, HTTPException

from ..core.faults import Fault
from ..host import tls

_CONNECT_SECONDS, _REPLY_SECONDS = 5, 30


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes
    clock_lead: float
    """The least by which the server's clock is provably ahead of ours; negative if it is behind."""


@dataclass(frozen=True)
class Server:
    address: str
    known_as: str
    port: int
    authority: str | None
    """None without TLS."""

    def get(self, path: str, headers: dict[str, str] | None = None, seconds: int = _REPLY_SECONDS) -> Reply:
        return self.request("GET", path, headers or {}, None, seconds)

    def certificate(self) -> bytes:
        """In DER, whether or not a client would take it."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        with _as_fault(), self._connect(_REPLY_SECONDS) as plain, context.wrap_socket(plain) as line:
            return line.getpeercert(binary_form=True) or b""

    def days_left(self) -> int:
        """Of the certificate that it shows, if a client takes that."""
        with _as_fault(), self._connect(_REPLY_SECONDS) as plain, self._secure(plain) as line:
            return int((ssl.cert_time_to_seconds(str((line.getpeercert() or {})["notAfter"])) - time.time()) // 86400)

    def _connect(self, seconds: int) -> socket.socket:
        line = socket.create_connection((self.address, self.port), _CONNECT_SECONDS)
        line.settimeout(seconds)
        return line

    def _secure(self, line: socket.socket) -> ssl.SSLSocket:
        return tls.client_context(self.authority or "").wrap_socket(line, server_hostname=self.known_as)

    def request(self, method: str, path: str, headers: dict[str, str], body: bytes | None, seconds: int) -> Reply:
        with _as_fault(), closing(HTTPConnection(self.known_as, self.port)) as http:
            http.sock = self._connect(seconds)
            if self.authority is not None:
                http.sock = self._secure(http.sock)
            asked = time.time()
            http.request(method, path, body, headers)
            response = http.getresponse()
            date = response.getheader("Date")
            theirs = parsedate_to_datetime(date).timestamp() if date else asked
            lead = max(theirs - time.time(), 0) or min(theirs + 1 - asked, 0)
            return Reply(response.status, response.read(), lead)


@contextmanager
def _as_fault() -> Iterator[None]:
    try:
        yield
    except (OSError, HTTPException, ValueError) as error:
        raise Fault(str(getattr(error, "verify_message", getattr(error, "strerror", None)) or error)) from None


def signed_headers(
    host: str, target: str, user: str, secret: str, now: time.struct_time, method: str = "GET", body: bytes = b""
) -> dict[str, str]:
    """AWS Signature Version 4. A query in `target` is sorted and encoded, with `=` after each name."""
    stamp, digest = time.strftime("%Y%m%dT%H%M%SZ", now), hashlib.sha256(body).hexdigest()
    path, _, query = target.partition("?")
    headers = {"host": host, "x-amz-content-sha256": digest, "x-amz-date": stamp}
    scope, names = [stamp[:8], "us-east-1", "s3", "aws4_request"], ";".join(headers)
    lines = [f"{name}:{value}" for name, value in headers.items()]
    request = "\n".join([method, path, query, *lines, "", names, digest])
    subject = "\n".join(["AWS4-HMAC-SHA256", stamp, "/".join(scope), hashlib.sha256(request.encode()).hexdigest()])
    key = f"AWS4{secret}".encode()
    for part in [*scope, subject]:
        key = hmac.digest(key, part.encode(), "sha256")
    proof = f"Credential={user}/{'/'.join(scope)}, SignedHeaders={names}, Signature={key.hex()}"
    return {**headers, "authorization": f"AWS4-HMAC-SHA256 {proof}"}
