import os
import shutil
from pathlib import Path

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.core.system import Roster
from ansible_collections.mountwright.storage.plugins.module_utils.core.verdicts import verdict_of
from ansible_collections.mountwright.storage.plugins.module_utils.systems.lustre import (
    nodemaps,
    server_checks,
    share_folders,
)
from ansible_collections.mountwright.storage.plugins.module_utils.systems.lustre.places import ROOT
from fake_lustre_server import FakeLustreServer, Killed, planned_with

ONE, TWO, STRANGER = "192.0.2.11@tcp", "192.0.2.12@tcp", "192.0.2.77@tcp"
UNITS = {"mount": f"[Mount]\nWhere={ROOT}\n", "automount": "[Automount]\n"}
ONLY_ONE = {"groups/few": ["spark-01"], "lab_shares/fast/clients": "few"}
PLANS = {
    "first": planned_with(),
    "swapped": planned_with({"lab_shares/data/writers": ["spark-02"]}),
    "reader": planned_with(ONLY_ONE),
    "gone": planned_with(ONLY_ONE | {"lab_shares/data/clients": "few"}),
    "retired": planned_with({"spark-02/lab_state": "retired"}),
}
PEOPLE = [
    {"user": "ada", "uid": 2001, "state": "active", "quota_bytes": None},
    {"user": "ben", "uid": 2002, "state": "active", "quota_bytes": 2**21},
]


@pytest.fixture
def mds(host):
    server = FakeLustreServer(host, PLANS["first"], "mds")
    server.converge(Run())
    server.registered |= {"lab-OST0000", "lab-OST0001"}
    return server


def rows(server, people=None):
    checks = server_checks.of_server(server.plan["lustre"], server.plan["hosts"]["mds"], people and Roster(people, {}))
    return {subject: verdict_of(check) for _, subject, check in checks}


def change_to(server, name, settled=("spark-01", "spark-02")):
    server.plan = PLANS[name]
    server.host.converge(nodemaps.admit, server.system)
    return server.host.converge(nodemaps.withdraw, server.system, settled)


def test_each_client_mounts_only_its_shares_with_root_squashed(mds):
    found = {nid: [mds.mount_by(nid, each) for each in ("/fast", "/data", "/")] for nid in (ONE, TWO, STRANGER)}
    assert found == {ONE: ["rw", "rw", None], TWO: ["rw", "ro", None], STRANGER: [None, None, None]}
    flags = mds.nodemap_of(TWO)["flags"]
    assert (flags["admin"], flags["trusted"], "server_upcall" in flags["rbac"]) == ("0", "1", False)
    assert mds.nodemap_of("192.0.2.3@tcp")["flags"]["admin"] == "1"


@pytest.mark.parametrize(
    ("before", "after"), [pair for other in list(PLANS)[1:] for pair in (("first", other), (other, "first"))]
)
def test_at_no_moment_is_a_job_squashed_or_more_allowed_than_before_or_after(mds, before, after):
    change_to(mds, before)
    grants = [
        {each["nid"]: each["filesets"] for each in PLANS[name]["lustre"]["file_system"]["grants"]}
        for name in (before, after)
    ]

    def watch():
        for nid in (ONE, TWO, STRANGER):
            if all(nid in each for each in grants):
                assert mds.nodemap_of(nid)["flags"]["trusted"] == "1"
            for folder in ("/fast", "/data", "/"):
                allowed = [{True: "ro", False: "rw", None: None}[each.get(nid, {}).get(folder)] for each in grants]
                found = mds.mount_by(nid, folder)
                assert found in allowed or (found == "ro" and "rw" in allowed and allowed != ["rw", "rw"])

    mds.after_each_change = watch
    change_to(mds, after)
    assert nodemaps.check(mds.system)[0] == "ok"
    for nid, filesets in grants[1].items():
        assert {path: mds.mount_by(nid, path) == "ro" for path in filesets} == filesets


def test_a_host_at_work_keeps_its_access_until_it_is_retired(mds):
    mds.connected.add(TWO)
    change_to(mds, "reader", settled=[])
    assert mds.nodemap_of(TWO)["flags"]["readonly_mount"] == "0"
    change_to(mds, "reader")
    assert mds.nodemap_of(TWO)["flags"]["readonly_mount"] == "1"
    assert change_to(mds, "gone") == []
    assert nodemaps.check(mds.system)[0] == "warning" and "keeps its access" in nodemaps.check(mds.system)[1]
    assert change_to(mds, "retired")[-2:] == [f"refuse {TWO}", f"ban the retired {TWO}"]
    assert mds.mount_by(TWO, "/data") is None


def test_edits_by_hand_are_seen_and_mended(mds):
    mds.is_active = False
    mds.nodemap_of(ONE)["flags"]["admin"] = "1"
    assert rows(mds)["access"][0] == "fault"
    change_to(mds, "first")
    assert mds.is_active and mds.nodemap_of(ONE)["flags"]["admin"] == "0"
    mds.nodemaps["guests"] = mds.nodemaps["default"]
    assert "guests" in rows(mds)["access"][1]
    mds.registered.add("lab-OST0005")
    assert "lab-OST0005" in rows(mds)["registry"][1]
    mds.registered.clear()
    assert "never started" in rows(mds)["registry"][1]


@pytest.fixture
def folders(mds):
    fast, data = mds.system["folders"]
    per_user = {"user_quota_bytes": 2**20, "total_bytes": 2**22, "home": False}
    layout = [{"end_bytes": None, "targets": 2, "chunk_bytes": 2**20}]
    own = [fast, data, {**data, "share": "home", "path": f"{ROOT}/home", "per_user": per_user, "layout": layout}]
    mds.plan = {**mds.plan, "lustre": {**mds.plan["lustre"], "file_system": {**mds.system, "folders": own}}}
    return own


def keep(run, folders, consent=()):
    share_folders.converge(run, folders, PEOPLE, UNITS, list(consent))


def limit(server, inside):
    return server.limits.get(server.project_of(f"{ROOT}/{inside}"), 0)


def test_shares_get_folders_layouts_and_quotas(host, mds, folders):
    host.converge(keep, folders)
    assert [limit(mds, each) for each in ("fast", "data", "home", "home/ada", "home/ben")] == [2**20, 0, 0, 1024, 2048]
    assert len(set(mds.projects.values())) == 5
    assert " ".join(mds.layouts[f"{ROOT}/fast"]).endswith("-E 17179869184 -c 4 -S 4194304 -E eof -c -1 -S 4194304")
    assert os.stat(f"{ROOT}/home/ben").st_uid == 2002
    assert {status for status, _ in rows(mds, PEOPLE).values()} == {"ok"}
    # A first quota on a share in use needs no walk of its files.
    folders[0], folders[1] = {**folders[0], "quota_bytes": None}, {**folders[1], "quota_bytes": 2**20}
    assert host.converge(keep, folders) == ["set the quota of fast, data"]


def test_a_count_that_was_cut_short_is_finished_and_no_id_is_used_twice(host, mds, folders):
    def kill():
        if f"{ROOT}/home/ben" in mds.projects:
            raise Killed

    mds.after_each_change = kill
    with pytest.raises(Killed):
        keep(Run(), folders)
    mds.after_each_change = lambda: None
    assert "count the space used in home/ben" in host.converge(keep, folders)
    former = mds.projects.pop(f"{ROOT}/home/ben")
    shutil.rmtree(f"{ROOT}/home/ben")
    host.converge(keep, folders)
    assert mds.projects[f"{ROOT}/home/ben"] > former


def test_a_share_with_files_is_left_only_with_consent(host, mds, folders):
    keep(Run(), folders)
    Path(f"{ROOT}/fast/thesis").write_text("x")
    assert "--leave-behind fast" in host.refusal(keep, folders[1:])
    del folders[0]
    host.converge(keep, folders, ["fast"])
    assert Path(f"{ROOT}/fast/thesis").exists() and rows(mds)["shares"][0] == "warning"


def test_quotas_are_watched(host, mds, folders):
    keep(Run(), folders)
    mds.used[mds.project_of(f"{ROOT}/home/ada")] = "1024*"
    assert rows(mds)["home"] == (
        "warning",
        "Nearly full: ada (100% of 1.0 MiB). Have files removed, or raise the quota.",
    )
    found = list(server_checks.metrics(mds.plan["hosts"]["mds"], mds.plan))
    assert ("quota_used_bytes", {"share": "home", "user": "ada"}, 2**20) in found
    mds.used[mds.project_of(f"{ROOT}/home/ben")] = 9000
    assert rows(mds)["home"][0] == "fault"
    mds.limits.clear()
    assert "set the quota of fast" in rows(mds)["shares"][1]
    mds.used[mds.project_of(f"{ROOT}/fast")] = "[12]"
    assert "Not every target" in rows(mds)["shares"][1]
    host.unmount(ROOT)
    assert rows(mds)["shares"][0] == "fault" and "home" not in rows(mds)
    assert "no share was seen to" in host.refusal(keep, folders)
