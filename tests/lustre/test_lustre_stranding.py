"""Edits to shares of our own Lustre, judged from what the management host and a desktop say."""

from pathlib import Path

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.changes import shares_survey
from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.files import OwnedFiles
from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.absent import Absent
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.host import systemd
from ansible_collections.mountwright.storage.plugins.module_utils.systems.lustre import share_folders
from ansible_collections.mountwright.storage.plugins.module_utils.systems.lustre.places import ROOT
from ansible_collections.mountwright.storage.plugins.plugin_utils.changes import moving
from ansible_collections.mountwright.storage.plugins.plugin_utils.changes.scene import Scene
from ansible_collections.mountwright.storage.plugins.plugin_utils.changes.verdict import judge
from fake_lustre_server import LUSTRE, FakeLustreServer, planned_with

FAST, DATA = LUSTRE["lab_shares/fast"], LUSTRE["lab_shares/data"]
ON_NFS = {"lab_shares/fast": {"server": "store", "volume": "pool", "mount": "/shared/fast"}}
RENAMED = {"lab_shares": {"quick": FAST, "data": DATA}}
REMOVED = {"lab_shares": {"data": DATA}}


@pytest.fixture
def scene(machines):
    server = FakeLustreServer(machines.on("mds"), planned_with(), "mds")
    share_folders.converge(Run(), server.system["folders"], [], {"mount": "", "automount": ""}, [])
    Path(f"{ROOT}/fast/thesis").write_text("x")
    machines.on("spark-01")
    units = OwnedFiles(Run(), "lustre_client")
    units.write(systemd.UNITS / "shared-fast.automount", "")
    units.write(
        systemd.UNITS / "shared-fast.mount",
        "Description=Share fast\nWhat=192.0.2.2@tcp:/lab/fast\nWhere=/shared/fast\n",
    )

    def look(changes, hosts=("mds", "spark-01"), **options):
        plan, surveys = planned_with(changes), {}
        for name in hosts:
            machines.on(name).answer("ip", "[]")
            shares_survey.survey(run := Run(), plan["hosts"][name], [])
            surveys[name] = run.result["survey"]
        return Scene(plan, surveys, **options)

    return look


@pytest.mark.parametrize("changes", [RENAMED, REMOVED, ON_NFS])
@pytest.mark.parametrize("is_down", [False, True])
def test_files_are_not_stranded(machines, scene, changes, is_down):
    if is_down:
        machines.on("mds").unmount(ROOT)
    objection = judge(scene(changes)).objections[0]
    assert f"the folder fast of Lustre {'cannot be looked at' if is_down else 'holds files'}" in objection
    assert "at /shared/fast" in objection and "keep the name fast and `type: lustre`" in objection
    assert "move-share" not in objection
    verdict = judge(scene(changes, leave_behind=["fast"]))
    assert [each for each in verdict.objections if "leaves Lustre" not in each] == []
    assert verdict.releases == {"spark-01": ["/shared/fast"]}


def test_a_lab_as_planned_passes_also_while_lustre_is_down_or_left_out(machines, scene):
    assert judge(scene({"lab_shares/fast/mount": "/fast"})).objections == []
    machines.on("mds").unmount(ROOT)
    for hosts in (("mds", "spark-01"), ("spark-01",)):
        verdict = judge(scene({}, hosts))
        assert (verdict.objections, verdict.releases) == ([], {})


def test_servers_that_all_leave_the_inventory_are_missed_by_their_clients(scene):
    left = scene({}, ("spark-01",))
    left.plan = {
        **left.plan,
        "lustre": Absent(),
        "hosts": {"spark-01": {**left.plan["hosts"]["spark-01"], "mounts": []}},
    }
    assert "the folder fast of Lustre cannot be looked at" in judge(left).objections[0]
    left.leave_behind = ["fast"]
    assert judge(left).objections == []


def test_move_share_says_that_it_does_not_serve_lustre(scene):
    with pytest.raises(Fault, match="does not move into or out of Lustre"):
        moving.decide(scene(ON_NFS, ("mds", "spark-01", "store")), moving.Request(share="fast"))
