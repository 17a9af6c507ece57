"""`labdata pack` against webdataset's ShardWriter on the same files, and its memory for a million."""

import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import webdataset

PAIRS = 5


def make_tree(top: Path, files: int, picture_bytes: int = 8000) -> None:
    """Pictures with a label each, a thousand files to a folder."""
    chance = random.Random(1)
    for number in range(files // 2):
        (folder := top / f"{number // 500:04}").mkdir(parents=True, exist_ok=True)
        (folder / f"{number:07}.jpg").write_bytes(chance.randbytes(chance.randint(picture_bytes // 2, picture_bytes)))
        (folder / f"{number:07}.cls").write_text(str(number % 1000))


def labdata(*words: str) -> int:
    """Its peak memory in bytes."""
    command = [sys.executable, "-m", "mountwright.labdata", *words]
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, used = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"labdata {words[0]} failed.")
    return 1024 * used.ru_maxrss


def shard_writer(source: str, target: str) -> None:
    """It hashes nothing and syncs nothing, and its start is not timed: all in its favour."""
    os.mkdir(target)
    with webdataset.ShardWriter(f"{target}/shard-%06d.tar", maxsize=1e9, maxcount=10**9, verbose=0) as writer:
        for folder, _, names in sorted(os.walk(source)):
            samples: dict[str, dict[str, object]] = {}
            for name in sorted(names):
                key, _, extension = f"{folder[len(source) + 1 :]}/{name}".rpartition(".")
                with open(f"{folder}/{name}", "rb") as file:
                    samples.setdefault(key, {"__key__": key})[extension] = file.read()
            for sample in samples.values():
                writer.write(sample)


def seconds(kind: str, source: str, target: str) -> float:
    os.sync()
    subprocess.run(
        ["find", source, "-type", "f", "-exec", "cat", "{}", "+"], stdout=subprocess.DEVNULL, check=True, timeout=600
    )  # warm for both
    started = time.monotonic()
    labdata("pack", source, target) if kind == "ours" else shard_writer(source, target)
    spent = time.monotonic() - started
    shutil.rmtree(target)
    return spent


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        make_tree(Path(home, "files"), 100_000)
        runs = [[seconds(kind, f"{home}/files", f"{home}/out") for kind in ("ours", "theirs")] for _ in range(PAIRS)]
        ours, theirs = map(median, zip(*runs, strict=True))
        print(f"100,000 files: pack {ours:.1f} s, ShardWriter {theirs:.1f} s, ratio {theirs / ours:.1f}", flush=True)
        make_tree(Path(home, "million"), 1_000_000, picture_bytes=200)
        print(f"1,000,000 files: {labdata('pack', f'{home}/million', f'{home}/out', '--shuffle') / 1e6:.0f} MB at most")


if __name__ == "__main__":
    main()
