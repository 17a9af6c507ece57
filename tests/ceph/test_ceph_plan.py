"""What `check` and `plan` make of a lab with Ceph."""

from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.mountwright.storage.plugins.plugin_utils.core.problems import Problems
from ansible_collections.mountwright.storage.plugins.plugin_utils.ground.shares import PlannedShare
from ansible_collections.mountwright.storage.plugins.plugin_utils.inventory import guards
from ansible_collections.mountwright.storage.plugins.plugin_utils.planner.people import check_totals
from ansible_collections.mountwright.storage.plugins.plugin_utils.systems.ceph import capacity, redundancy
from ansible_collections.mountwright.storage.plugins.plugin_utils.systems.ceph.image import find_image
from ansible_collections.mountwright.storage.plugins.plugin_utils.systems.ceph.settings import Ceph
from ansible_collections.mountwright.storage.plugins.plugin_utils.systems.ceph.tables import tables
from labs import lab, plan, planned, said
from mountwright.schedulers import kubernetes, slurm

DIGEST = "@sha256:" + "0" * 64
OWN = "registry.lab.internal:5000/ceph/ceph"
RISKY = {"write_without_redundancy": True}


def ceph(*disks, names=None, **settings):
    """The changes that add a server for each count of disks, and a share for spark-01."""
    names = names or [f"ceph-{number}" for number in range(1, len(disks) + 1)]
    changes = {"groups/ceph_servers": names, "lab_ceph": {"network": "a", **settings}}
    for index, (name, count) in enumerate(zip(names, disks, strict=True)):
        changes[name] = {
            "lab_links": [{"interface": "eth1", "network": "a", "address": f"192.0.2.{101 + index}", "speed": "100G"}],
            "lab_drives": [f"/dev/disk/by-id/nvme-{index}-{slot}" for slot in range(count)],
        }
    share = {"type": "cephfs", "mount": "/shared/big", "clients": "near", "access": "read-write"}
    return changes | {"groups/near": ["spark-01"], "lab_shares/big": share}


def three(changes=None, **settings):
    return ceph(1, 1, 1, **settings) | (changes or {})


def problems_of(changes):
    return planned(lab(changes))[2]


def printed(changes):
    return " ".join(line for table in tables(plan(changes)) for line in (table.title, *table.remarks, *table.warnings))


def test_three_hosts_need_no_settings_and_get_no_warning():
    _, result, problems = planned(lab(three()))
    cluster = result["ceph"]
    assert (problems.errors, problems.warnings) == ([], [])
    assert cluster["data"] == cluster["replicated"] == {"size": 3, "min_size": 2, "erasure": None}
    assert (cluster["failure_domain"], cluster["monitors"]) == ("host", ["ceph-1", "ceph-2", "ceph-3"])
    assert "v20.2.4@sha256:" in cluster["image"]["name"]
    assert result["hosts"]["spark-01"]["ceph"] == {"device": "eth1", "address": "192.0.2.11"}
    assert result["hosts"]["spark-02"]["ceph"] is None


def test_its_disks_are_kept_from_whatever_formats_and_can_still_be_named_for_erasing():
    result, problems, disk = plan(three()), Problems(), "/dev/disk/by-id/nvme-0-0"
    assert (result["hosts"]["ceph-1"]["drives"], result["ceph"]["servers"]["ceph-1"]["disks"]) == ({}, [disk])
    guards.check_erase_consent(result, [disk, f"ceph-1:{disk}"], problems)
    assert problems.errors == []
    assert guards.find_new_disk(result, [disk], problems) == {}
    assert "a disk of Ceph" in said(problems.errors)


@given(st.permutations(range(1, 13)), st.integers(1, 11))
def test_neither_the_order_nor_a_further_host_moves_a_monitor(order, count):
    def monitors(most):
        names = [f"ceph-{number}.lab" for number in order if number <= most]
        return plan(ceph(*[2] * most, names=names, replicas=2))["ceph"]["monitors"]

    before, after = monitors(count), monitors(count + 1)
    assert len(before) in (1, 3, 5)
    assert after[: len(before)] == before == [f"ceph-{number}.lab" for number in range(1, len(before) + 1)]


def test_a_small_third_host_gives_two_servers_a_quorum():
    servers = plan(ceph(1, 1, 0, replicas=2))["ceph"]["servers"]
    assert (servers["ceph-3"]["disks"], servers["ceph-3"]["services"]) == ([], ["mon", "mgr", "mds"])


def test_named_monitors_take_the_managers_and_metadata_servers_with_them():
    servers = plan(ceph(1, 1, 1, 1, monitors="ceph-4, ceph-2, ceph-3"))["ceph"]["servers"]
    assert [bool(each["services"]) for each in servers.values()] == [False, True, True, True]


def test_growing_from_one_host_keeps_its_monitor_and_copies_and_spreads_them():
    alone, grown = plan(ceph(3))["ceph"], plan(ceph(3, 3, 3))["ceph"]
    assert (alone["failure_domain"], grown["failure_domain"]) == ("osd", "host")
    assert (alone["monitors"], alone["data"]) == (grown["monitors"][:1], grown["data"])


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        (ceph(3), ["Ceph on one host", "Ceph stops, and data is lost", "all goes on. Ceph cannot heal until the disk"]),
        (ceph(1, replicas=1, **RISKY), ["A lost disk: data is lost"]),
        (ceph(2, 2, replicas=2), ["reads and writes wait", "the data survives", "ceph-1 has the only monitor"]),
        (ceph(3, 3, failure_domain="osd"), ["Ceph stops, and data is lost", "A lost disk: all goes on. Ceph heals"]),
        (ceph(2, 2, 2), ["A lost disk: all goes on. Ceph heals", "A lost host: all goes on. Ceph cannot", "32%"]),
        (three(monitors="ceph-2"), ["Ceph can stop", "ceph-2 has the only monitor"]),
        (ceph(1, 1, 1, 1, disk_size="3 TB"), ["at most 3.8 TB", "warns at 3.4 TB", "heals by itself, up to 2.55 TB"]),
        (ceph(*[1] * 7, erasure="4+2", disk_size="6 TB"), ["at most 26.6 TB", "up to 20.4 TB"]),
    ],
)
def test_the_plan_says_what_a_loss_does(changes, words):
    text = printed(changes)
    assert [each for each in words if each not in text] == []


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        (ceph(1), "`replicas: 1` and `write_without_redundancy: true`"),
        (ceph(2), "Add a disk; or set `replicas: 2`"),
        (ceph(2, 2), "`failure_domain: osd` keeps going"),
        (ceph(3, failure_domain="host"), "remove `failure_domain`"),
        (three(replicas=4), "set `replicas: 3`"),
        (three(replicas=1), "add `write_without_redundancy: true`"),
        (three(replicas="many"), "not a whole number"),
        (three(erasure="2+1"), "writes with no redundancy"),
        (three(erasure="k=4, m=2"), "6 chunks need as many hosts with disks, and Ceph has 3"),
        (three(erasure="1+2"), "like 4+2"),
        (three(monitors=["ceph-1", "ceph-2"]), "Name 1, 3 or 5"),
        (three(monitors=["ceph-1", "ceph-2", "ceph-2"]), "Name 1, 3 or 5"),
        (three(monitors=["ceph1"]), "Did you mean ceph-1?"),
        (ceph(1, 1, 1, 0), "Ceph server needs disks"),
        (ceph(0), "Ceph server needs disks"),
        (ceph(1, 1, 1, names=["a.east", "A.west", "b"]), "first part of a host's name"),
        (three({"ceph-1/lab_drives": [{"mounted": "/srv/x"}]}), "a whole disk with no filesystem"),
        (three({"ceph-1/lab_drives": ["/dev/sdb"]}), "not a stable disk name"),
        (three({"ceph-1/lab_drives": ["/dev/disk/by-id/nvme-X-part2"]}), "Ceph takes a whole disk"),
        (three({"ceph-1/lab_drives": ["/dev/disk/by-id/nvme-A"]}), "volume pool on store has it"),
        (ceph(2, 1, 1) | {"ceph-1/lab_drives_encryption": {"tpm2": True}}, "see lab_ceph.encrypt_disks"),
        (three({"ceph-1/lab_state": "retired"}), "cannot be retired"),
        (three({"ceph-1/lab_staged": True}), "Stage all or none"),
        (three({"groups/ceph_servers": []}), "Ceph has no server"),
        (three({"groups/near": ["spark-02"]}), "needs a, and has no link there"),
        (three(cluster_network="a"), "clients use this network"),
        (three(disk_size="4 GB"), "outside 5 GiB"),
        (three(disk_size={"ceph-1": ["1 TB", "1 TB"]}), "its lab_drives lists 1"),
        (three(disk_size={"ceph1": "1 TB"}), "Did you mean ceph-1?"),
        (three(image="ceph/ceph:v20.2.4"), "starts with its registry"),
        (three(image=f"{OWN}:v20"), "this tag moves"),
        (three(image=OWN), "this tag moves"),
        (three(image=f"{OWN}:v20.2.3{DIGEST}"), "CVE-2025-30156"),
        (three(image=f"{OWN}:v19.2.5{DIGEST}"), "CVE-2025-30156"),
        (three(image={"name": f"{OWN}:18", "file": "x.tar"}), "CVE-2025-30156"),
        (three(image={"name": f"{OWN}:v20.2.4{DIGEST}", "file": "x.tar"}), "not found by its digest"),
        (three(config={"osd_memory_target": "8G"}), "no such section"),
        (three(config={"global": {"osd pool default size": 1}}), "use `replicas` and `erasure`"),
        (three(config={"mon": {"mon-allow-pool-delete": True}}), "deletes a pool"),
        (three(config={"global": {"auth_client_required": "none"}}), "who may use the cluster"),
        (three(config={"osd": {"a": "1\n[global]"}}), "one line of text"),
        (three(config={"osd": {"--a=b": 1}}), "not an option's name"),
        (three(config={"osd": {"a_b": 1, "a b": 2}}), "listed twice"),
        (three({"lab_shares/big/server": "store"}), "a subvolume of its name"),
        (three({"lab_shares/big/stripe": {"targets": 2}}), "spreads every file"),
        (three({"lab_shares/big/security": "krb5"}), "Ceph has no Kerberos"),
        (three({"lab_shares/big/snapshots": True}), "our own NFS servers"),
        (three({"lab_shares/big/other_clients": ["192.0.2.9"]}), "our own NFS servers"),
        (three({"lab_shares/big/audit": True}), "own NFS servers"),
        (three({"lab_shares/big/mount": "/mnt/mountwright/ceph/x"}), "Ceph itself is mounted"),
    ],
)
def test_a_mistake_gets_one_error_with_its_fix(changes, words):
    errors = problems_of(changes).errors
    assert (len(errors), words in said(errors)) == (1, True), said(errors)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        (ceph(3), "in one host"),
        (three(replicas=2), "wait while either copy is down"),
        (three(replicas=2, **RISKY), "one failed disk would lose"),
        (ceph(3, 3, failure_domain="disk"), "losing any such host loses data"),
        (three(monitors="ceph-1"), "its only monitor"),
        (ceph(*[1] * 6, erasure="4+2"), "no other to rebuild"),
        (ceph(*[1] * 6, erasure="2+3"), "its metadata only 2"),
        (ceph(1, 1, 4, disk_size="1 TB"), "3 TB of 6 TB can never be used"),
        (three(disk_size={"ceph-1": "1 TB"}), "none for ceph-2"),
        (three({"lab_shares/big/quota": "1 TB"}, disk_size="1 TB"), "it holds 950 GB"),
        (three(image=f"{OWN}:v20.2.4"), "whoever can push this tag"),
        (three(image=f"{OWN}{DIGEST}"), "does not show that it is 20.2.4"),
        (three(image=f"{OWN}:v19.2.6{DIGEST}"), "written for Ceph 20"),
        (three(image={"name": f"{OWN}:18", "file": "x.tar", "allow_insecure": True}), "CVE-2025-30156"),
        (three({"groups/clients": ["spark-01", "spark-02", "ceph-1"]}), "serves Ceph too"),
    ],
)
def test_a_risk_gets_one_warning(changes, words):
    problems = problems_of(changes)
    assert (problems.errors, len(problems.warnings)) == ([], 1), said(problems.errors + problems.warnings)
    assert words in said(problems.warnings)


def test_peoples_folders_are_not_left_to_seem_to_have_snapshots():
    changes = three({"lab_shares/big/per_user": True})
    assert "has no snapshots" in said(problems_of(changes).warnings)
    assert "snapshots" not in said(problems_of(changes | {"lab_shares/big/snapshots": False}).warnings)


def test_the_total_of_peoples_folders_is_not_said_to_be_only_watched():
    changes = three(
        {"lab_shares/big/per_user": True, "lab_shares/big/quota": "1 TB", "lab_shares/big/user_quota": "1 TB"}
    )
    parsed, _, problems = planned(lab(changes))
    share = PlannedShare("big", parsed.shares["big"], "Ceph", "/x/big", "/x", frozenset(), frozenset())
    check_totals([share], [{"state": "active", "quota_bytes": None}] * 2, problems)
    assert "cannot nest" not in said(problems.warnings)


@pytest.mark.parametrize("option", [{"rgw_keystone_admin_password": "hunter2"}, {"rgw_url": "http://a:hunter2@b"}])
def test_a_secret_among_the_options_is_refused_and_not_shown(option):
    _, result, problems = planned(lab(three(config={"client.rgw": option})))
    assert "is a secret" in said(problems.errors)
    assert "hunter2" not in said(problems.errors) + str(result)


def test_options_become_text_and_memory_is_not_tuned_where_it_is_set_or_shared():
    def config(changes=None, **options):
        return plan(three(changes, config=options))["ceph"]["config"]

    off = {"osd_memory_target_autotune": "false"}
    assert config(mon={"mon clock drift allowed": 0.5}) == {"mon": {"mon_clock_drift_allowed": "0.5"}}
    assert config(osd={"osd_memory_target": "8G"}) == {"osd": {"osd_memory_target": "8G", **off}}
    gpu_host = {"groups/clients": ["spark-01", "spark-02", "ceph-1"]}
    assert config(gpu_host) == {"osd": off}
    assert config(gpu_host, osd={"osd_memory_target_autotune": True}) == {"osd": {"osd_memory_target_autotune": "true"}}


def test_a_file_alone_is_upstreams_image_without_the_digest(tmp_path):
    parsed, result, problems = planned(lab(three(image={"file": str(tmp_path / "ceph.tar")})))
    assert result["ceph"]["image"]["name"].endswith("/ceph/ceph:v20.2.4")
    assert problems.warnings == []
    find_image(parsed.declared, problems)
    assert "no such file" in said(problems.warnings)


def test_copies_take_a_share_of_the_servers_links_unless_they_have_their_own():
    def ceiling(changes):
        return next(each for each in plan(changes)["ceilings"] if each["name"] == "Ceph")

    changes = three(disk_read="6 GB/s", disk_write="3 GB/s")
    one_network = ceiling(changes)
    assert (one_network["read"]["disks"], one_network["write"]["disks"]) == (18 * 10**9, 3 * 10**9)
    assert one_network["write"]["server_links"] == pytest.approx(one_network["read"]["server_links"] / 3)

    changes["lab_ceph"] = {"cluster_network": "b"}
    assert "needs b, and has no link there" in said(problems_of(changes).errors)
    for number in (1, 2, 3):
        link = {"interface": "eth2", "network": "b", "address": f"198.51.100.{100 + number}"}
        changes[f"ceph-{number}"]["lab_links"].append(link)
    assert plan(changes)["ceph"]["cluster_subnet"] == "198.51.100.0/24"
    assert ceiling(changes)["write"]["server_links"] == one_network["read"]["server_links"]


def test_schedulers_take_the_nodes_own_mount():
    result = plan(three())
    assert "expect /shared/big ceph '' rw" in slurm.health_check(result)
    paths = [each["spec"].get("hostPath", {}).get("path") for each in kubernetes.objects(result, "ml")[0]]
    assert "/shared/big" in paths


@given(st.lists(st.integers(1, 30), min_size=1, max_size=7), st.integers(1, 4))
def test_capacity_is_what_placing_each_object_on_the_emptiest_hosts_reaches(rooms, copies):
    kept = {"size": copies, "min_size": 1, "erasure": None}
    computed = capacity.holds({str(host): [room] for host, room in enumerate(rooms)}, "host", kept, fill=1)
    stored = 0
    while sum(map(bool, rooms)) >= copies:
        rooms.sort(reverse=True)
        rooms[:copies] = [room - 1 for room in rooms[:copies]]
        stored += 1
    assert (computed or 0) == stored


LAYOUTS = st.fixed_dictionaries(
    {
        "replicas": st.integers(1, 4),
        "erasure": st.sampled_from([None, "2+1", "2+2", "3+2"]),
        "failure_domain": st.sampled_from([None, "host", "osd"]),
        "write_without_redundancy": st.booleans(),
    }
)


@given(LAYOUTS, st.lists(st.integers(1, 3), min_size=1, max_size=5))
def test_what_is_accepted_is_redundant_and_survives_what_the_plan_says(written, counts):
    settings, problems = Ceph(**written), Problems()
    disks, monitors = {str(host): count for host, count in enumerate(counts)}, ["0", "1", "2"]
    redundancy.check(settings, disks, monitors, problems)
    if problems.errors:
        return
    by_host = redundancy.failure_domain(settings, disks) == "host"
    places = [host for host, count in disks.items() for _ in range(1 if by_host else count)]
    outcomes = set()
    for kept in (redundancy.replicated(settings), redundancy.of_data(settings)):
        needed = redundancy.needed_to_read(kept)
        assert needed <= kept["min_size"] <= kept["size"] <= len(places)
        assert kept["min_size"] > needed or settings.write_without_redundancy
        fewest = min(
            len(chosen) - chosen.count(lost) for chosen in combinations(places, kept["size"]) for lost in disks
        )
        outcomes.add("loses-data" if fewest < needed else "stops" if fewest < kept["min_size"] else "goes-on")
    worst = next(each for each in ("loses-data", "stops", "goes-on") if each in outcomes)
    assert redundancy.survival(settings, disks, monitors)["host_loss"] == worst
