"""What `verify` looks at."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from socket import create_connection
from typing import Any

from ..core.faults import Fault
from ..core.plan.monitoring import Exporter, MonitoringHost, Prometheus
from ..core.verdicts import Check, Verdict
from ..host import systemd
from . import notifications
from .pages import request
from .places import COLLECTOR, EXPORTER, PROMETHEUS, TIMER

_STALE_SECONDS = 600


def of_host(planned: MonitoringHost | None) -> Iterator[Check]:
    yield from of_services(planned)
    if planned and planned["prometheus"] and (told := planned["prometheus"]["notifications"]):
        yield "monitoring", "notifications", partial(notifications.check, told)


def of_services(planned: MonitoringHost | None) -> Iterator[Check]:
    if planned:
        yield "monitoring", "exporter", partial(exporter, planned["exporter"])
        if planned["prometheus"]:
            yield "monitoring", "prometheus", partial(prometheus, planned["prometheus"])


def _accepts(target: str, source: str = "") -> bool:
    host, _, port = target.rpartition(":")
    try:
        create_connection((host, int(port)), 3, (source, 0)).close()
    except OSError:
        return False
    return True


def exporter(planned: Exporter) -> Verdict:
    is_everywhere = planned["address"] == "0.0.0.0"
    text = request(EXPORTER, "127.0.0.1" if is_everywhere else planned["address"], planned["port"], "/metrics")
    collected = re.search(r"^mountwright_collected_timestamp_seconds (\S+)", text, re.MULTILINE)
    if not collected and systemd.active([TIMER]) and time.monotonic() < _STALE_SECONDS / 2:
        return "warning", "The host has just started, and has not yet compared itself with the plan."
    if not collected or time.time() - float(collected[1]) > _STALE_SECONDS or not systemd.active([TIMER]):
        return "fault", f"The exporter's results are stale. See `journalctl -u {COLLECTOR}`, or run site.yml."
    if is_everywhere and _accepts(f"127.0.0.1:{planned['port']}", source="127.0.0.2"):
        return "fault", "The exporter answers anyone, since systemd cannot filter addresses here. Set `over: storage`."
    return "ok", f"at {planned['address']}:{planned['port']}, for {', '.join(planned['peers']) or 'this host'}"


def prometheus(planned: Prometheus) -> Verdict:
    def ask(path: str) -> Any:
        try:
            return json.loads(request(PROMETHEUS, "127.0.0.1", planned["port"], f"/api/v1/{path}"))["data"]
        except (ValueError, KeyError):
            raise Fault(f"Something else answers at port {planned['port']}. Set lab_monitoring.port.") from None

    rules = [rule for group in ask("rules")["groups"] for rule in group["rules"]]
    if broken := [f"{rule['name']}: {rule['lastError']}" for rule in rules if rule.get("lastError")]:
        return "fault", f"A rule fails: {broken[0]}"
    wanted = {each["targets"][0]: each["labels"]["host"] for each in planned["targets"]}
    if not rules or {each["labels"]["instance"] for each in ask("targets")["activeTargets"]} != set(wanted):
        return "fault", "Its rules or targets are not those of the plan. Run site.yml."
    # Asked directly, since its own view is up to one scrape old.
    with ThreadPoolExecutor(64) as pool:
        silent = [wanted[target] for target, answers in zip(wanted, pool.map(_accepts, wanted)) if not answers]
    firing = sorted({rule["name"] for rule in rules if rule.get("state") == "firing"})
    said = [f"Switched off, or out of Prometheus's reach: {', '.join(silent)}."] if silent else []
    if firing:
        said.append(f"Firing: {', '.join(firing)}.")
    return ("warning", " ".join(said)) if said else ("ok", f"hosts: {len(wanted)}, rules: {len(rules)}, none firing")
