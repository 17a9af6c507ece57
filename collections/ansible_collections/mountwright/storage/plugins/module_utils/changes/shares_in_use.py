"""A host's part in a change to shares that are in use: it answers questions, lets go of mounts, or takes them back."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import partial

from ..core.commands import execute, within
from ..core.faults import Fault
from ..core.files import OwnedFiles
from ..core.run import Run
from ..host import automounts, systemd
from ..host.mount_table import mounted_at
from ..host.mount_users import holders, other_mounts_of
from ..host.unit_names import unit_name
from ..net import rdma, trunk_service
from ..shares import share_probe
from ..shares.contents import holds_files, listing
from ..shares.findings import Answers, Questions
from ..systems.beegfs.places import ROOT as BEEGFS_ROOT
from ..systems.nfs import exports
from ..systems.nfs.nfs_options import NFS_PORT

_SAFETY_NET = "mountwright-rearm"
_MOUNT_SECONDS, _LISTING_SECONDS = 45, 3000


def take_part(
    run: Run, questions: Questions, release: list[str], take_back: list[str], unexport: bool, minutes: int = 30
) -> None:
    if questions:
        run.result["answers"] = _answer(questions)
    if release:
        run.result["trouble"] = ""
        try:
            _release(run, release, minutes)
        except Fault as fault:
            run.result["trouble"] = str(fault)  # the host stays in the run, to take back what it has let go of
    if take_back:
        _take_back(run, take_back)
    if unexport and OwnedFiles(run, "nfs_server").remove(exports.DROP_IN):
        run.do("reload the exports", partial(execute, "exportfs", "-ra", seconds=120, check=False))


def _answer(questions: Questions) -> Answers:
    answers: Answers = {"holders": {}, "answering": {}, "listings": {}, "unlisted": {}}
    for path, source in questions["holders"].items():
        answers["holders"][path] = [*(holders(path) if mounted_at(path) else ()), *other_mounts_of(source, path)]
    servers = {peer for peer in set(questions["answering"].values()) if rdma.answers_on_tcp(peer, NFS_PORT)}
    for path in (path for path, peer in questions["answering"].items() if peer in servers):
        with suppress(Fault):
            within(_MOUNT_SECONDS, path, partial(share_probe.reach, path))
            if mounted_at(path):
                answers["answering"][path] = True  # unless it is seen in time to be empty
                answers["answering"][path] = within(_MOUNT_SECONDS, path, partial(holds_files, path))
    for path in questions["listings"]:
        try:
            answers["listings"][path] = within(_LISTING_SECONDS, path, partial(_list_folder, path))
        except Fault as fault:
            answers["unlisted"][path] = str(fault)
    return answers


def _list_folder(path: str) -> str:
    os.listdir(path)  # a folder that is gone must not pass for an empty one
    return listing(path)


def _release(run: Run, released: list[str], minutes: int) -> None:
    """The automounts stop too, or the next `ls` would mount what is about to go."""
    if trunk_service.SERVICE in released:
        # No timer starts it again, since it would go back to the address that is about to be refused.
        trunk_service.stop(run, "before a server stops exporting to one of its links")
    paths = [each for each in released if each != trunk_service.SERVICE]
    units = [unit_name(path, "automount") for path in paths if path != BEEGFS_ROOT]
    if units and not run.check_mode:
        # Should the run die before it mounts them again, people get their shares back all the same.
        _cancel_safety_net()
        timer = (f"--unit={_SAFETY_NET}", f"--on-active={minutes}min", "--collect")
        execute("systemd-run", *timer, "systemctl", "start", "--", *units)
    for path in paths:
        automounts.disarm(run, path, "before its server or link changes")


def _take_back(run: Run, released: list[str]) -> None:
    units = [
        each if each == trunk_service.SERVICE else unit_name(each, "automount")
        for each in released
        if each != BEEGFS_ROOT
    ]
    for unit in sorted(set(units) - systemd.active(units)):
        run.do(f"start {unit} again", partial(systemd.start, unit))
    if not run.check_mode:
        _cancel_safety_net()


def _cancel_safety_net() -> None:
    execute("systemctl", "stop", f"{_SAFETY_NET}.timer", check=False)
