"""Background processes of a twin. Each is known by its ID and start time, so that no other is ever ended."""

import os
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from mountwright.locations import search_path


def _status(pid: int) -> list[str]:
    """The fields of /proc/PID/stat after the name; none once the process has ended."""
    with suppress(OSError):
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        if fields[0] != "Z":
            return fields
    return []


def started_at(pid: int) -> str:
    return "".join(_status(pid)[19:20])


def start(folder: Path, name: str, command: Sequence[str | Path]) -> None:
    with (folder / f"{name}.log").open("ab") as log:
        child = subprocess.Popen(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            env=os.environ | {"PATH": search_path()},
        )
    (folder / f"{name}.pid").write_text(f"{child.pid} {started_at(child.pid)}")
    child.returncode = 0  # it outlives us by design


def running(folder: Path, name: str) -> int | None:
    with suppress(OSError):
        pid, _, since = (folder / f"{name}.pid").read_text().partition(" ")
        if since and started_at(int(pid)) == since:
            return int(pid)
    return None


def stop(folder: Path, name: str) -> None:
    pid = running(folder, name)
    if pid and pid != os.getpid():
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
        deadline = time.monotonic() + 15
        while running(folder, name) and time.monotonic() < deadline:
            time.sleep(0.05)


def enclosing_molecule_test() -> int | None:
    """The `molecule test` above us, unless it was told to keep the twin."""
    pid = os.getppid()
    while pid > 1 and (status := _status(pid)):
        words = Path(f"/proc/{pid}/cmdline").read_text(errors="replace").split("\0")
        if any(Path(word).name == "molecule" for word in words[:3]):
            return pid if "test" in words and not any(word.endswith("never") for word in words) else None
        pid = int(status[1])
    return None
