"""The cluster as a whole, against the plan. Ceph's own health knows nothing of what should be there."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from ...core.plan.ceph import CephCluster, Redundancy
from ...core.verdicts import Check, Verdict, worst
from ...core.wording import for_some
from ...disks.capacity import shown
from .reports import SHELL, HealthCheck, Osd, Pool, Reports, address_in

PLACEMENT_GROUPS, METADATA_SERVERS = "placement groups", "metadata servers"
_WITHOUT_MANAGER: Verdict = "unchecked", "This can only be read from a manager, and none runs."
_STOPS_WRITES = ("POOL_FULL",)
"""Ceph only warns of these."""
_OF_OLDER_KEYS = ("AUTH_INSECURE_CLIENT_KEY_TYPE", "AUTH_INSECURE_KEYS_ALLOWED")
"""These stand for as long as a host's kernel needs that type of key."""
_OUT_OF_REACH = {"down", "incomplete", "stale", "recovery_unfound", "backfill_unfound"}
_PAUSES = {"pauserd", "pausewr"}
_HOLDS = {"noup", "nodown", "noin", "noout", "nobackfill", "norebalance", "norecover", "noscrub", "nodeep-scrub"}
_FIRST_SAFE = {19: (19, 2, 6), 20: (20, 2, 4)}
"""From CVE-2025-30156, by series. Earlier series have no fix."""


def of_monitors(reports: Reports, cluster: CephCluster) -> Iterator[Check]:
    """What the monitors answer by themselves."""
    yield "ceph", "quorum", partial(_quorum, reports, cluster)
    yield "ceph", "managers", partial(_managers, reports, cluster)
    yield "ceph", "osds", partial(_osds, reports, cluster)
    yield "ceph", "pools", partial(_pools, reports, cluster)
    yield "ceph", "flags", partial(_flags, reports)
    yield "ceph", "release", partial(_release, reports)


def of_manager(reports: Reports, cluster: CephCluster) -> Iterator[Check]:
    """These come last, since a manager that has just died leaves its commands hanging."""
    checks: dict[str, Callable[[], Verdict]] = {
        "space": partial(_space, reports),
        "hosts": partial(_hosts, reports, cluster),
        "specs": partial(_specs, reports),
    }
    for subject, check in checks.items():
        yield "ceph", subject, check if reports.has_manager else lambda: _WITHOUT_MANAGER


def of_recovery(reports: Reports, cluster: CephCluster) -> Iterator[Check]:
    """What has to be whole again before a further server reboots."""
    yield "ceph", PLACEMENT_GROUPS, partial(_placement_groups, reports)
    if cluster["folders"]:
        yield "ceph", METADATA_SERVERS, partial(_metadata_servers, reports, cluster)


def of_health(found: dict[str, HealthCheck]) -> Iterator[Check]:
    if not found:
        yield "ceph", "health", lambda: ("ok", "HEALTH_OK")
    for code, check in sorted(found.items()):
        yield "ceph", code, partial(_health, code, check)


def _health(code: str, check: HealthCheck) -> Verdict:
    summary = check["summary"]["message"]
    details = [each["message"].strip()[:200] for each in check["detail"] if each["message"] != summary]
    said = f"{summary}: {'; '.join(details[:3])}{'; and more' if details[3:] else ''}" if details else summary
    is_warning = check["severity"] == "HEALTH_WARN" and code not in _STOPS_WRITES
    muted = " (muted in Ceph)" if check["muted"] else ""
    advice = (
        " Kernels before 7.0 need the older type: see docs/ceph-shares.md#key-types." if code in _OF_OLDER_KEYS else ""
    )
    return "warning" if is_warning else "fault", f"{said.rstrip('.')}{muted}.{advice}"


def hosts_with(cluster: CephCluster, service: str) -> list[str]:
    return [name for name, server in cluster["servers"].items() if service in server["services"]]


def of_redundancy(reports: Reports, cluster: CephCluster) -> Verdict:
    """`ok` if all data has every copy that the plan gives it."""
    return worst([_osds(reports, cluster), _pools(reports, cluster), _placement_groups(reports)])


def _quorum(reports: Reports, cluster: CephCluster) -> Verdict:
    known = {address_in(each["public_addr"]): each["name"] for each in reports.monitors()}
    planned = {cluster["servers"][name]["address"]: name for name in cluster["monitors"]}
    quorum, found = reports.summary["quorum_names"], list[Verdict]()
    if absent := [name for address, name in planned.items() if address in known and known[address] not in quorum]:
        found.append(("fault", f"{for_some('The quorum lacks', absent)}. Check their power, links and daemons."))
    if unmade := [name for address, name in planned.items() if address not in known]:
        found.append(("fault", f"{for_some('There is no monitor on', unmade)}. Run site.yml."))
    if strangers := [name for address, name in known.items() if address not in planned]:
        found.append(("warning", f"{for_some('The inventory has no monitor on', strangers)}. Run site.yml."))
    return worst([("ok", f"{len(quorum)} of {len(planned)} monitors"), *found])


def _with_standby(standbys: int, hosts: list[str]) -> Verdict:
    if not standbys and len(hosts) > 1:
        return "warning", f"None stands by to take over. {for_some('Check the daemons on', hosts)}."
    return "ok", f"active, with {standbys} standing by"


def _managers(reports: Reports, cluster: CephCluster) -> Verdict:
    hosts = hosts_with(cluster, "mgr")
    if not reports.has_manager:
        return "fault", f"None is active, so nothing can be changed. {for_some('Check the daemons on', hosts)}."
    return _with_standby(reports.summary["mgrmap"]["num_standbys"], hosts)


def _metadata_servers(reports: Reports, cluster: CephCluster) -> Verdict:
    found, hosts = reports.summary["fsmap"], hosts_with(cluster, "mds")
    states = [each["status"] for each in found.get("by_rank", [])]
    if not (ranks := [state for state in states if state != "up:standby-replay"]):
        return "fault", f"None is active, so the shares hang. {for_some('Check the daemons on', hosts)}."
    # One that the monitors have lost touch with is `up:active(laggy or crashed)`.
    if waiting := [state for state in ranks if state != "up:active"]:
        return "fault", f"The shares hang while a metadata server is {waiting[0]}. See `{SHELL} fs status`."
    return _with_standby(found.get("up:standby", 0) + len(states) - len(ranks), hosts)


def _osds(reports: Reports, cluster: CephCluster) -> Verdict:
    """By their number on each server. Which disk has which, only that server can tell."""
    osds, wrong = reports.osd_map["osds"], list[str]()
    serving = [each for each in osds if each["in"]]
    for name, server in cluster["servers"].items():
        own = [each for each in serving if address_in(each["public_addr"]) == server["address"]]
        if down := _names(each for each in own if not each["up"]):
            wrong.append(for_some(f"On {name} these are down:", down))
        if len(own) != len(server["disks"]):
            wrong.append(f"{name} has {len(own)} OSDs that are in, and {len(server['disks'])} disks in the inventory")
    addresses = {server["address"] for server in cluster["servers"].values()}
    if strangers := _names(each for each in serving if address_in(each["public_addr"]) not in addresses):
        wrong.append(for_some("These have never started, or are on no server of the inventory:", strangers))
    if wrong:
        return "fault", f"{'. '.join(wrong[:6])}. See `{SHELL} osd tree`, and docs/ceph-cluster.md."
    if leaving := _names(each for each in osds if not each["in"]):
        return "warning", f"{for_some('These are out, and yet to be removed:', leaving)}. See docs/ceph-cluster.md."
    return "ok", f"all {len(osds)} up and in"


def _names(osds: Iterable[Osd]) -> list[str]:
    return [f"osd.{each['osd']}" for each in osds]


def _placement_groups(reports: Reports) -> Verdict:
    if not reports.has_manager:
        return _WITHOUT_MANAGER
    found = reports.summary["pgmap"]
    counts = {each["state_name"]: each["count"] for each in found["pgs_by_state"]}
    unclean = {name: states for name in counts if not {"active", "clean"} <= (states := set(name.split("+")))}
    if not unclean:
        return "ok", f"all {found['num_pgs']} active and clean"
    said = for_some(f"Of {found['num_pgs']},", [f"{counts[name]} are {name}" for name in unclean])
    # Each peers for a moment whenever an OSD comes or goes. Ceph's health tells when that has lasted.
    is_stuck = "PG_AVAILABILITY" in reports.health and any("active" not in states for states in unclean.values())
    if is_stuck or any(states & _OUT_OF_REACH for states in unclean.values()):
        return "fault", f"{said}. Some data is out of reach, and jobs wait for it. Bring its OSDs back."
    return "warning", f"{said}. Ceph recovers them by itself, if enough OSDs are up."


def _pools(reports: Reports, cluster: CephCluster) -> Verdict:
    pools, domains = reports.osd_map["pools"], reports.failure_domains()
    found: list[Verdict] = [("ok", f"all {len(pools)} as redundant as planned")]
    for pool in pools:
        planned = cluster["data" if pool["erasure_code_profile"] else "replicated"]
        found += _differences(pool, planned)
        if cluster["failure_domain"] == "host" and domains[pool["crush_rule"]] == "osd":
            found.append(("fault", f"{pool['pool_name']} may keep all its copies on one host. Run site.yml."))
    return worst(found)


def _differences(pool: Pool, planned: Redundancy) -> Iterator[Verdict]:
    if (pool["size"], pool["min_size"]) != (planned["size"], planned["min_size"]):
        is_weaker = pool["size"] < planned["size"] or pool["min_size"] < planned["min_size"]
        live, wanted = f"{pool['size']} and min_size {pool['min_size']}", f"{planned['size']} and {planned['min_size']}"
        yield "fault" if is_weaker else "warning", f"{pool['pool_name']} has size {live}, not {wanted}."


def _flags(reports: Reports) -> Verdict:
    flags = set(reports.osd_map["flags_set"])
    if flags & _PAUSES:
        return "fault", f"The cluster is paused, so all jobs wait. Run `{SHELL} osd unpause`."
    if holds := sorted(flags & _HOLDS):
        return "warning", f"{for_some('Ceph is held back by', holds)}. When done, run `{SHELL} osd unset {holds[0]}`."
    return "ok", "none set"


def is_vulnerable(release: str) -> bool:
    numbers = tuple(map(int, re.findall(r"\d+", release)[:3]))
    return numbers < _FIRST_SAFE.get(numbers[0], _FIRST_SAFE[19])


def _release(reports: Reports) -> Verdict:
    releases = reports.releases()
    if old := list(filter(is_vulnerable, releases)):
        return "warning", f"In {old[0]}, any client's key can gain admin rights (CVE-2025-30156). Upgrade to 20.2.4."
    if len(releases) > 1:
        return "warning", f"{for_some('The daemons run', releases)}. See `{SHELL} orch upgrade status`."
    return "ok", releases[0]


def _space(reports: Reports) -> Verdict:
    """One full OSD stops the writes to every pool that it holds a part of."""
    if not (osds := reports.space()):
        return "unchecked", "No OSD reports its space."
    fullest = max(osds, key=lambda each: each["kb_used"] / each["kb"])
    part, limits = fullest["kb_used"] / fullest["kb"], reports.osd_map
    used, size = sum(each["kb_used"] for each in osds) * 1024, sum(each["kb"] for each in osds) * 1024
    said = f"{shown(used)} of {shown(size)} raw used, and {part:.0%} of {fullest['name']}, the fullest"
    if part >= limits["full_ratio"]:
        return "fault", f"{said}. Writes have stopped. Add a disk, or see docs/runbook.md."
    if part >= limits["nearfull_ratio"]:
        return "warning", f"{said}. Writes stop at {limits['full_ratio']:.0%}. Remove data, or add a disk."
    return "ok", said


def _hosts(reports: Reports, cluster: CephCluster) -> Verdict:
    known, planned = reports.hosts(), {server["address"]: name for name, server in cluster["servers"].items()}
    if absent := [name for address, name in planned.items() if address not in known]:
        return "fault", f"{for_some('The cluster lacks', absent)}. Run site.yml."
    if strangers := [host["hostname"] for address, host in known.items() if address not in planned]:
        return (
            "fault",
            f"{for_some('The inventory lacks', strangers)}. Put them back, or drain them: see docs/ceph-cluster.md.",
        )
    # Ceph's own health can be HEALTH_OK meanwhile.
    if idle := [f"{planned[address]} ({host['status'].lower()})" for address, host in known.items() if host["status"]]:
        fix = f"Run site.yml, or see `{SHELL} orch host ls`."
        return "warning", f"{for_some('cephadm deploys and restarts no daemons on', idle)}. {fix}"
    return "ok", f"the {len(known)} of the inventory"


def _specs(reports: Reports) -> Verdict:
    if specs := reports.specs_that_take_disks():
        fix = f"Run `{SHELL} orch set-unmanaged {specs[0]}`."
        return "fault", f"{for_some('cephadm takes any blank disk that matches', specs)}. {fix}"
    return "ok", "none takes disks by itself"
