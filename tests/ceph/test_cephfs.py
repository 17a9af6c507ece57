"""CephFS's shares, keys and mounts, and edits of them in a lab in use, on a stand-in for Ceph."""

import os
import platform
import shutil
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.changes import purge
from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.files import read
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.core.system import Roster
from ansible_collections.mountwright.storage.plugins.module_utils.shares import use_checks
from ansible_collections.mountwright.storage.plugins.module_utils.systems.ceph import (
    admin,
    client,
    keeper,
    key_types,
    mounts,
    rights,
    share_checks,
    usage,
)
from ansible_collections.mountwright.storage.plugins.module_utils.systems.ceph.places import ROOT
from ansible_collections.mountwright.storage.plugins.plugin_utils.backup.requests import as_backed_up
from fake_ceph_reports import ceph_lab
from fake_cephfs import MONITOR, FakeCephfs
from stand_in_debian import judged

TEAM, KEY, LIMIT = "/shared/team", "/etc/mountwright/cephfs/host.key", "ceph.quota.max_bytes"
SHARE = {"type": "cephfs", "mount": TEAM, "access": "read-write"}
NOTES = {"type": "cephfs", "mount": "/shared/notes", "writers": ["spark-01"]}
ADA = {"user": "ada", "uid": 20001, "name": "", "groups": [], "state": "active", "quota_bytes": None, "ssh_keys": []}


def planned(shares=None, **more):
    return ceph_lab(1, **{"lab_shares": {"team": SHARE} if shares is None else shares, **more})


def with_people(*people, user_quota=2**24):
    plan = planned()
    per_user = {"user_quota_bytes": user_quota, "total_bytes": 2**25, "home": False}
    plan["ceph"]["folders"][0] |= {"per_user": per_user, "default_mode": "0755"}
    return plan | {"people": list(people)}


@pytest.fixture
def fresh(machines, monkeypatch):
    monkeypatch.setattr(platform, "release", lambda: "6.17.0-1008-nvidia")
    return FakeCephfs(machines)


@pytest.fixture
def lab(fresh):
    """Built, with a file in `team`."""
    fresh.apply(planned())
    (fresh.folder("team") / "log").write_text("epoch 1\n")
    return fresh


def refusal(lab, plan, **how):
    with pytest.raises(Fault) as refused:
        lab.apply(plan, **how)
    return str(refused.value)


def on_client(lab, name="spark-01", roster=None):
    lab.on(name)
    return judged(share_checks.of_client(lab.plan["ceph"], lab.plan["hosts"][name], roster))


def on_monitor(lab, plan=None):
    plan = plan or lab.plan
    lab.on(MONITOR)
    with admin.connect() as ceph:
        found = judged(share_checks.of_cluster(ceph, plan["ceph"]))
    return found | judged(share_checks.of_keeper(plan["ceph"], plan["hosts"][MONITOR], Roster(plan["people"], {})))


def test_a_first_run_mounts_each_share_with_a_key_for_just_that_and_a_second_changes_nothing(fresh):
    plan = planned({"team": SHARE | {"quota": "1 GiB"}, "notes": NOTES | {"group": "30001"}})
    foretold = fresh.apply(plan, check_mode=True)
    assert (fresh.file_system, fresh.entities, fresh.on("spark-01").mounts) == (None, {}, {})
    changes = fresh.apply(plan)
    assert {"make share team in CephFS", f"mount {TEAM} from CephFS"} <= set(foretold) <= set(changes)
    assert fresh.apply(plan) == fresh.apply(plan, check_mode=True) == []
    assert fresh.caps("spark-02") == {
        "mon": "allow r fsname=lab",
        "mds": "allow r fsname=lab path=/volumes/shares/notes/63f0e700, "
        "allow rw fsname=lab path=/volumes/shares/team/63f0e700",
        "osd": "allow r namespace=fsvolumens_notes tag cephfs data=lab, "
        "allow rw namespace=fsvolumens_team tag cephfs data=lab",
    }
    team, notes = fresh.folder("team"), fresh.folder("notes").stat()
    assert (team.stat().st_mode & 0o7777, os.getxattr(team, LIMIT)) == (0o1777, b"1073741824")
    assert (notes.st_mode & 0o7777, notes.st_gid, Path(ROOT).parent.stat().st_mode & 0o777) == (0o2775, 30001, 0o700)
    assert {status for status, _ in (on_monitor(fresh) | on_client(fresh)).values()} == {"ok"}
    assert on_client(fresh, "spark-02")["mount", "/shared/notes"] == ("ok", "CephFS, read-only")
    assert (os.stat(KEY).st_mode & 0o777, mounts.is_installed()) == (0o600, True)


def test_no_key_is_in_a_command_a_change_or_a_diff(fresh):
    fresh.apply(planned(), limit=[MONITOR])
    fresh.mount(run := Run(), "spark-01")
    said = repr([run.changes, run.diffs, *(host.ran for host in fresh.machines.hosts.values())])
    assert len(fresh.entities) == 2
    assert not any(each["key"] in said for each in fresh.entities.values())


def test_a_mode_set_by_hand_stays_and_a_quota_follows_the_inventory(lab):
    lab.folder("team").chmod(0o750)
    assert lab.apply(planned({"team": SHARE | {"quota": "1 MiB"}})) == ["limit share team to 1048576 bytes"]
    assert on_monitor(lab, planned())["quota", "team"] == ("fault", "Run site.yml, to lift the quota of team.")
    assert (lab.apply(planned()), lab.folder("team").stat().st_mode & 0o777) == (["lift the quota of team"], 0o750)


def test_erasure_coded_shares_get_a_pool_beside_the_replicated_one(fresh):
    plan = planned()
    plan["ceph"]["data"] = {"size": 6, "min_size": 5, "erasure": {"data": 4, "parity": 2}}
    fresh.apply(plan)
    assert (fresh.file_system["data_pools"], fresh.apply(plan)) == (["cephfs.lab.data", "cephfs.lab.erasure"], [])
    assert any("--pool_layout=cephfs.lab.erasure" in words for words in fresh.on(MONITOR).ran)


def test_people_get_private_folders_with_quotas_which_stay_when_they_leave(fresh):
    bob = ADA | {"user": "bob", "uid": 20002, "quota_bytes": 0}
    fresh.apply(with_people(ADA, bob))
    ada = fresh.folder("team") / "ada"
    assert (ada.stat().st_uid, ada.stat().st_mode & 0o777, os.getxattr(ada, LIMIT)) == (20001, 0o700, b"16777216")
    assert fresh.apply(with_people(ADA | {"state": "left"}, bob)) == []
    for folder in (fresh.folder("team"), ada):
        os.setxattr(folder, "ceph.dir.rbytes", b"16000000")
    assert "nearly full: ada." in on_monitor(fresh)["quota", "team"][1]
    usage.measure(run := Run(), fresh.plan["ceph"]["folders"])
    assert [(row["user"], row["used_bytes"], row["quota_bytes"]) for row in run.result["usage"]] == [
        (None, 16000000, 2**25),
        ("ada", 16000000, 2**24),
        ("bob", 0, None),
    ]
    samples = list(share_checks.samples(fresh.plan["ceph"], fresh.plan["hosts"][MONITOR]))
    assert ("quota_limit_bytes", {"share": "team", "user": "ada"}, 2**24) in samples
    os.setxattr(fresh.folder("team"), "ceph.dir.rbytes", b"40000000")
    assert on_monitor(fresh)["quota", "team"][0] == "fault"
    assert "Put 20001 back" in refusal(fresh, with_people(ADA | {"uid": 20009}))


def test_a_leavers_folder_is_purged_on_the_monitors_host(fresh, monkeypatch):
    fresh.apply(with_people(ADA))
    (fresh.folder("team") / "ada/thesis").write_text("draft")
    host = fresh.on(MONITOR)
    host.answer("stat", "1 1")
    host.answer("rm --recursive --force --one-file-system --", shutil.rmtree)
    monkeypatch.setattr(purge.busy, "with_work", lambda *_: nullcontext())
    for step in ("objections", "remove", "remains"):  # of accounts
        monkeypatch.setattr(purge.local, step, lambda *_: ())
    request = {"leavers": [ADA], "grace_days": 0, "without_backup": True, "with_local_homes": False}
    shares = [as_backed_up(folder) for folder in fresh.plan["ceph"]["folders"]]
    assert len(host.converge(purge.serve, request, shares, False)) == 1
    assert os.listdir(fresh.folder("team")) == []


def test_the_copy_of_an_unfinished_move_is_a_warning_also_once_the_edit_is_undone(lab):
    workshop = lab.folder("team").parents[1] / "work/.mountwright-incoming/work"
    (workshop / "files").mkdir(parents=True)
    status, said = on_monitor(lab)["move", "copy of work"]
    assert (status, f"{workshop} holds space" in said) == ("warning", True)
    shutil.rmtree(workshop)
    assert {status for status, _ in on_monitor(lab).values()} == {"ok"}


def test_usage_says_who_fills_a_share(lab):
    os.chown(lab.folder("team") / "log", 20001, 20001)
    usage.measure(run := Run(), lab.plan["ceph"]["folders"])
    assert [(owner["uid"], owner["files"]) for owner in run.result["usage"][0]["owners"]] == [(20001, 1)]


def test_a_client_in_order_asks_no_monitor_and_follows_new_ones_beside_a_job(lab):
    lab.on("spark-01").process("train", files=[f"{TEAM}/log"])
    plan, asked = planned(), len(lab.on(MONITOR).ran)
    plan["ceph"]["servers"][MONITOR]["address"] = "192.0.2.77"
    changes = lab.apply(plan, limit=["spark-01"])
    assert changes == ["write /etc/systemd/system/shared-team.mount", "reload systemd's units"]
    assert "mon_addr=192.0.2.77:3300" in read("/etc/systemd/system/shared-team.mount")
    assert len(lab.on(MONITOR).ran) == asked


def test_a_new_share_reaches_a_client_beside_its_job(lab):
    lab.on("spark-01").process("train", files=[f"{TEAM}/log"])
    plan = planned({"team": SHARE, "notes": NOTES})
    assert "has no share notes yet" in refusal(lab, plan, limit=["spark-01"])
    assert f"unmount {TEAM}" not in lab.apply(plan)
    assert (set(lab.on("spark-01").mounts), lab.evicted) == ({TEAM, "/shared/notes"}, [])


def test_a_right_is_not_taken_from_a_running_job(lab):
    job = lab.on("spark-02").process("train", files=[f"{TEAM}/log"])
    plan = planned({"team": SHARE | {"access": "read-only", "writers": ["spark-01"]}})
    assert "in use by train" in refusal(lab, plan)
    assert lab.caps("spark-02")["mds"].startswith("allow rw ")
    assert "spark-02 keeps its former rights to team" in on_monitor(lab)["ceph", "keys of CephFS"][1]
    assert on_client(lab, "spark-02")["mount", TEAM][0] == "fault"
    shutil.rmtree(job)
    assert f"mount {TEAM} from CephFS" in lab.apply(plan, limit=["spark-02"], check_mode=True)
    lab.apply(plan, limit=["spark-02"])
    assert (lab.caps("spark-02")["mds"][:8], lab.on("spark-02").mounts[TEAM][4], lab.evicted) == ("allow r ", "ro", [])


def test_a_desktop_that_is_off_loses_a_right_at_once(lab):
    del lab.sessions["spark-02", TEAM]
    plan = planned({"team": SHARE | {"access": "read-only", "writers": ["spark-01"]}})
    assert on_monitor(lab, plan)["ceph", "keys of CephFS"][0] == "fault"
    lab.apply(plan, limit=[MONITOR])
    assert lab.caps("spark-02")["mds"].startswith("allow r ")


def test_a_client_without_a_share_keeps_no_key(lab):
    plan = planned({"team": SHARE | {"clients": "few"}}, **{"groups/few": ["spark-01"]})
    lab.apply(plan)
    assert (lab.on("spark-02").mounts, mounts.is_installed(), lab.apply(plan)) == ({}, False, [])
    assert "client.mountwright-host-spark-02" not in lab.entities


def test_a_retired_desktop_is_evicted_though_unreachable_and_mounts_again_once_reinstated(lab):
    lab.on(MONITOR)
    rights.serve(Run(), planned(**{"spark-02/lab_state": "retired"})["ceph"], {}, ["spark-02"])
    assert (lab.evicted, len(lab.entities)) == (["mountwright-host-spark-02"], 2)
    assert lab.blocklist == {f"{lab.addresses['spark-02']}:0/0"}
    assert on_client(lab, "spark-02")["mount", TEAM][0] == "fault"
    assert lab.apply(planned(), limit=["spark-02"], check_mode=True) == ["ask for a key of spark-02 to just its shares"]
    assert {f"write {KEY}", f"unmount {TEAM}"} <= set(lab.apply(planned(), limit=["spark-02"]))
    assert (on_client(lab, "spark-02")["mount", TEAM][0], lab.blocklist) == ("ok", set())


@pytest.mark.parametrize("verb", ["retire", "apply"])
def test_a_desktop_that_is_retired_while_suspended_cannot_wake_up_with_its_tickets(lab, verb):
    plan = planned(**{"spark-02/lab_state": "retired"})
    del lab.sessions["spark-02", TEAM]
    lab.on(MONITOR)
    rights.serve(Run(), plan["ceph"], {}, ["spark-02"]) if verb == "retire" else lab.apply(plan, limit=[MONITOR])
    assert lab.blocklist == {f"{lab.addresses['spark-02']}:0/0"}
    assert lab.apply(plan, limit=[MONITOR]) == []


def test_a_revocation_that_was_cut_short_is_finished(lab):
    plan = planned(**{"spark-02/lab_state": "retired"})
    lab.on(MONITOR).answer("ceph auth rm", lambda _name: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        lab.apply(plan, limit=[MONITOR])
    assert (lab.caps("spark-02"), lab.evicted) == ({"mon": "allow r fsname=lab"}, ["mountwright-host-spark-02"])
    lab.on(MONITOR).answer("ceph auth rm", lambda name: lab.entities.pop(name) and "")
    assert len(lab.apply(plan, limit=[MONITOR])) == 1


def test_a_removed_host_is_evicted_unless_its_address_is_still_in_the_lab(lab):
    renamed = planned()
    renamed["ceph"]["clients"] = renamed["ceph"]["folders"][0]["clients"] = ["spark-01"]
    assert (lab.apply(renamed, limit=[MONITOR]), lab.evicted) == ([], [])
    renamed["ceph"]["lab_addresses"].remove(lab.addresses["spark-02"])
    lab.apply(renamed, limit=[MONITOR])
    assert lab.evicted == ["mountwright-host-spark-02"]


def test_a_desktop_without_its_key_gets_a_new_one_but_not_under_a_job(lab):
    host, former = lab.on("spark-01"), read(KEY)
    job = host.process("train", files=[f"{TEAM}/log"])
    os.unlink(KEY)
    assert "no key that this kernel can use" in on_client(lab)["mount", TEAM][1]
    assert ("for a new key" in refusal(lab, planned(), limit=["spark-01"]), lab.evicted) == (True, [])
    shutil.rmtree(job)
    lab.apply(planned(), limit=["spark-01"])
    assert read(KEY) not in ("", former)
    assert (former.strip() in repr(lab.entities), lab.blocklist) == (False, set())


def test_with_ceph_down_a_client_says_so_and_keeps_what_it_has(lab):
    before, lab.is_down = lab.on("spark-01").state(), True
    assert "did not finish" in refusal(lab, planned(), limit=["spark-01"])
    assert lab.on("spark-01").state() == before
    assert "did not answer" in on_client(lab)["mount", TEAM][1]


def test_a_staged_client_gets_no_key(fresh):
    plan = planned()
    shares = plan["hosts"]["spark-01"]["mounts"]
    assert fresh.on("spark-01").converge(client.converge, plan["ceph"], "spark-01", shares, [], True) == []
    assert not mounts.is_installed()


def test_a_former_monitor_gives_up_its_mount_and_then_its_key(lab):
    cluster = lab.plan["ceph"] | {"monitors": ["ceph-2"]}
    assert f"unmount {ROOT}" in lab.on(MONITOR).converge(keeper.converge, cluster, MONITOR, [], False, [], [], True)
    with admin.connect() as ceph:
        rights.Keyring(Run(), ceph, cluster).follow_plan()
    assert (mounts.is_installed(), lab.evicted) == (False, ["mountwright-root-ceph-1"])


def test_a_client_sees_whether_it_enforces_the_quota(lab, monkeypatch):
    lab.apply(planned({"team": SHARE | {"quota": "1 GB"}}))
    lab.machines.replace(use_checks.use, lambda *_: ("ok", "used"))
    for blocks, status in ((238, "ok"), (9000, "fault")):
        found = SimpleNamespace(f_blocks=blocks, f_frsize=2**22)
        monkeypatch.setattr(share_checks.os, "statvfs", lambda _path, found=found: found, raising=False)
        assert on_client(lab, roster=Roster([], {}))["quota", TEAM][0] == status


@pytest.mark.parametrize(
    ("kernel", "tools", "best"),
    [
        ("6.17.0-1008-nvidia", "20.2.4-1noble", "aes"),
        ("7.0.0-14-generic", "19.2.3-0ubuntu0.24.04.1", "aes"),
        ("7.0.0-14-generic", "20.2.0-0ubuntu2", "aes"),
        ("7.0.0-14-generic", "19.2.6-0ubuntu0.24.04.1", "aes256k"),
        ("7.1.2", "2:21.2.0-1", "aes256k"),
    ],
)
def test_the_newer_key_needs_both_a_kernel_and_tools_that_know_it(host, monkeypatch, kernel, tools, best):
    monkeypatch.setattr(platform, "release", lambda: kernel)
    host.answer("dpkg-query", tools)
    assert (key_types.best_here(), key_types.works_here("not a key")) == (best, False)


def test_the_older_key_type_is_allowed_only_once_a_host_needs_it(fresh, monkeypatch):
    fresh.ciphers = ["aes256k"]
    monkeypatch.setattr(platform, "release", lambda: "7.0.0")
    for name in (MONITOR, "spark-01"):
        fresh.on(name).answer("dpkg-query", "20.2.4-1")
    fresh.apply(planned(), limit=[MONITOR, "spark-01"])
    assert (fresh.ciphers, key_types.of_key(read(KEY).strip())) == (["aes256k"], "aes256k")
    monkeypatch.setattr(platform, "release", lambda: "6.17.0")  # it was booted into an older one
    fresh.apply(planned(), limit=["spark-01"])
    assert (fresh.ciphers, fresh.makes_aes, key_types.of_key(read(KEY).strip())) == (["aes", "aes256k"], False, "aes")


ON_NFS = {"server": "store", "volume": "pool", "mount": TEAM}


@pytest.mark.parametrize("limit", [None, [MONITOR], ["spark-01"]])
@pytest.mark.parametrize("shares", [{"crew": SHARE}, {"notes": NOTES}, {"team": ON_NFS}], ids=["name", "gone", "type"])
def test_an_edit_that_strands_files_is_refused(lab, shares, limit):
    before = [lab.on(name).state() for name in (MONITOR, "spark-01")]
    said = refusal(lab, planned(shares), limit=limit)
    assert "Share team: the folder team of CephFS" in said
    assert "keep the name team and `type: cephfs`" in said
    assert [lab.on(name).state() for name in (MONITOR, "spark-01")] == before


def test_a_share_is_left_behind_by_name_once_nobody_uses_it_and_comes_back_whole(lab):
    plan, consent = planned({"notes": NOTES}), {"leave_behind": ["team"]}
    job = lab.on("spark-01").process("train", files=[f"{TEAM}/log"])
    assert "would end that work" in refusal(lab, plan, **consent)
    lab.on("spark-01")
    shutil.rmtree(job)
    assert "mounted by spark-02" in refusal(lab, plan, limit=[MONITOR, "spark-01"], **consent)
    assert "on servers and clients together" in refusal(lab, plan, tags=["shares"], **consent)
    lab.apply(plan, **consent)
    assert (lab.apply(plan), "team" in lab.caps("spark-01")["mds"]) == ([], False)
    lab.apply(planned())
    assert (read(lab.folder("team") / "log"), list(lab.on("spark-01").mounts)) == ("epoch 1\n", [TEAM])


def test_an_empty_share_may_go_and_a_mount_point_may_change(fresh):
    fresh.apply(planned({"team": SHARE, "notes": NOTES}))
    fresh.apply(planned({"team": SHARE | {"mount": "/shared/crew"}}))
    assert list(fresh.on("spark-02").mounts) == ["/shared/crew"]


def test_a_mount_point_passes_to_nfs_in_two_runs(lab):
    plan = planned({"team": ON_NFS})
    assert "Run with `--tags ceph` first" in refusal(lab, plan, leave_behind=["team"])
    lab.apply(plan, tags=["ceph"], leave_behind=["team"])
    assert (lab.on("spark-01").mounts, list(lab.on(MONITOR).mounts)) == ({}, [ROOT])


def test_the_role_alone_also_refuses_to_strand_files(lab):
    cluster = planned({"notes": NOTES})["ceph"]
    said = lab.on(MONITOR).refusal(keeper.converge, cluster, MONITOR, [], True, [], [], False)
    assert "--leave-behind team" in said
