"""Several links to a server, and the other half of a GB10's port from one line."""

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.net import lldp
from labs import SWITCHED, lab, plan, planned, said
from mountwright.twin.shrink import shrink

FIRST, SECOND = "enp1s0f0np0", "enP2p1s0f0np0"
HALF = {"interface": FIRST, "network": "a", "other_half": "b"}
TWO = [{"interface": "eth1", "network": "a"}, {"interface": "eth2", "network": "b"}]
GB = 10**9


def switched(link=HALF, mode="4x200G"):
    cabled = {"core/lab_switch/breakouts/1": mode, "spark-01/lab_links": [link | {"port": "core:1/1"}]}
    return SWITCHED | cabled


def mount_of(changes):
    return plan(changes)["hosts"]["spark-01"]["mounts"][0]


def test_one_line_gives_the_address_the_vlan_and_the_port():
    whole = plan(switched())
    half = whole["hosts"]["spark-01"]["links"][1]
    assert (half["interface"], half["device"], half["address"]) == (SECOND, "vlan102", "198.51.100.11/24")
    port = whole["switches"]["core"]["ports"][0]
    assert (port["interface"], port["untagged"], port["tagged"], half["port"]) == (FIRST, 101, [102], "core:1/1")
    assert whole["switches"]["core"]["links_without_port"] == []
    assert whole["hosts"]["spark-01"]["link_speeds"] == {FIRST: 200_000, SECOND: 200_000}


def test_a_given_address_keeps_its_place_and_a_network_without_a_vlan_is_not_tagged():
    changes = {"spark-01/lab_links": [HALF | {"address": "192.0.2.77"}], "lab_networks/b/vlan": None}
    half = plan(changes)["hosts"]["spark-01"]["links"][1]
    assert (half["device"], half["address"]) == (SECOND, "198.51.100.77/24")


@pytest.mark.parametrize(
    ("link", "more", "words"),
    [
        ({"interface": "eth1"}, {}, "eth1 is not half of a GB10's port"),
        ({"other_half": "a"}, {}, "need different subnets"),
        ({"other_half": "c"}, {}, "no such network"),
        ({"address": "192.0.2.200"}, {"lab_networks/b/subnet": "198.51.100.0/25"}, "has no host at the place"),
        ({"address": "192.0.2.12"}, {}, "has this address too"),
    ],
)
def test_a_half_that_cannot_be_is_refused(link, more, words):
    errors = planned(lab({"spark-01/lab_links": [HALF | link], **more}))[2].errors
    assert words.lower() in said(errors).lower()


@pytest.mark.parametrize(("port", "words"), [("core:1/1", "two untagged networks"), ("core:1/3", "in another port")])
def test_halves_written_as_two_links_still_share_one_cable(port, words):
    links = [{"interface": FIRST, "network": "a", "port": "core:1/1"}, {"interface": SECOND, "network": "b"}]
    links[1]["port"] = port
    assert words in said(planned(lab(switched() | {"spark-01/lab_links": links}))[2].errors)


def test_a_half_that_no_mount_uses_is_a_warning():
    changes = {"spark-01/lab_links": [HALF], "spark-01/lab_nfs/trunk": False}
    assert "mount uses the other half" in said(planned(lab(changes))[2].warnings)
    assert "other half" not in said(planned(lab({"spark-01/lab_links": [HALF]}))[2].warnings)


def test_rdma_makes_room_for_each_link_and_tcp_keeps_its_options():
    on_rdma = mount_of({"spark-01/lab_links": TWO})
    assert "max_connect=2" in on_rdma["options"]
    assert on_rdma["trunk"] == [
        {"server": "192.0.2.1", "client": "192.0.2.11", "device": "eth1", "mtu": 9000},
        {"server": "198.51.100.1", "client": "198.51.100.11", "device": "eth2", "mtu": 9000},
    ]
    on_tcp = {"spark-01/lab_nfs": {}}
    assert mount_of(on_tcp | {"spark-01/lab_links": TWO})["options"] == mount_of(on_tcp)["options"]


@pytest.mark.parametrize(
    "changes",
    [
        {"spark-01/lab_nfs/trunk": False},
        {"spark-01/lab_links/0/speed": "100G", "store/lab_links/1/speed": "10G"},
        {"spark-01/lab_links/1": {"interface": "eth1", "network": "b", "tagged": True}},
    ],
)
def test_a_link_that_is_not_used_is_still_exported_to(changes):
    hosts = plan({"spark-01/lab_links": TWO} | changes)["hosts"]
    assert hosts["spark-01"]["mounts"][0]["trunk"] == []
    assert {"192.0.2.11", "198.51.100.11"} <= set(hosts["store"]["exports"][0]["clients"])


@pytest.mark.parametrize(
    ("link", "mode", "rate"),
    [(HALF, "4x200G", 25 * GB), (HALF | {"other_half": None}, "4x200G", 12.5 * GB), (HALF, "8x100G", 12.5 * GB)],
)
def test_the_ceiling_counts_each_half_and_no_more_than_the_cable(link, mode, rate):
    alone = {"groups/clients": ["spark-01"]}
    assert plan(switched(link, mode) | alone)["ceilings"][0]["read"]["client_link"] == rate


def test_the_twin_has_both_halves_on_one_cable():
    parsed, whole, _ = planned(lab(switched()))
    first, second = shrink(parsed, whole, True, ["debian-13"]).guest("spark-01").nics
    assert (first.half_of, second.name, second.half_of) == (None, SECOND, first.mac)


def test_only_the_first_half_introduces_itself_to_the_switch(monkeypatch):
    bound = []

    def refuse(_, address):
        bound.append(address[0])
        raise OSError

    wire = type("Wire", (), {"__enter__": lambda self: self, "__exit__": lambda *_: None, "bind": refuse})
    wire.settimeout = lambda *_: None
    monkeypatch.setattr(lldp.socket, "socket", lambda *_: wire())
    monkeypatch.setattr(lldp.systemd, "active", lambda _: set())
    lldp.announce("spark-01", plan(switched())["hosts"]["spark-01"]["links"])
    assert bound == [FIRST]
