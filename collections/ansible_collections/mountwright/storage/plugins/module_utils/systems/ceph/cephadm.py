"""The image's own copy of cephadm, and the login by which the managers run theirs."""

from __future__ import annotations

import hashlib
import os
import pwd
import re
import stat
import tempfile
from functools import partial
from pathlib import Path

from ...core.commands import execute
from ...core.faults import Fault
from ...core.files import OwnedFiles
from ...core.run import Run
from ...host.locks import lock_file, lock_path

USER = "mw-cephadm"
HOME = Path("/var/lib/mountwright-cephadm")
"""It belongs to root, like all in it."""
_COMMAND = Path("/usr/local/sbin/cephadm")
_SUDOERS = Path("/etc/sudoers.d/mountwright-cephadm")
_LOGS = Path("/var/log/ceph")
_LOCK = "cephadm"
_SECONDS = 3600
_NOISE = re.compile(r"(\S+: stderr )?(  |\t|Traceback|$)|.* run --rm ")
"""Tracebacks and containers' command lines, which would crowd out the cause."""


def program_of(image: str) -> Path:
    return HOME / f"cephadm-{hashlib.sha256(image.encode()).hexdigest()[:12]}"


def call(image: str, *words: str, stdin: str = "") -> None:
    """It goes on when our run is killed, and holds the lock until it ends."""
    command = ["flock", "--close", str(lock_file(_LOCK)), "python3", str(program_of(image)), "--image", image, *words]
    if (done := execute(*command, stdin=stdin, seconds=_SECONDS, check=False)).code:
        lines = [line for line in done.errors.splitlines() if not _NOISE.match(line)]
        said = " ".join(lines[-8:])[-1500:] or done.complaint
        raise Fault(f"`cephadm {' '.join(words)}` failed: {said} See /var/log/ceph/cephadm.log.")


def await_earlier_call() -> None:
    if (lock := lock_path(_LOCK)).exists():
        execute("flock", str(lock), "true", seconds=_SECONDS)


def close_logs(run: Run) -> None:
    """cephadm logs the keys of the daemons that it deploys, and would let everyone read that."""

    def close() -> None:
        _LOGS.mkdir(mode=0o750, parents=True, exist_ok=True)
        _LOGS.chmod(stat.S_IMODE(_LOGS.stat().st_mode) & ~stat.S_IRWXO)

    if not _LOGS.exists() or _LOGS.stat().st_mode & stat.S_IRWXO:
        run.do(f"close {_LOGS} to ordinary users", close)


def keep_program(run: Run, image: str) -> None:
    """Administrators find it as `cephadm`, unless they have put their own there."""
    program = program_of(image)
    if not program.exists():
        run.do(f"take cephadm from {image}", partial(_extract, image))
    is_ours = _COMMAND.is_symlink() and _COMMAND.readlink().parent == HOME
    if not os.path.lexists(_COMMAND) or (is_ours and _COMMAND.readlink() != program):
        run.do(f"link {_COMMAND}", partial(_link, program))


def _extract(image: str) -> None:
    HOME.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=HOME) as scratch:
        options = ["--rm", "--network=none", "--pull=never", f"--volume={scratch}:/out", "--entrypoint=install"]
        execute("podman", "run", *options, image, "--mode=755", "/usr/sbin/cephadm", "/out", seconds=600)
        execute("sync", f"{scratch}/cephadm")
        Path(scratch, "cephadm").rename(program_of(image))


def _link(program: Path) -> None:
    _COMMAND.parent.mkdir(parents=True, exist_ok=True)
    _COMMAND.unlink(missing_ok=True)
    _COMMAND.symlink_to(program)
    for former in set(HOME.glob("cephadm-*")) - {program}:
        former.unlink()


def keep_login(owned: OwnedFiles, subnet: str, public_key: str) -> None:
    """cephadm needs all of root's rights. Its key works from the storage network alone, and forwards nothing."""
    try:
        pwd.getpwnam(USER)
    except KeyError:
        # sshd may take the usual "!" for a locked account. No password matches "*" either.
        options = ["--system", "--user-group", f"--home-dir={HOME}", "--shell=/bin/sh", "--password=*"]
        owned.run.command(f"add the user {USER}", "useradd", *options, USER)
    owned.write(_SUDOERS, f"{USER} ALL=(root) NOPASSWD: ALL\n", 0o440)
    if public_key:
        owned.write(HOME / ".ssh/authorized_keys", f'restrict,from="{subnet}" {public_key}\n')
