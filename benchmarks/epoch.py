"""One shuffled pass over a data set on NFS, from loose files and from shards, in virtual machines."""

import subprocess
import tempfile
from pathlib import Path
from statistics import median

from nfs_pair import COLD, on, pair
from pack_speed import labdata, make_tree

from mountwright.twin.lifecycle import Twin

FILES, PAIRS = 6000, 3
# Both are read by C programs, since under emulation Python would be slower than either.
EPOCHS = {
    "loose": "cd /shared/data/loose; xargs cat </tmp/order",
    "shards": "for shard in /shared/data/shards/*.tar; do tar -xOf $shard; done",
}


def fill(twin: Twin) -> None:
    with tempfile.TemporaryDirectory() as folder:
        make_tree(Path(folder, "loose"), FILES)
        labdata("pack", f"{folder}/loose", f"{folder}/shards", "--shuffle", "--shard-size=10MB")
        packed = subprocess.check_output(["tar", "-cC", folder, "loose", "shards"], timeout=600)
    ssh = ["ssh", "-F", str(twin.ssh_config), "store-1", "sudo tar -xC /srv/pool/data"]
    subprocess.run(ssh, input=packed, check=True, timeout=900)
    on(twin, "desk-2", "cd /shared/data/loose; find . -type f | shuf >/tmp/order")


def epoch(twin: Twin, kind: str) -> tuple[float, int]:
    on(twin, "store-1", COLD)
    timed = f"{COLD}; ls /shared/data >/dev/null; date +%s.%N; ({EPOCHS[kind]}) | wc -c; date +%s.%N"
    started, size, ended = on(twin, "desk-2", timed).split()
    return float(ended) - float(started), int(size)


def measure(twin: Twin) -> None:
    fill(twin)
    runs = [{kind: epoch(twin, kind) for kind in EPOCHS} for _ in range(PAIRS)]
    if len({size for run in runs for _, size in run.values()}) != 1:
        raise SystemExit(f"The epochs did not read the same bytes: {runs}")
    loose, shards = (median(run[kind][0] for run in runs) for kind in EPOCHS)
    print(f"{FILES} files: loose {loose:.1f} s, shards {shards:.1f} s, ratio {loose / shards:.1f}")


if __name__ == "__main__":
    with pair() as lab:
        measure(lab)
