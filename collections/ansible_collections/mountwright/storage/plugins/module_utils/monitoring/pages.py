"""Asking one of our services over HTTP."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import closing
from http.client import HTTPConnection, HTTPException

from ..core.faults import Fault
from ..host import systemd


def request(
    unit: str, address: str, port: int, path: str, body: str | None = None, headers: Mapping[str, str] | None = None
) -> str:
    if not (systemd.active([unit]) and systemd.is_enabled(unit)):
        raise Fault(f"{unit} is not running and enabled. See `journalctl -u {unit}`, or run site.yml.")
    try:
        with closing(HTTPConnection(address, port, timeout=30)) as connection:
            connection.request("POST" if body else "GET", path, body, headers or {})
            reply = connection.getresponse()
            if reply.status == 200:
                return reply.read().decode(errors="replace")
            said = reply.reason
    except (OSError, HTTPException) as error:
        said = str(error)
    raise Fault(f"{unit} does not answer at {address}:{port}: {said}. See `journalctl -u {unit}`.")
