"""A client's shares, each an automount of its own. Nothing is ever unmounted by force."""

from __future__ import annotations

import re
from functools import partial

from ...core.commands import execute, within
from ...core.faults import Fault, raise_all
from ...core.files import OwnedFiles
from ...core.plan.absent import Absent
from ...core.plan.lustre import LustreHost
from ...core.plan.shares import LustreMount
from ...core.run import Run
from ...core.verdicts import Verdict
from ...host import automounts, systemd
from ...host.automounts import Automounts
from ...host.mount_table import mounted_at, why_not_free
from ...host.unit_names import unit_name
from ...shares import share_probe
from . import lnet, repository

SECONDS = 130
"""A little longer than a mount may take."""


class MountWithFiles(LustreMount):
    files: dict[str, str]
    """Its units, by kind."""


def managers_of(source: str) -> list[str]:
    """The addresses of the management server, and of those that would take its place."""
    return re.split("[,:]", source.partition(":/")[0])


def file_system_of(source: str) -> str:
    return source.partition(":/")[2].partition("/")[0]


def converge(
    run: Run, shares: list[MountWithFiles], host: LustreHost | Absent, subnet: str, network: lnet.Files, staged: bool
) -> None:
    """Without a `host`, LNet goes too. The packages stay."""
    units = Automounts(OwnedFiles(run, "lustre_client"), ("automount", "mount"))
    ours, paths = units.paths(), [share["path"] for share in shares]
    for path in ours:
        if path not in paths:
            units.withdraw(path, staged)
    if not host:
        lnet.remove(run, staged)
        repository.remove(run)
        return
    raise_all(filter(None, (why_not_free(path) for path in paths if path not in ours)))
    lnet.converge(run, host, subnet, network, staged)
    # One that fails, as when others' servers are down, keeps no other share from being mounted.
    faults = []
    for share in shares:
        try:
            _offer(units, share, host, staged)
        except Fault as fault:
            faults.append(str(fault))
    raise_all(dict.fromkeys(faults))


def _offer(units: Automounts, share: MountWithFiles, host: LustreHost, staged: bool) -> None:
    run, path = units.files.run, share["path"]
    units.require_free(path)
    is_ready = staged or (units.is_current(path, share["files"]) and automounts.armed([path]) and not _mismatch(share))
    must_mount = not staged and not run.check_mode and not (is_ready and mounted_at(path))
    # Before the old mount goes, so that a mistyped source costs nobody their share.
    if must_mount and (reason := lnet.why_no_way(host, managers_of(share["source"]))):
        raise Fault(reason)
    if not is_ready:
        automounts.unmount(run, [path], "for its new settings")
    if units.write(path, share["files"]) or systemd.has_missed_changes([unit_name(path, "mount")]):
        systemd.reload(run)
    units.enable(path)
    if not is_ready:
        run.do(f"mount share {share['share']} at {path}", partial(_mount, share))
    elif must_mount:
        _mount(share)  # any `ls` would do the same, so it is no change


def _mount(share: LustreMount) -> None:
    try:
        automounts.arm(share["path"])
    except Fault as fault:
        said = systemd.last_words(unit_name(share["path"], "mount"), 8) or str(fault)
        log = execute("journalctl", "--dmesg", "--output=cat", "--since=-3min", check=False).text
        kernel = [line for line in log.splitlines() if line.startswith(("LustreError", "LNetError"))][-3:]
        who = "Ask those who run it" if share["is_foreign"] else "Run site.yml on its servers, and see"
        hint = f"{share['source']} was not mounted. {who} whether that folder exists, and this host may mount it."
        raise Fault("\n".join([hint, said, *kernel])) from None
    if wrong := _mismatch(share):
        raise Fault(wrong)


def _mismatch(share: LustreMount) -> str | None:
    path, access = share["path"], share["options"][0]
    if not (mount := mounted_at(path)):
        return None
    if (mount.kind, mount.source) != ("lustre", share["source"]):
        return f"{path} is {mount.source}, and not {share['source']}. Run site.yml."
    if access not in mount.options:
        return f"{path} is not mounted {access}. Run site.yml. If it stays so, the server grants this host no more."
    if "flock" not in mount.options:
        return f"Locks in {path} do not reach other hosts. Run site.yml."
    return None


def share_check(share: LustreMount) -> Verdict:
    path = share["path"]
    if unarmed := automounts.why_not_armed(path):
        return "fault", unarmed
    within(SECONDS, path, partial(share_probe.reach, path))
    if not mounted_at(path):
        return "fault", f"Nothing is mounted at {path}. Run site.yml."
    if wrong := _mismatch(share):
        return "fault", wrong
    return "ok", f"Lustre, {'read-write' if 'rw' in share['options'] else 'read-only'}"
