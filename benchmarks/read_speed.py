"""A buffered sequential read through our TCP mount and through a stock one, in virtual machines."""

from statistics import median

from nfs_pair import COLD, on, pair, seconds_of_dd

from mountwright.twin.lifecycle import Twin

PAIRS = 7
MEBIBYTES = 192
BLOCK = "128K"  # what cat and cp ask for at a time
# Only one is mounted at a time, since a second mount of a server would share the connections of the first.
MOUNTS = {
    "ours": ("systemctl start shared-data.mount; sleep 5", "/shared/data", "systemctl stop shared-data.mount"),
    "stock": ("mount -t nfs 192.0.2.11:/srv/pool/data /mnt; sleep 5", "/mnt", "umount /mnt"),
}


def megabytes_a_second(twin: Twin, kind: str) -> float:
    mount, path, unmount = MOUNTS[kind]
    on(twin, "store-1", COLD)
    said = on(twin, "desk-2", f"{COLD}; {mount}; dd if={path}/file of=/dev/null bs={BLOCK} 2>&1; {unmount}")
    return MEBIBYTES * 2**20 / 1e6 / seconds_of_dd(said)


def measure(twin: Twin) -> None:
    on(twin, "desk-2", MOUNTS["ours"][2])
    on(twin, "store-1", f"head -c {MEBIBYTES}M /dev/urandom >/srv/pool/data/file")
    pairs = [{kind: megabytes_a_second(twin, kind) for kind in MOUNTS} for _ in range(PAIRS)]
    rates = {kind: sorted(each[kind] for each in pairs) for kind in MOUNTS}
    for kind, own in rates.items():
        print(f"{kind}: median {median(own):.1f} MB/s, from {own[0]:.1f} to {own[-1]:.1f}")
    print(f"Ratio of the medians: {median(rates['ours']) / median(rates['stock']):.2f}")


if __name__ == "__main__":
    with pair() as lab:
        measure(lab)
