"""The decisions before a change, on surveys of a store that was made from one plan and is shown another."""

import pytest

from ansible_collections.mountwright.storage.plugins.plugin_utils.systems.minio import precheck
from labs import lake, plan

BUILT = lake((4, 2), (4, 2))
FIRST, SECOND = (pool["hosts"] for pool in BUILT["lab_minio"]["pools"])


def surveys(decommissioned=(), **own):
    found, record = {}, []
    for number, hosts in enumerate((FIRST, SECOND)):
        sets = [[f"{host}/{slot}" for slot in (1, 2) for host in hosts]]
        addresses = [f"192.0.2.10{host[-1]}" for host in hosts]
        record.append({"drives": sets[0], "servers": addresses, "decommissioned": number in decommissioned})
        for host in hosts:
            formats = {slot: {"deployment": "one", "this": f"{host}/{slot}", "sets": sets} for slot in (1, 2)}
            found[host] = {
                "architecture": "amd64",
                "is_installed": True,
                "is_running": True,
                "differs": [],
                "authority": "ca",
                "clock_lead": [-3, 3],
                "drives": {f"/srv/drives/{slot}": {"format": each} for slot, each in formats.items()},
                "record": {"pools": record, "is_live": False, "noted_at": 5},
            } | own
    return found


def fresh(mounted):
    drives = dict.fromkeys(("/srv/drives/1", "/srv/drives/2"), {"format": None} if mounted else None)
    return surveys(is_installed=False, is_running=False, differs=["config"], authority="", drives=drives, record=None)[
        "lake-1"
    ]


def objections(pools, found, authority="ca", **settings):
    changes = lake((12, 2)) | {"groups/minio_servers": [host for hosts in pools for host in hosts]}
    changes["lab_minio"] = {"network": "a", "pools": [{"hosts": hosts, **settings} for hosts in pools]}
    return " ".join(precheck.objections(plan(changes)["minio"], found, authority))


NEW = ["lake-9", "lake-10", "lake-11", "lake-12"]


@pytest.mark.parametrize("mounted", [True, False])
@pytest.mark.parametrize(
    ("pools", "words"),
    [
        ([FIRST, SECOND], ""),
        ([FIRST, SECOND, NEW], ""),
        ([NEW, FIRST, SECOND], "The pools would be reordered"),
        ([FIRST, NEW, SECOND], "The pools would be reordered"),
        ([SECOND, FIRST], "The pools would be reordered"),
        ([FIRST], "pool 2 (on 192.0.2.105"),
        ([NEW, SECOND], "pool 1 (on 192.0.2.101"),
        ([FIRST, SECOND + NEW], "was made with 8 drives in sets of 8, and would have 16"),
        ([FIRST + SECOND], "belong to different pools"),
        ([FIRST, [*SECOND[1:], SECOND[0]]], "Pool 2 would be reordered"),
        ([FIRST, [*SECOND[:3], NEW[0]]], ""),
    ],
)
def test_only_appending_or_replacing_is_allowed(pools, words, mounted):
    found = surveys() | dict.fromkeys(NEW, fresh(mounted))
    said = objections(pools, {host: found[host] for hosts in pools for host in hosts})
    assert words in said
    assert bool(said) == bool(words)


@pytest.mark.parametrize("mounted", [True, False])
def test_retiring_too_many_hosts_or_all_is_refused(mounted):
    found = {host: {"is_running": True, "record": each["record"]} for host, each in surveys(decommissioned=[1]).items()}
    found |= dict.fromkeys(NEW, fresh(mounted))
    assert "pool 1 (on 192.0.2.101" in objections([NEW], found)
    found["lake-1"] = surveys(decommissioned=[1])["lake-1"]
    assert "would keep 2 of its 8 drives" in objections([["lake-1", *NEW[1:]]], found)


def test_a_running_store_is_not_staged_or_left_behind_by_its_links():
    cluster = plan(BUILT)["minio"]
    assert "Remove `lab_staged`" in precheck.objections(cluster | {"staged": True}, surveys(), "ca")[0]
    assert "--tags" in precheck.objections(cluster, surveys(differs=["config"]), "ca", will_apply=False)[0]


def test_the_set_size_is_fixed():
    assert "in sets of 4" in objections([FIRST, SECOND], surveys(), set_size=4)


@pytest.mark.parametrize(("kept", "gone"), [(FIRST, 1), (SECOND, 0)])
def test_only_the_decommissioned_pool_may_go(kept, gone):
    assert objections([kept], surveys(decommissioned=[gone])) == ""
    assert "would be dropped" in objections([kept], surveys(decommissioned=[1 - gone]))


def test_the_live_cluster_outranks_any_note():
    found = surveys(decommissioned=[1])
    found["lake-2"]["record"] = surveys()["lake-1"]["record"] | {"is_live": True, "noted_at": 0}
    assert "would be dropped" in objections([FIRST], found)


def test_a_reinstalled_pool_is_not_taken_for_a_dropped_one_until_its_drives_are_read():
    assert objections([FIRST, SECOND], surveys() | dict.fromkeys(FIRST, fresh(mounted=False))) == ""
    assert "would be dropped" in objections([FIRST, SECOND], surveys() | dict.fromkeys(FIRST, fresh(mounted=True)))


def test_a_pool_of_another_store_is_refused():
    found = surveys()
    for drive in (drive for host in SECOND for drive in found[host]["drives"].values()):
        drive["format"]["deployment"] = "two"
    assert "another MinIO store" in objections([FIRST, SECOND], found)


def test_a_part_of_the_cluster_may_be_run_only_if_it_changes_nothing_shared():
    def part(**own):
        return {host: survey for host, survey in surveys(**own).items() if host != "lake-8"}

    assert objections([FIRST, SECOND], part()) == ""
    assert objections([FIRST, SECOND], part() | {"lake-2": fresh(False)}) == ""
    assert "(program)" in objections([FIRST, SECOND], part(differs=["program"]))
    assert "(CA)" in objections([FIRST, SECOND], part(), authority=None)
    assert "No server of this run has MinIO" in objections([FIRST, SECOND], {"lake-2": fresh(False)})
    assert "a retired server" in objections([FIRST], {"lake-5": {"is_running": True, "record": None}})


def test_mixed_architectures_and_clocks_that_are_provably_apart_are_refused():
    found = surveys()
    found["lake-2"] |= {"clock_lead": [100, 200]}
    assert objections([FIRST, SECOND], found) == ""
    found["lake-2"] |= {"clock_lead": [300, 301], "architecture": "arm64"}
    said = objections([FIRST, SECOND], found)
    assert "arm64 on lake-2" in said
    assert "lake-2 is at least 297 s ahead" in said
