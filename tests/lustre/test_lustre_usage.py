"""`usage` in Lustre, on the stand-in for its management host."""

import shutil

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.systems.lustre import projects, share_folders, usage
from ansible_collections.mountwright.storage.plugins.module_utils.systems.lustre.places import ROOT
from fake_lustre_server import FakeLustreServer, planned_with

UNITS = {"mount": f"[Mount]\nWhere={ROOT}\n", "automount": "[Automount]\n"}
PEOPLE = [{"user": "ada", "uid": 2001, "state": "active", "quota_bytes": 2**21}]
PLAN = planned_with({"lab_shares/fast/quota": "1 GiB"})


@pytest.fixture
def mds(host):
    server = FakeLustreServer(host, PLAN, "mds")
    server.converge(Run())
    shared = next(each for each in server.system["folders"] if each["share"] == "fast")
    personal = {"user_quota_bytes": None, "total_bytes": 2**31, "home": False}
    server.folders = [shared, {**shared, "share": "home", "path": f"{ROOT}/home", "per_user": personal}]
    share_folders.converge(Run(), server.folders, PEOPLE, UNITS, [])
    return server


def test_shares_and_people_are_counted_by_their_projects(mds):
    mds.used |= {projects.own_project(f"{ROOT}/{inside}"): kib for inside, kib in (("fast", 5), ("home/ada", 7))}
    usage.measure(run := Run(), mds.folders)
    assert [(row["user"], row["used_bytes"], row["quota_bytes"], row["files"]) for row in run.result["usage"]] == [
        (None, 5120, 2**30, 1),
        (None, 7168, 2**31, 2),
        ("ada", 7168, 2**21, 1),
    ]
    assert run.result["usage"][0]["owners_are_whole"]


def test_a_new_mount_gets_a_moment_to_reach_every_target(mds):
    sums = iter(["[3]"])
    mds.host.answer("lfs quota -q -p", lambda *_: f"{ROOT} {next(sums, 7)} 0 0 - 1 0 0 -\n")
    assert projects.usage(1).used_kib == 7


def test_what_is_not_known_is_not_shown_as_nothing(mds):
    shutil.rmtree(f"{ROOT}/fast")
    usage.measure(run := Run(), mds.folders[:1])
    assert run.result["usage"][0]["used_bytes"] is None and "share fast" in run.warnings[0]
    mds.host.answer("lfs quota -q -p", f"{ROOT} [7] 0 0 - 1 0 0 -\n")
    with pytest.raises(Fault, match="Not every target"):
        usage.measure(Run(), mds.folders[1:])
