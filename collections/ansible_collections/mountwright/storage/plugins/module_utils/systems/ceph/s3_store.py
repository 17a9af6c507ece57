"""Ceph's object store, from one monitor's host: first the gateways, and then users, buckets and rights."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from typing import TypedDict

from ...core.commands import wait_until
from ...core.faults import Fault, raise_all
from ...core.plan.ceph import CephCluster
from ...core.plan.ceph_s3 import LAB_AUTHORITY_MARK, CephS3
from ...core.run import Run
from ...core.wording import some, to_leave
from ...s3 import buckets
from . import admin, gateway_api, gateways, notes, s3_policies, s3_users, services
from .admin import Admin
from .gateway_api import Api
from .gateways import AUTHORITY_KEY, Offer
from .s3_buckets import GatewayBuckets


class Sealed(TypedDict):
    pem: str
    keys: dict[str, str]


def converge(
    run: Run, cluster: CephCluster, authority: str, secrets: str, leave_behind: list[str], seconds: int
) -> None:
    s3 = cluster["s3"]
    sealed: Sealed = json.loads(secrets)
    if run.check_mode and not admin.can_connect():
        _from_nothing(run, s3)
        return
    with admin.connect() as ceph:
        notes.require(ceph)
        if not s3:
            _remove(run, ceph, leave_behind)
            return
        if not s3["certificates"] and not authority:
            _require_no_older_authority(ceph)
            if not run.check_mode:
                run.result["lacks"] = ["authority"]
                return
        offline = gateways.converge(run, ceph, cluster, s3, Offer(authority, sealed["pem"]), seconds)
        servers = gateways.servers_of(s3, authority)
        if run.check_mode and run.changes and len(gateways.complaints(servers)) == len(servers):
            _from_nothing(run, s3)
            return
        awaited = {host: server for host, server in servers.items() if host not in offline}
        addresses = [server.address for server in awaited.values()]
        recall = None if run.check_mode else partial(services.recall_offline_hosts, ceph, addresses)
        # One is enough here, so that a host that is down keeps no leaver's key alive.
        api = gateway_api.as_owner(run, ceph, gateways.await_answers(servers, 1, seconds, recall)[0])
        if not api:
            _from_nothing(run, s3)
            return
        before = len(run.changes)
        keep_contents(run, api, s3, sealed["keys"], leave_behind)
        if not run.check_mode:
            if run.changes[before:] and not wait_until(lambda: not differences(api, s3, sealed["keys"]), 20, pause=2):
                raise Fault(f"Ceph did not keep these changes: {some(differences(api, s3, sealed['keys']))}.")
            gateways.await_answers(awaited, len(awaited), seconds, recall)


def keep_contents(run: Run, api: Api, s3: CephS3, keys: Mapping[str, str], leave_behind: Collection[str]) -> list[str]:
    """Returns our buckets that are not in the inventory."""
    store, users = GatewayBuckets(api), s3_users.read_all(api)
    # Users first, so that no fault of a bucket keeps a leaver's key alive.
    s3_users.remove_leavers(run, api, users, s3["users"])
    policies = {name: s3_policies.read(api, name) for name in store.names()}
    foreign = s3["buckets"].keys() & set(api.ask("bucket", {})) - policies.keys()
    raise_all(
        [
            *s3_users.conflicts(users, s3["users"]),
            *(f"Bucket {name} was not made by Mountwright. Use another name in {store.setting}." for name in foreign),
            *_stranded_buckets(store, policies, [*s3["buckets"], *leave_behind]),
        ]
    )
    s3_users.converge(run, api, users, s3["users"], keys)
    # Rights before expiry, whose refusal must not keep a user in a bucket that they have lost.
    for name, policy in policies.items():
        s3_policies.converge(run, api, name, policy, s3["users"])
    others = buckets.converge(run, store, s3["buckets"])
    for name in sorted(s3["buckets"].keys() - policies.keys()):
        s3_policies.converge(run, api, name, [], s3["users"])
    return others


def stranded(ceph: Admin, s3: CephS3 | None, leave_behind: Collection[str]) -> Iterator[str]:
    """What the plan would put out of reach. It changes nothing, and raises a fault if no gateway answers."""
    if not gateways.live_spec(ceph):
        return
    if not s3:
        yield from _stranded_store(leave_behind)
        return
    servers = gateways.servers_of(s3, gateways.stored(ceph, AUTHORITY_KEY))
    if api := gateway_api.as_owner(Run(check_mode=True), ceph, gateways.await_answers(servers, 1, 0)[0]):
        store, kept = GatewayBuckets(api), [*s3["buckets"], *leave_behind]
        policies = {name: s3_policies.read(api, name) for name in store.names() if name not in kept}
        yield from _stranded_buckets(store, policies, kept)


def _stranded_buckets(
    store: GatewayBuckets, policies: Mapping[str, list[s3_policies.Statement]], kept: Collection[str]
) -> Iterator[str]:
    granted = {name: names for name, policy in policies.items() if (names := s3_policies.granted(policy))}
    return buckets.stranded(store, granted, kept)


def _stranded_store(leave_behind: Collection[str]) -> Iterator[str]:
    if "s3" not in leave_behind:
        yield f"Ceph runs S3 gateways, and lab_ceph has no `s3`. Put it back. {to_leave('s3')}"


def differences(api: Api, s3: CephS3, keys: Mapping[str, str]) -> list[str]:
    keep_contents(trial := Run(check_mode=True), api, s3, keys, ())
    return trial.changes


def _from_nothing(run: Run, s3: CephS3 | None) -> None:
    for change in buckets.changes_from_nothing(s3, "a gateway") if s3 else ():
        run.report([change])


def _require_no_older_authority(ceph: Admin) -> None:
    if gateways.stored(ceph, AUTHORITY_KEY).startswith(LAB_AUTHORITY_MARK):
        raise Fault(
            "The inventory's .mountwright folder lacks the CA that the S3 gateways' clients trust, so no new one is "
            f"made. Restore the folder from a backup. If it is lost, run `ceph config-key rm {AUTHORITY_KEY}`, and "
            "then site.yml on the whole lab."
        )


def _remove(run: Run, ceph: Admin, leave_behind: Collection[str]) -> None:
    if gateways.live_spec(ceph):
        raise_all(_stranded_store(leave_behind))
        gateways.remove(run, ceph)
