"""Take Mountwright's files and services off a host. It touches no volume, and no file of anyone's."""

from __future__ import annotations

import os
import shutil
from fnmatch import fnmatchcase
from functools import partial
from typing import Literal

from ..backup.converge import remove as remove_backup
from ..core.commands import execute
from ..core.faults import raise_all
from ..core.files import CHECKSUMS, OwnedFiles, read, replace
from ..core.plan.absent import Absent
from ..core.run import Run
from ..core.verdicts import Verdict, report
from ..core.wording import for_some
from ..host import automounts, firewall, systemd
from ..kerberos.host import remove as remove_kerberos
from ..net import trunk_service
from ..people import accounts, directory_config, snaps
from ..people.databases import opened
from ..s3 import client as s3_client
from ..systems.nfs import exports, nfsd
from ..verify.preflight import login_uid
from . import by_hand, traces
from .objections import objections, share_paths
from .traces import COPIES, Config

Step = Literal["check", "unmount", "remove"]
INSTRUCTIONS = COPIES / "README"
"""Written last. Copies without it are those of a run that was cut short."""
_USERS_OF_SHARES = ("labdata", "monitoring", "backup")


def converge(run: Run, step: Step, leaving: list[str]) -> None:
    """All hosts of a run take one step before any takes the next, so that servers outlast their clients' mounts."""
    present = traces.configs()
    if step == "check":
        raise_all(objections(present, login_uid(), leaving))
        return
    is_resumed = COPIES.exists() and not INSTRUCTIONS.exists()
    known = list({each.path: each for each in [*(traces.copies() if is_resumed else ()), *present]}.values())
    if step == "unmount":
        _keep_copies(run, present)
        _stop(run, [each for each in known if each.role in _USERS_OF_SHARES])
        for path in share_paths(known):
            automounts.disarm(run, path, "to uninstall")
        if trunk_service.configured():
            trunk_service.stop(run, "to uninstall")  # a mount made by hand keeps the session
        return
    text = by_hand.instructions(known) if known else read(INSTRUCTIONS) or "".join(by_hand.ceph_cluster())
    if known:
        _stop(run, [each for each in known if not (run.check_mode and _stops_with_the_shares(each))])
        _undo_edits_of_shared_files(run)
        _remove_files(run, known)
        _reload(run, known)
        run.do(f"write {INSTRUCTIONS}", partial(replace, INSTRUCTIONS, text, 0o600))
    run.result["measured"] = [{"by_hand": text}]
    if not run.check_mode:
        report(run, [("uninstall", "ours", *_verdict(traces.copies()))], accept_staged=False)


def _stops_with_the_shares(config: Config) -> bool:
    return config.role in _USERS_OF_SHARES or config.path.name == trunk_service.SERVICE


def _keep_copies(run: Run, configs: list[Config]) -> None:
    def keep() -> None:
        if INSTRUCTIONS.exists():  # of an earlier uninstall
            shutil.rmtree(COPIES)
        COPIES.mkdir(mode=0o700, parents=True, exist_ok=True)
        for each in configs:
            replace(each.copy, each.text, 0o600)

    if configs and (INSTRUCTIONS.exists() or any(read(each.copy) != each.text for each in configs)):
        run.do(f"copy Mountwright's config files to {COPIES}", keep)


def _unit_patterns(configs: list[Config]) -> list[str]:
    """Ours, with a template's instances, and BeeGFS's own, which must not start without our drop-ins."""
    names = [each.path.name.replace("@.", "@*.") for each in configs if each.is_unit]
    return names + [
        each.path.parent.stem for each in configs if each.role == "beegfs_server" and each.path.parent.suffix == ".d"
    ]


def _running(configs: list[Config]) -> list[str]:
    """What starts a service comes before it. Volumes stay mounted, and shares are never detached by systemd."""
    patterns = [each for each in _unit_patterns(configs) if not each.endswith("mount")]
    if not patterns or not systemd.is_running():
        return []
    listed = execute(
        "systemctl", "list-units", "--plain", "--no-legend", "--full", "--state=active,activating,reloading"
    )
    units = [line.split()[0] for line in listed.text.splitlines() if line.strip()]
    ours = [unit for unit in units if any(fnmatchcase(unit, each) for each in patterns)]
    return sorted(ours, key=lambda unit: (unit.endswith(".service"), unit))


def _stop(run: Run, configs: list[Config]) -> None:
    for unit in _running(configs):
        run.command(f"stop {unit}", "systemctl", "stop", "--", unit, seconds=600)


def _undo_edits_of_shared_files(run: Run) -> None:
    remove_backup(OwnedFiles(run, "backup"))
    remove_kerberos(run)
    directory_config.remove(run)
    s3_client.converge(run, Absent(), "", "", [])
    snaps.converge(run, "")
    with opened(run) as databases:
        if users := accounts.let_in_again(databases):
            run.do(for_some("allow logins again for", users), databases.publish)
    firewall.remove_ours(run, but=("mountwright ceph",))  # its daemons run on


def _remove_files(run: Run, known: list[Config]) -> None:
    patterns = _unit_patterns(known)
    links = sorted(link for link in systemd.UNITS.glob("*.wants/*") if link.is_symlink())
    for link in links:
        if any(fnmatchcase(link.name, each) for each in patterns):
            run.do(f"remove {link}", link.unlink)
    present = traces.configs()
    for each in (each for each in present if each.remainder):
        OwnedFiles(run, each.role).write(each.path, each.remainder)
    for path in [*(each.path for each in present if not each.remainder), *traces.unmarked_files()]:
        # Check mode has only named those that the steps before would have removed.
        if f"remove {path}" not in run.changes and not any(map(path.is_relative_to, traces.OWN_FOLDERS)):
            run.do(f"remove {path}", path.unlink)
    for folder in filter(os.path.isdir, (*traces.OWN_FOLDERS, CHECKSUMS)):
        run.command(f"remove {folder}", "rm", "-rf", "--one-file-system", "--", str(folder))


def _reload(run: Run, known: list[Config]) -> None:
    if not systemd.is_running():
        return
    systemd.reload(run)
    if any(each.path.is_relative_to("/etc/ssh") for each in known):
        run.command("reload sshd, which ends no session", "systemctl", "try-reload-or-restart", "ssh.service")
    if any(each.path == exports.DROP_IN for each in known):
        if exports.paths_of_others():
            run.do("stop exporting the shares", partial(execute, "exportfs", "-ra", seconds=120, check=False))
        else:
            run.command(f"stop and disable {nfsd.SERVICE}", "systemctl", "disable", "--now", nfsd.SERVICE, seconds=300)


def _verdict(removed: list[Config]) -> Verdict:
    paths = [*(each.path for each in traces.configs()), *filter(os.path.exists, traces.OWN_FOLDERS)]
    shares = share_paths(removed)
    if left := [*map(str, paths), *_running(removed), *sorted(automounts.armed(shares)), *_exported(removed)]:
        return "fault", f"{for_some('These are still there:', left)}. Run uninstall again."
    return "ok", "Mountwright's services are stopped, and its files are gone"


def _exported(removed: list[Config]) -> list[str]:
    ours = {path for each in removed if each.path == exports.DROP_IN for path, _ in exports.parse_table(each.text)}
    live = {path for path, _ in exports.live_table()} if nfsd.live_threads() else set()
    return [f"the export of {path}" for path in sorted(ours & live - set(exports.paths_of_others()))]
