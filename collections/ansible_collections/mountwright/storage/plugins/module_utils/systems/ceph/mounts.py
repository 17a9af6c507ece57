"""The kernel's automounts of CephFS: a client's shares, and a monitor's ROOT. Nothing is ever unmounted by force."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ...core.commands import within
from ...core.faults import Fault, raise_all
from ...core.files import Opaque, OwnedFiles, keep_opaque, read
from ...core.plan.ceph import CephCluster
from ...core.run import Run
from ...host import automounts, systemd
from ...host.automounts import Automounts
from ...host.mount_table import mounted_at, why_not_free
from ...host.mount_users import other_mounts_of
from ...shares import share_probe
from . import key_types, quotas
from .places import FILE_SYSTEM, MONITOR_PORT

KEYS = Path("/etc/mountwright/cephfs")
HOST_KEY_FILE, ROOT_KEY_FILE = KEYS / "host.key", KEYS / "root.key"
SECONDS = 120
"""Longer than the mount unit may take."""
_MOUNTED_SECONDS = 60
# After an eviction it connects anew. What it had not yet written is lost either way, and those files give errors.
_OPTIONS = ("ms_mode=prefer-crc", "recover_session=clean", "_netdev")

_AUTOMOUNT = """\
[Unit]
Description={title}, mounted at first use

[Automount]
Where={path}

[Install]
WantedBy=remote-fs.target
"""
_MOUNT = """\
[Unit]
Description={title}
# So that a server unmounts before its own daemons stop.
After=ceph.target
# With a start limit, monitors that are away for a while would disarm the automount for good.
StartLimitIntervalSec=0

[Mount]
What={source}
Where={path}
Type=ceph
Options={options}
TimeoutSec=90
"""


@dataclass(frozen=True)
class KernelMount:
    title: str
    path: str
    source: str
    options: Sequence[str]
    """The first is `ro` or `rw`."""

    @property
    def units(self) -> dict[str, str]:
        fields = {"title": self.title, "path": self.path, "source": self.source, "options": ",".join(self.options)}
        return {"automount": _AUTOMOUNT.format(**fields), "mount": _MOUNT.format(**fields)}

    def is_live(self) -> bool:
        """Whatever monitors it was given: the kernel follows their changes by itself."""
        live = mounted_at(self.path)
        if not live or live.kind != "ceph" or self.options[0] not in live.options:
            return False
        # A kernel before 5.17 is given the monitors in place of the name.
        return live.source == self.source or live.source.endswith(f":{self.source.partition('=')[2]}")


def is_installed() -> bool:
    return HOST_KEY_FILE.exists() or bool(units_of(Run()).paths())


def units_of(run: Run) -> Automounts:
    return Automounts(OwnedFiles(run, "ceph_client"), ("automount", "mount"))


def configured() -> list[KernelMount]:
    """As an earlier run has left them."""
    units, found = units_of(Run()), []
    for path in units.paths():
        unit = dict(re.findall(r"^(\w+)=(.*)$", read(units.of(path)["mount"]), re.MULTILINE))
        if {"Description", "What", "Options"} <= unit.keys():
            found.append(KernelMount(unit["Description"], path, unit["What"], unit["Options"].split(",")))
    return found


def source_of(entity: str, fsid: str, path: str) -> str:
    return f"{entity.removeprefix('client.')}@{fsid}.{FILE_SYSTEM}={path}"


def options_of(cluster: CephCluster, key_file: Path) -> list[str]:
    monitors = "/".join(f"{cluster['servers'][name]['address']}:{MONITOR_PORT}" for name in cluster["monitors"])
    return [f"mon_addr={monitors}", f"secretfile={key_file}", *_OPTIONS]


def usable_key(key_file: Path) -> str:
    """Empty without one, as after a reinstall or a boot into a kernel that is too old for it."""
    key = read(key_file).strip()
    return key if key_types.works_here(key) else ""


def require_idle(present: Sequence[KernelMount], purpose: str) -> None:
    """Containers count too. They would outlive our mount, and then lose their rights."""
    automounts.unmount(Run(check_mode=True), [each.path for each in present], purpose)
    raise_all(
        f"{each.path} must be unmounted {purpose}, but is in use by {', '.join(users[:8])}. End that, and run again."
        for each in present
        if (users := other_mounts_of(each.source, each.path))
    )


def keep(run: Run, wanted: Sequence[KernelMount], key_file: Path, key: str) -> None:
    units, is_new_key = units_of(run), read(key_file).strip() != key
    ours, paths = units.paths(), [each.path for each in wanted]
    raise_all(filter(None, (why_not_free(path) for path in paths if path not in ours)))
    for path in paths:
        units.require_free(path)
    armed = automounts.armed(paths)
    outdated = [
        each.path
        for each in wanted
        if each.path not in armed or (mounted_at(each.path) and (is_new_key or not each.is_live()))
    ]
    automounts.unmount(Run(check_mode=True), outdated, "for its new settings")
    # Before the unmount, or an `ls` in between would mount it with the former settings again.
    keep_opaque(run, key_file, Opaque(f"{key}\n".encode()))
    written = [units.write(each.path, each.units) for each in wanted]
    if any(written) or systemd.has_missed_changes([unit.name for path in paths for unit in units.of(path).values()]):
        systemd.reload(run)
    for path in paths:
        units.enable(path)
    automounts.unmount(run, outdated, "for its new settings")
    for each in wanted:
        if each.path in outdated:
            run.do(f"mount {each.path} from CephFS", partial(automounts.arm, each.path))


def reach(path: str) -> None:
    """It mounts what has not been used since boot. Any `ls` would do the same, so that is no change."""

    def ask_both() -> None:
        share_probe.reach(path)  # a monitor
        quotas.used_bytes(path)  # the metadata server, never a cache

    try:
        within(_MOUNTED_SECONDS if mounted_at(path) else SECONDS, path, ask_both)
    except Fault as fault:
        raise Fault(f"{str(fault).rstrip('.')}. Check Ceph's servers, and see `journalctl -k` here.") from None


def read_back(wanted: Sequence[KernelMount]) -> None:
    for each in wanted:
        reach(each.path)
        if not each.is_live():
            raise Fault(f"{each.path} is not {each.source}, mounted {each.options[0]}. Unmount it, and run site.yml.")
