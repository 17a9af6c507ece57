"""The S3 gateways: their pools, their certificate, and the spec from which cephadm runs them."""

from __future__ import annotations

import errno
import json
import re
import ssl
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import NamedTuple, TypedDict

from ...core.commands import wait_until
from ...core.faults import Fault
from ...core.plan.ceph import CephCluster
from ...core.plan.ceph_s3 import CephS3, certified_names
from ...core.run import Run
from ...host import tls
from ...s3.certificates import RENEWAL_DAYS
from ...s3.http import Server
from . import pools, services
from .admin import Admin

SERVICE = "rgw.lab"
AUTHORITY_KEY = "mountwright/s3-authority"
"""Holds the CA, by which the monitors' hosts check the gateways."""
_CERTIFICATE_KEY = f"rgw/cert/{SERVICE}"
_DATA_POOL = "default.rgw.buckets.data"
# A gateway would make them by itself, with Ceph's defaults, and some not before the first upload.
_OTHER_POOLS = (
    ".rgw.root",
    *(f"default.rgw.{each}" for each in ("control", "meta", "log", "buckets.index", "buckets.non-ec")),
)
_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----", re.DOTALL)


class Offer(NamedTuple):
    """From the controller. The lab's CA offers a new certificate in every run, or none if its key is not there."""

    authority: str
    pem: str
    """The certificate's chain, and its key."""


class _Frontend(TypedDict, total=False):
    ssl: bool
    rgw_frontend_port: int
    rgw_frontend_ssl_certificate: str
    ssl_cert: str
    ssl_key: str


class _Placement(TypedDict, total=False):
    label: str


class Spec(TypedDict, total=False):
    service_type: str
    service_id: str
    service_name: str
    placement: _Placement
    networks: list[str]
    spec: _Frontend


def live_spec(ceph: Admin) -> Spec | None:
    # Without a service, the answer is a sentence.
    text = ceph.execute("ceph", "orch", "ls", "--export").text
    specs: list[Spec] = json.loads(text) if text.startswith("[") else []
    return next((spec for spec in specs if spec["service_name"] == SERVICE), None)


def stored(ceph: Admin, key: str) -> str:
    found = ceph.execute("ceph", "config-key", "get", key, seconds=30, check=False)
    if found.code not in (0, errno.ENOENT):
        raise Fault(f"Ceph did not give its key {key}: {found.errors}")
    return "" if found.code else found.text


def servers_of(s3: CephS3, authority: str) -> dict[str, Server]:
    return {host: Server(address, s3["name"], s3["port"], authority) for host, address in s3["gateways"].items()}


def complaint_of(server: Server) -> str | None:
    try:
        status = server.get("/", seconds=15).status
    except Fault as fault:
        return f"does not answer ({fault})"
    return None if status == 200 else f"answers with status {status}"


def complaints(servers: dict[str, Server]) -> dict[str, str]:
    with ThreadPoolExecutor(32) as pool:
        return {host: said for host, said in zip(servers, pool.map(complaint_of, servers.values())) if said}


def converge(run: Run, ceph: Admin, cluster: CephCluster, s3: CephS3, offer: Offer, seconds: int) -> list[str]:
    """Returns the gateways' hosts that cephadm cannot reach."""
    live = live_spec(ceph)
    pem = _pem_to_serve(run, s3, offer, _pem_of(live))
    for name in _OTHER_POOLS:
        pools.keep(run, ceph, cluster, name, "rgw", "metadata")
    pools.keep(run, ceph, cluster, _DATA_POOL, "rgw", "data")
    if stored(ceph, AUTHORITY_KEY) != offer.authority:
        run.do("note the gateways' CA", partial(_store, ceph, AUTHORITY_KEY, offer.authority))
    # cephadm copies it there from the spec, but Ceph 18 does so only after it has started the gateways.
    if _certificates(stored(ceph, _CERTIFICATE_KEY)) != _certificates(pem) or not pem:
        run.do("give the gateways a new certificate", partial(_store, ceph, _CERTIFICATE_KEY, pem))
    wanted = Spec(
        service_type="rgw",
        service_id=SERVICE.partition(".")[2],
        placement={"label": "rgw"},
        networks=[cluster["subnet"]],
        spec={"ssl": True, "rgw_frontend_port": s3["port"], "rgw_frontend_ssl_certificate": pem},
    )
    if not live or _meaning(live) != _meaning(wanted):
        change = f"have cephadm run the S3 gateways at port {s3['port']}"
        run.do(change, partial(_tell_secret, ceph, ("orch", "apply"), json.dumps(wanted)))
    if not run.check_mode:
        services.recall_offline_hosts(ceph, s3["gateways"].values())
    hosts = {host["addr"]: host for host in ceph.ask("orch", "host", "ls")}
    offline = [host for host, address in s3["gateways"].items() if address not in hosts or hosts[address]["status"]]
    # One at a time, so that clients always find another.
    for host, server in servers_of(s3, offer.authority).items() if live and pem else ():
        if host not in offline and _served(server) not in (None, _leaf(pem)):
            restart = partial(_restart, ceph, hosts[server.address]["hostname"], server, pem, seconds)
            run.do(f"restart the gateway on {host}, for its new certificate", restart)
    if offline and not run.check_mode:
        run.warn(f"cephadm does not manage {', '.join(offline)} at present, so the gateway there is not waited for.")
    return offline


def remove(run: Run, ceph: Admin) -> None:
    run.do("stop the S3 gateways; their pools, buckets and users stay", partial(ceph.tell, "orch", "rm", SERVICE))


def await_answers(
    servers: dict[str, Server], needed: int, seconds: int, meanwhile: Callable[[], None] | None = None
) -> list[Server]:
    """Those that answer, once there are enough."""
    wrong: list[dict[str, str]] = []

    def are_enough() -> bool:
        wrong.append(complaints(servers))
        if len(servers) - len(wrong[-1]) >= needed:
            return True
        if meanwhile:
            meanwhile()
        return False

    if not wait_until(are_enough, seconds, pause=5):
        said = "; ".join(f"{host} {complaint}" for host, complaint in wrong[-1].items())
        raise Fault(f"After {seconds} s, the S3 gateway on {said}. See `ceph orch ps` and `ceph log last cephadm`.")
    return [server for host, server in servers.items() if host not in wrong[-1]]


def _pem_to_serve(run: Run, s3: CephS3, offer: Offer, held: str) -> str:
    """Empty in check mode, while the lab's CA is yet to be made."""
    days_left = partial(tls.days_left, key="", authority=offer.authority, names=certified_names(s3))
    if not s3["certificates"]:
        if run.check_mode and not offer.authority:
            return ""
        with suppress(Fault):
            if days_left(held) > RENEWAL_DAYS or not offer.pem:
                return held
        if not offer.pem:
            raise Fault("The gateways need a certificate, and the inventory's .mountwright folder lacks the CA's key.")
    try:
        days_left(offer.pem)
    except Fault as fault:
        fix = f"It must be in date, hold {', '.join(certified_names(s3))}, and lead to ca.crt."
        raise Fault(f"The gateways' certificate is not installed: {fault}. {fix}") from None
    return offer.pem


def _pem_of(spec: Spec | None) -> str:
    """Releases after 20 split it into two fields."""
    frontend = spec.get("spec", {}) if spec else {}
    halves = f"{frontend.get('ssl_cert', '')}\n{frontend.get('ssl_key', '')}"
    return frontend.get("rgw_frontend_ssl_certificate") or halves


def _certificates(pem: str) -> list[bytes]:
    return [ssl.PEM_cert_to_DER_cert(each) for each in _CERTIFICATE.findall(pem)]


def _leaf(pem: str) -> bytes:
    return _certificates(pem)[0]


def _meaning(spec: Spec) -> tuple[object, ...]:
    port = spec.get("spec", {}).get("rgw_frontend_port")
    return spec.get("placement"), spec.get("networks"), port, _certificates(_pem_of(spec))


def _store(ceph: Admin, key: str, text: str) -> None:
    if text:
        _tell_secret(ceph, ("config-key", "set", key), text)
    else:
        ceph.tell("config-key", "rm", key)


def _tell_secret(ceph: Admin, words: tuple[str, ...], stdin: str) -> None:
    """cephadm may quote a spec that it refuses."""
    output = ceph.execute("ceph", *words, stdin=stdin, check=False)
    if output.code:
        said = output.errors.partition("-----BEGIN")[0]
        raise Fault(f"`ceph {' '.join(words)}` failed: {' '.join(said.split())}")


def _served(server: Server) -> bytes | None:
    with suppress(Fault):
        return server.certificate()
    return None


def _daemons_on(ceph: Admin, hostname: str) -> Iterator[str]:
    for daemon in ceph.ask("orch", "ps", f"--service_name={SERVICE}"):
        if daemon["hostname"] == hostname:
            yield f"rgw.{daemon['daemon_id']}"


def _restart(ceph: Admin, hostname: str, server: Server, pem: str, seconds: int) -> None:
    for daemon in _daemons_on(ceph, hostname):
        words = ("orch", "daemon", "restart", daemon)
        if (tried := ceph.execute("ceph", *words, check=False)).code:
            # Ceph 20 wants that flag for the only gateway that it knows to run, and Ceph 18 does not have it.
            ceph.tell(*words, *(["--force"] if "--force" in tried.errors else []))
    if not wait_until(lambda: _served(server) == _leaf(pem) and not complaint_of(server), seconds, pause=5):
        raise Fault(
            f"After {seconds} s, the gateway on {hostname} does not serve the new certificate, so no other was "
            "restarted. See `ceph orch ps` and `ceph log last cephadm`."
        )
