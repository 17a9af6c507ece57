"""The program that a target's unit runs. It fails until all is as planned, and systemd then tries again."""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path

from ...core.commands import execute, wait_until
from ...core.faults import Fault
from ...core.files import read
from ...core.plan.lustre import LustreTarget, Pool
from ...host.mount_table import mounts
from . import datasets, lnet, parameters, pools, zfs
from .installation import LNET_UNIT
from .places import POOLS

_DISK_SECONDS = 90


def config_of(pool: str) -> Path:
    return POOLS / f"{pool}.json"


def configured() -> list[Pool]:
    """As the last run left them. Each file begins with our marker line."""
    return [json.loads(read(path).partition("\n")[2]) for path in sorted(POOLS.glob("*.json"))]


def mount_point(target: LustreTarget) -> str | None:
    """Where it runs, if it does."""
    return next((each.path for each in mounts() if (each.kind, each.source) == ("lustre", target["dataset"])), None)


def _quota_setting(target: LustreTarget) -> str:
    return f"osd-zfs.{target['name']}.quota_slave_dt.enabled"


def enforces_quotas(target: LustreTarget) -> bool:
    return target["role"] == "mgt" or "p" in "".join(parameters.read(_quota_setting(target)).values())


def start(pool: Pool, target: LustreTarget) -> None:
    if not mount_point(target):
        _require_fit(pool, target)
        os.makedirs(target["path"], exist_ok=True)
        execute("mount", "-t", "lustre", target["dataset"], target["path"], seconds=1800)
    # Here, and not in the management service's logs, so that it holds from the first moment of a target added later.
    if not enforces_quotas(target):
        execute("lctl", "set_param", f"{_quota_setting(target)}=p")


def _require_fit(pool: Pool, target: LustreTarget) -> None:
    # A target registers every address that LNet has, and Lustre would bring LNet up on the first interface.
    if target["nid"] not in lnet.live_nids():
        raise Fault(f"LNet is not up at {target['nid']}. See `systemctl status {LNET_UNIT}`.")
    managers = [each for own in configured() for each in own["targets"] if each["role"] == "mgt"]
    # Beside the management target, a target's own copy of who may mount is not kept current.
    if target["role"] != "mgt" and not all(map(mount_point, managers)):
        raise Fault("The management target of this host does not run yet.")
    pools.load_modules()
    if pool["name"] not in zfs.imported():
        # A disk that is only slow to appear must not be left out. One that is dead must not stop the pool.
        wait_until(lambda: all(map(os.path.exists, pools.members(pool))), _DISK_SECONDS, pause=2)
        pools.import_pool(pool)
    pools.require_own_address(pool, zfs.imported()[pool["name"]])
    if target["name"] not in datasets.formatted(pool):
        raise Fault(f"There is no dataset {target['dataset']}. Run site.yml.")


def stop(target: LustreTarget) -> None:
    """Never by force, so clients keep their place, and go on when it is back."""
    if path := mount_point(target):
        execute("umount", path, seconds=600)


def main() -> None:
    verb, name = sys.argv[1:]
    try:
        found = [(pool, target) for pool in configured() for target in pool["targets"] if target["name"] == name]
        if not found:
            raise Fault(f"{POOLS} does not list {name}. Run site.yml.")
        if verb == "start":
            start(*found[0])
        else:
            stop(found[0][1])
    except Fault as fault:
        sys.exit(str(fault))
