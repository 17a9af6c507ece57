"""A client's side of the object store: the name, the CA, and the settings that S3 tools read."""

from __future__ import annotations

import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from ..core.commands import within
from ..core.faults import Fault
from ..core.files import OwnedFiles, read
from ..core.plan.absent import Absent
from ..core.plan.s3 import S3Client
from ..core.run import Run
from ..core.verdicts import Verdict
from ..host import packages as apt
from ..host.hosts_file import keep_entries
from .http import Server

# The names date from when MinIO was the only store. People's services read these files, so they stay.
_AUTHORITY = Path("/usr/local/share/ca-certificates/mountwright-minio.crt")
_BUNDLE = Path("/etc/ssl/certs/ca-certificates.crt")
_PROFILE = Path("/etc/profile.d/mountwright-minio.sh")


def converge(run: Run, store: S3Client | Absent, authority: str, profile: str, packages: list[str]) -> None:
    """An empty `store` takes all of it away."""
    files = OwnedFiles(run, "minio_client")
    if store:
        apt.converge(run, packages, start_services=False)
        files.write(_PROFILE, profile)
    else:
        files.remove(_PROFILE)
    if store and authority:
        if files.write(_AUTHORITY, authority) or authority not in read(_BUNDLE):
            run.command("trust the object store's CA", "update-ca-certificates", "--fresh", seconds=600)
    # A checkout that lacks the lab's CA must not take it from the clients.
    elif not store and files.remove(_AUTHORITY):
        run.command("stop trusting the object store's CA", "update-ca-certificates", "--fresh", seconds=600)
    # One name with every server's address, so that a tool tries the next when one is down.
    entries = [f"{each} {urlsplit(store['endpoint']).hostname}" for each in store.get("addresses", ())] if store else []
    keep_entries(run, "the object store's servers", "# mountwright minio", entries)


def _addresses_of(name: str) -> list[str]:
    return sorted({str(found[4][0]) for found in socket.getaddrinfo(name, None, socket.AF_INET)})


def check(store: S3Client, complaint_of: Callable[[Server], str | None]) -> Verdict:
    """As a user's tool would: by the name, with the system's CAs."""
    url = urlsplit(store["endpoint"])
    name, authority = str(url.hostname), "" if url.scheme == "https" else None
    if store["endpoint"] not in read(_PROFILE):
        raise Fault(f"{_PROFILE} does not name {store['endpoint']}. Run site.yml.")
    addresses = within(15, name, partial(_addresses_of, name))
    if store["addresses"] and addresses != sorted(store["addresses"]):
        fix = "Run site.yml, and check that /etc/host.conf has `multi on`."
        return "fault", f"{name} leads to {', '.join(addresses)}, and not to every server. {fix}"
    with ThreadPoolExecutor(32) as pool:
        complaints = pool.map(complaint_of, [Server(each, name, int(url.port or 0), authority) for each in addresses])
    wrong = [f"{address} {said}" for address, said in zip(addresses, complaints) if said]
    if not wrong:
        return "ok", f"{store['endpoint']}, through {len(addresses)} of {len(addresses)} addresses"
    return "fault" if len(wrong) == len(addresses) else "warning", f"{store['endpoint']}: {'; '.join(wrong[:4])}."
