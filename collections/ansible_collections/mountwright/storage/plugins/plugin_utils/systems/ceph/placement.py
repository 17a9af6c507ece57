"""Which hosts run monitors, managers, metadata servers and gateways."""

import re
from collections.abc import Iterable

from ...core.problems import Problems, suggest
from .settings import GROUP, Ceph

_MONITORS = "lab_ceph.monitors"
_QUORUMS = (1, 3, 5)


def in_order(hosts: Iterable[str]) -> list[str]:
    """By name, with ceph-10 after ceph-9, so that neither the inventory's order nor a further number moves a daemon."""
    return sorted(hosts, key=lambda host: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), host), host))


def choose_monitors(settings: Ceph, servers: list[str], problems: Problems) -> list[str]:
    by_default = servers[: max((count for count in _QUORUMS if count <= len(servers)), default=0)]
    if not settings.monitors:
        return by_default
    named = in_order(set(settings.monitors))
    if strangers := [host for host in named if host not in servers]:
        fix = suggest(strangers[0], servers, "Add it to the group.")
        problems.error(_MONITORS, f"this host is not in {GROUP}", fix, found=strangers[0])
        return by_default
    if len(named) not in _QUORUMS:
        reason = "more than half of the monitors must be up, so an even number only adds one that can fail"
        problems.error(_MONITORS, reason, "Name 1, 3 or 5 different hosts.", found=settings.monitors)
    elif len(named) == 1 and len(servers) >= 3:
        reason = "all of Ceph stops while its only monitor is down"
        problems.warn(_MONITORS, reason, "Name three.", found=settings.monitors)
    return named


def plan_services(servers: list[str], monitors: list[str], has_files: bool, has_s3: bool) -> dict[str, list[str]]:
    """One manager and one metadata server are active, and the others stand by. Every gateway serves."""
    # On the monitors' hosts, which hold the administrator's key anyway, and which a new host does not change.
    standing = monitors if len(servers) > 2 else servers
    hosts = {
        "mon": monitors,
        "mgr": standing,
        "mds": standing if has_files else [],
        "rgw": servers if has_s3 else [],
    }
    return {server: [service for service in hosts if server in hosts[service]] for server in servers}
