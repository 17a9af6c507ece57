"""An unchanged site.yml, and `status`, against the release's unchanged site.yml on the same desktops."""

import argparse
import json
import sys

import against_plain
from desks import RELEASE, build_with, desks, measure, module_runs, play, say, shrink_to, unchanged, unpack_release

from mountwright.locations import PROJECT
from mountwright.twin.lifecycle import Twin

SITE = PROJECT / "site.yml"


def seconds_of_status(twin: Twin, count: int) -> float:
    """Staged desktops have faults, so its exit code says nothing. Each must have been looked at."""
    done = measure("mountwright", "status", f"--inventory={twin.inventory}", "--json")
    document, _ = json.JSONDecoder().raw_decode(done.said[done.said.index("{") :])
    if sum(bool(host["checks"]) for host in document["hosts"].values()) != count:
        sys.exit(done.said[-4000:])
    return done.seconds


def compare(twin: Twin, count: int) -> None:
    build_with(release := unpack_release(twin), twin)
    say(f"{RELEASE} has built them")
    old = unchanged(twin.inventory, release / "site.yml", project=release)
    say(f"site.yml of {RELEASE}: {old.seconds:.1f} s, {old.peak_bytes / 1e6:.0f} MB")
    upgrade = play(twin.inventory, SITE)
    say(f"The upgrade to this checkout: {upgrade.seconds:.1f} s, {upgrade.peak_bytes / 1e6:.0f} MB")
    new = unchanged(twin.inventory, SITE)
    ratio = new.seconds / old.seconds
    say(f"site.yml: {new.seconds:.1f} s, {new.peak_bytes / 1e6:.0f} MB, {ratio:.2f} of the release's (target 0.5)")
    status = seconds_of_status(twin, count)
    say(f"status: {status:.1f} s, {status / old.seconds:.3f} of the release's site.yml (target 0.1)")
    say(f"Module runs on a client: {module_runs(twin.inventory, PROJECT)} (target 5)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=100)
    parser.add_argument("--plain", action="store_true", help="then do as against_plain.py does, on the first ten")
    against_plain.add_sample_option(parser)
    given = parser.parse_args()
    say(f"Starting {given.clients} desktops")
    with desks(given.clients) as twin:
        compare(twin, given.clients)
        if given.plain:
            against_plain.compare(twin, shrink_to(twin, against_plain.CLIENTS), given.sample)


if __name__ == "__main__":
    main()
