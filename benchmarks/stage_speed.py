"""`labdata stage` on large cached files, against the release and `rclone copy`. TMPDIR chooses the disk."""

import shutil
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from labdata_versions import RELEASE, Cost, cost_of, labdata, make_large_files, unpack, warm

ROUNDS, MEBIBYTES = 3, 1024
# The least that a copy can take if it is synced and read back. It compares and hashes nothing.
_DISK_ALONE = """
mkdir "$2"; cd "$1"
ls | xargs -P4 -I{} dd if={} of="$2/{}" bs=4M oflag=direct conv=fsync
ls | xargs -P4 -I{} dd if="$2/{}" of=/dev/null bs=4M iflag=direct
"""


def cached_bytes(folder: Path) -> int:
    paths = [path for path in folder.rglob("*") if path.is_file()]
    asked = ["fincore", "--bytes", "--noheadings", "--output=RES", *map(str, paths)]
    return sum(map(int, subprocess.check_output(asked, timeout=60).split()))


def measure(home: Path, count: int) -> None:
    make_large_files(source := home / "source", count, MEBIBYTES // count)
    target = home / "target"
    commands = {
        "stage": labdata(home / "ours", "stage", source, "--cache", target),
        RELEASE: labdata(home / "release", "stage", source, "--cache", target),
        # It syncs nothing, and checks its copy in the page cache: both in its favour.
        "rclone copy": ["rclone", "copy", str(source), str(target)],
        "the disk alone": ["sh", "-ec", _DISK_ALONE, "sh", str(source), str(target)],
    }
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    cached = {}
    for _ in range(ROUNDS):
        for name, command in commands.items():
            warm(source)
            costs[name].append(cost_of(command))
            cached[name] = cached_bytes(target)
            shutil.rmtree(target)
    shutil.rmtree(source)
    print(f"{count} x {MEBIBYTES // count} MiB")
    ours = median(each.seconds for each in costs["stage"])
    for name, found in costs.items():
        seconds, processor, peak = map(median, zip(*found, strict=True))
        print(
            f"  {name}: {seconds:.2f} s, ratio {seconds / ours:.2f}; {processor:.2f} processor s, "
            f"{peak / 1e6:.0f} MB at most, {cached[name] / 1e6:.0f} MB left in the page cache",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        unpack(Path(folder))
        for files in (8, 1):
            measure(Path(folder), files)
