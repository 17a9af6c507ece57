"""List what a share can be restored from, and bring back a file, a folder or all of it."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from ..core.faults import Fault
from ..core.plan.backup import BackedUp, Request
from ..core.run import Run
from ..core.wording import for_some
from ..disks.capacity import shown
from ..snapshots import access
from . import audit_log, cephfs, keeping, manifest, origin, restic, sources, staging, state
from .attributes import folder_at, give
from .config import as_planned
from .places import CONFIG
from .placing import Placer
from .restic import Repository
from .sources import FromBackup, Source


def serve(run: Run, shares: list[BackedUp], request: Request) -> None:
    """`shares` are those of the request that this host has."""
    listed: list[sources.Point] = []
    for planned in shares:
        share = planned
        is_listing = not request["adopt"] and (request["path"] is None or request["list"])
        try:
            origin.require_folder(share := cephfs.located(planned))
        except Fault as fault:
            if not is_listing:
                raise
            run.warn(f"The snapshots of {share['share']} may be missing from the list. {fault}")
        with _repository(run, share, request) as repository:
            if request["adopt"]:
                _adopt(run, share, repository)
            elif is_listing:
                found = _sources(run, share, repository, request)
                listed += [each.point for each in found if each.has(request["path"] or "")]
            else:
                _Restore(run, share, request, repository).carry_out()
    run.result["measured"] = listed


@contextmanager
def _repository(run: Run, share: BackedUp, request: Request) -> Iterator[Repository | None]:
    planned, former_name, secrets = as_planned() if CONFIG.exists() else None, request["former_name"], None
    if planned and (former_name or any(each["share"] == share["share"] for each in planned["shares"])):
        try:
            secrets = keeping.load(planned)
        except Fault as fault:
            if former_name or request["adopt"] or request["source"] == "backup":
                raise
            run.warn(f"Only the snapshots of {share['share']} were looked at. {fault}")
    if planned and secrets:
        with restic.opened(planned["target"], secrets, former_name or share["share"]) as repository:
            yield repository
    else:
        yield None


def _adopt(run: Run, share: BackedUp, repository: Repository | None) -> None:
    if not repository:
        raise Fault(f"This host does not back up {share['share']}. Set `lab_backup`, and run site.yml.")
    if not origin.is_adopted(share, repository):
        run.do(f"back up {share['path']} as it is now to {repository.url}", partial(_carry_on, share, repository))


def _carry_on(share: BackedUp, repository: Repository) -> None:
    """The audit log comes first, since backups that lack it would in time push it out."""
    if repository.identity():
        with state.alone("restore", share["share"]):
            audit_log.bring_back(repository, share)
    origin.adopt(share, repository)


def _sources(run: Run, share: BackedUp, repository: Repository | None, request: Request) -> list[Source]:
    """Those that the request admits, the newest first."""
    wanted = request["source"]
    found: list[Source] = []
    if wanted != "backup" and not request["former_name"]:
        found += sources.snapshots_of(share)
    if repository and wanted not in ("snapshot", *(each.point["id"] for each in found)):
        try:
            if not repository.identity():
                raise Fault(f"There is no repository at {repository.url}.")
            found += sources.backups_of(share, repository)
        except Fault as fault:
            if wanted or not found:
                raise
            run.warn(f"Only the snapshots of {share['share']} were looked at. {fault}")
    admitted = [each for each in found if wanted in (None, each.point["kind"], each.point["id"])]
    return sorted(admitted, key=lambda each: each.point["time"], reverse=True)


class _Restore:
    def __init__(self, run: Run, share: BackedUp, request: Request, repository: Repository | None) -> None:
        self.run, self.share, self.request, self.repository = run, share, request, repository
        self.path = request["path"] or ""
        self.what = repr(self.path) if self.path else "everything"
        own = repository if not request["former_name"] else None
        self.is_held = bool(own and state.of(share["share"], own.url).get("held"))

    def carry_out(self) -> None:
        source = self._choose(_sources(self.run, self.share, self.repository, self.request))
        point, room = source.point, staging.room(self.share)
        if (size := source.size(self.path)) > room:
            raise Fault(
                f"Restoring {self.what} takes {shown(size)}, and {self.share['volume']} can spare {shown(room)}. "
                "Free some space, or restore one folder at a time."
            )
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(point["time"]))
        how = "over what is there" if self.request["replace"] else "and overwrite nothing"
        change = f"restore {self.what} of {point['share']} from {point['kind']} {point['id']} of {when}, {how}"
        self.run.do(change, partial(self._bring_back, source))

    def _choose(self, found: Sequence[Source]) -> Source:
        wanted, passed_over = self.request["source"], None
        for each in found:
            # The snapshots of a new server are the newest, and of empty shares.
            if (self.is_held and not wanted and each.point["kind"] == "snapshot") or not each.has(self.path):
                continue
            if each.point["complete"] or wanted == each.point["id"]:
                if passed_over:
                    self.run.warn(f"Backup {passed_over} is newer, but incomplete. `--from {passed_over}` reads it.")
                return each
            passed_over = passed_over or each.point["id"]
        if passed_over:
            raise Fault(f"Only incomplete backups have {self.what}. To take the newest, add `--from {passed_over}`.")
        name, see = self.share["share"], f"`mountwright restore {self.share['share']}` lists what there is."
        if not found:
            raise Fault(f"{name} has no {wanted or 'snapshot or backup'} to restore from. {see}")
        raise Fault(f"No snapshot or backup searched has {self.what}. Give the path from the top of {name}. {see}")

    def _bring_back(self, source: Source) -> None:
        share, replace = self.share, self.request["replace"]
        label = time.strftime("restored-%Y-%m-%d_%H%M", time.localtime(source.point["time"]))
        with state.alone("restore", share["share"]), staging.stage(share, "restore") as workshop:
            staged = workshop / "files"
            staged.mkdir(mode=0o700)
            source.fetch(self.path, staged)
            if not os.path.lexists(staged / self.path):
                raise Fault(f"{self.what} did not come back from {source.point['kind']} {source.point['id']}.")
            access.reopen(staged)
            is_rebuild = replace and not self.path and isinstance(source, FromBackup)
            if not self.path and not replace:
                self._describe(staged, source)
            placer = Placer(share, workshop, label, replace)
            placer.place(staged, self.path.split("/") if self.path else [])
            if placer.beside:
                why = "Some names now belong to another owner or kind of file, so look in" if replace else "Look in"
                self.run.warn(for_some(f"{why} {share['path']} for", list(map(ascii, placer.beside))) + ".")
            if placer.failures:
                raise Fault(for_some("The rest is restored, but not", placer.failures) + ".")
        if is_rebuild and self.repository and not self.request["former_name"]:
            if self.is_held:
                self._describe(Path(share["path"]), source)
            _carry_on(share, self.repository)

    def _describe(self, folder: Path, source: Source) -> None:
        """restic holds what is in the share's folder, and the manifest the folder itself."""
        if isinstance(source, FromBackup) and source.backup.manifest:
            with folder_at(folder) as handle:
                give(handle, manifest.load(source.repository, source.backup.manifest)["folder"])
