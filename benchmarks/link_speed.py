"""A buffered read over one link and over two, in virtual machines. Each link is shaped below what they can carry."""

from statistics import median

from nfs_pair import COLD, on, pair, seconds_of_dd

from mountwright.twin.lifecycle import Twin

ROUNDS, MEBIBYTES, LINK_MEGABITS = 3, 64, 80
_SERVERS_NICS = "$(ip -o -4 address | awk '/ (192.0.2|198.51.100)\\./ { print $2 }')"
# Without the service, all connections are on the first link. Each waits until the second has as many as it should.
_UNTIL = "timeout 60 sh -c 'until [ $(cat /sys/kernel/sunrpc/*/*/*/dstaddr | grep -c ^198) = {} ]; do sleep 1; done'"
LINKS = {
    1: f"systemctl stop mountwright-trunk; {_UNTIL.format(0)}",
    2: f"systemctl start mountwright-trunk; {_UNTIL.format(4)}",
}


def megabits_a_second(twin: Twin) -> float:
    said = on(twin, "desk-2", f"{COLD}; dd if=/shared/data/file of=/dev/null bs=1M 2>&1")
    return MEBIBYTES * 2**20 * 8 / 1e6 / seconds_of_dd(said)


def measure(twin: Twin) -> None:
    shape = f"tc qdisc replace dev $nic root tbf rate {LINK_MEGABITS}mbit burst 256k latency 1s"
    on(twin, "store-1", f"head -c {MEBIBYTES}M /dev/urandom >/srv/pool/data/file")
    on(twin, "store-1", f"for nic in {_SERVERS_NICS}; do {shape}; done")
    rates = {}
    for count, switch_over in LINKS.items():
        on(twin, "desk-2", switch_over)
        own = sorted(megabits_a_second(twin) for _ in range(ROUNDS))
        rates[count] = median(own)
        print(f"Links: {count}. Median {rates[count]:.1f} Mb/s, from {own[0]:.1f} to {own[-1]:.1f}", flush=True)
    print(f"A buffered read fills {rates[1] / LINK_MEGABITS:.0%} of one link of {LINK_MEGABITS} Mb/s (target: 90%)")
    print(f"Two links read {rates[2] / rates[1]:.2f} times as fast as one (target: 1.7)")


if __name__ == "__main__":
    with pair(links=2) as lab:
        measure(lab)
