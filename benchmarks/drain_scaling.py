"""What `labdata drain` costs for each checkpoint of a backlog of 100 and of 1,000. `--release` adds the release's."""

import os
import sys
import tempfile
import time
from pathlib import Path

from labdata_versions import RELEASE, cost_of, labdata, unpack


def each_checkpoint(version: Path, count: int) -> tuple[float, float]:
    """Seconds and processor seconds, without those of a drain that finds nothing."""
    with tempfile.TemporaryDirectory() as home:
        (local := Path(home, "local")).mkdir()
        command = labdata(version, "drain", local, pool := Path(home, "pool"))
        idle = cost_of(command)
        for step in range(count):
            (folder := local / f"step-{step}").mkdir()
            for name, size in (("model.bin", 4000), ("optimizer.bin", 8000), (".complete", 0)):
                (folder / name).write_bytes(os.urandom(size))
                os.utime(folder / name, (time.time() - 60 * (count - step),) * 2)
        cost = cost_of(command)
        if len(list(pool.glob("step-*"))) != count or list(local.glob("step-*")):
            raise SystemExit(f"{version.name} did not drain all {count} checkpoints.")
    return (cost.seconds - idle.seconds) / count, (cost.processor_seconds - idle.processor_seconds) / count


def compare(name: str, version: Path, few: int, many: int) -> None:
    (short, light), (long, heavy) = each_checkpoint(version, few), each_checkpoint(version, many)
    print(
        f"{name}: {1000 * short:.1f} ms each at {few}, {1000 * long:.1f} ms at {many}, ratio {long / short:.2f}; "
        f"of the processor {1000 * light:.1f} ms and {1000 * heavy:.1f} ms, ratio {heavy / light:.2f}",
        flush=True,
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as versions:
        unpack(Path(versions))
        compare("drain", Path(versions, "ours"), 100, 1000)
        if "--release" in sys.argv:  # which takes many minutes
            compare(RELEASE, Path(versions, "release"), 100, 1000)
