"""One desktop on both halves of its port. It starts on RDMA, and ends on TCP."""

import json
import time

import pytest

from mountwright.drills.workload import Workload, Writer
from mountwright.twin import ethernet

FIRST, SECOND = "192.0.2.11", "198.51.100.11"
HALVES = {FIRST: "enp1s0f0np0", SECOND: "enP2p1s0f0np0"}
ROW = ("trunk", FIRST)


@pytest.fixture(scope="module")
def desk(twin):
    return twin.host("desk-2")


@pytest.fixture
def job(twin):
    """Checksummed writes, which must see no error."""
    workload = Workload(twin, [Writer(twin, "desk-2", "/shared/data", (4242, 4242))])
    yield workload
    assert "jobs saw no errors" in workload.audit()


def spread(desk):
    addresses = desk.run("sh -c 'cat /sys/kernel/sunrpc/xprt-switches/*/xprt-*/dstaddr'").stdout.split()
    return addresses.count(FIRST), addresses.count(SECOND)


def cut(twin, *addresses):
    """At the switch, so that the desktop keeps its carrier and learns of it only by silence."""
    names = [HALVES[address] for address in addresses]
    limits = {nic.mac: 0 for nic in twin.blueprint.guest("desk-2").nics if nic.name in names}
    (twin.folder / ethernet.LIMITS).write_text(json.dumps(limits))


def require_both_to_carry(twin, desk):
    def received():
        return [int(desk.check_output(f"cat /sys/class/net/{nic}/statistics/rx_bytes")) for nic in HALVES.values()]

    twin.host("store-1").check_output("sh -c 'head -c 4M /dev/urandom >/srv/pool/data/sample'")
    before = received()
    desk.check_output("dd if=/shared/data/sample of=/dev/null bs=64K iflag=direct")
    assert min(now - then for now, then in zip(received(), before, strict=True)) > 2**20


def survive_without(twin, desk, job, eventually, dead, connections):
    cut(twin, dead)
    began = time.monotonic()
    eventually(lambda: spread(desk) == ((0, connections) if dead == FIRST else (connections, 0)), 180)
    job.require_progress()
    print(f"Without {dead}, the job was writing again within {time.monotonic() - began:.0f} s.")


def mend(twin, desk, eventually, connections):
    cut(twin)
    eventually(lambda: spread(desk) == (connections // 2, connections // 2), 180)


def apply(twin, *words, change=None):
    result = twin.mountwright("apply", *words, change=change)
    assert result["exit"] == 0, result["failures"]
    return result


def test_rdma_uses_both_halves_and_a_second_run_changes_nothing(twin, desk, rows):
    result = apply(twin)
    assert result["changes"] == []
    assert rows(result, "ok")[ROW] == f"connections: 1 to {FIRST} on enp1s0f0np0, 1 to {SECOND} on vlan102"
    assert "RDMA" in rows(result, "ok")["mount", "/shared/data"]
    require_both_to_carry(twin, desk)


def test_both_are_used_again_after_a_reboot(twin, desk, eventually):
    twin.reboot("desk-2")
    eventually(lambda: desk.run("ls /shared/data/").succeeded and spread(desk) == (1, 1), 180)
    require_both_to_carry(twin, desk)


def test_the_server_sees_the_second_half(twin):
    assert "dst-addr 198.51.100.12:" in twin.host("store-1").check_output("rdma resource show cm_id")


def test_a_job_on_rdma_outlives_a_link(twin, desk, job, eventually):
    survive_without(twin, desk, job, eventually, SECOND, 2)
    mend(twin, desk, eventually, 2)


def test_tcp_uses_both_halves(twin, desk):
    twin.edit(lambda lab: lab["hosts"]["desk-2"]["lab_nfs"].update(transport="tcp"))
    apply(twin, "--limit=desk-2", "--tags=mounts")
    assert spread(desk) == (4, 4)
    require_both_to_carry(twin, desk)


def test_a_job_on_tcp_outlives_either_link(twin, desk, job, eventually, rows):
    survive_without(twin, desk, job, eventually, SECOND, 8)
    assert f"{SECOND} is left out" in rows(twin.mountwright("verify", "--limit=desk-2"), "warning")[ROW]
    mend(twin, desk, eventually, 8)
    survive_without(twin, desk, job, eventually, FIRST, 8)
    mend(twin, desk, eventually, 8)


def test_a_job_outlives_losing_the_half_and_gaining_it(twin, desk, job, said):
    def without_the_half(lab):
        lab["hosts"]["desk-2"]["lab_links"].pop()

    steps = "--tags=switches,links,shares,mounts"
    alone = twin.mountwright("apply", "--limit=store-1", "--tags=shares", change=without_the_half)
    assert "198.51.100.12 has shares of store-1 mounted" in said(alone)
    apply(twin, steps, change=without_the_half)
    assert spread(desk) == (8, 0)
    assert not desk.file("/etc/systemd/system/mountwright-trunk.service").exists
    job.require_progress()
    apply(twin, steps)
    assert spread(desk) == (4, 4)


def test_bench_measures_each_link_over_rdma(twin, tmp_path):
    """Last, since its load can crash Soft-RoCE."""
    result = twin.mountwright("bench", "--quick", "--seconds=1", "--size=32MiB", f"--output={tmp_path}/bench")
    assert result["exit"] == 0, result
    assert [link["network"] for link in result["links"]] == ["rail-a", "rail-b"]
    assert all(link["rdma_to_client"] > 0 and link["rdma_to_server"] > 0 for link in result["links"])
