"""A host's part in one step of a move, as playbooks/move_share.yml orders them."""

from __future__ import annotations

from ...core.faults import Fault
from ...core.plan.ceph import CephCluster
from ...core.run import Run
from . import access, cephfs, clients, copying, old_copies, source, target
from .route import Handed, Route

_AT_AN_END = {
    "measure": source.measure,
    "prepare": target.prepare,
    "offer": source.offer,
    "copy": target.copy,
    "fence": source.fence,
    "finish": target.finish,
    "retire": source.retire,
    "adopt": target.adopt,
}


def take_step(
    run: Run,
    step: str,
    route: Route,
    handed: Handed,
    mounts: dict[str, str],
    new_mounts: list[clients.NewMount],
    ceph: CephCluster | None = None,
    share: str = "",
) -> None:
    if step in _AT_AN_END:
        run.result["answers"] = _AT_AN_END[step](run, route, handed)
    elif step == "make_subvolume" and ceph:
        run.result["answers"] = cephfs.make_subvolume(run, ceph, share)
    elif step == "await_idle":
        clients.require_route(new_mounts)
        clients.await_idle(mounts, route["wait_seconds"])
    elif step == "pause":
        clients.pause(run, mounts, route["pause_seconds"])
    elif step == "switch":
        clients.repoint(run, cephfs.with_units(ceph, new_mounts, handed["subvolume"]) if ceph else new_mounts)
        clients.resume(run)
    else:
        raise Fault(f"A move has no step {step}.")


def close(run: Run, share: str, planned: list[str]) -> None:
    """Leaves no rsync, no access, and no export withdrawn that can still be given back."""
    if not run.check_mode:
        copying.stop()
    is_unmoved = source.give_back(run, share, planned)
    access.withdraw(run)
    run.result["measured"] = [{"is_unmoved": is_unmoved, "is_paused": clients.is_paused()}]


def tend_old_copies(run: Run, share: str, volumes: list[str], remove: str) -> None:
    old_copies.remove(run, share, volumes, remove)
    run.result["measured"] = [{"path": path} for path in old_copies.of(share, volumes)]
