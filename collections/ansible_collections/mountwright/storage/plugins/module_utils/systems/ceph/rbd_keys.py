"""The keys to pools of block devices. Each host has its own for each pool, so that one can end alone."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable
from functools import partial
from typing import NamedTuple, TypedDict

from ...core.faults import Fault
from ...core.plan.ceph import CephCluster
from ...core.run import Run
from . import keys, sessions
from .admin import Admin
from .key_types import KeyType

_PREFIX = "client.mountwright-rbd."
_BLOCKED_SECONDS = 86400
"""Well beyond the hour for which a ticket outlives its key."""


class Request(TypedDict):
    key_type: KeyType
    pools: list[str]
    """Those to which the host has no key that works."""


class Key(NamedTuple):
    pool: str
    host: str

    @property
    def entity(self) -> str:
        return f"{_PREFIX}{self.pool}.{self.host}"


def data_pool(cluster: CephCluster, pool: str) -> str | None:
    """An image's header cannot be erasure-coded, so its data then has a pool of its own."""
    return f"{pool}.data" if cluster["data"]["erasure"] else None


def issued(ceph: Admin) -> dict[Key, str]:
    """Each with its secret."""
    found = keys.listed(ceph, _PREFIX)
    return {Key(*name.removeprefix(_PREFIX).partition(".")[::2]): each["key"] for name, each in found.items()}


def serve(run: Run, ceph: Admin, cluster: CephCluster, requests: dict[str, Request], made: Collection[str]) -> None:
    """The `survey` has a JSON text for each host, with its secrets by pool."""
    asked = [Key(pool, host) for host, request in requests.items() for pool in request["pools"]]
    if absent := sorted({key.pool for key in asked}.difference(made)):
        raise Fault(f"Ceph has no pool {', '.join(absent)} of ours. Run site.yml on Ceph's servers first.")
    secrets = issued(ceph)
    in_use = _sessions(ceph, [key for key in asked if key in secrets])

    def renew(key: Key) -> None:
        if key in secrets:
            ceph.tell("auth", "rm", key.entity)
        secrets[key] = keys.create(ceph, key.entity, _caps(cluster, key.pool), requests[key.host]["key_type"])

    # A new key ends the one on a wiped or lost disk, but would also end a mapping that still runs.
    for key in asked:
        if not in_use.get(key):
            run.do(f"make the key {key.entity}", partial(renew, key))
    run.result["survey"] = {
        host: json.dumps({pool: secrets.get(Key(pool, host), "") for pool in request["pools"]})
        for host, request in requests.items()
    }


def revoke_retired(run: Run, ceph: Admin, cluster: CephCluster) -> None:
    def end(key: Key, clients: list[str]) -> None:
        sessions.block(ceph, cluster, cluster["retired"][key.host])
        _revoke(ceph, key, clients)

    retired = [key for key in issued(ceph) if key.host in cluster["retired"]] if cluster["retired"] else []
    for key, clients in _sessions(ceph, retired).items():
        run.do(f"revoke the key {key.entity}, and end its sessions", partial(end, key, clients))


def revoke_unplanned(run: Run, ceph: Admin, cluster: CephCluster) -> None:
    planned = {Key(name, host) for name, pool in cluster["rbd"].items() for host in pool["clients"]}
    unplanned = [key for key in issued(ceph) if key not in planned and key.host not in cluster["retired"]]
    for key, clients in _sessions(ceph, unplanned).items():
        if clients:
            run.warn(
                f"{key.host} keeps its key to the pool {key.pool} while it uses an image, so that no job fails. Unmap "
                "that, and run again. To end the key at once, retire the host."
            )
        else:
            run.do(f"revoke the key {key.entity}", partial(_revoke, ceph, key, ()))


def _caps(cluster: CephCluster, pool: str) -> keys.Caps:
    osd = ", ".join(f"profile rbd pool={name}" for name in (pool, data_pool(cluster, pool)) if name)
    return {"mon": "profile rbd", "osd": osd, "mgr": f"profile rbd pool={pool}"}


def _sessions(ceph: Admin, wanted: list[Key]) -> dict[Key, list[str]]:
    """Each key with the addresses of the clients that are connected with it. Each talks to one of the monitors."""
    found: dict[str, list[str]] = {key.entity: [] for key in wanted}
    for monitor in ceph.ask("status")["quorum_names"] if wanted else ():
        # The program, since the relay cannot choose its monitor.
        for session in json.loads(ceph.execute("/usr/bin/ceph", "tell", f"mon.{monitor}", "sessions").text):
            if session["entity_name"] in found:
                addresses = session["addrs"]["addrvec"][:1]
                found[session["entity_name"]] += [f"{each['addr']}/{each['nonce']}" for each in addresses]
    return {key: found[key.entity] for key in wanted}


def _revoke(ceph: Admin, key: Key, clients: Iterable[str]) -> None:
    # The key goes last, so that a run that ends half way leaves what the next one finds.
    for client in clients:
        ceph.tell("osd", "blocklist", "add", client, str(_BLOCKED_SECONDS))
    ceph.tell("auth", "rm", key.entity)
