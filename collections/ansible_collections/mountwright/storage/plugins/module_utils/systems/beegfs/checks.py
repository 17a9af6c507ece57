"""What `verify` and `status` look at."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from socket import create_connection

from ...core.faults import Fault
from ...core.files import read
from ...core.plan.beegfs import BeegfsCluster, BeegfsNode
from ...core.plan.hosts import HostPlan
from ...core.plan.shares import BeegfsMount
from ...core.verdicts import Check, Verdict
from ...host import systemd, tls
from ...host.mount_table import mounted_at
from ...shares import use_checks
from . import database, kernel_module, layout, mounts, releases, tool, upkeep
from .places import CERTIFICATE, CLIENT_CONFIG, DATABASE, KEY, ROOT, certified_names, nodes_on
from .services import COPIES, MANAGEMENT

PENDING: Verdict = "warning", "Pending: BeeGFS admits no more clients until it has a licence."
_LEAST_FREE_INODES = 10_000
_EXPIRY_WARNING_DAYS = 30


def of_server(cluster: BeegfsCluster, host: str) -> Iterator[Check]:
    is_manager = host == cluster["management"]["host"]
    units = [f"{node['service']}.service" for node in nodes_on(cluster, host)]
    if is_manager:
        units.insert(0, MANAGEMENT)
    for unit in units:
        yield "beegfs", unit.removesuffix(".service"), partial(service, unit)
    if units:
        yield "beegfs", "version", partial(releases.check, cluster["version"], units)
    if is_manager:
        yield "beegfs", "targets", partial(targets, cluster)
        yield "beegfs", "addresses", partial(addresses, cluster)
        yield "beegfs", "licence", partial(licence, cluster)
        yield "beegfs", "copies", partial(copies, cluster)
        if cluster["clients"] and any(folder["stripe"] for folder in cluster["folders"]):
            yield "beegfs", "stripes", partial(stripes, cluster)
        if cluster["tls"]:
            yield "beegfs", "certificate", partial(certificate, cluster)


def of_client(cluster: BeegfsCluster, plan: HostPlan, users: list[str] | None) -> Iterator[Check]:
    """Without `users`, shares are not written to."""
    shares = [mount for mount in plan["mounts"] if mount["type"] == "beegfs"]
    if shares and shares[0]["pending"] and not CLIENT_CONFIG.exists():
        yield from (("mount", share["path"], lambda: PENDING) for share in shares)
        return
    silent: list[str] = []
    for share in shares:
        yield "mount", share["path"], partial(_share, share, silent)
        if users is not None and not silent and mounted_at(share["path"]):
            yield "use", share["path"], partial(use_checks.use, share, users)
    if shares:
        yield "beegfs", "module", kernel_module.check
    if shares and plan["name"] not in cluster["servers"]:
        yield "beegfs", "version", partial(releases.check, cluster["version"], [])
    if shares and not silent:
        yield "beegfs", "transport", partial(_transport, cluster)


def _share(share: BeegfsMount, silent: list[str]) -> Verdict:
    if silent:
        return "fault", f"{share['path']} was not tried, because BeeGFS does not answer."
    try:
        return mounts.share_check(share)
    except Fault as fault:
        silent.append(share["path"])
        return "fault", f"{str(fault).rstrip('.')}. Check BeeGFS's servers, and see `journalctl -k`."


def _transport(cluster: BeegfsCluster) -> Verdict:
    if not mounted_at(ROOT):
        return "fault", "BeeGFS is not mounted. Run site.yml."
    if not re.search(r"^tuneUseGlobalFileLocks = (1|true)", mounts.live("config"), re.MULTILINE):
        return "fault", "Locks on this mount do not reach other hosts. Run site.yml."
    return mounts.transport(cluster)


def protocol_in_use() -> str | None:
    """TCP if any of this client's connections is."""
    used = {each for node in mounts.connections(mounts.live("meta_nodes", "storage_nodes")).values() for each in node}
    return next((protocol.lower() for protocol in ("TCP", "RDMA") if protocol in used), None)


def service(unit: str) -> Verdict:
    if not systemd.active([unit]):
        return "fault", f"{unit} is not running. See `journalctl -u {unit}`, or run site.yml."
    if not systemd.is_enabled(unit):
        return "fault", f"{unit} would not start after a reboot. Run site.yml."
    return "ok", "running"


def _answers(node: BeegfsNode) -> bool:
    try:
        create_connection((node["address"], node["port"]), 10).close()
    except OSError:
        return False
    return True


def targets(cluster: BeegfsCluster) -> Verdict:
    known = tool.targets(cluster)
    planned: set[tool.Key] = {(node["role"], each["id"]) for node in cluster["nodes"] for each in node["targets"]}
    # The management service takes minutes to call a dead server offline.
    with ThreadPoolExecutor(32) as pool:
        silent = [node for node, answers in zip(cluster["nodes"], pool.map(_answers, cluster["nodes"])) if not answers]
    wrong = [f"{node['service']} on {node['host']} does not answer" for node in silent]
    wrong += [f"{role} target {number} is not registered" for role, number in planned - known.keys()]
    wrong += [f"{known[key]} is not in the inventory" for key in known.keys() - planned]
    wrong += [f"{target} is {target.state}" for target in known.values() if target.state]
    if wrong:
        return "fault", f"{'; '.join(wrong[:6])}."
    if full := [str(each) for each in known.values() if (each.free_inodes or 0) < _LEAST_FREE_INODES]:
        return "warning", f"All {len(known)} are online, and few inodes are left on {', '.join(full)}."
    free = sum(each.free_bytes or 0 for each in known.values() if each.role == "storage")
    return "ok", f"all {len(known)} online, {free / 10**9:,.1f} GB free"


def addresses(cluster: BeegfsCluster) -> Verdict:
    offered = {tool.identity(row): row["nics"] for row in tool.ask(cluster, "node", "list", "--with-nics")}
    for node in cluster["nodes"]:
        nics, name = str(offered.get((node["role"], node["id"]), "")), f"{node['service']} on {node['host']}"
        if set(re.findall(r"\((\S+):\d+\)", nics)) != {node["address"]}:
            return "fault", f"{name} advertises {nics or 'nothing'}, and not {node['address']} alone. Run site.yml."
        if cluster["transport"] == "rdma" and "rdma" not in nics.lower():
            said = f"{name} offers no RDMA. See `rdma link`, and restart it."
            return "warning" if cluster["fallback"] else "fault", said
    return "ok", f"on {cluster['network']} alone"


def licence(cluster: BeegfsCluster) -> Verdict:
    if not (reason := tool.why_unlicensed(cluster)):
        return "ok", "valid"
    if cluster["licence"]:
        return "fault", f"BeeGFS does not accept the licence: {reason}."
    return "warning", upkeep.unlicensed(cluster)


def copies(cluster: BeegfsCluster) -> Verdict:
    newest = database.newest_copy(cluster["copies"])
    if not newest or not database.has_current_copy(DATABASE, cluster["copies"]):
        return "fault", f"{cluster['copies']} has no copy of the database with all its targets. Run site.yml."
    if not systemd.active([f"{COPIES}.timer"]) or time.time() - newest.stat().st_mtime > 3 * 86400:
        return "warning", f"The daily copy has stopped. See `systemctl status {COPIES}`."
    return "ok", newest.name


def stripes(cluster: BeegfsCluster) -> Verdict:
    if wrong := layout.wrong_patterns(cluster, []):
        return "fault", f"These folders lack the planned stripe pattern: {', '.join(wrong)}. Run site.yml."
    return "ok", "as planned"


def certificate(cluster: BeegfsCluster) -> Verdict:
    days = tls.days_left(read(CERTIFICATE), read(KEY), read(CERTIFICATE), certified_names(cluster))
    if days > _EXPIRY_WARNING_DAYS:
        return "ok", f"{days} days left"
    return "warning", f"{days} days left. Run site.yml, which renews it."
