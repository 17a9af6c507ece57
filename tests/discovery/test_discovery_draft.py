"""From surveys to an inventory, which the real `check` then reads."""

import pytest
import yaml

from mountwright.discovery.commented import Noted, document
from mountwright.discovery.draft import Draft
from mountwright.discovery.targets import Access
from mountwright.inventory import InventoryOptions

TB = 10**12
ODD = "x\nlab_state: retired\u2028lab_staged: true\x85\x1b[2J {{ 7 * 7 }} \"'#: é"


def nic(name, *addresses, **facts):
    usual = {"mtu": 1500, "up": True, "carrier": True, "speed": 100_000, "rdma": True, "is_spare": not addresses}
    unset = {"is_management": False, "is_ours": False, "parent": None, "vlan": None, "neighbour": None}
    return {"name": name, "addresses": list(addresses), **usual, **unset, **facts}


def disk(name, **facts):
    usual = {"model": "Big", "bytes": 4 * TB, "rotational": False, "contents": "", "caveat": ""}
    return {"node": name, "id": f"/dev/disk/by-id/nvme-{name}", **usual, **facts}


def filesystem(mount, **facts):
    usual = {"kind": "xfs", "disks": [], "raid": None, "is_encrypted": False, "is_bind": False, "our_name": ""}
    return {"mount": mount, "spares": [], "is_degraded": False, **usual, **facts}


def export(path, clients, our_name=""):
    return {"path": path, "clients": {name: each.split(",") for name, each in clients.items()}, "our_name": our_name}


def mount(path, address, folder, **facts):
    usual = {"is_writable": True, "version": "4.2", "transport": "tcp", "security": "sys"}
    return {"path": path, "address": address, "folder": folder, **usual, **facts}


def machine(number, *nics, filesystems=(), **facts):
    management = nic("eno1", f"203.0.113.{number}/24", is_management=True, rdma=False)
    usual = {"system": "ubuntu-24.04", "product": "Box", "is_gb10": False, "absent_nic": "", "has_run": False}
    lists = {"nics": [management, *nics], "filesystems": [filesystem("/"), *filesystems]}
    return {**usual, **lists, "disks": [], "exports": [], "mounts": [], **facts}


def spark(number, *addresses, **facts):
    return machine(100 + number, nic("enp1s0f0np0", *addresses), nic("enP2p1s0f0np0"), is_gb10=True, **facts)


def serving(*exports, filesystems=("/data",), **facts):
    mounted = [filesystem(each) if isinstance(each, str) else each for each in filesystems]
    return machine(1, nic("ens1", "192.0.2.1/24"), filesystems=mounted, exports=list(exports), **facts)


class Drafted:
    def __init__(self, folder, surveys):
        draft = Draft(surveys, Access({host: host for host in surveys}), {})
        assert draft.settle().errors == []
        draft.write(folder)
        planned = InventoryOptions([str(folder)]).plan()
        assert planned.problems.errors == []
        self.lab, self.hosts = planned.lab, planned.plan["hosts"]
        self.text = " ".join(" ".join(draft.files().values()).replace("#  ", "").split())

    def links(self, host):
        return [(each["interface"], each["address"], each["managed"]) for each in self.hosts[host]["links"]]

    def mounts(self, host):
        return {each["path"]: (each["source"], "rw" in each["options"]) for each in self.hosts[host]["mounts"]}


@pytest.fixture
def drafted(tmp_path):
    return lambda **surveys: Drafted(tmp_path, {name.replace("_", "-"): each for name, each in surveys.items()})


def test_a_new_lab_gets_an_array_a_network_and_rdma(drafted):
    heard = {"system": "core", "port": "Eth1/2/1"}
    nics = nic("eno2", speed=1000, rdma=False), nic("ens1", speed=400_000, neighbour=heard)
    store = machine(1, *nics, disks=[disk(f"d{number}") for number in range(6)])
    uncabled = machine(102, is_gb10=True, absent_nic="Plug the cable in.")
    lab = drafted(store=store, spark_01=spark(1, disks=[disk("own")]), spark_02=uncabled)
    [pool] = lab.hosts["store"]["volumes"].values()
    assert (pool["mount"], pool["raid"], len(pool["disks"]), pool["usable_bytes"]) == ("/srv/pool", 6, 6, 16 * TB)
    assert lab.links("store") == [("ens1", "10.20.1.1/24", True)]
    assert lab.links("spark-02") == [("enp1s0f0np0", "10.20.1.12/24", True)]
    assert (lab.hosts["spark-01"]["volumes"], lab.lab.hosts["spark-01"].nfs.transport) == ({}, "rdma")
    for words in ('`port: "core:2/1"`', "DECIDE: This NIC is absent", "DECIDE: These 6 blank", "Nothing is shared"):
        assert words in lab.text


def test_the_draft_asks_who_is_told_of_a_dead_disk_and_the_answer_passes_check(drafted, tmp_path):
    lab = drafted(store=machine(1, nic("ens1"), disks=[disk("a"), disk("b")]), spark_01=spark(1))
    assert "DECIDE: Nobody is told when a disk dies" in lab.text
    assert not lab.lab.monitoring
    path = tmp_path / "group_vars/all/lab.yml"
    path.write_text(path.read_text().replace("# lab_monitoring:\n#   notify:", "lab_monitoring:\n  notify: a@b.edu"))
    assert InventoryOptions([str(tmp_path)]).plan().lab.monitoring.notify


def test_no_disk_in_doubt_is_drafted(drafted):
    doubtful = [disk("used", contents="partitions"), disk("usb", caveat="removable"), disk("x", id=""), disk("both")]
    one = machine(1, nic("ens1"), disks=[disk("a"), disk("b"), disk("small", bytes=TB), *doubtful])
    lab = drafted(one=one, two=machine(2, nic("ens1"), disks=[disk("both")]))
    volumes = lab.hosts["one"]["volumes"].values()
    assert [(each["raid"], each["disks"], each["device"]) for each in volumes] == [
        (1, [disk("a")["id"], disk("b")["id"]], None),
        (None, [], disk("small")["id"]),
    ]
    assert lab.hosts["two"]["volumes"] == {}
    assert "nvme-used (used, 4 TB, Big): holds partitions" in lab.text
    assert "Disk with no ID (x, 4 TB, Big): blank" in lab.text


def test_a_large_shelf_is_split_beside_what_is_mounted(drafted):
    disks = [disk(f"d{number:02}") for number in range(35)]
    volumes = drafted(store=serving(filesystems=["/srv/pool"], disks=disks)).hosts["store"]["volumes"]
    sizes = {each["mount"]: len(each["disks"]) for each in volumes.values()}
    assert sizes == {"/srv/pool": 0, "/srv/pool-2": 11, "/srv/pool-3": 12, "/srv/pool-4": 12}


def test_exports_become_shares_and_nobody_gains_access(drafted):
    store = serving(
        export("/data/models", {"192.0.2.0/24": "ro", "192.0.2.11": "rw,no_root_squash"}),
        export("/data/private", {"192.0.2.12": "rw", "@staff": "rw"}),
        export("/srv/on root", {"*": "rw"}),
    )
    first = spark(1, "192.0.2.11/24", mounts=[mount("/models", "192.0.2.1", "/data/models")])
    lab = drafted(store=store, spark_01=first, spark_02=spark(2, "192.0.2.12/24"))
    on_root = {"/shared/on-root": ("192.0.2.1:/srv/on root", True)}
    assert lab.mounts("spark-01") == {"/models": ("192.0.2.1:/data/models", True), **on_root}
    private = {"/shared/private": ("192.0.2.1:/data/private", True)}
    assert lab.mounts("spark-02") == {"/models": ("192.0.2.1:/data/models", False), **private, **on_root}
    assert [each["existing"] for each in lab.hosts["store"]["volumes"].values()] == [True, True]
    assert lab.links("spark-01") == [("enp1s0f0np0", "192.0.2.11/24", False)]
    for words in ("It has no_root_squash today", "open to @staff today", "Mounts use TCP today", "/etc/fstab"):
        assert words in lab.text


def test_what_cannot_be_kept_is_commented_out_with_the_reason(drafted):
    paths = ["/data/a", "/data/a/inner", "/data/space ", "/data/{{ 7 * 7 }}", "/etc", "/data/deep/x", f"/data/{ODD}"]
    exports = [export(path, {"*": "rw"}) for path in paths]
    exports += [export("/data/k", {"*": "rw,sec=krb5p"}), export("/data/top", {"*": "ro,fsid=0"})]
    lab = drafted(store=serving(*exports, filesystems=["/data", "/data/deep", "/my disk"]), spark_01=spark(1))
    assert (list(lab.lab.shares), list(lab.hosts["store"]["volumes"])) == (["a"], ["system", "data"])
    for words in ("overlaps share a", "ends with a space", "is not safe", "Kerberos", "fsid=0", "collides with volume"):
        assert words in lab.text
    assert "49" not in lab.text


def test_mounts_of_a_server_that_was_not_named_become_sources(drafted):
    mounts = [mount("/far", "198.51.100.9", "/vol"), mount("/far/sub", "198.51.100.9", "/vol/sub")]
    mounts += [mount("/old", "198.51.100.9", "/old", version="3"), mount("/k", "198.51.100.9", "/k", security="krb5")]
    lab = drafted(desk=machine(5, mounts=mounts, filesystems=[filesystem("/scratch")]), spark_01=spark(1))
    assert (lab.mounts("desk"), lab.mounts("spark-01")) == ({"/far": ("198.51.100.9:/vol", True)}, {})
    assert not lab.lab.group("nfs_servers")


def test_a_name_that_only_the_server_can_resolve_never_makes_a_writer(drafted):
    store = serving(export("/data/a", {"*": "rw", "*.students": "ro"}), export("/data/b", {"@lab": "rw"}))
    first = spark(1, "192.0.2.11/24", mounts=[mount("/b", "192.0.2.1", "/data/b")])
    lab = drafted(store=store, spark_01=first)
    assert lab.mounts("spark-01") == {"/shared/a": ("192.0.2.1:/data/a", False), "/b": ("192.0.2.1:/data/b", False)}


def test_hosts_with_one_nic_share_over_it_and_it_is_never_managed(drafted):
    store = machine(1, filesystems=[filesystem("/data")], exports=[export("/data", {"*": "ro"})])
    lab = drafted(store=store, desk=machine(5))
    assert (lab.links("desk"), lab.links("store")[0][2]) == ([("eno1", "203.0.113.5/24", False)], False)
    assert (lab.mounts("desk"), lab.lab.hosts["desk"].nfs.transport) == (
        {"/shared/data": ("203.0.113.1:/data", False)},
        "tcp",
    )


def test_clustering_links_are_left_alone_and_no_address_is_given_twice(drafted):
    clustered = spark(1)
    clustered["nics"].append(nic("enp1s0f1np1", "10.9.0.1/24"))
    lab = drafted(
        store=serving(),
        spark_01=clustered,
        a=spark(2, "192.0.2.11/24"),
        b=spark(3, "192.0.2.11/24"),
        c=spark(4, "192.0.2.4/16"),
    )
    assert [str(each.subnet) for each in lab.lab.networks.values()] == ["192.0.2.0/24", "203.0.113.0/24"]
    assert lab.links("spark-01") == [("enp1s0f0np0", "192.0.2.254/24", True)]
    assert "a has this address too" in lab.text and "other links have the subnet" in lab.text


def test_our_own_volume_is_never_called_existing_and_uncommenting_it_rebuilds_the_plan(drafted, tmp_path):
    disks = [disk(name, contents="a signature") for name in "ab"]
    built = filesystem("/srv/big", our_name="pool", raid=1, disks=["a", "b"])
    store = serving(
        export("/srv/big/m", {"192.0.2.11": "ro"}, "models"), filesystems=[built], disks=disks, has_run=True
    )
    store["nics"][1:] = [nic("vlan7", "192.0.2.1/24", is_ours=True, vlan=7, parent="ens1")]
    lab = drafted(store=store, spark_01=spark(1, "192.0.2.11/24"))
    assert (lab.hosts["store"]["volumes"], lab.lab.shares, lab.links("store")) == (
        {},
        {},
        [("ens1", "192.0.2.1/24", True)],
    )
    assert "Prefer the inventory that it used" in lab.text
    for path, first in (("host_vars/store.yml", "  # pool:"), ("group_vars/all/lab.yml", "  # models:")):
        before, _, rest = (tmp_path / path).read_text().partition(first)
        (tmp_path / path).write_text(before + (first + rest).replace("  # ", "  "))
    plan = InventoryOptions([str(tmp_path)]).plan().plan["hosts"]
    assert plan["store"]["volumes"]["pool"]["disks"] == [each["id"] for each in disks]
    assert [each["source"] for each in plan["spark-01"]["mounts"]] == ["192.0.2.1:/srv/big/m"]


def test_what_a_host_or_a_switch_says_stays_in_its_comment(drafted, tmp_path):
    heard = {"system": ODD, "port": ODD}
    drafted(store=machine(1, nic("ens1", neighbour=heard), product=ODD, disks=[disk("a", model=ODD, contents=ODD)]))
    text = (tmp_path / "host_vars/store.yml").read_text()
    assert list(yaml.safe_load(text)) == ["lab_links"]
    assert text.replace("\n", "").isprintable()


@pytest.mark.parametrize("text", ["no", "Null", "0755", "1_000", "3.10", "1e3", "2026-01-01", "a: b", "", "é\n\u2028#"])
def test_text_that_yaml_would_misread_is_quoted(text):
    settings = {text: [{"key": text}], "other": Noted(text, [text]), "off": Noted(text, [], False)}
    assert yaml.safe_load(document([], settings)) == {text: [{"key": text}], "other": text}


@pytest.mark.parametrize("narrow", ["192.0.2.0/25", "192.0.2.11/32"])
def test_a_narrower_subnet_makes_no_writer_since_exportfs_takes_the_first(drafted, narrow):
    store = serving(export("/data/a", {"192.0.2.0/24": "ro", narrow: "rw"}))
    lab = drafted(store=store, spark_01=spark(1, "192.0.2.11/24"))
    assert lab.mounts("spark-01") == {"/shared/a": ("192.0.2.1:/data/a", False)}


def test_a_server_that_is_managed_over_the_storage_network_keeps_its_address_there(drafted):
    store = serving(export("/data/a", {"*": "rw"}))
    store["nics"] = [nic("ens1", "192.0.2.1/24", is_management=True), nic("ens2")]
    lab = drafted(store=store, spark_01=spark(1, "192.0.2.11/24"))
    assert lab.links("store") == [("ens1", "192.0.2.1/24", False)]
    assert lab.mounts("spark-01") == {"/shared/a": ("192.0.2.1:/data/a", True)}


def test_a_hot_spare_is_no_member_and_a_degraded_array_is_pointed_out(drafted):
    disks = [disk(name, contents="a signature") for name in "abc"]
    built = filesystem("/srv/big", our_name="pool", raid=1, disks=["a", "b", "c"], spares=["c"])
    lab = drafted(store=serving(filesystems=[built, filesystem("/data", raid=5, is_degraded=True)], disks=disks))
    assert "nvme-b spares: - /dev/disk/by-id/nvme-c" in lab.text
    assert lab.text.count("Its array is degraded") == 1


def test_one_machine_under_two_names_is_pointed_out(drafted):
    lab = drafted(store=serving(), spark_01=spark(1), again=spark(1))
    assert lab.text.count("may be one machine") == 1
