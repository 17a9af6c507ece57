"""Which of our own processes use a folder, from /proc alone."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def described(process: int) -> str:
    with suppress(OSError):
        return f"{Path(f'/proc/{process}/comm').read_text().strip()} (PID {process})"
    return f"process group {process}"


def users_of(folder: Path) -> list[str]:
    inside, found = f"{folder.resolve()}/", []
    for process in (int(name) for name in os.listdir("/proc") if name.isdigit()):
        with suppress(OSError):
            if process != os.getpid() and _uses(f"/proc/{process}", inside):
                found.append(described(process))
    return found


def being_written(paths: Iterable[Path]) -> set[Path]:
    """Those that are open for writing. A file keeps its last name in a container, though not its path."""
    by_name: dict[str, list[Path]] = {}
    for path in paths:
        by_name.setdefault(path.name, []).append(path)
    found = set()
    for process in (name for name in os.listdir("/proc") if name.isdigit() and by_name):
        with suppress(OSError):
            for link in Path(f"/proc/{process}/fd").iterdir():
                with suppress(OSError):
                    alike = by_name.get(os.path.basename(os.readlink(link)), ())
                    found |= {path for path in alike if link.lstat().st_mode & stat.S_IWUSR and link.samefile(path)}
    return found


def _uses(process: str, inside: str) -> bool:
    """With strings, since a drain asks this of every process for each checkpoint, and `Path` would cost the most."""
    for link in ["cwd", *(f"fd/{number}" for number in os.listdir(f"{process}/fd"))]:
        with suppress(OSError):
            if f"{os.readlink(f'{process}/{link}')}/".startswith(inside):
                return True
    with open(f"{process}/maps", "rb", buffering=0) as maps:
        return os.fsencode(f" {inside}") in maps.read()


def _parent_of(process: int) -> int:
    return int(Path(f"/proc/{process}/stat").read_bytes().rpartition(b")")[2].split()[1])


def callers() -> list[int]:
    """The process that started us, and those above it in our session."""
    found = [os.getppid()]
    with suppress(OSError):
        while (parent := _parent_of(found[-1])) and os.getsid(parent) == os.getsid(0):
            found.append(parent)
    return found


def job_group() -> int:
    """A script and all that it starts are one process group, except for a wrapper such as `timeout`."""
    group = os.getpgrp()
    with suppress(OSError):
        output = os.readlink("/proc/self/fd/1")
        if output.startswith("pipe:") and os.readlink(f"/proc/{group}/fd/1") == output:
            caller = _parent_of(group)
            return os.getpgid(caller) if os.getsid(caller) == os.getsid(0) else group
    return group
