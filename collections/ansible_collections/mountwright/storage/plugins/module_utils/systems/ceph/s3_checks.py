"""The checks and metrics of Ceph's object store."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from ...core.faults import Fault
from ...core.plan.ceph import CephCluster
from ...core.plan.ceph_s3 import OWNER, CephS3
from ...core.run import Run
from ...core.system import Sample
from ...core.verdicts import Check, Verdict
from ...core.wording import some
from ...s3 import buckets, client
from ...s3.certificates import how_to_renew, judge_days
from ...s3.http import Server
from . import admin, gateway_api, gateways, s3_store
from .admin import Admin


def of_client(cluster: CephCluster, host: str) -> Iterator[Check]:
    if (s3 := cluster["s3"]) and host in s3["clients"]:
        yield "ceph", "S3 endpoint", partial(client.check, s3["clients"][host], gateways.complaint_of)


def of_cluster(ceph: Admin, cluster: CephCluster) -> Iterator[Check]:
    if s3 := cluster["s3"]:
        yield "ceph", "gateways", partial(_gateways, ceph, s3)
        yield "ceph", "certificate", partial(_certificate, ceph, s3)


def of_contents(ceph: Admin, cluster: CephCluster) -> Iterator[Check]:
    """For `verify` alone, since it takes some requests for each bucket and user."""
    if s3 := cluster["s3"]:
        yield "ceph", "buckets", partial(_contents, ceph, s3)


def samples(cluster: CephCluster) -> Iterator[Sample]:
    if not (s3 := cluster["s3"]):
        return
    with admin.connect() as ceph:
        yield "certificate_days_left", {"service": "Ceph S3"}, min(_days_left(_servers(ceph, s3)), default=0)
        if limits := {name: limit for name, bucket in s3["buckets"].items() if (limit := bucket["quota_bytes"])}:
            stats = json.loads(ceph.execute("radosgw-admin", "bucket", "stats", f"--uid={OWNER}", seconds=30).text)
            used = {each["bucket"]: each["usage"].get("rgw.main", {}).get("size_actual", 0) for each in stats}
            for name, limit in limits.items():
                labels = {"share": f"bucket {name}", "user": ""}
                yield "quota_used_bytes", labels, used.get(name, 0)
                yield "quota_limit_bytes", labels, limit


def _servers(ceph: Admin, s3: CephS3) -> dict[str, Server]:
    return gateways.servers_of(s3, gateways.stored(ceph, gateways.AUTHORITY_KEY))


def _gateways(ceph: Admin, s3: CephS3) -> Verdict:
    wrong, count = gateways.complaints(_servers(ceph, s3)), len(s3["gateways"])
    if not wrong:
        return "ok", f"{count} of {count} answer over TLS"
    goes_on = "Clients go on through the others." if len(wrong) < count else "See `ceph orch ps`, or run site.yml."
    return "fault", f"{some(f'{host} {said}' for host, said in wrong.items())}. {goes_on}"


def _days_left(servers: dict[str, Server]) -> Iterator[int]:
    """Of each gateway whose certificate a client takes."""
    for server in servers.values():
        with suppress(Fault):
            yield server.days_left()


def _certificate(ceph: Admin, s3: CephS3) -> Verdict:
    is_given = bool(s3["certificates"])
    if not (days := list(_days_left(_servers(ceph, s3)))):
        return "fault", f"No gateway shows one that clients take. If it has expired: {how_to_renew(is_given)}"
    return judge_days(min(days), is_given)


def _contents(ceph: Admin, s3: CephS3) -> Verdict:
    trial = Run(check_mode=True)
    api = gateway_api.as_owner(trial, ceph, gateways.await_answers(_servers(ceph, s3), 1, 0)[0])
    others = s3_store.keep_contents(trial, api, s3, {}, ()) if api else []
    return buckets.judge(s3, trial.changes, others)
