"""The exporter, the collector, Prometheus and Alertmanager, as units of our own beside the distribution's."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import partial
from secrets import token_hex

from ..core.commands import wait_until
from ..core.faults import Fault
from ..core.files import Opaque, OwnedFiles, keep_opaque, read
from ..core.plan.hosts import HostPlan
from ..core.plan.monitoring import Notifications
from ..core.plan.systems import ClustersForHosts
from ..core.run import Run
from ..core.verdicts import Verdict, verdict_of
from ..host import firewall, systemd
from ..host.own_units import Files, OwnUnit, install
from . import alertmanager_config, checks, notifications
from .places import (
    ALERTMANAGER,
    ALERTMANAGER_CONFIG,
    ALERTMANAGER_PASSWORD,
    ALERTMANAGER_WEB,
    COLLECTOR,
    CONFIGS,
    EXPORTER,
    METRICS,
    PLAN,
    PROGRAM,
    PROMETHEUS,
    TIMER,
)

_FILES = {
    TIMER: [systemd.UNITS / TIMER, systemd.UNITS / COLLECTOR, PLAN],
    EXPORTER: [systemd.UNITS / EXPORTER],
    ALERTMANAGER: [systemd.UNITS / ALERTMANAGER],
    PROMETHEUS: [systemd.UNITS / PROMETHEUS, *(CONFIGS / f"{name}.yml" for name in ("prometheus", "targets", "rules"))],
}
_START_SECONDS = 180


class Watched(ClustersForHosts):
    """What the collector compares the host with. It reads this from `PLAN`."""

    plan: HostPlan


def converge(
    run: Run,
    planned: Watched,
    files: dict[str, str],
    secrets: str,
    names: list[str],
    build_collector: Callable[[], bytes],
) -> None:
    """`files` has each text by its file's name."""
    own, staged = planned["plan"]["monitoring"], planned["plan"]["staged"]
    texts = {**files, PLAN.name: json.dumps(planned, sort_keys=True) + "\n"}
    keep = partial(_keep, OwnedFiles(run, "monitoring"), staged)
    if own:
        install(run, names, not staged, masked=[name for name in names if name.startswith("prometheus")])
    keep_opaque(run, PROGRAM, Opaque(build_collector(), 0o644) if own else None)
    if keep(TIMER, texts if own else None) or (own and not staged and not METRICS.exists()):
        run.do("collect the first figures", partial(systemd.start, COLLECTOR, seconds=300))
    keep(EXPORTER, texts if own else None)
    told = own["prometheus"]["notifications"] if own and own["prometheus"] else None
    password = read(ALERTMANAGER_PASSWORD) or token_hex(32)
    credentials = {ALERTMANAGER_PASSWORD: Opaque(password.encode())} if told else {}
    keep(PROMETHEUS, texts if own and own["prometheus"] else None, credentials)
    peers, ports = (own["exporter"]["peers"], [(own["exporter"]["port"], "tcp")]) if own else ([], [])
    if not staged:
        firewall.keep_if_active(run, peers, ports, "mountwright monitoring")
    if not staged and not run.check_mode:
        for _, _, check in checks.of_services(own):
            _await(check)
    # Last, so that a mail server that is away holds up nothing else.
    if told:
        _keep_alertmanager(run, told, texts, json.loads(secrets), password, staged)
    else:
        keep(ALERTMANAGER, None)
        for path in (ALERTMANAGER_CONFIG, ALERTMANAGER_WEB, ALERTMANAGER_PASSWORD):
            keep_opaque(run, path, None)


def _keep_alertmanager(
    run: Run,
    told: Notifications,
    texts: dict[str, str],
    secrets: alertmanager_config.Secrets,
    password: str,
    staged: bool,
) -> None:
    private = {
        ALERTMANAGER_CONFIG: Opaque(alertmanager_config.configuration(told, secrets).encode()),
        ALERTMANAGER_WEB: Opaque(alertmanager_config.web_configuration(password).encode()),
    }
    is_new = not private[ALERTMANAGER_CONFIG].is_at(ALERTMANAGER_CONFIG)
    was_started = _keep(OwnedFiles(run, "monitoring"), staged, ALERTMANAGER, texts, private)
    check = partial(notifications.check, told)
    if staged:
        return
    if is_new or not notifications.proven_at() or (not was_started and verdict_of(check)[0] != "ok"):
        notifications.send_test(run, told)
    if not run.check_mode:
        _await(check)


def _keep(
    owned: OwnedFiles, staged: bool, unit: str, texts: dict[str, str] | None, private: Files | None = None
) -> bool:
    """Whether it was started."""
    if not texts:
        OwnUnit(owned, unit).remove(_FILES[unit])
        return False
    return OwnUnit(owned, unit).keep({**{path: texts[path.name] for path in _FILES[unit]}, **(private or {})}, staged)


def _await(check: Callable[[], Verdict]) -> None:
    if not wait_until(lambda: verdict_of(check)[0] != "fault", _START_SECONDS, pause=2):
        raise Fault(verdict_of(check)[1])
