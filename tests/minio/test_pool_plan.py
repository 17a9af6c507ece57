import json
import os
import re
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as some

from ansible_collections.mountwright.storage.plugins.plugin_utils.systems.minio.erasure import (
    Layout,
    interleaved,
    set_sizes,
)
from labs import ROOT, command, lab, lake, plan, planned, said, write

MEASURED = Path(os.environ.get("MOUNTWRIGHT_MINIO_LAYOUTS", "none"))
ROWS = json.loads(MEASURED.read_text())["rows"] if MEASURED.exists() else []


def problems_of(changes):
    return planned(lab(changes))[2]


def is_comparable(row):
    """Plain lists and one range for each host deal drives in another way than the config file does."""
    return row["form"] in ("config", "ellipsis") and row["env"].get("MINIO_STORAGE_CLASS_STANDARD", "EC:").startswith(
        "EC:"
    )


@pytest.mark.parametrize("row", [row for row in ROWS if is_comparable(row)], ids=str)
def test_the_plan_is_what_a_real_server_did(row):
    settings = {"lab_minio/parity": row["env"].get("MINIO_STORAGE_CLASS_STANDARD")}
    forced = row["env"].get("MINIO_ERASURE_SET_DRIVE_COUNT")
    # Ranges on a command line rule out the sizes that do not fit the number of hosts. The config file does not.
    largest = max(set_sizes(row["nodes"] * row["drives_per_node"]), default=1)
    if row["form"] == "ellipsis" and not forced and largest % row["nodes"] and row["nodes"] % largest:
        if row["result"] != "started":
            pytest.skip("only ranges refuse this pool")
        forced = row["set_size"]
    changes = lake((row["nodes"], row["drives_per_node"])) | settings | {"lab_minio/pools/0/set_size": forced}
    _, result, problems = planned(lab(changes))
    assert bool(problems.errors) == (row["result"] != "started")
    for pool in result["minio"]["pools"]:
        keys = ("set_size", "set_count", "parity", "read_quorum", "write_quorum")
        assert [pool[key] for key in keys] == [row[key] for key in keys]
        assert pool["most_on_one_host"] == row["max_drives_of_one_node_in_a_set"]
        if "maintenance_http_status" in row:
            assert pool["survives_host_loss"] == (row["maintenance_http_status"] == 200)


@given(some.integers(1, 40), some.integers(1, 24))
def test_the_most_drives_of_one_host_in_a_set_match_a_count(hosts, drives):
    order = interleaved([[host] * drives for host in range(hosts)])
    for size in set_sizes(len(order)):
        counted = max(max(Counter(order[start : start + size]).values()) for start in range(0, len(order), size))
        assert Layout(hosts, drives, size, 0).most_on_one_host == counted


def test_a_plain_pool():
    result = plan(lake((4, 4)) | {"lab_minio/pools/0/drive_size": "20 TB"})
    (pool,) = result["minio"]["pools"]
    assert [pool[key] for key in ("set_size", "parity", "write_quorum", "usable_bytes")] == [16, 4, 12, 240 * 10**12]
    assert pool["drives"][4] == "https://192.0.2.102:9000/srv/drives/1/minio"
    assert (pool["survives_host_loss"], pool["advice"]) == (True, None)
    assert result["hosts"]["spark-01"]["minio_client"]["endpoint"] == "https://s3.lab.internal:9000"
    assert result["hosts"]["spark-02"]["minio_client"] is None


@pytest.mark.parametrize(
    ("shapes", "changes", "words"),
    [
        ([(1, 1)], {}, "one failed drive loses objects"),
        ([(1, 4)], {}, "Reads and writes stop"),
        ([(2, 2)], {}, "it takes at least three"),
        ([(3, 5)], {}, "set_size 15 with parity 5 (67% usable) survives"),
        ([(4, 4)], {"lab_minio/parity": 2}, "set_size 16 with parity 4 (75% usable) survives"),
    ],
)
def test_a_layout_that_cannot_spare_a_host_is_only_warned_of(shapes, changes, words):
    problems = problems_of(lake(*shapes) | changes)
    assert problems.errors == []
    assert words in said(problems.warnings)


def test_a_choice_that_wastes_less_is_named():
    assert (
        "set_size 16 with parity 2 (88% usable) would waste less" in plan(lake((8, 4)))["minio"]["pools"][0]["advice"]
    )


def test_advice_for_one_pool_does_not_stop_another():
    _, result, problems = planned(lab(lake((3, 6), (3, 14))))
    first, second = (pool["advice"] for pool in result["minio"]["pools"])
    assert (first, second.startswith("set_size 6 with parity 3")) == (None, True)
    assert "pool 1 then has set_size 9 with parity 3 (67% usable), and survives" in said(problems.warnings)


@given(some.lists(some.tuples(some.integers(1, 8), some.integers(2, 16)), min_size=2, max_size=3))
def test_advice_that_is_followed_leaves_no_pool_worse_off(shapes):
    def pools_with(changes):
        return planned(lab(lake(*shapes) | changes))[1]["minio"]["pools"]

    before = pools_with({})
    for index, advice in ((index, pool["advice"]) for index, pool in enumerate(before) if pool["advice"]):
        size, parity = re.match(r"set_size (\d+) with parity (\d)", advice).groups()
        sizes = {int(number) - 1: size for number, size in re.findall(r"pool (\d) then needs set_size (\d+)", advice)}
        changes = {f"lab_minio/pools/{at}/set_size": each for at, each in (sizes | {index: size}).items()}
        after = pools_with(changes | {"lab_minio/parity": parity})
        for key in ("survives_host_loss", "reads_survive_host_loss"):
            assert all(new[key] >= old[key] for old, new in zip(before, after, strict=True))
        assert after[index]["survives_host_loss"] or "survive" not in advice.partition("All pools")[0]


def test_a_later_pool_takes_the_parity_of_the_first():
    assert [pool["parity"] for pool in plan(lake((4, 1), (4, 4)))["minio"]["pools"]] == [2, 2]


@pytest.mark.parametrize(
    ("shapes", "changes", "words"),
    [
        ([(17, 1)], {}, "The nearest that work: 16 x 1 drives (sets of 16), 18 x 1"),
        ([(4, 4)], {"lab_minio/pools/0/set_size": 5}, "Use one of: 2, 4, 8, 16"),
        ([(4, 1)], {"lab_minio/parity": "EC:3"}, "Set `parity: 2` or less"),
        ([(4, 4), (4, 1)], {}, "pool 2 has sets of 4, too few for parity 4"),
        ([(1, 1), (4, 1)], {}, "cannot grow"),
        ([(2, 2)], {"lake-2/lab_drives": ["/dev/disk/by-id/nvme-X"]}, "2 on lake-1; 1 on lake-2"),
        ([(2, 2)], {"lake-2/lab_drives": None}, "needs drives"),
        ([(2, 2)], {"lake-2/lab_drives/0": "/dev/sdb"}, 'lab_drives.1: Found "/dev/sdb"'),
        ([(2, 2)], {"lake-2/lab_drives/0": "/dev/disk/by-id/nvme-A"}, "volume pool on store has it"),
        ([(2, 2)], {"lake-2/lab_links": []}, "has no link there"),
        ([(2, 2)], {"lake-2/lab_state": "retired"}, "this host is retired"),
        ([(2, 2)], {"lake-2/lab_staged": True}, "Stage all or none"),
        ([(2, 2)], {"groups/archive_servers": ["lake-1"]}, "not both"),
        ([(2, 2)], {"lab_minio/pools/0/hosts": ["lake-1"]}, "is in minio_servers and in no pool"),
        ([(2, 2)], {"lab_minio/pools/0/hosts": "lake-1, lake-2, lake-1"}, "already in a pool"),
        ([(2, 2)], {"lab_minio/pools/0/hosts": ["lake-1", "lake2"]}, "Did you mean lake-2?"),
        ([(2, 2)], {"lab_minio/pools": []}, "There is no pool"),
        ([(2, 2)], {"lab_minio/pools": "lake-1"}, "a list belongs here"),
        ([(2, 2)], {"lab_minio": None}, "minio_servers need this setting"),
        ([(2, 2)], {"lab_minio/network": None}, "needs a network"),
        ([(2, 2)], {"lab_minio/buckets": ["My_Data"]}, "S3 does not take this"),
        ([(2, 2)], {"lab_minio/users/ada": {"read": "data"}}, "there is no such bucket"),
        ([(2, 2)], {"lab_minio/binary/amd64": {"url": "https://example.org/silo"}}, "sha256: This setting is required"),
        ([(2, 2)], {"lab_minio/binary/amd64": {"sha256": "a" * 64}}, "one of `url` and `file`"),
        ([(2, 2)], {"lab_minio/name": "s3.example.org"}, "cannot pose as other sites"),
        ([(2, 2)], {"lab_minio/environment/MINIO_CI_CD": 1}, "Mountwright decides this variable"),
    ],
)
def test_mistakes_get_their_cause_and_fix(shapes, changes, words):
    assert words in said(problems_of(lake(*shapes) | changes).errors)


@pytest.mark.parametrize(
    "changes",
    [
        {"lab_minio/users/ada": {"secret": "hunter2-hunter2"}},
        {"lab_minio/users/ada": "hunter2-hunter2"},
        {"lab_minio/environment/MINIO_NOTIFY_AMQP_URL": "amqp://ada:hunter2@example.org"},
        {"lab_minio/root_password": "hunter2-hunter2"},
        {"lab_minio/environment/MINIO_NOTIFY_REDIS_PASSWORD": "hunter2-hunter2"},
        {"lab_minio/binary/amd64": {"url": "https://ada:hunter2@example.org/silo", "sha256": "a" * 64}},
    ],
)
def test_a_secret_in_the_wrong_place_is_refused_and_not_shown(changes):
    text = said(problems_of(lake((2, 2)) | changes).errors)
    assert text
    assert "hunter2" not in text


def test_slots_are_ordered_by_number_however_they_are_written():
    disks = {"10": "/dev/disk/by-id/nvme-Y", 2: {"mounted": "/mnt/two"}}
    result = plan(lake((1, 2)) | {"lake-1/lab_drives": disks})
    assert result["minio"]["pools"][0]["drives"] == ["/mnt/two/minio", "/srv/drives/10/minio"]


@pytest.mark.slow
def test_planning_needs_no_secret_and_explains_small_objects(tmp_path):
    inventory = write(tmp_path / "lab", lake((4, 4)))
    (inventory / "group_vars/all/vault.yml").write_text("$ANSIBLE_VAULT;1.1;AES256\n3030\n")
    assert "pack small files" in command("mountwright", "plan", "-i", inventory).stdout
    example = command("mountwright", "check", "--json", "-i", ROOT / "inventories/object-lake")
    assert json.loads(example.stdout) == {"ok": True, "errors": [], "warnings": [], "acknowledged": []}
