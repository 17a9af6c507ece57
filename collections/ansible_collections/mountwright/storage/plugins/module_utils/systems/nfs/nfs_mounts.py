"""A client's mounts. The kernel shares connections among the mounts of a server, so they change together."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

from ...core.commands import execute, installed, wait_until
from ...core.faults import Fault, raise_all
from ...core.files import OwnedFiles, read
from ...core.options import as_mapping
from ...core.plan.shares import NfsMount
from ...core.plan.snapshots import is_place
from ...core.run import Run
from ...host import automounts, systemd
from ...host import packages as apt
from ...host.automounts import Automounts
from ...host.mount_table import Mount, mounted_at, why_not_free
from ...host.mount_users import holders
from ...host.unit_names import read_ahead_service
from ...net import rdma
from . import identity as nfs_identity
from . import nfs_state, trial_mount, trunks
from .nfs_options import NFS_PORT
from .nfs_state import server_of

_HIDDEN_MOUNT = (
    " The kernel still holds an older mount of the server, for a container or after a write to a full share. "
    "Stop the container, or reboot this host."
)
_NOT_EXPORTED = (
    "The server may not export it to this host. If this host or the share is new in the inventory, run site.yml or "
    "`mountwright apply` on the server first."
)


class MountWithUnits(NfsMount):
    files: dict[str, str]
    """By the kind of unit. `fallback` is the mount unit for TCP."""


def converge(
    run: Run,
    mounts: list[MountWithUnits],
    inodes: dict[str, int],
    host: str,
    staged: bool,
    packages: Sequence[str] = (),
) -> None:
    """`inodes` has, by source, those of the shares' folders on the servers that this run has seen."""
    if mounts:
        apt.converge(run, packages, start_services=not staged)
    nfs_identity.keep_nfs_id(run, host, staged)
    units = Automounts(OwnedFiles(run, "nfs_client"), ("mount", "automount", "read_ahead"))
    ours = units.paths()
    paths = [mount["path"] for mount in mounts]
    failures = []
    for path in (path for path in ours if path not in paths):
        try:
            units.withdraw(path, staged)
        except Fault as fault:
            failures.append(str(fault))
    # One dead or busy server does not keep the others from being mounted.
    for server in sorted({server_of(mount["source"]) for mount in mounts}):
        its_mounts = [mount for mount in mounts if server_of(mount["source"]) == server]
        try:
            _Server(run, units, server, _with_free_points(run, its_mounts, ours)).converge(inodes, staged)
        except Fault as fault:
            failures.append(str(fault))
    try:
        trunks.converge(run, trunks.trunks_of(mounts), staged)
    except Fault as fault:
        failures.append(str(fault))
    raise_all(failures)


def _with_free_points(run: Run, mounts: list[MountWithUnits], ours: list[str]) -> list[MountWithUnits]:
    """Snapshots come by default, so no trouble with their mount may keep a share from being mounted."""
    free, failures = [], []
    for mount in mounts:
        if mount["path"] in ours or not (obstacle := why_not_free(mount["path"])):
            free.append(mount)
        elif is_place(mount["source"]):
            run.warn(f"The snapshots of {mount['share']} are not mounted. {obstacle}")
        else:
            failures.append(obstacle)
    raise_all(failures)
    return free


def _start(path: str) -> None:
    try:
        automounts.arm(path)
    except Fault as fault:
        # NFS 4 hides an export from a client that is not on its list.
        if re.search("access denied by server|reason given by server: No such file", str(fault)):
            raise Fault(f"{fault} {_NOT_EXPORTED}") from None
        raise


class _Server:
    def __init__(self, run: Run, units: Automounts, address: str, mounts: list[MountWithUnits]) -> None:
        self.run, self.units, self.address, self.mounts = run, units, address, mounts
        self.paths = [mount["path"] for mount in mounts]
        self.falls_back = False

    def options(self, mount: NfsMount) -> list[str]:
        fallback = mount["fallback_options"]
        return fallback if self.falls_back and fallback else mount["options"]

    def differences(self, mount: NfsMount) -> list[str]:
        if self.falls_back and self._rivals() and nfs_state.fell_back(mount):
            return []
        return nfs_state.differences(mount, self.options(mount))

    def _rivals(self) -> list[Mount]:
        """Other people's mounts of this server, whose connections the kernel would have ours share."""
        version = as_mapping(self.mounts[0]["options"])["vers"]
        return [each for each in nfs_state.other_mounts(self.address, self.paths) if each.options["vers"] == version]

    def _blame(self) -> str:
        return nfs_state.blame(self.address, self.paths)

    def converge(self, inodes: dict[str, int], staged: bool) -> None:
        if staged:
            self._write_units()
            return
        self._choose_transport()
        self._require_server()
        rewritten = self._write_units()
        armed = automounts.armed(self.paths)
        outdated = self._idle_without_room() or self._outdated(armed)
        if outdated:
            self._require_no_rival()
            automounts.unmount(self.run, outdated, "for its new options")
            if not self.run.check_mode and not any(map(mounted_at, self.paths)):
                # The kernel lets go of the old connections a moment later, and a new mount would inherit them.
                wait_until(lambda: self.address not in read("/proc/fs/nfsfs/servers").split(), 10)
        busy = []
        # Each by itself, since these keep their connections.
        for path in nfs_state.stale([mount for mount in self.mounts if mount["path"] not in outdated], inodes):
            try:
                automounts.unmount(self.run, [path], "because its folder on the server was replaced")
                outdated.append(path)
            except Fault as fault:
                busy.append(str(fault))
        for mount in self.mounts:
            path = mount["path"]
            start = partial(self._mount, mount)
            if path in outdated or path not in armed or (rewritten and not mounted_at(path)):
                self.run.do(f"mount {mount['source']} at {path}", start)
            elif not mounted_at(path) and not self.run.check_mode:
                start()  # armed and not yet used since boot; any `ls` would do the same, so it is no change
            self._keep_read_ahead(mount)
        raise_all(busy)
        if not self.run.check_mode:
            self._read_back()

    def _mount(self, mount: NfsMount) -> None:
        try:
            _start(mount["path"])
        except Fault as fault:
            if not is_place(mount["source"]):
                raise
            self.run.warn(f"The snapshots of {mount['share']} are not mounted. {fault}")

    def _choose_transport(self) -> None:
        first = self.mounts[0]
        proven = any(not nfs_state.differences(mount, mount["options"]) for mount in self.mounts)
        if "proto=rdma" not in first["options"] or proven:
            return
        if self.run.check_mode and not self.units.files.owns(self.units.of(first["path"])["mount"]):
            return  # the link and the server may be yet to come
        if first["fallback_options"] and any(other.options.get("proto") == "tcp" for other in self._rivals()):
            self.falls_back = True
            self.run.warn(f"{self.address} is mounted over TCP, as `fallback` allows.{self._blame()}")
            return
        if not (missing := trial_mount.missing_part(first["source"], first["options"], try_it=not self.run.check_mode)):
            if self.run.check_mode and nfs_state.fell_back(first):
                self.falls_back = True
                self.run.warn(f"{self.address} is mounted over TCP. A real run tries RDMA, and remounts if it works.")
            return
        message = f"RDMA to {self.address} cannot work. Missing {missing}"
        if first["fallback_options"] and rdma.answers_on_tcp(self.address, NFS_PORT):
            self.falls_back = True
            self.run.warn(f"{message} Mounted over TCP instead, as `fallback` allows.")
        elif self.run.check_mode:
            self.run.warn(message)  # an earlier change of the real run may cure it
        else:
            raise Fault(message)

    def _require_server(self) -> None:
        """Before anything is unmounted, and sooner than each mount would time out."""
        settled = all(not self.differences(mount) for mount in self.mounts)
        on_tcp = "proto=tcp" in self.options(self.mounts[0])
        if on_tcp and not settled and not self.run.check_mode and not rdma.answers_on_tcp(self.address, NFS_PORT):
            raise Fault(f"{self.address} does not answer on the NFS port. Check the server, the cable and the VLAN.")

    def _write_units(self) -> bool:
        if not self.run.check_mode and not installed("mount.nfs4"):
            raise Fault("mount.nfs4 is not installed. Install nfs-common.")
        before = len(self.run.changes)
        for path in self.paths:
            self.units.require_free(path)
        for mount in self.mounts:
            texts = mount["files"]
            self.units.write(mount["path"], {**texts, "mount": texts["fallback"]} if self.falls_back else texts)
            self.units.enable(mount["path"])
        units = [unit.name for path in self.paths for unit in self.units.of(path).values()]
        if len(self.run.changes) > before or systemd.has_missed_changes(units):
            systemd.reload(self.run)
        return len(self.run.changes) > before

    def _outdated(self, armed: set[str]) -> list[str]:
        return [
            mount["path"]
            for mount in self.mounts
            if mounted_at(mount["path"]) and (self.differences(mount) or mount["path"] not in armed)
        ]

    def _idle_without_room(self) -> list[str]:
        """A further link is worth a remount, but no job and no failed run."""
        live = {path: mount for path in self.paths if (mount := mounted_at(path))}
        links = max((len(mount.get("trunk") or ()) for mount in self.mounts), default=0)
        is_cramped = any(nfs_state.lacks_room(mount, links) for mount in live.values())
        return list(live) if is_cramped and not self._rivals() and not any(map(holders, live)) else []

    def _require_no_rival(self) -> None:
        wanted = as_mapping(self.options(self.mounts[0]))
        keys = ("proto",) if self.falls_back else ("proto", "nconnect")
        if any(other.options.get(key) != wanted.get(key) for other in self._rivals() for key in keys):
            raise Fault(f"The mounts of {self.address} cannot get their planned transport.{self._blame()}")

    def _keep_read_ahead(self, mount: NfsMount) -> None:
        path, wanted = mount["path"], mount["read_ahead_kib"]
        if mounted_at(path) and nfs_state.read_ahead_kib(path) != wanted:
            # Right after a mount this joins the service that the mount has started.
            action = partial(execute, "systemctl", "start", read_ahead_service(path))
            busy = execute("systemctl", "is-active", read_ahead_service(path), check=False).text.strip() == "activating"
            if busy and not self.run.check_mode:
                action()
            elif nfs_state.read_ahead_kib(path) != wanted:
                self.run.do(f"set the read-ahead of {path} to {wanted} KiB", action)

    def _read_back(self) -> None:
        failures = []
        for mount in self.mounts:
            if is_place(mount["source"]) and not mounted_at(mount["path"]):
                continue  # it was warned of
            if wrong := self.differences(mount):
                hint = self._blame() or _HIDDEN_MOUNT
                failures.append(f"{mount['path']} does not match the plan: {'; '.join(wrong)}.{hint}")
            elif (found := nfs_state.read_ahead_kib(mount["path"])) != mount["read_ahead_kib"]:
                service = read_ahead_service(mount["path"])
                failures.append(f"{mount['path']} reads ahead only {found} KiB. See `systemctl status '{service}'`.")
        raise_all(failures)
