"""A monitor's host mounts all of CephFS at ROOT, for root alone. One of them keeps the shares and keys for all."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from ...core.child import converge_within
from ...core.commands import within
from ...core.faults import raise_all
from ...core.files import keep_opaque
from ...core.plan.ceph import CephCluster
from ...core.plan.people import Person
from ...core.run import Run
from ...host import automounts, packages
from . import admin, file_system, key_types, mounts, share_folders
from .mounts import ROOT_KEY_FILE, KernelMount
from .places import ROOT
from .rights import Keyring, Request
from .sessions import ROOT_KEY

_FOLDER_SECONDS = 3600


def converge(
    run: Run,
    cluster: CephCluster,
    host: str,
    names: list[str],
    leads: bool,
    people: list[Person],
    leave_behind: list[str],
    is_judged: bool,
) -> None:
    if host not in cluster["monitors"]:
        _withdraw(run)
        return
    # After its last share, CephFS stays mounted here, so that what was left behind can be reached.
    if not cluster["folders"] and not has_root():
        return
    packages.converge(run, names, start_services=False)
    if cluster["staged"]:
        return
    if run.check_mode and not admin.can_connect():
        _foretell(run, cluster, leads)
        return
    with admin.connect() as ceph:
        if leads and cluster["folders"] and not file_system.keep(run, ceph, cluster):
            _foretell(run, cluster, leads)
            return
        is_mounted = _keep_root(run, Keyring(run, ceph, cluster), host)
        if not leads:
            return
        if is_mounted and not is_judged:
            stranded = partial(share_folders.stranded, cluster["folders"], leave_behind)
            raise_all(within(_FOLDER_SECONDS, "CephFS", lambda: list(stranded())))
        file_system.keep_subvolumes(run, ceph, cluster)
        if is_mounted:
            keep_folders = partial(share_folders.converge, planned=cluster["folders"], people=people)
            converge_within(run, _FOLDER_SECONDS, "CephFS", keep_folders)
        Keyring(run, ceph, cluster).follow_plan()


def has_root() -> bool:
    return ROOT in mounts.units_of(Run()).paths()


def _keep_root(run: Run, keyring: Keyring, host: str) -> bool:
    """Whether it can be looked into. In check mode it may not."""
    present = [each for each in mounts.configured() if each.path == ROOT]
    if not (has_key := bool(mounts.usable_key(ROOT_KEY_FILE))):
        mounts.require_idle(present, "for a new key")
        automounts.unmount(run, [ROOT], "for a new key")
    grant = keyring.grant_root(host, Request(key_type=key_types.best_here(), has_key=has_key))
    options = ["rw", "nosuid", "nodev", *mounts.options_of(keyring.cluster, ROOT_KEY_FILE)]
    root = KernelMount("All of CephFS", ROOT, mounts.source_of(ROOT_KEY + host, grant["fsid"], "/"), options)
    automounts.keep_private(run, Path(ROOT).parent)
    mounts.keep(run, [root], ROOT_KEY_FILE, grant["key"])
    if run.check_mode and not (grant["key"] and automounts.armed([ROOT])):
        return False
    mounts.read_back([root])
    return True


def _withdraw(run: Run) -> None:
    if has_root():
        mounts.units_of(run).withdraw(ROOT, staged=False)
    keep_opaque(run, ROOT_KEY_FILE, None)


def _foretell(run: Run, cluster: CephCluster, leads: bool) -> None:
    """In check mode, for what cannot be asked before the real run has made it."""
    shares = [file_system.making(each["share"]) for each in cluster["folders"] if leads]
    run.report([f"mount {ROOT} from CephFS", *shares])
