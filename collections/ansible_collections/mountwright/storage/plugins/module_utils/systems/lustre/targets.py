"""Bring a server's targets into being, and have systemd run them. No run stops one that is planned."""

from __future__ import annotations

import json
from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import TypedDict

from ...core import packing
from ...core.faults import Fault, raise_all
from ...core.files import Opaque, OwnedFiles, keep_opaque
from ...core.plan.lustre import LustreFileSystem, LustreTarget, Pool
from ...core.run import Run
from ...host import systemd
from ...host.automounts import keep_private
from . import datasets, held_kernel, holdings, nodemaps, pools, registry, starter, zfs
from .places import ROLE, ROOT

_PROGRAM = Path("/usr/local/lib/mountwright/lustre-target.pyz")
_WANTED_BY = "multi-user.target"


class Service(TypedDict):
    name: str
    """Of its target."""
    files: dict[str, str]
    """The text of its `unit`."""


def unit_of(target: LustreTarget) -> str:
    return f"mountwright-lustre-{target['dataset'].partition('/')[2]}.service"


def manage(
    run: Run, file_system: LustreFileSystem, pools: list[Pool], services: list[Service], erase: list[str], staged: bool
) -> None:
    """The management target comes first, and says who may mount before any other target starts."""
    server = _Server(run, pools, services, erase, staged)
    first = next(pool for pool in pools if pool["targets"][0]["role"] == "mgt")
    if not staged:
        server.require_fit(registered=[])
        keep_private(run, Path(ROOT).parent)
    server.prepare()
    server.keep(first, first["targets"][0])
    if not staged:
        nodemaps.admit(run, file_system)
    run.result["survey"] = registry.targets() if not staged and registry.is_running() else []


def serve(
    run: Run, pools: list[Pool], services: list[Service], registered: list[str] | None, erase: list[str], staged: bool
) -> None:
    """`registered` is None if the management host has had no part in this run."""
    server = _Server(run, pools, services, erase, staged)
    if not staged:
        server.require_fit(registered)
        held_kernel.keep(run)
    own = [(pool, target) for pool in pools for target in pool["targets"]]
    if all(target["role"] != "mgt" for _, target in own):
        server.prepare()
    for pool, target in own:
        if target["role"] != "mgt":
            server.keep(pool, target, registered)
    server.let_go_of_the_rest(registered)


class _Server:
    def __init__(self, run: Run, own: list[Pool], services: list[Service], erase: list[str], staged: bool) -> None:
        self.run, self.pools, self.consent, self.staged = run, own, erase, staged
        self.files = OwnedFiles(run, ROLE)
        self.units = {service["name"]: service["files"]["unit"] for service in services}

    def require_fit(self, registered: Collection[str] | None) -> None:
        """Every pool is looked at before the first changes."""
        new = [target for pool in self.pools for target in holdings.look_at(pool, self.consent).unformatted]
        raise_all(filter(None, (_why_not_new(target, registered) for target in new)))

    def keep(self, pool: Pool, target: LustreTarget, registered: Collection[str] | None = ()) -> None:
        # The management target may share its pool, which is then seen to in its turn alone.
        is_first = target == pool["targets"][0]
        if not self.staged:
            if is_first:
                self._keep_pool(pool)
            self._keep_dataset(pool, target, registered)
        if is_first:
            self.files.write(starter.config_of(pool["name"]), json.dumps(pool, indent=2, sort_keys=True) + "\n")
        self._keep_service(target)

    def prepare(self) -> None:
        keep_opaque(self.run, _PROGRAM, Opaque(packing.program(starter), 0o644))
        if not self.staged:
            pools.keep_host_id(self.run)

    def _keep_pool(self, pool: Pool) -> None:
        run, state = self.run, holdings.look_at(pool, self.consent).state
        if state != "imported" and not run.check_mode:
            pools.load_modules()
        if state == "blank":
            pools.create(run, pool, self.consent)
        elif state == "on its disks":
            run.do(f"import the pool {pool['name']}", partial(pools.import_pool, pool))
        if pool["name"] in zfs.imported():
            raise_all(pools.objections(pool, self.consent))
            pools.keep_spares(run, pool, self.consent)
        pools.keep_scrubs(run, pool)

    def _keep_dataset(self, pool: Pool, target: LustreTarget, registered: Collection[str] | None) -> None:
        if target in holdings.look_at(pool, self.consent).unformatted:
            raise_all(filter(None, [_why_not_new(target, registered)]))
            self.run.do(f"format {target['dataset']} as {target['name']}", partial(datasets.make, target))

    def _keep_service(self, target: LustreTarget) -> None:
        run, unit = self.run, unit_of(target)
        is_written = self.files.write(systemd.UNITS / unit, self.units[target["name"]])
        systemd.enable(run, unit, _WANTED_BY)
        if self.staged:
            return
        if is_written or systemd.has_missed_changes([unit]):
            systemd.reload(run)
        is_active = bool(systemd.active([unit]))
        if not (is_active and starter.mount_point(target)):
            # A unit stays active when its target is unmounted by hand.
            verb = "restart" if is_active else "start"
            run.do(f"start {target['name']}", partial(_start, unit, verb))
        elif not starter.enforces_quotas(target):
            pool = next(pool for pool in self.pools if pool["name"] == target["pool"])
            run.do(f"enforce quotas on {target['name']}", partial(starter.start, pool, target))

    def let_go_of_the_rest(self, registered: Collection[str] | None) -> None:
        """Targets that Lustre itself has been told to forget. Their pools keep all that they hold."""
        planned = {pool["name"] for pool in self.pools}
        for pool in (pool for pool in starter.configured() if pool["name"] not in planned):
            if not self.staged and (registered is None or any(each["name"] in registered for each in pool["targets"])):
                raise Fault(f"The pool {pool['name']} left the inventory, and may still be in use. See docs/lustre.md.")
            for unit in [*map(unit_of, pool["targets"]), pools.scrub_timer(pool["name"])]:
                if systemd.active([unit]):
                    self.run.command(f"stop {unit}", "systemctl", "stop", "--", unit, seconds=900)
            for unit in map(unit_of, pool["targets"]):
                systemd.disable(self.run, unit, _WANTED_BY)
                self.files.remove(systemd.UNITS / unit)
            systemd.disable(self.run, pools.scrub_timer(pool["name"]), "timers.target")
            if pool["name"] in zfs.imported():
                self.run.command(f"export the pool {pool['name']}", "zpool", "export", pool["name"], seconds=600)
            self.files.remove(starter.config_of(pool["name"]))
            systemd.reload(self.run)


def _start(unit: str, verb: str) -> None:
    try:
        systemd.start(unit, seconds=2400, verb=verb)
    except Fault as fault:
        said = systemd.last_words(unit, 8) or str(fault)
        raise Fault(f"{unit} did not start, and goes on trying. See also `journalctl -k`.\n{said}") from None


def _why_not_new(target: LustreTarget, registered: Collection[str] | None) -> str | None:
    if target["role"] == "mgt":
        had_one = any(each["role"] == "mgt" for pool in starter.configured() for each in pool["targets"])
        return holdings.LOST_MANAGER if had_one else None
    if registered is None:
        return f"{target['name']} is new, and is made only in a run that includes the management host, without fault."
    return holdings.replaces_a_lost_one(target["name"]) if target["name"] in registered else None
