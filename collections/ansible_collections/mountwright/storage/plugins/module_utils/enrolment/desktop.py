"""Make a freshly installed machine one of the lab's desktops: its name, its administrator, and its own identity."""

from __future__ import annotations

import os
import pwd
import re
import socket
import tempfile
import uuid
from functools import partial
from pathlib import Path

from ..core.commands import execute, installed
from ..core.faults import Fault
from ..core.files import OwnedFiles, read, replace
from ..core.records import Record
from ..core.run import Run
from ..host import fingerprints, systemd
from ..net import network
from ..systems.nfs import identity as nfs_identity
from ..verify import preflight
from .turns import in_turn

_RECORD = Path("/var/lib/mountwright/identity.json")


def enrol(run: Run, name: str, others: dict[str, list[str]], admin: str, key: str, new_identity: bool) -> None:
    """`others` has the lab's members, each with its addresses."""
    preflight.inspect(run, staged=False)
    # Two names of one run may lead to this machine. The second then finds the first one's.
    with in_turn(Path("/etc")):
        _require_nobody_else(run, name, {other: own for other, own in others.items() if other != name})
        if key:
            _admit(run, admin, key)
        if not re.fullmatch(r"[0-9.]+", name):
            _rename(run, name if len(name) <= 64 else name.partition(".")[0])
        if new_identity:
            _renew(run, name)
    run.result["host_keys"] = fingerprints.host_keys()


def _require_nobody_else(run: Run, name: str, others: dict[str, list[str]]) -> None:
    devices = network.devices().values() if installed("ip") else ()
    addresses = [own.partition("/")[0] for each in devices for own in each.addresses]
    if reason := who_else(others, nfs_identity.member_name(), socket.gethostname(), addresses):
        run.result["is_another"] = True
        raise Fault(f"The machine reached is not a new {name}: {reason}. Nothing was changed; check the address.")


def who_else(others: dict[str, list[str]], set_up_as: str | None, hostname: str, addresses: list[str]) -> str | None:
    """Neither host key nor machine ID can tell, since factory images share them."""
    for other, its_addresses in others.items():
        if set_up_as == other:
            return f"it was set up as {other}"
        if hostname.lower() in (other.lower(), other.lower().partition(".")[0]):
            return f"it is named {hostname}"
        if held := sorted(set(addresses).intersection(its_addresses)):
            return f"it has {held[0]}, the address of {other}"
    return None


def _admit(run: Run, admin: str, key: str) -> None:
    """The key comes last, so that a working key means that all before it is done."""
    try:
        account: pwd.struct_passwd | None = pwd.getpwnam(admin)
    except KeyError:
        account = None
        OwnedFiles(run, "rejoin").write(
            Path("/etc/sudoers.d/mountwright"), f'"{admin}" ALL=(ALL) NOPASSWD: ALL\n', 0o440
        )
        run.command(
            f"add the administrator {admin}", "useradd", "--create-home", "--shell=/bin/bash", "-p", "*", "--", admin
        )
    if not account or key.split()[1] not in read(f"{account.pw_dir}/.ssh/authorized_keys").split():
        # As that user, so that nothing in their home can lead root astray.
        script = "umask 077 && cd && mkdir -p .ssh && cat >>.ssh/authorized_keys"
        add = partial(execute, "runuser", "-u", admin, "--", "sh", "-c", script, stdin=f"\n{key}\n")
        run.do(f"let {admin} log in with the key {fingerprints.fingerprint(key)}", add)


def _rename(run: Run, name: str) -> None:
    hosts, old = Path("/etc/hosts"), socket.gethostname()
    line = " ".join(dict.fromkeys(["127.0.1.1", name, name.partition(".")[0]]))
    text = read(hosts)
    if not any(name in each.partition("#")[0].split()[1:] for each in text.splitlines()):
        kept = [each for each in text.splitlines() if each.split()[:1] != ["127.0.1.1"]]
        run.do(f"name {name} in {hosts}", partial(replace, hosts, "\n".join([*kept, line, ""]), 0o644))
    if Path("/etc/cloud/cloud.cfg.d").is_dir():
        OwnedFiles(run, "rejoin").write(Path("/etc/cloud/cloud.cfg.d/99-mountwright.cfg"), "preserve_hostname: true\n")
    if (old, read("/etc/hostname").strip()) != (name, name):
        run.command(f"rename {old} to {name}", "hostnamectl", "set-hostname", "--", name)


def _renew(run: Run, name: str) -> None:
    record = Record[dict[str, str]](_RECORD, "renewed")
    if record.entries.get(name, {}).get("machine_id") == fingerprints.machine_id_digest():
        return
    run.do("make new SSH host keys", _new_host_keys)
    run.do("make a new machine ID", partial(_new_machine_id, record, name))
    run.warn("Running services keep the old machine ID until a reboot, after which DHCP may give another address.")


def _new_host_keys() -> None:
    with tempfile.TemporaryDirectory(dir="/etc/ssh", prefix=".mountwright-") as root:
        (folder := Path(root, "etc/ssh")).mkdir(parents=True)
        execute("ssh-keygen", "-A", "-f", root, seconds=300)
        for path in folder.iterdir():
            os.replace(path, Path("/etc/ssh", path.name))
    if systemd.active(["ssh.service"]):
        execute("systemctl", "reload", "ssh.service")


def _new_machine_id(record: Record[dict[str, str]], name: str) -> None:
    value = f"{uuid.uuid4().hex}\n"
    for path in (Path("/etc/machine-id"), Path("/var/lib/dbus/machine-id")):
        if path.is_file() and not path.is_symlink():
            replace(path, value, 0o444)
    record.put(name, {"machine_id": fingerprints.machine_id_digest()})
