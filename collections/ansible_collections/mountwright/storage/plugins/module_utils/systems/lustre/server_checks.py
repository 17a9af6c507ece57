"""What is checked on a server: its pools, its targets, and on the management host who may mount, and the shares."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from ...core.faults import Fault
from ...core.plan.hosts import HostPlan
from ...core.plan.lustre import LustreCluster, LustreFileSystem, LustreTarget, Pool
from ...core.plan.systems import ClustersForHosts
from ...core.system import Roster, Sample
from ...core.verdicts import Check, Verdict, worst
from ...core.wording import for_some
from ...disks import capacity
from ...host import systemd
from . import (
    datasets,
    folder_checks,
    held_kernel,
    nodemaps,
    parameters,
    pools,
    registry,
    starter,
    zfs,
)
from .targets import unit_of

_OVERDUE_DAYS = 70


def of_server(cluster: LustreCluster, plan: HostPlan, roster: Roster | None) -> Iterator[Check]:
    system, own = cluster["file_system"], plan["lustre"]["pools"] if plan["lustre"] else []
    if not system or not own:
        return
    for pool in own:
        yield "lustre", f"pool {pool['name']}", partial(_pool, pool)
        yield "lustre", f"scrub {pool['name']}", partial(_scrub, pool["name"])
    targets = [target for pool in own for target in pool["targets"]]
    yield "lustre", "targets", partial(_targets, targets)
    yield "lustre", "health", _health
    yield "lustre", "space", partial(_space, targets)
    yield "lustre", "kernel", held_kernel.check
    if plan["name"] != system["mgs"]:
        yield "lustre", "access", nodemaps.check_copy
    else:
        yield "lustre", "access", partial(_if_managed, partial(nodemaps.check, system))
        yield "lustre", "registry", partial(_if_managed, partial(_registry, system))
        yield from folder_checks.of_folders(system["folders"], roster, plan["staged"])


def _pool(pool: Pool) -> Verdict:
    name, comments = pool["name"], zfs.imported()
    if name not in comments:
        return "fault", f"It is not imported. See `journalctl -u {unit_of(pool['targets'][0])}`."
    pools.require_own_address(pool, comments[name])
    status, see = zfs.status(name), f"See `zpool status -v {name}`"
    failed = [
        f"{each.path} is {each.state}" for each in status.leaves if each.state not in ("ONLINE", "AVAIL", "INUSE")
    ]
    if status.state != "ONLINE":
        return "fault", f"{for_some(f'It is {status.state}:', failed)}. {see}, and `mountwright replace-disk`."
    if status.errors != "No known data errors":
        return "fault", f"It has lost data: {status.errors}. {see}."
    datasets.formatted(pool)
    for difference in pools.differences(pool, status):
        return "fault", f"It is not as the inventory has it: {difference}."
    if erring := failed + [f"{each.path} has had errors" for each in status.leaves if each.has_errors]:
        return "warning", f"{for_some('It is whole, but', erring)}. {see}."
    if status.scan.startswith("resilver in progress"):
        return "warning", f"It is copying onto a disk. {see}."
    if not status.groups:
        return "ok", "online, with no redundancy that ZFS knows of"
    return "ok", f"online, {' + '.join(status.groups)}"


def _scrub(name: str) -> Verdict:
    if name not in zfs.imported():
        return "unchecked", "The pool is not imported."
    if not systemd.active([timer := pools.scrub_timer(name)]):
        return "warning", f"No scrub is scheduled. Run site.yml, which starts {timer}."
    scan = zfs.status(name).scan
    if "in progress" in scan:
        return "ok", scan
    ended = re.search(r" errors on (.*)$", scan)
    last = time.mktime(time.strptime(ended[1])) if ended else int(zfs.datasets(name, "creation")[name]["creation"])
    if time.time() - last > _OVERDUE_DAYS * 86400:
        return "warning", f"No scrub has finished in {_OVERDUE_DAYS} days. Start one with `zpool scrub {name}`."
    return "ok", f"scheduled; {scan or 'the pool is new'}"


def _targets(targets: list[LustreTarget]) -> Verdict:
    recoveries = parameters.read("mdt.*.recovery_status", "obdfilter.*.recovery_status")
    states = {
        name.split(".")[1]: dict(re.findall(r"^(\w+): (.*)$", text, re.MULTILINE)) for name, text in recoveries.items()
    }
    verdicts: list[Verdict] = [("ok", for_some("running:", [target["name"] for target in targets]))]
    verdicts += filter(None, (_trouble(target, states.get(target["name"])) for target in targets))
    if others := sorted(states.keys() - {target["name"] for target in targets}):
        verdicts.append(("warning", f"{for_some('The inventory does not have', others)}, which runs here."))
    return worst(verdicts)


def _trouble(target: LustreTarget, recovery: dict[str, str] | None) -> Verdict | None:
    name, unit = target["name"], unit_of(target)
    is_up = registry.is_running() if target["role"] == "mgt" else recovery is not None
    if not (is_up and starter.mount_point(target)):
        return "fault", f"{name} does not run. See `journalctl -u {unit}`."
    if not systemd.is_enabled(unit):
        return "fault", f"{name} would not start after a reboot. Run site.yml."
    if not starter.enforces_quotas(target):
        return "fault", f"{name} enforces no quotas. Run site.yml."
    if recovery and recovery["status"] not in ("COMPLETE", "INACTIVE"):
        progress = f"{recovery.get('connected_clients', 'no')} clients are back"
        return "warning", f"{name} is in recovery ({recovery['status']}, {progress}), and takes no new mount."
    return None


def _health() -> Verdict:
    said = parameters.read("health_check").get("health_check")
    if said == "healthy":
        return "ok", said
    return "fault", f"Lustre says: {said or 'nothing, as it is not loaded'}. See `journalctl -k`."


def _spaces(targets: list[LustreTarget]) -> dict[str, capacity.Space]:
    """ZFS has no fixed number of inodes, so a metadata target runs out of bytes too."""
    found = parameters.read("osd-zfs.*.kbytesavail", "osd-zfs.*.kbytestotal")
    return {
        name: capacity.Space(*(1024 * int(found[f"osd-zfs.{name}.{key}"]) for key in ("kbytesavail", "kbytestotal")))
        for name in (target["name"] for target in targets)
        if f"osd-zfs.{name}.kbytestotal" in found
    }


def _space(targets: list[LustreTarget]) -> Verdict:
    if not (spaces := _spaces(targets)):
        return "unchecked", "No target runs."
    advice = "Remove files, or add a target; see docs/lustre.md."
    status, detail = worst(capacity.judge(name, space, advice) for name, space in spaces.items())
    if status == "ok":
        detail = ", ".join(f"{name} has {capacity.shown(each.free_bytes)} free" for name, each in spaces.items())
    return status, detail


def _if_managed(check: Callable[[], Verdict]) -> Verdict:
    return check() if registry.is_running() else ("unchecked", "The management service does not run.")


def _registry(system: LustreFileSystem) -> Verdict:
    planned, known = {each["name"] for each in system["targets"] if each["role"] != "mgt"}, set(registry.targets())
    if absent := sorted(planned - known):
        return "fault", f"{for_some('These have never started:', absent)}. Run site.yml on their servers."
    if departed := sorted(known - planned):
        return "fault", f"{for_some('Lustre waits for', departed)}, which the inventory lacks. See docs/lustre.md."
    return "ok", f"it has the {len(planned)} targets of the inventory"


def metrics(plan: HostPlan, clusters: ClustersForHosts) -> Iterator[Sample]:
    system = clusters["lustre"]["file_system"] if clusters["lustre"] else None
    own = plan["lustre"]["pools"] if plan["lustre"] else []
    if not system or not own:
        return
    with suppress(Fault):  # the checks tell of it
        for name, space in _spaces([target for pool in own for target in pool["targets"]]).items():
            yield "lustre_target_free_bytes", {"target": name}, space.free_bytes
            yield "lustre_target_size_bytes", {"target": name}, space.size_bytes
        for folder in system["folders"] if plan["name"] == system["mgs"] else ():
            yield from folder_checks.samples(folder)
