"""Tell cephadm what to run, and wait until it does."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Mapping
from functools import partial

from ...core.commands import wait_until
from ...core.faults import Fault
from ...core.run import Run
from .admin import Admin

SECONDS = 1800
_PAUSE = 5
_RECALLS, _RECALL_SECONDS = 3, 300


def keep_spec(run: Run, ceph: Admin, name: str, placement: Mapping[str, object]) -> None:
    """What else an administrator has put in the spec stays."""
    listed = ceph.execute("ceph", "orch", "ls", f"--service_name={name}", "--export").text
    kind, _, identity = name.partition(".")
    blank = {"service_type": kind, **({"service_id": identity} if identity else {})}
    found = json.loads(listed)[0] if listed.lstrip().startswith("[") else blank
    if found.get("placement") != placement or found.get("unmanaged"):
        spec = json.dumps({**found, "placement": placement, "unmanaged": False})
        hosts = placement.get("hosts")
        where = f" on {', '.join(hosts)}" if isinstance(hosts, list) else ""
        run.do(f"place the service {name}{where}", partial(ceph.tell, "orch", "apply", stdin=spec))


def recall_offline_hosts(ceph: Admin, addresses: Collection[str]) -> None:
    """cephadm gives a host up when `sudo true` takes 5 s there, and may not look again for ten minutes.

    A host that is really down stays offline.
    """
    for host in ceph.ask("orch", "host", "ls"):
        if host["status"].lower() != "offline" or host["addr"] not in addresses:
            continue
        check = ("ceph", "cephadm", "check-host", host["hostname"])
        for _ in range(_RECALLS):
            if not ceph.execute(*check, seconds=_RECALL_SECONDS, check=False).code:
                ceph.tell("orch", "ps", host["hostname"], "--refresh")  # wakes the loop that deploys daemons
                break


def await_all(ceph: Admin, addresses: Collection[str], lacking: Callable[[], list[str]]) -> None:
    """Only the hosts at `addresses` are waited for, so that a dead one elsewhere takes none of the time."""

    def is_complete() -> bool:
        if absent := lacking():
            recall_offline_hosts(ceph, addresses)
        return not absent

    if not wait_until(is_complete, SECONDS, _PAUSE) and (still := lacking()):
        raise Fault(f"After {SECONDS // 60} minutes, Ceph still lacks {', '.join(still)}. {_reasons(ceph)}")


def _reasons(ceph: Admin) -> str:
    checks = ceph.ask("health", "detail")["checks"]
    said = [each["message"] for code in checks if code.startswith("CEPHADM_") for each in checks[code]["detail"]]
    reasons = " ".join(f"cephadm says: {' '.join(message.split())[-600:]}" for message in said[:5])
    return f"{reasons} See `ceph log last cephadm`, and `journalctl -u 'ceph-*'` on that host.".lstrip()
