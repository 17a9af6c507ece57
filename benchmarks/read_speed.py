"""A buffered sequential read through our TCP mount and through a stock one, in virtual machines."""

from statistics import median

from nfs_pair import COLD, on, pair

from mountwright.twin.lifecycle import Twin

PAIRS = 7
# What cat and cp ask for at a time, and the largest read of NFS, up to which the kernel stretches a stock read-ahead.
MIB_BY_BLOCK = {"128K": 192, "1M": 256}
# Only one is mounted at a time, since a second mount of a server would share the connections of the first.
MOUNTS = {
    "ours": ("systemctl start shared-data.mount; sleep 5", "/shared/data", "systemctl stop shared-data.mount"),
    "stock": ("mount -t nfs 192.0.2.11:/srv/pool/data /mnt; sleep 5", "/mnt", "umount /mnt"),
}


def megabytes_a_second(twin: Twin, kind: str, block: str) -> float:
    mount, path, unmount = MOUNTS[kind]
    on(twin, "store-1", COLD)
    said = on(twin, "desk-2", f"{COLD}; {mount}; dd if={path}/file of=/dev/null bs={block} 2>&1; {unmount}")
    return MIB_BY_BLOCK[block] * 2**20 / 1e6 / float(said.split(", ")[-2].split()[0])


def measure(twin: Twin) -> None:
    on(twin, "desk-2", MOUNTS["ours"][2])
    for block, mebibytes in MIB_BY_BLOCK.items():
        on(twin, "store-1", f"head -c {mebibytes}M /dev/urandom >/srv/pool/data/file")
        pairs = [{kind: megabytes_a_second(twin, kind, block) for kind in MOUNTS} for _ in range(PAIRS)]
        rates = {kind: sorted(each[kind] for each in pairs) for kind in MOUNTS}
        for kind, own in rates.items():
            print(f"{kind}, in reads of {block}: median {median(own):.1f} MB/s, from {own[0]:.1f} to {own[-1]:.1f}")
        print(f"Ratio of the medians: {median(rates['ours']) / median(rates['stock']):.2f}", flush=True)


if __name__ == "__main__":
    with pair() as lab:
        measure(lab)
