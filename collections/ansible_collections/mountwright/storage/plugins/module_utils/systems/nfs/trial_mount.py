"""Mounts that no other process sees: to prove the way to a server's RDMA listener, or a further link to it."""

from __future__ import annotations

import socket
import tempfile
from contextlib import suppress
from pathlib import Path

from ...core.commands import execute, within
from ...core.faults import Fault, TimedOut
from ...core.options import as_mapping
from ...host.mount_table import Mount
from ...net.rdma import answers_on_tcp, missing_locally, no_module
from .nfs_options import NFS_PORT, RDMA_PORT

_MOUNT_BRIEFLY = 'mount.nfs4 "$1" "$2" -n -o "$3"; findmnt -nc -o OPTIONS -M "$2"; umount -nci "$2"'


def missing_part(source: str, options: list[str], try_it: bool = True) -> str | None:
    """Proves the way to the server with a trial mount that no other process sees."""
    server = source.partition(":")[0]
    if missing := missing_locally(within(15, f"The name {server}", lambda: socket.gethostbyname(server))):
        return missing
    if not try_it:
        return None
    if not Path("/sys/module/rpcrdma").exists() and execute("modprobe", "rpcrdma", check=False).code:
        return no_module()
    if not answers_on_tcp(server, NFS_PORT):
        return f"route: {server} does not answer, on TCP either. Check the server, the cable and the VLAN."
    trial = ",".join([*options, "retry=0"])
    with tempfile.TemporaryDirectory(prefix="mountwright-") as folder:
        try:
            mount = execute("unshare", "--mount", "mount.nfs4", source, folder, "-o", trial, seconds=45, check=False)
            # A refusal by the server shows that RDMA reached it.
            if mount.code == 0 or any(
                words in mount.complaint for words in ("denied", "No such file", "not permitted")
            ):
                return None
            outcome = mount.complaint
        except TimedOut:
            outcome = "no answer"
    return (
        f"listener: {server} answers on TCP, but not on RDMA port {RDMA_PORT} ({outcome}). Look for "
        f"`rdma {RDMA_PORT}` in its /proc/fs/nfsd/portlist, and check that full-size frames pass."
    )


def refusal_at(address: str, mount: Mount) -> str | None:
    """Why a live mount could not also be had from another address of its server."""
    if mount.options.get("sec", "sys") != "sys":
        return f"{mount.path} uses Kerberos, which knows the server by one address"
    # With the mount's own version, the kernel would send the trial over the connections that it already has.
    version = "4.1" if mount.options["vers"] == "4.2" else "4.2"
    try:
        reached = _mount_briefly(address, mount, version).get("addr")
    except Fault as fault:
        fix = "Run site.yml on the server, or set `trunk: false` in lab_nfs"
        return f"{mount.path} cannot be mounted from there over {mount.options['proto'].upper()} ({fault}). {fix}"
    return None if reached == address else f"a mount of {reached} with NFS {version} keeps it from being tried"


def join(address: str, mount: Mount) -> None:
    """With `max_connect`, a mount from another address leaves a connection to it in the session. Read that back."""
    with suppress(Fault):
        _mount_briefly(address, mount, mount.options["vers"])


def _mount_briefly(address: str, like: Mount, version: str) -> dict[str, str]:
    """Returns the options that the kernel gave it."""
    proto = like.options["proto"]
    port = RDMA_PORT if proto == "rdma" else NFS_PORT
    options = f"vers={version},proto={proto},port={port},sec=sys,ro,soft,timeo=100,retrans=1,retry=0"
    source = f"{address}:{like.source.partition(':')[2]}"
    # In /run, which has room when the disk has none.
    with tempfile.TemporaryDirectory(prefix="mountwright-", dir="/run") as folder:
        # As a slave, so that its copy of a share goes when the host unmounts that.
        words = [
            "unshare",
            "--mount",
            "--propagation=slave",
            "sh",
            "-ec",
            _MOUNT_BRIEFLY,
            "sh",
            source,
            folder,
            options,
        ]
        try:
            done = execute(*words, seconds=30, check=False)
        except TimedOut:
            raise Fault("no answer") from None
    if done.code:
        raise Fault(done.complaint)
    return as_mapping(done.text.strip().split(","))
