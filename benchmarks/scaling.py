"""The cost of an unchanged site.yml for each client, with 10 and with 100, and the controller's memory."""

from desks import desks, measure, shrink_to, unchanged

from mountwright.locations import PROJECT

SITE = PROJECT / "site.yml"

if __name__ == "__main__":
    with desks(100) as twin:
        first = measure(twin.inventory, SITE)
        runs = {count: unchanged(shrink_to(twin, count), SITE) for count in (100, 10)}
    for count, run in sorted(runs.items()):
        print(f"{count} clients: {run.seconds:.1f} s, {run.seconds / count:.2f} s each, {run.peak_bytes / 1e6:.0f} MB")
    print(f"The first run of 100: {first.peak_bytes / 1e6:.0f} MB")
    print(f"Cost of a client among 100, against one among 10: {runs[100].seconds / runs[10].seconds / 10:.2f}")
