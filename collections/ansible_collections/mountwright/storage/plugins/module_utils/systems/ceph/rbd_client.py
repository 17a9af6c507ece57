"""A client's keys to pools of block devices. It maps no image: that is for whoever uses one."""

from __future__ import annotations

import errno
import json
from contextlib import suppress
from pathlib import Path

from ...core.commands import Output, execute
from ...core.faults import Fault, TimedOut
from ...core.files import Opaque, OwnedFiles, keep_opaque, read
from ...core.plan.absent import Absent
from ...core.plan.ceph import CephCluster
from ...core.plan.ceph_rbd import pools_of
from ...core.run import Run
from ...host import packages
from . import key_types
from .places import MONITOR_PORT
from .rbd_keys import Key, Request

FOLDER = Path("/etc/mountwright/rbd")
_ROLE = "ceph_rbd"


def is_installed() -> bool:
    return any(FOLDER.glob("*.conf"))


def converge(
    run: Run, cluster: CephCluster, host: str, names: list[str], staged: bool, grant: str = "", problem: str = ""
) -> None:
    """First without a `grant`. If that returns a `Request` as its `survey`, once more with the answer to it."""
    if grant:
        for pool, secret in json.loads(grant).items():
            keep_opaque(run, _secret_file(pool), Opaque(secret.encode()))
            images_seen(Key(pool, host))
        return
    if problem:
        raise Fault(f"This host got no key to its pools of block devices. {problem}")
    packages.converge(run, names, start_services=False)
    if staged:  # an image must hold no key
        return
    for pool in pools_of(host, cluster["rbd"]):
        OwnedFiles(run, _ROLE).write(_settings_file(pool), _settings(cluster, pool))
    if lacking := [pool for pool in pools_of(host, cluster["rbd"]) if not _has_key(run, Key(pool, host))]:
        run.result["survey"] = Request(key_type=key_types.best_here(), pools=lacking)
        if run.check_mode:
            run.report([f"write {_secret_file(pool)}" for pool in lacking])


def forget_others(run: Run, cluster: CephCluster | Absent, host: str) -> None:
    """An image that is mapped goes on, since the kernel holds its key."""
    files, planned = OwnedFiles(run, _ROLE), pools_of(host, cluster["rbd"]) if cluster else {}
    for path in files.within(FOLDER, "*.conf"):
        if path.stem not in planned:
            keep_opaque(run, _secret_file(path.stem), None)
            files.remove(path)


def images_seen(key: Key) -> list[str]:
    if not _secret_file(key.pool).exists():
        raise Fault(f"This host has no key to the pool {key.pool}. Run site.yml.")
    if (listed := _list(key)).code:
        raise Fault(f"This host cannot list the pool {key.pool}: {listed.complaint} Run site.yml, and see `status`.")
    images: list[str] = json.loads(listed.text)
    return images


def _settings_file(pool: str) -> Path:
    return FOLDER / f"{pool}.conf"


def _secret_file(pool: str) -> Path:
    return FOLDER / f"{pool}.key"


def _settings(cluster: CephCluster, pool: str) -> str:
    addresses = (cluster["servers"][name]["address"] for name in cluster["monitors"])
    monitors = " ".join(f"[v2:{address}:{MONITOR_PORT}]" for address in addresses)
    settings = {
        "mon_host": monitors,
        "keyfile": _secret_file(pool),
        "keyring": "/dev/null",
        "rbd_default_pool": pool,
        "rbd_default_map_options": "ms_mode=prefer-crc",
    }
    return "[global]\n" + "".join(f"{name} = {value}\n" for name, value in settings.items())


def _list(key: Key) -> Output:
    options = [f"--conf={_settings_file(key.pool)}", f"--name={key.entity}", "--client-mount-timeout=30"]
    return execute("rbd", *options, "ls", "--format=json", f"--pool={key.pool}", seconds=45, check=False)


def _has_key(run: Run, key: Key) -> bool:
    """Only a refusal counts against a key. Any other failure is the cluster's, and `verify` tells of it."""
    secret = read(_secret_file(key.pool))
    with suppress(TimedOut):
        if not key_types.works_here(secret) or _list(key).code in (errno.EPERM, errno.EACCES):
            return False
    keep_opaque(run, _secret_file(key.pool), Opaque(secret.encode()))
    return True
