"""A live NFS mount, compared with its plan. A mount's exit status proves nothing: the kernel reuses connections."""

from __future__ import annotations

import errno
import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ...core.commands import within
from ...core.faults import TimedOut
from ...core.files import read
from ...core.options import as_mapping, security_of
from ...core.plan.shares import NfsMount
from ...core.wording import counted
from ...host.mount_table import Mount, mounted_at, mounts, parse_transports


def server_of(source: str) -> str:
    return source.partition(":")[0]


def compare(source: str, options: list[str], mount: Mount, transports: list[str]) -> list[str]:
    wanted = as_mapping(options)
    connections = int(wanted.get("nconnect", 1))
    found = []
    if mount.source.rstrip("/") != source.rstrip("/"):
        found.append(f"its source is {mount.source}, not {source}")
    if mount.options.get("vers") != wanted["vers"]:
        found.append(f"it speaks NFS {mount.options.get('vers')}, not {wanted['vers']}")
    if (used := "+".join(sorted({mount.options.get("proto", "none"), *transports}))) != wanted["proto"]:
        found.append(f"it runs over {used.upper()}, not {wanted['proto'].upper()}")
    elif not _has_its_connections(connections, mount, len(transports)):
        hint = " (over RDMA, more than one needs Linux 6.9)" if used == "rdma" and len(transports) == 1 else ""
        found.append(f"it has {counted(len(transports), 'connection')}, not {connections}{hint}")
    if (flavour := mount.options.get("sec", "sys")) != security_of(options):
        found.append(f"its security is {flavour}, not {security_of(options)}")
    if lacking := [flag for flag, value in wanted.items() if not value and flag not in mount.options]:
        found.append(f"it lacks {', '.join(lacking)}")
    return found


def _has_its_connections(planned: int, mount: Mount, live: int) -> bool:
    """Those that joined for further links stay until the last unmount, also when the links have left the plan."""
    joined = int(mount.options.get("max_connect", 1)) - 1
    return live == planned or (int(mount.options.get("nconnect", 1)) == planned and planned < live <= planned + joined)


def lacks_room(mount: Mount, links: int) -> bool:
    """For a connection on each link. The first mount of a server fixes how many it may have."""
    return max(int(mount.options.get(key, 1)) for key in ("nconnect", "max_connect")) < links


def differences(planned: NfsMount, options: list[str]) -> list[str]:
    mount = mounted_at(planned["path"])
    if mount is None:
        return ["it is not mounted"]
    transports = parse_transports(read("/proc/self/mountstats")).get(mount.path, [])
    return compare(planned["source"], options, mount, transports)


def fell_back(planned: NfsMount) -> bool:
    """On TCP as `fallback` allows, with however many connections the kernel's first mount of the server has."""
    mount, fallback = mounted_at(planned["path"]), planned["fallback_options"]
    if not mount or not fallback:
        return False
    return not differences(planned, [*fallback, f"nconnect={mount.options.get('nconnect', 1)}"])


def stale(planned: Sequence[NfsMount], inodes: dict[str, int]) -> list[str]:
    """The mount points, of one server, that hold another folder than it now has under their source."""
    expected = {each["path"]: inodes.get(each["source"]) for each in planned if mounted_at(each["path"])}
    try:
        return within(20, "The server", partial(_find_stale, expected)) if expected else []
    except TimedOut:
        return []  # a silent server says nothing of its folders


def _find_stale(expected: dict[str, int | None]) -> list[str]:
    found = []
    for path, inode in expected.items():
        try:
            # A folder that was moved aside goes on answering while the server has its export cached.
            if inode not in (None, live_inode(path)):
                found.append(path)
        except OSError as error:
            if error.errno == errno.ESTALE:
                found.append(path)
    return found


def live_inode(path: str) -> int:
    os.statvfs(path)  # unlike stat, never answered from a cache
    return os.stat(path).st_ino


def folder_at(mount: Mount) -> tuple[str, int]:
    """The filesystem on the server, and the inode in it. A device will not do: read-only mounts get their own."""
    rows = (line.split() for line in read("/proc/fs/nfsfs/volumes").splitlines())
    filesystem = next((row[4] for row in rows if row[3] == mount.device), mount.device)
    return f"{mount.options.get('addr')} {filesystem}", live_inode(mount.path)


def other_mounts(server: str, own_paths: list[str]) -> list[Mount]:
    return [
        mount
        for mount in mounts()
        if mount.kind == "nfs4"
        and server in (server_of(mount.source), mount.options.get("addr"))
        and not any(f"{mount.path}/".startswith(f"{path}/") for path in own_paths)
    ]


def blame(server: str, own_paths: list[str]) -> str:
    """The first mount of a server decides transport and connections for all later ones."""
    others = ", ".join(mount.path for mount in other_mounts(server, own_paths))
    return f" The kernel makes it share the connections of {others}; unmount that, and run site.yml." if others else ""


def read_ahead_file(path: str) -> Path | None:
    mount = mounted_at(path)
    return Path("/sys/class/bdi") / mount.device / "read_ahead_kb" if mount else None


def read_ahead_kib(path: str) -> int:
    setting = read_ahead_file(path)
    return int(read(setting) or 0) if setting else 0
