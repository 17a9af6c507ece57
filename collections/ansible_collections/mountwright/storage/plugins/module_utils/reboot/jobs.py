"""Whose work a reboot would end. It reads /proc alone, so a dead server cannot stall it."""

from __future__ import annotations

import os
import pwd
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ..core.commands import within
from ..core.faults import Fault
from ..core.files import read
from ..core.options import as_mapping
from ..core.reboot import Finding, finding
from ..host import processes
from ..host.processes import Process

_CONTAINER = re.compile(r"/(docker[-/][0-9a-f]{12}|libpod-|kubepods|machine\.slice/|lxc\.payload)")
_CEPH_DAEMON = re.compile(r"^[^:]*:[^:]*:/system\.slice/[^/]+/ceph-[0-9a-f-]{36}@[^/]+\.service", re.MULTILINE)
_LOGIN = re.compile(r"/session-[^/]+\.scope")
_OF_USER_MANAGER = re.compile(r"/user@\d+\.service/(.*)")
_SYSTEMS_USER_UNITS = ("/usr/lib/systemd/user", "/etc/systemd/user")
_COMPUTE_DEVICE = "/dev/nvidia-uvm"  # a program that only draws does not open it
_GPU_HELPERS = ("nvidia-persiste", "nvidia-smi", "nv-hostengine", "dcgm-exporter", "Xorg", "gnome-shell")
_SSH_SERVER = ("sshd", "sshd-session")


def findings(shares: Sequence[str]) -> list[Finding]:
    try:
        groups = within(120, "/proc", lambda: _by_owner(shares))
    except Fault as fault:
        return [finding("job", "unknown", f"What runs here cannot be read. {fault}")]
    return [*(finding("job", _user(int(uid)), detail) for uid, detail in groups), *_inhibitors()]


def _by_owner(shares: Sequence[str]) -> list[tuple[int, str]]:
    ours, groups = _ancestors(), dict[tuple[int, str], list[Process]]()
    for process in processes.running():
        with suppress(OSError):  # it has ended
            if process.pid not in ours and (work := _work_of(process, shares)):
                groups.setdefault(work, []).append(process)
    return [(uid, f"{what}: {processes.described(own)}") for (uid, what), own in sorted(groups.items())]


def _ancestors() -> set[int]:
    found, pid = set(), os.getpid()
    while pid and pid not in found:
        found.add(pid)
        parent = re.search(r"^PPid:\s*(\d+)", read(f"/proc/{pid}/status"), re.MULTILINE)
        pid = int(parent[1]) if parent else 0
    return found


def _work_of(process: Process, shares: Sequence[str]) -> tuple[int, str] | None:
    """Its owner and what it does, unless it is a part of the system."""
    folder = Path(f"/proc/{process.pid}")
    cgroup, files = read(folder / "cgroup"), process.open_files()
    if _CEPH_DAEMON.search(cgroup):
        return None  # a container, but Ceph's own rule decides whether it can be spared
    with suppress(OSError):
        files.add(os.readlink(folder / "cwd"))
    # sudo leaves this as it is.
    login = int(read(folder / "loginuid").strip() or -1)
    is_login = bool(_LOGIN.search(cgroup)) and (login == 0 or _is_person(login))
    owner = login if is_login else process.uid
    # Ansible keeps idle connections open, and whatever runs in one is a process of its own.
    if process.name in _SSH_SERVER and owner in (0, int(os.environ.get("SUDO_UID") or 0)):
        return None
    signs = ["on the GPU"] if _COMPUTE_DEVICE in files and process.name not in _GPU_HELPERS else []
    if not signs and _comes_with_any_login(cgroup):
        return None
    signs += [f"using {share}" for share in shares if any(f"{path}/".startswith(f"{share}/") for path in files)]
    signs += ["in a container"] if _CONTAINER.search(cgroup) else []
    if signs or is_login or _is_person(owner):
        return owner, ", ".join(["logged in" if is_login else "running", *signs])
    return None


def _is_person(uid: int) -> bool:
    """From 60001 to 65535 are systemd's dynamic users, the login screen's, and nobody. A directory's lie above."""
    return 1000 <= uid <= 60000 or 65535 < uid < 2**32 - 1


def _comes_with_any_login(cgroup: str) -> bool:
    """A user's systemd, with the sound server and the like. It outlasts their logins, and ours starts one too."""
    if not (found := _OF_USER_MANAGER.search(cgroup)):
        return False
    unit = found[1].rpartition("/")[2]
    return unit == "init.scope" or any(os.path.lexists(f"{folder}/{unit}") for folder in _SYSTEMS_USER_UNITS)


def _inhibitors() -> Iterator[Finding]:
    for path in sorted(Path("/run/systemd/inhibit").glob("*")):
        lock = as_mapping(read(path).splitlines()) if path.is_file() else {}  # each has a pipe beside it
        if lock.get("MODE") == "block" and "shutdown" in lock.get("WHAT", "").split(":"):
            detail = f"inhibiting shutdown: {lock.get('WHO', '')} ({lock.get('WHY', '')})"
            yield finding("job", _user(int(lock.get("UID") or 0)), detail)


def _user(uid: int) -> str:
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return f"UID {uid}"
