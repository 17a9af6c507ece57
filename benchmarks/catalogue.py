"""A look-up in the archive's catalogue, with 100,000 files and with a million."""

import random
import tempfile
import time
from pathlib import Path
from statistics import median

from mountwright.labdata.archive.catalogue import Catalogue

SIZES, DRIVES, LOOK_UPS, ROUNDS = (100_000, 1_000_000), 240, 2000, 9


def name(number: int) -> str:
    return f"pretraining/set-{number % 100:02}/shard-{number:08}.tar"


def filled(path: Path, files: int) -> Catalogue:
    catalogue = Catalogue(path)
    catalogue.locate({"id": f"drive-{slot}", "server": "shelf", "slot": slot} for slot in range(DRIVES))
    for slot in range(DRIVES):
        own = range(slot, files, DRIVES)
        rows = [{"name": name(each), "bytes": 10**9, "sha256": f"{each:064x}", "written_at": 0} for each in own]
        catalogue.record(f"drive-{slot}", rows)
    return catalogue


def microseconds(catalogue: Catalogue, files: int, chance: random.Random) -> float:
    names = [name(chance.randrange(files)) for _ in range(LOOK_UPS)]
    started = time.perf_counter()
    if not all(map(catalogue.find, names)):
        raise SystemExit("A file was not found.")
    return (time.perf_counter() - started) / LOOK_UPS * 1e6


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        catalogues, chance = {size: filled(Path(home, str(size)), size) for size in SIZES}, random.Random(1)
        rounds = [[microseconds(catalogues[size], size, chance) for size in SIZES] for _ in range(ROUNDS)]
        small, large = map(median, zip(*rounds, strict=True))
        print(f"A look-up: {small:.1f} µs among 100,000, {large:.1f} µs among a million, ratio {large / small:.2f}")
