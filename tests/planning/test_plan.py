import pytest

from labs import DISKS, lab, plan, planned


def test_each_client_uses_the_servers_address_on_its_own_network():
    hosts = plan()["hosts"]
    assert [hosts[name]["links"][0]["address"] for name in ("spark-01", "spark-02")] == [
        "192.0.2.11/24",
        "198.51.100.12/24",
    ]
    assert hosts["spark-01"]["mounts"][0]["source"] == "192.0.2.1:/srv/pool/models"
    assert hosts["spark-02"]["mounts"][0]["source"] == "198.51.100.1:/srv/pool/models"


def test_rdma_defaults_to_one_connection_and_tcp_to_eight():
    hosts = plan()["hosts"]
    assert ",".join(hosts["spark-01"]["mounts"][0]["options"]) == "vers=4.2,proto=rdma,port=20049,hard,ro,nosuid,nodev"
    assert ",".join(hosts["spark-02"]["mounts"][1]["options"]) == "vers=4.2,proto=tcp,nconnect=8,hard,rw,nosuid,nodev"
    assert hosts["store"]["nfs_server"]["rdma"] == [{"address": "192.0.2.1", "required": True}]


def test_only_writers_get_a_writable_export():
    exports = plan({"lab_shares/models/writers": "spark-02"})["hosts"]["store"]["exports"]
    access = {each["options"][0]: each["clients"] for each in exports if each["share"] == "models"}
    assert access == {"ro": ["192.0.2.11"], "rw": ["198.51.100.12"]}


def test_a_retired_client_has_no_mounts_and_no_access():
    hosts = plan({"spark-02/lab_state": "retired"})["hosts"]
    assert hosts["spark-02"]["mounts"] == []
    assert [export["clients"] for export in hosts["store"]["exports"]] == [["192.0.2.11"]] * 2


def test_a_server_of_others_takes_its_own_options():
    hosts = plan(
        {
            "lab_shares/vast": {"source": "203.0.113.5:/data/", "mount": "/shared/vast"},
            "spark-01/lab_nfs/servers": {"203.0.113.5": {"transport": "tcp", "version": 4.1}},
        }
    )["hosts"]
    own, _, theirs = hosts["spark-01"]["mounts"]
    assert (theirs["source"], theirs["options"][:2]) == ("203.0.113.5:/data", ["vers=4.1", "proto=tcp"])
    assert "proto=rdma" in own["options"]


@pytest.mark.parametrize(("level", "terabytes"), [(0, 16), (1, 4), (5, 12), (6, 8), (10, 8)])
def test_capacity(level, terabytes):
    volume = plan({"store/lab_volumes/pool/raid": level})["hosts"]["store"]["volumes"]["pool"]
    assert volume["usable_bytes"] == terabytes * 10**12


@pytest.mark.parametrize(
    ("path", "spelling"),
    [
        ("lab_networks/a/vlan", "101"),
        ("lab_networks/a/mtu", " 9000 "),
        ("lab_networks/a/subnet", "192.0.2.0/255.255.255.0"),
        ("lab_networks/a/subnet", "192.0.2.0 255.255.255.0"),
        ("store/lab_links/0/address", "192.0.2.1/24"),
        ("store/lab_volumes/pool/raid", "RAID 5"),
        ("store/lab_volumes/pool/raid", "raid5"),
        ("store/lab_volumes/pool/mount", "/srv/pool/"),
        ("store/lab_volumes/pool/disks", ", ".join(DISKS)),
        ("lab_shares/work/quota", "2TB"),
        ("lab_shares/work/quota", "2000 gb"),
        ("lab_shares/work/access", "RW"),
        ("lab_shares/work/mount", "/shared//work/"),
        ("spark-01/lab_nfs/transport", "RDMA"),
        ("spark-01/lab_nfs/version", 4.2),
        ("spark-01/lab_nfs/fallback", "no"),
    ],
)
def test_ordinary_spellings_give_the_same_plan(path, spelling):
    assert plan({path: spelling}) == plan()


@pytest.mark.parametrize(
    ("path", "value", "setting", "words"),
    [
        ("lab_networks/a/vlan", 4095, "lab_networks.a.vlan", "Found 4095"),
        ("lab_networks/b/vlan", 101, "lab_networks.b.vlan", "a has this VLAN too"),
        ("lab_networks/a/subnet", "192.0.2.9/24", "lab_networks.a.subnet", "Write 192.0.2.0/24"),
        ("lab_networks/c", {"subnet": "192.0.2.128/25"}, "lab_networks.c.subnet", "overlaps a"),
        ("lab_networks/a/host_offset", 254, "lab_links[0].address", "no host address"),
        ("lab_networks/a/mut", 9000, "lab_networks.a.mut", "Did you mean mtu?"),
        ("store/lab_links/0/address", "192.0.2.11", "lab_links[0].address", "spark-01 has this address too"),
        ("store/lab_links/0/address", "192.0.2.255", "lab_links[0].address", "not a host address"),
        ("spark-02/lab_links", [], "lab_links", "no path to store"),
        ("spark-02/lab_links/0/interface", "eth1\n  mtu: 1", "lab_links[0].interface", "15 letters"),
        ("spark-01/lab_nfs/nconnect", 17, "lab_nfs.nconnect", "at most 16"),
        ("store/lab_volumes/pool/disks", DISKS[:2], "lab_volumes.pool.disks", "at least 3"),
        ("store/lab_volumes/pool/disks", [*DISKS, DISKS[0]], "lab_volumes.pool.disks", "named twice"),
        ("store/lab_volumes/pool/disks", [*DISKS, "/dev/nvme0n1"], "lab_volumes.pool.disks", "not a stable"),
        ("store/lab_volumes/pool/existing", True, "lab_volumes.pool", "one kind of backing"),
        ("lab_shares/work/mount", "/shared/models/work", "lab_shares.work.mount", "collides"),
        ("lab_shares/work/mount", "/usr/share", "lab_shares.work.mount", "system folder"),
        ("lab_shares/work/path", "/srv/pool/../../etc", "lab_shares.work.path", "leads out"),
        ("lab_shares/work/path", "/srv/pool/x *(rw)", "lab_shares.work.path", "not safe"),
        ("lab_shares/work/path", "/srv/other", "lab_shares.work.path", "outside volume"),
        ("lab_shares/work/quota", 50, "lab_shares.work.quota", "with its unit"),
        ("lab_shares/work/server", "stor", "lab_shares.work.server", "Did you mean store?"),
        ("lab_shares/work/writers", ["spark-1"], "lab_shares.work.writers", "no such host"),
        ("groups", {"nfs_servers": ["store"], "client": ["spark-01"]}, "groups.client", "Did you mean clients?"),
    ],
)
def test_a_mistake_is_reported_once_with_its_setting(path, value, setting, words):
    (error,) = planned(lab({path: value}))[2].errors
    assert error.path == setting
    assert words in error.message


def test_all_mistakes_are_reported_together():
    mistakes = {"lab_networks/a/vlan": 0, "store/lab_volumes/pool/raid": 4, "lab_shares/work/mount": "work"}
    assert len(planned(lab(mistakes))[2].errors) == 3
