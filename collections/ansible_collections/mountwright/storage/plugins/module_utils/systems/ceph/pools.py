"""Pools with the plan's redundancy: making one, and raising that of those that exist."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Literal, TypedDict

from ...core.faults import raise_all
from ...core.plan.ceph import CephCluster, ErasureProfile, Redundancy
from ...core.run import Run
from . import notes
from .admin import Admin
from .notes import Contents

_ERASURE_CODED = 3


class Pool(Redundancy):
    name: str
    contents: Contents
    failure_domain: str


class _Listed(TypedDict):
    pool_name: str
    type: int
    size: int
    min_size: int
    crush_rule: int
    erasure_code_profile: str
    application_metadata: dict[str, object]


def keep(
    run: Run,
    ceph: Admin,
    cluster: CephCluster,
    name: str,
    application: Literal["cephfs", "rbd", "rgw"],
    holds: Contents,
) -> None:
    """Make the pool, or finish making it. Only `data` can be erasure-coded. `raise_redundancy` looks after it later."""
    wanted, noted, found = _wanted(cluster, holds), notes.require(ceph), _find(ceph, name)
    # The application is set last, so a pool without one is half made, and empty.
    if found and found["application_metadata"] and name in noted["pools"]:
        return

    def make() -> None:
        noted["pools"][name] = holds
        notes.save(ceph, noted)
        if found and found["application_metadata"]:
            return
        if not found:
            rule = _made_rule(ceph, wanted["erasure"], cluster["failure_domain"])
            kind = ["--pool_type=erasure", f"--erasure_code_profile={rule}"] if wanted["erasure"] else []
            # Without this, Ceph makes no pool whose name starts with a dot, and still reports success.
            reserved = ["--yes-i-really-mean-it"] if name.startswith(".") else []
            ceph.tell("osd", "pool", "create", name, *kind, f"--rule={rule}", *reserved)
        if not wanted["erasure"]:
            _set(ceph, name, "size", wanted["size"])
        elif application != "rgw":
            _set(ceph, name, "allow_ec_overwrites", "true")
        _set(ceph, name, "min_size", wanted["min_size"])
        ceph.tell("osd", "pool", "application", "enable", name, application)

    run.do(f"make the pool {name}", make)


def default_rule(run: Run, ceph: Admin, cluster: CephCluster) -> int | None:
    """For the pools that Ceph makes by itself. None in check mode, while it does not exist."""
    name = _rule_name(None, cluster["failure_domain"])
    if name not in (rules := _rule_numbers(ceph)):
        run.do(f"make the CRUSH rule {name}", partial(_made_rule, ceph, None, cluster["failure_domain"]))
        rules = _rule_numbers(ceph)
    return rules.get(name)


def ours(ceph: Admin) -> list[Pool]:
    """Those that we made, and those that the manager and the gateways made. An administrator's own are left out."""
    made = notes.require(ceph)["pools"]
    domains = {
        rule["rule_id"]: next((step["type"] for step in rule["steps"] if "type" in step), "")
        for rule in ceph.ask("osd", "crush", "rule", "dump")
    }
    return [
        Pool(
            name=each["pool_name"],
            contents=made.get(each["pool_name"], "metadata"),
            failure_domain=domains[each["crush_rule"]],
            size=each["size"],
            min_size=each["min_size"],
            erasure=_profile_of(ceph, each),
        )
        for each in _listed(ceph)
        if each["pool_name"] in made or {"mgr", "rgw"} & set(each["application_metadata"])
    ]


def objections(cluster: CephCluster, pools: list[Pool]) -> Iterator[str]:
    for pool in pools:
        name, wanted = pool["name"], _wanted(cluster, pool["contents"])
        if pool["erasure"] != wanted["erasure"]:
            yield (
                f"The pool {name} is {_layout(pool)}, and the inventory says {_layout(wanted)}. Ceph cannot change "
                "that in a pool that exists. Put it back in lab_ceph."
            )
        elif lower := [key for key in ("size", "min_size") if wanted[key] < pool[key]]:
            commands = " and ".join(f"`ceph osd pool set {name} {key} {wanted.get(key)}`" for key in lower)
            yield (
                f"The pool {name} has size {pool['size']} and min_size {pool['min_size']}, and the inventory would "
                f"lower its redundancy. Put it back in lab_ceph. If you mean it, first run {commands}."
            )
        elif pool["failure_domain"] != "osd" == cluster["failure_domain"]:
            yield (
                f"The pool {name} survives the loss of a {pool['failure_domain']}, and with the failure domain `osd` "
                "it would not. Put the servers or lab_ceph.failure_domain back."
            )


def raise_redundancy(run: Run, ceph: Admin, cluster: CephCluster, hosts: int, osds: int) -> None:
    """`hosts` and `osds` are those that can take data now. No step leaves a pool unable to take writes."""
    pools = ours(ceph)
    raise_all(objections(cluster, pools))
    domain = cluster["failure_domain"]
    for pool in pools:
        name, wanted = pool["name"], _wanted(cluster, pool["contents"])
        spreads, grows = pool["failure_domain"] == "osd" != domain, wanted["size"] > pool["size"]
        if (spreads or grows) and (hosts if domain == "host" else osds) < wanted["size"]:
            run.warn(f"The pool {name} stays as it is until {wanted['size']} {domain}s can take data. Then run again.")
            continue
        if spreads:
            run.do(f"spread the pool {name} over hosts", partial(_spread, ceph, pool))
        if grows:
            run.do(f"keep {wanted['size']} copies in the pool {name}", partial(_grow, ceph, pool, wanted["size"]))
        if wanted["min_size"] <= pool["min_size"]:
            continue
        if wanted["min_size"] > pool["size"] or _lacks_copies(ceph):
            run.warn(
                f"The pool {name} keeps min_size {pool['min_size']} until Ceph has made its copies. Run again then."
            )
        else:
            change = f"set min_size {wanted['min_size']} in the pool {name}"
            run.do(change, partial(_set, ceph, name, "min_size", wanted["min_size"]))


def _wanted(cluster: CephCluster, holds: Contents) -> Redundancy:
    return cluster["data"] if holds == "data" else cluster["replicated"]


def _layout(redundancy: Redundancy) -> str:
    erasure = redundancy["erasure"]
    return f"erasure-coded as {erasure['data']}+{erasure['parity']}" if erasure else "replicated"


def _listed(ceph: Admin) -> list[_Listed]:
    listed: list[_Listed] = ceph.ask("osd", "pool", "ls", "detail")
    return listed


def _find(ceph: Admin, name: str) -> _Listed | None:
    return next((each for each in _listed(ceph) if each["pool_name"] == name), None)


def _profile_of(ceph: Admin, pool: _Listed) -> ErasureProfile | None:
    if pool["type"] != _ERASURE_CODED:
        return None
    profile = ceph.ask("osd", "erasure-code-profile", "get", pool["erasure_code_profile"])
    return ErasureProfile(data=int(profile["k"]), parity=int(profile["m"]))


def _rule_numbers(ceph: Admin) -> dict[str, int]:
    return {rule["rule_name"]: rule["rule_id"] for rule in ceph.ask("osd", "crush", "rule", "dump")}


def _rule_name(erasure: ErasureProfile | None, domain: str) -> str:
    return f"mountwright-{domain}" + (f"-{erasure['data']}-{erasure['parity']}" if erasure else "")


def _made_rule(ceph: Admin, erasure: ErasureProfile | None, domain: str) -> str:
    """An erasure profile has the name of its rule."""
    name = _rule_name(erasure, domain)
    if name in _rule_numbers(ceph):
        return name
    if erasure:
        profile = [f"k={erasure['data']}", f"m={erasure['parity']}", f"crush-failure-domain={domain}"]
        ceph.tell("osd", "erasure-code-profile", "set", name, *profile)
        ceph.tell("osd", "crush", "rule", "create-erasure", name, name)
    else:
        ceph.tell("osd", "crush", "rule", "create-replicated", name, "default", domain)
    return name


def _set(ceph: Admin, pool: str, key: str, value: object) -> None:
    consent = ["--yes-i-really-mean-it"] if (key, value) == ("size", 1) else []
    ceph.tell("osd", "pool", "set", pool, key, str(value), *consent)


def _spread(ceph: Admin, pool: Pool) -> None:
    _set(ceph, pool["name"], "crush_rule", _made_rule(ceph, pool["erasure"], "host"))


def _grow(ceph: Admin, pool: Pool, size: int) -> None:
    """With a new size, Ceph also sets the default min_size, which the copies that exist may not reach."""
    _set(ceph, pool["name"], "size", size)
    _set(ceph, pool["name"], "min_size", pool["min_size"])


def _lacks_copies(ceph: Admin) -> bool:
    states = [each["state_name"] for each in ceph.ask("status")["pgmap"].get("pgs_by_state", ())]
    return any("undersized" in state or "degraded" in state for state in states)
