"""Today's `labdata` and the release's, side by side, and a way to time them."""

import io
import os
import subprocess
import sys
import time
import zipfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
RELEASE = "5c98f85"
_SOURCE = "scripts/mountwright/labdata"


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    peak_bytes: int


def unpack(folder: Path) -> None:
    """Makes `ours` and `release` in it, each a PYTHONPATH for `python -m labdata`."""
    asked = ["git", "archive", "--format=zip", "--prefix=labdata/", f"{RELEASE}:{_SOURCE}"]
    with zipfile.ZipFile(io.BytesIO(subprocess.check_output(asked, cwd=ROOT, timeout=60))) as release:
        release.extractall(folder / "release")
    for path in (ROOT / _SOURCE).rglob("*.py"):
        (copy := folder / "ours/labdata" / path.relative_to(ROOT / _SOURCE)).parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(path.read_bytes())
    compiling = [sys.executable, "-m", "compileall", "-q", str(folder)]
    subprocess.run(compiling, check=True, timeout=120)


def labdata(version: Path, *words: object) -> list[str]:
    return ["env", f"PYTHONPATH={version}", sys.executable, "-m", "labdata", *map(str, words)]


def cost_of(command: list[str]) -> Cost:
    """In a session of its own, so that what it has staged is held by nobody afterwards."""
    os.sync()
    started = time.monotonic()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True)
    _, status, used = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"`{' '.join(command)}` failed.")
    return Cost(time.monotonic() - started, used.ru_utime + used.ru_stime, 1024 * used.ru_maxrss)


def make_large_files(folder: Path, count: int, mebibytes: int) -> None:
    folder.mkdir()
    block = os.urandom(2**20)
    for number in range(count):
        with open(folder / f"{number}.bin", "wb") as file:
            for piece in range(mebibytes):
                file.write(f"{number:8}{piece:8}".encode() + block[16:])


def warm(folder: Path) -> None:
    subprocess.run(["cat", *folder.iterdir()], stdout=subprocess.DEVNULL, check=True, timeout=600)
