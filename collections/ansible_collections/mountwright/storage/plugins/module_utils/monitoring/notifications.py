"""The test message, and whether Alertmanager still gets its messages through."""

from __future__ import annotations

import base64
import hashlib
import json
import re
import socket
from collections import Counter
from datetime import datetime, timezone
from functools import partial
from typing import TypedDict

from ..core.commands import wait_until
from ..core.faults import Fault
from ..core.files import read
from ..core.plan.monitoring import Notifications
from ..core.records import Record
from ..core.run import Run
from ..core.verdicts import Verdict, report, verdict_of
from ..host import systemd
from .alertmanager_config import LOGIN, TEST_ALERT
from .pages import request
from .places import ALERTMANAGER, ALERTMANAGER_CONFIG, ALERTMANAGER_PASSWORD, PROVEN

_DELIVERY_SECONDS = 60
_AGAIN = "Run `mountwright notify`."


class Proof(TypedDict):
    configuration: str
    """Its SHA-256."""
    time: str


def recipients(planned: Notifications) -> str:
    addresses = planned["mail"]["to"] if planned["mail"] else []
    return ", ".join([*addresses, *(f"a webhook at {each['host']}" for each in planned["webhooks"])])


def proven_at() -> str | None:
    """When a test message got through with the present configuration."""
    proof = Record[Proof](PROVEN, "tests").entries.get("last")
    return proof["time"] if proof and proof["configuration"] == _digest() else None


def check(planned: Notifications) -> Verdict:
    failed = sum(_counted(_metrics(planned), "notifications_failed_total").values())
    if not (proven := proven_at()):
        return "fault", f"No test message has got through with these settings. {_AGAIN}"
    if failed:
        return "warning", f"Notifications that could not be delivered since the last test: {failed}. {_AGAIN}"
    return "ok", f"to {recipients(planned)}; a test message was accepted on {proven[:10]}"


def send_test(run: Run, planned: Notifications) -> None:
    run.do(f"send a test message to {recipients(planned)}", partial(_prove, planned))


def notify(run: Run, planned: Notifications) -> None:
    """For `mountwright notify`."""
    systemd.require_running(ALERTMANAGER)
    send_test(run, planned)
    if not run.check_mode:
        report(run, [("monitoring", "notifications", *verdict_of(partial(check, planned)))], accept_staged=False)


def _prove(planned: Notifications) -> None:
    record = Record[Proof](PROVEN, "tests")
    record.replace_all({})
    # Its counters then speak of this test and of what follows. What it owes from before, it sends again.
    systemd.start(ALERTMANAGER, verb="restart")
    wait_until(lambda: verdict_of(lambda: ("ok", _metrics(planned)))[0] == "ok", _DELIVERY_SECONDS)
    now = datetime.now(timezone.utc).isoformat(timespec="seconds")
    alert = {
        "labels": {"alertname": TEST_ALERT, "host": socket.gethostname(), "sent": now},
        "annotations": {
            "summary": "This is a test message from Mountwright",
            "action": "Nothing is wrong. The lab's alerts will reach you in the same way.",
        },
    }
    _ask(planned, "/api/v2/alerts", json.dumps([alert]))
    test = next(each for each in json.loads(read(ALERTMANAGER_CONFIG))["receivers"] if each["name"] == "test")
    owed = Counter({key.removesuffix("_configs"): len(each) for key, each in test.items() if key != "name"})
    # Twice, since it counts a request before it counts its failure.
    if not wait_until(lambda: not owed - _accepted(planned) and not owed - _accepted(planned), _DELIVERY_SECONDS, 1):
        raise Fault(
            f"The test message to {recipients(planned)} did not get through in {_DELIVERY_SECONDS} s. "
            "Correct lab_monitoring.notify, or for mail `smtp`; see docs/monitoring.md. Alertmanager said:\n"
            + re.sub(r"(https?://)(?:[^/\s]*@)?([^/?\s]+)[^\s\"]*", r"\1\2/...", systemd.last_words(ALERTMANAGER, 2))
        )
    record.put("last", {"configuration": _digest(), "time": now})


def _accepted(planned: Notifications) -> Counter[str]:
    metrics = _metrics(planned)
    return _counted(metrics, "notification_requests_total") - _counted(metrics, "notification_requests_failed_total")


def _counted(metrics: str, name: str) -> Counter[str]:
    """By integration."""
    counts: Counter[str] = Counter()
    for kind, value in re.findall(rf'^alertmanager_{name}\{{.*?integration="(\w+)".*\}} (\S+)$', metrics, re.MULTILINE):
        counts[kind] += int(float(value))
    return counts


def _metrics(planned: Notifications) -> str:
    return _ask(planned, "/metrics")


def _ask(planned: Notifications, path: str, body: str | None = None) -> str:
    login = base64.b64encode(f"{LOGIN}:{read(ALERTMANAGER_PASSWORD)}".encode()).decode()
    headers = {"Authorization": f"Basic {login}", "Content-Type": "application/json"}
    return request(ALERTMANAGER, "127.0.0.1", planned["port"], path, body, headers)


def _digest() -> str:
    return hashlib.sha256(read(ALERTMANAGER_CONFIG).encode()).hexdigest()
