"""Links over RDMA: perftest on a fake host, and what its rates mean."""

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.bench import perftest
from fake_host import failing
from fake_network import Network
from mountwright.bench import rdma_links
from mountwright.bench.results import Link

GIGABIT = 10**9 / 8
LINK = {"server": "a", "client": "a", "server_address": "192.0.2.1", "client_address": "192.0.2.1"}


@pytest.fixture
def nic(host):
    Network(host).add("eth1", addresses=["192.0.2.1/24"])
    for name, text in {"speed": "200000", "device/vendor": "0x15b3\n", "device/device": "0x1021\n"}.items():
        host.write(f"/sys/class/net/eth1/{name}", text)
    host.write("/sys/class/infiniband/mlx5_0/parent", "eth1")
    host.answer("ib_read_bw", " 13.25\n")
    host.answer("ib_write_bw", " 12.5\n")
    host.answer("systemd-run", "")
    return host


def test_both_ways_are_measured_with_the_same_settings_at_both_ends(nic):
    perftest.listen("unit", "a", [LINK], 5, 600)
    assert perftest.measure(LINK, [LINK], 5) == {
        "rdma_to_client": 13.25 * GIGABIT,
        "rdma_to_server": 12.5 * GIGABIT,
        "shown_rate": 200 * GIGABIT,
        "is_connectx_7": True,
    }
    listeners = [words[8:] for words in nic.ran if words[0] == "systemd-run"]
    assert listeners == [words[:-1] for words in nic.ran if words[0].startswith("ib_")]


def test_a_link_without_rdma_is_passed_over_and_a_failure_is_told(nic):
    assert perftest.measure(LINK | {"client_address": "203.0.113.1"}, [LINK], 5) == {}
    nic.answer("ib_write_bw", failing("Unable to init the socket connection"))
    assert "Unable to init" in perftest.measure(LINK, [LINK], 5)["rdma_error"]


def link(gigabits, **more):
    rates = {"rdma_to_client": gigabits * GIGABIT, "rdma_to_server": gigabits * GIGABIT, "shown_rate": 200 * GIGABIT}
    return Link(network="a", client="spark-01", server="store", **rates | {"is_connectx_7": True} | more)


def test_a_connectx_7_that_shows_200g_and_carries_13_is_named():
    assert "13 Gb/s over RDMA, though the ConnectX-7 of spark-01 shows 200G" in rdma_links.finding(link(13), [link(13)])


@pytest.mark.parametrize("healthy", [link(95, line_rate=100 * GIGABIT), link(9.4), link(19, line_rate=25 * GIGABIT)])
def test_a_link_that_carries_what_its_ends_can_is_not_named(healthy):
    assert rdma_links.finding(healthy, [healthy]) is None


def test_any_link_is_slow_beside_better_ones():
    slow = link(13, is_connectx_7=False)
    assert rdma_links.slow([slow, link(95)]) == [slow]
    assert "too little" in rdma_links.finding(slow, [slow, link(95)])
