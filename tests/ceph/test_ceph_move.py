"""The way of a share onto CephFS, and a client's switch to it, on fake hosts."""

from pathlib import Path

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.changes.moving import steps
from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.files import OwnedFiles
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.host.automounts import Automounts
from ansible_collections.mountwright.storage.plugins.module_utils.systems.ceph import client, mounts, subvolumes
from ansible_collections.mountwright.storage.plugins.plugin_utils.changes.moving import Request, decide
from ansible_collections.mountwright.storage.plugins.plugin_utils.changes.scene import Scene
from fake_ceph import make_monitor
from fake_ceph_reports import ceph_lab

WORK = {"type": "cephfs", "mount": "/shared/work", "access": "read-write"}
ONTO = ceph_lab(3, **{"lab_shares": {"work": WORK}, "lab_shares/other": WORK | {"mount": "/shared/other"}})
ON_NFS = ceph_lab(3, lab_shares={"work": {"server": "store", "volume": "pool", "mount": "/shared/work"}})
OLD, NEW, OTHER = (
    "/srv/pool/work",
    subvolumes.planned_path("work"),
    "mountwright-host-spark-01@1234.lab=/volumes/shares/other/a",
)


def folder(path, inode):
    return {"path": path, "device": 1, "inode": inode, "holds_files": bool(inode)}


def surveys_of(lab):
    """The share is on NFS, and the desktops have another of CephFS."""
    lists = ("served", "heard", "trunks", "export_objections", "mounts", "addresses", "leaving")
    blank = {"has_exported": False, "folders": {}, "planned": {}, "sessions": {}} | {key: [] for key in lists}
    found = {name: dict(blank) for name in lab["hosts"]}
    served = [{"share": "work", "path": OLD, "clients": {}}]
    found["store"] |= {"has_exported": True, "served": served, "folders": {OLD: folder(OLD, 7)}}
    for name in lab["ceph"]["monitors"]:
        found[name] |= {"planned": {NEW: folder(NEW, 0)}, "cephfs_users": {}}
    for name in ("spark-01", "spark-02"):
        found[name]["mounts"] = [
            {"type": "nfs", "share": "work", "path": "/shared/work", "source": f"192.0.2.1:{OLD}", "peer": "192.0.2.1"},
            {"type": "cephfs", "share": "other", "path": "/shared/other", "source": OTHER, "peer": "192.0.2.201"},
        ]
    return found


def decision(surveys, lab=ONTO):
    return decide(Scene(lab, surveys), Request.of({"share": "work"}))


def test_a_monitors_host_copies_once_cephfs_is_set_up_everywhere():
    surveys = surveys_of(ONTO)
    found = decision(surveys)
    assert (found.route["target"]["host"], found.route["target"]["address"]) == ("ceph-1", "192.0.2.201")
    assert (found.route["to_cephfs"], found.keepers) == (True, ["ceph-1", "ceph-2", "ceph-3"])
    surveys["spark-02"]["mounts"].pop()
    with pytest.raises(Fault, match="CephFS is not yet set up on spark-02"):
        decision(surveys)
    surveys["ceph-2"]["planned"] = {}
    with pytest.raises(Fault, match="does not answer on every monitor's host"):
        decision(surveys)


def test_a_share_cannot_leave_cephfs_this_way():
    surveys = surveys_of(ON_NFS)
    surveys["store"] |= {"served": [], "planned": {OLD: folder(OLD, 0)}}
    served = [{"share": "work", "path": NEW, "clients": {}}]
    surveys["ceph-1"] |= {"served": served, "folders": {NEW: folder(NEW, 7)}, "cephfs_users": {}}
    with pytest.raises(Fault, match=r"of CephFS, and can leave only the lab's NFS servers\. Copy it with"):
        decision(surveys, ON_NFS)


def test_only_the_moving_shares_subvolume_is_made(host):
    def make(run):
        steps.take_step(run, "make_subvolume", {}, {}, {}, [], ONTO["ceph"], "work")
        answers.append(run.result["answers"]["subvolume"])

    answers = []
    make_monitor(host)
    host.answer("ceph fs subvolumegroup ls", '[{"name": "shares"}]')
    host.answer("ceph fs subvolume ls", "[]")
    host.answer("ceph fs subvolume create", lambda *_: host.write(f"{NEW}/.meta", "path = /volumes/shares/work/b\n"))
    assert host.converge(make) == ["make share work in CephFS"]
    assert answers == ["", "/volumes/shares/work/b", "/volumes/shares/work/b"]


def test_a_client_gets_the_units_that_site_yml_would_keep(host):
    other, work = sorted(ONTO["hosts"]["spark-01"]["mounts"], key=lambda each: each["share"])
    mounts.units_of(Run()).write(other["path"], client.mount_of(ONTO["ceph"], other, OTHER).units)
    former = dict.fromkeys(("mount", "automount"), "Where=/shared/work\n")
    Automounts(OwnedFiles(Run(), "nfs_client"), tuple(former)).write("/shared/work", former)
    steps.take_step(Run(), "switch", {}, {"subvolume": "/volumes/shares/work/b"}, {}, [work], ONTO["ceph"])
    unit = Path("/etc/systemd/system/shared-work.mount").read_text()
    assert "What=mountwright-host-spark-01@1234.lab=/volumes/shares/work/b\n" in unit
    assert client.as_configured(ONTO["ceph"], "spark-01", [other, work]) == client.present()
