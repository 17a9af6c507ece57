import json

import pytest

from labs import BEEGFS, ROOT, command, lab, plan, planned, said, write

PEM = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"


def desktops(count):
    names = [f"spark-{number:02}" for number in range(1, count + 1)]
    return {"groups/clients": names} | {f"{name}/lab_links": [{"interface": "eth1", "network": "a"}] for name in names}


def test_nodes_capacity_and_mounts():
    result = plan(BEEGFS | {"lab_shares/fast/stripe": {"chunk": "1M", "folders": {"a/b/": {"targets": 1}}}})
    cluster = result["beegfs"]
    assert [(each["role"], each["id"], [target["id"] for target in each["targets"]]) for each in cluster["nodes"]] == [
        ("meta", 1, [1]),
        ("storage", 1, [101]),
        ("storage", 2, [201, 202]),
    ]
    assert (cluster["capacity_bytes"], cluster["files"]) == (3 * 10**12, 300 * 10**6)
    assert cluster["packages"]["url"].endswith("/beegfs_8.4")
    assert [each["path"].partition("/beegfs/")[2] for each in cluster["folders"]] == ["fast", "fast/a", "fast/a/b"]
    assert cluster["folders"][2]["stripe"] == {"chunk_bytes": 2**20, "targets": 1}
    assert result["hosts"]["bee-52"]["beegfs"]["device"] == "vlan101"
    assert [result["hosts"][name]["mounts"][-1]["options"][0] for name in ("spark-01", "spark-02")] == ["rw", "ro"]


def test_a_new_host_that_sorts_first_renumbers_nothing():
    volume = {"mount": "/srv/a", "existing": True, "beegfs": {"role": "storage", "id": 7}}
    more = {"lab_links": [{"interface": "eth1", "network": "a"}], "lab_beegfs_id": 9, "lab_volumes": {"a": volume}}
    after = plan(BEEGFS | {"groups/beegfs_storage": ["bee-52", "ant-50", "bee-51"], "ant-50": more})["beegfs"]["nodes"]
    assert sorted(str(each) for each in after if each["host"] != "ant-50") == sorted(
        map(str, plan(BEEGFS)["beegfs"]["nodes"])
    )


def test_a_second_metadata_target_is_a_service_of_its_own():
    volume = {"mount": "/srv/more", "existing": True, "beegfs": {"role": "metadata", "id": 5}}
    nodes = plan(BEEGFS | {"bee-51/lab_volumes/more": volume})["beegfs"]["nodes"]
    assert [(each["service"], each["port"]) for each in nodes[:2]] == [("beegfs-meta", 8005), ("beegfs-meta@5", 8106)]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"groups/beegfs_mgmt": []}, "exactly one management host"),
        ({"groups/beegfs_mgmt": ["bee-51", "bee-52"]}, "Keep one of them"),
        ({"groups/beegfs_meta": []}, "BeeGFS needs a host in this group"),
        ({"bee-52/lab_beegfs_id": 1}, "bee-51 (lab_beegfs_id) has this ID too"),
        ({"bee-52/lab_beegfs_id": None}, "Set it; 2 is free"),
        ({"bee-52/lab_beegfs_id": 65536}, "from 1 to 65535"),
        ({"bee-52/lab_volumes/a/beegfs/id": 101}, "such as 203"),
        ({"bee-52/lab_volumes/a/beegfs/id": None}, "Set it; 203 is free"),
        ({"bee-52/lab_volumes/a/beegfs/role": "meta"}, "not in beegfs_meta"),
        ({"bee-52/lab_volumes/a/beegfs/sync": False}, "Only a metadata target"),
        ({"bee-52/lab_volumes": {}}, "has no such target"),
        ({"bee-52/lab_links": []}, "has no link there"),
        ({"spark-02/lab_links/0/network": "b"}, "has no link there"),
        ({"lab_beegfs/version": "7.4.7"}, "only BeeGFS 8"),
        ({"lab_beegfs/version": "8.2.2"}, "supported from 8.3"),
        ({"lab_beegfs/version": "8.0"}, "supported from 8.3"),
        ({"lab_beegfs/mirroring": True}, "paid BeeGFS licence"),
        ({"lab_shares/fast/quota": "1 TB"}, "paid BeeGFS licence"),
        ({"lab_shares/fast/stripe/pattern": "mirrored"}, "paid BeeGFS licence"),
        ({"lab_shares/fast/stripe/chunk": "1 MB"}, "power of two"),
        ({"lab_shares/fast/stripe/chunk": "32 KiB"}, "outside 64 KiB"),
        ({"lab_shares/fast/stripe/folders": {"../up": {}}}, "leads out"),
        ({"lab_shares/fast/stripe/chunk": "1 MiB", "lab_beegfs/transport": "rdma"}, "rdma_buffer_size to 16 KiB"),
        ({"lab_beegfs/rdma_buffers": 8, "lab_beegfs/transport": "rdma"}, "the RDMA buffers hold 64 KiB"),
        ({"lab_shares/work/mount": "/mnt"}, "BeeGFS itself is mounted in"),
        ({"lab_beegfs/copies": "/srv/t1/copies"}, "a target holds nothing else"),
        ({"lab_shares/fast/server": "store"}, "spread over all targets"),
        ({"lab_shares/work/stripe": {"targets": 2}}, "NFS does not stripe files"),
        (
            {
                "groups/nfs_servers": ["store", "bee-52"],
                "lab_shares/work/server": "bee-52",
                "lab_shares/work/volume": "a",
            },
            "it is a BeeGFS target",
        ),
    ],
)
def test_mistakes_get_their_cause_and_fix(changes, words):
    assert words in said(planned(lab(BEEGFS | changes))[2].errors)


@pytest.mark.slow
def test_clients_beyond_the_cap_are_pending_until_the_licence_file_is_there(tmp_path):
    inventory = write(tmp_path, BEEGFS | desktops(7) | {"lab_beegfs/licence": "group_vars/all/beegfs.pem"})
    before = command("mountwright", "plan", "--json", "-i", inventory)
    assert json.loads(before.stdout)["beegfs"]["pending"] == ["spark-06", "spark-07"]
    assert "admits 5 client mounts" in before.stderr
    (inventory / "group_vars/all/beegfs.pem").write_bytes(PEM.replace("\n", "\r\n").encode("utf-16"))
    assert json.loads(command("mountwright", "plan", "--json", "-i", inventory).stdout)["beegfs"]["pending"] == []


@pytest.mark.slow
def test_the_example_is_sound():
    shown = command("mountwright", "plan", "-i", ROOT / "inventories/training-cluster")
    assert (shown.returncode, shown.stderr) == (0, "")
    assert all(words in shown.stdout for words in ("184.32 TB", "576,000,000", "work/checkpoints"))


@pytest.mark.parametrize(("given", "syncs"), [({}, True), ({"sync": "no"}, False)])
def test_metadata_is_synced_unless_the_target_says_otherwise(given, syncs):
    volume = {"mount": "/srv/more", "existing": True, "beegfs": {"role": "meta", "id": 5} | given}
    hosts = plan(BEEGFS | {"bee-51/lab_volumes/more": volume})["hosts"]
    assert hosts["bee-51"]["volumes"]["more"]["beegfs"]["sync"] is syncs
    assert hosts["bee-52"]["volumes"]["a"]["beegfs"]["sync"] is False
