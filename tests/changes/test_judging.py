import os
import shutil
from pathlib import Path

import pytest
import yaml

from ansible_collections.mountwright.storage.plugins.filter.hosts import if_run_has
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.shares import unserved
from ansible_collections.mountwright.storage.plugins.module_utils.systems.beegfs import mounts as beegfs_mounts
from ansible_collections.mountwright.storage.plugins.module_utils.systems.nfs.client_checks import MountChecks
from fake_lab import failure_of, with_units
from labs import BEEGFS, DISKS, ROOT, plan

LOG = {"run-1/log": "epoch 1\n"}
MODELS = {"server": "store", "volume": "pool", "mount": "/shared/models"}
WORK = {"server": "store", "volume": "pool", "mount": "/shared/work", "access": "read-write"}
RENAMED = {"lab_shares": {"models": MODELS, "projects": WORK}}
REMOVED = {"lab_shares": {"models": MODELS}}
MOVED = {"lab_shares/work/path": "/srv/pool/new"}
OTHER_VOLUME = {"store/lab_volumes/fast": {"mount": "/srv/fast", "device": f"{DISKS[0]}2"}}
OTHER_SERVER = {
    "groups/nfs_servers": ["store", "attic"],
    "attic/lab_links": [
        {"interface": "ens1", "network": "a", "address": "192.0.2.2"},
        {"interface": "ens2", "network": "b", "address": "198.51.100.2"},
    ],
    "attic/lab_volumes": {"pool": {"mount": "/srv/pool", "existing": True}},
}
SUBNET = {"lab_networks/b/subnet": "203.0.113.0/24", "store/lab_links/1/address": "203.0.113.1"}


def refusal(lab, changes, **options):
    """Having seen that no host changed, but for what the kernel shows of it."""

    def states():
        found = {name: lab.on(name).state() for name in list(lab.machines.hosts)}
        return [
            ({path: each for path, each in own[0].items() if path[:5] != "/proc"}, own[1]) for own in found.values()
        ]

    before, held = states(), dict(lab.held)
    message = failure_of(lab.apply, plan(changes), **options)
    assert (states()[: len(before)], lab.held) == (before, held)
    return message


def copy_work(lab, path, server="store"):
    lab.on(server).write(f"{path}/run-1/log", "epoch 1\n")


def test_a_second_run_changes_nothing_and_asks_nobody(lab):
    lab.on("spark-01").process("train", files=["/shared/work/run-1/log"])
    assert lab.apply(plan()) == []


@pytest.mark.parametrize(
    ("changes", "line"),
    [
        (RENAMED, "give share projects `path: /srv/pool/work`"),
        (MOVED, "give share work `path: /srv/pool/work`"),
        (
            OTHER_VOLUME | {"lab_shares/work/volume": "fast"},
            "`server: store`, `volume: pool` and `path: /srv/pool/work`",
        ),
        (
            OTHER_SERVER | {"lab_shares/work/server": "attic"},
            "`server: store`, `volume: pool` and `path: /srv/pool/work`",
        ),
        (REMOVED, "put the share back; if it has a new name, give it `server: store`"),
        (
            {"lab_shares/work/path": "/srv/pool/models", "lab_shares/models/path": "/srv/pool/work"},
            "`path: /srv/pool/work`",
        ),
        ({"lab_shares/work": {"source": "nas.test:/work", "mount": "/shared/work"}}, "cannot compare"),
        ({"lab_shares/work/path": "/srv/pool/work/run-1"}, "is not a complete copy: 'run-1/log' is missing"),
    ],
)
def test_files_are_not_stranded(lab, changes, line):
    message = refusal(lab, changes)
    assert "/srv/pool/work on store holds files, which people would no longer find at /shared/work" in message
    assert line in message
    assert "--leave-behind work" in message


def test_the_line_that_a_refusal_gives_keeps_the_files_and_the_job(lab):
    lab.on("spark-01").process("train", files=["/shared/work/run-1/log"])
    changes = lab.apply(plan(RENAMED | {"lab_shares/projects/path": "/srv/pool/work"}))
    assert lab.files_at("spark-01", "/shared/work") == LOG
    assert not [change for change in changes if "unmount" in change]


def test_an_empty_share_moves_freely(lab):
    lab.on("store")
    os.makedirs("/srv/pool/models/only/folders")
    lab.apply(plan({"lab_shares/models/path": "/srv/pool/library"}))
    assert lab.folder_behind("spark-02", "/shared/models") == ("store", "/srv/pool/library")


def test_consent_names_one_share_and_leaves_its_files(lab):
    assert "--leave-behind work" in refusal(lab, REMOVED, leave_behind=["models"])
    lab.apply(plan(REMOVED), leave_behind=["work"])
    assert lab.files_at("spark-01", "/shared/work") == {}
    assert lab.apply(plan(REMOVED)) == []
    lab.apply(plan())
    assert lab.files_at("spark-01", "/shared/work") == LOG


def test_a_copy_on_another_server_lets_the_share_move(lab):
    lab.apply(plan(OTHER_SERVER))
    copy_work(lab, "/srv/pool/work", "attic")
    lab.on("attic").write("/srv/pool/work/run-1/extra", "more")
    lab.apply(plan(OTHER_SERVER | {"lab_shares/work/server": "attic"}))
    assert lab.folder_behind("spark-01", "/shared/work") == ("attic", "/srv/pool/work")


def test_a_folder_that_was_moved_by_hand_needs_no_consent(lab):
    os.rename("/srv/pool/work", "/srv/pool/projects")
    lab.apply(plan(RENAMED))
    assert lab.files_at("spark-02", "/shared/work") == LOG


@pytest.mark.parametrize(
    ("spoil", "flaw"),
    [
        (lambda: Path("/srv/pool/work/late").write_text("x"), "'late' is missing"),
        (lambda: Path("/srv/pool/new/run-1/log").write_text("epo"), "has changed since it was copied"),
        (lambda: os.utime("/srv/pool/work/run-1/log", (2**32, 2**32)), "has changed since it was copied"),
        (lambda: os.chown("/srv/pool/work/run-1/log", 2001, 2001), "has another owner"),
    ],
)
def test_a_partial_or_outdated_copy_is_none(lab, spoil, flaw):
    copy_work(lab, "/srv/pool/new")
    spoil()
    assert flaw in refusal(lab, MOVED)


@pytest.mark.parametrize(
    ("changes", "consent"),
    [
        (MOVED, []),
        (REMOVED, ["work"]),
        (SUBNET, []),
        ({"spark-02/lab_links/0/address": "198.51.100.77"}, []),
        ({"spark-02/lab_links/0/tagged": True}, []),
        ({"store/lab_links/1/address": "198.51.100.9"}, []),
        ({"lab_shares/work/access": "read-only"}, []),
        ({"groups/few": ["spark-01"], "lab_shares/work/clients": "few"}, []),
        ({"spark-02/lab_state": "retired"}, []),
    ],
)
def test_a_busy_client_stops_the_change_until_it_is_idle(lab, changes, consent):
    copy_work(lab, "/srv/pool/new")
    shell = lab.on("spark-02").process("bash", uid=2001, cwd="/shared/work")
    assert "spark-02: /shared/work is in use by bash (PID 101, UID 2001)" in refusal(lab, changes, leave_behind=consent)
    lab.on("spark-02")
    shutil.rmtree(shell)
    done = lab.apply(plan(changes), leave_behind=consent)
    assert done.index("unmount /shared/work") < min(
        i for i, each in enumerate(done) if each.startswith(("write", "rel", "mount"))
    )
    assert lab.files_at("spark-01", "/shared/work") == ({} if consent else LOG)


def test_a_job_in_another_share_is_not_in_the_way(lab):
    copy_work(lab, "/srv/pool/new")
    lab.on("spark-02").process("serve", files=["/shared/models/weights"])
    assert "unmount /shared/models" not in lab.apply(plan(MOVED))


@pytest.mark.parametrize(
    ("line", "is_busy"),
    [("/data rw -", True), ("/shared/work rw -", True), ("/shared/work rw master:7 -", False)],
)
def test_a_container_counts_and_a_services_private_view_does_not(lab, line, is_busy):
    copy_work(lab, "/srv/pool/new")
    host = lab.on("spark-02")
    process = host.process("python")
    host.write(process / "mountinfo", f"9 8 0:70 / {line} nfs4 198.51.100.1:/srv/pool/work/run-1 rw\n")
    (process / "ns").mkdir()
    (process / "ns/mnt").symlink_to("mnt:[42]")
    if is_busy:
        assert "python (PID 101, UID 0), in a container" in refusal(lab, MOVED)
    else:
        assert "unmount /shared/work" in lab.apply(plan(MOVED))


@pytest.mark.parametrize(
    ("meanwhile", "message"),
    [
        (lambda lab: lab.on("spark-02").process("late", cwd="/shared/work"), "is in use by late"),
        (lambda lab: lab.on("store").write("/srv/pool/work/late", "x"), "'late' is missing"),
    ],
)
def test_all_clients_take_their_mounts_back_if_the_change_cannot_go_on(lab, meanwhile, message):
    copy_work(lab, "/srv/pool/new")
    lab.after_answers = lambda: meanwhile(lab)
    assert message in failure_of(lab.apply, plan(MOVED))
    assert {lab.folder_behind(name, "/shared/work") for name in ("spark-01", "spark-02")} == {
        ("store", "/srv/pool/work")
    }


@pytest.mark.parametrize("changes", [MOVED, SUBNET])
def test_a_part_of_the_lab_cannot_make_the_change_alone(lab, changes):
    copy_work(lab, "/srv/pool/new")
    assert "has shares of store mounted" in refusal(lab, changes, limit=["store", "spark-01"])
    assert "needs store, which has not made it" in refusal(lab, changes, limit=["spark-02"])
    for tag in ("shares", "mounts", *(["switches"] if changes is SUBNET else [])):
        assert "without --tags" in refusal(lab, changes, tags=[tag])


@pytest.mark.parametrize("limit", [None, ["spark-02"]])
@pytest.mark.parametrize(("changes", "consent"), [(MOVED, []), (SUBNET, []), (RENAMED, ["work"]), (REMOVED, ["work"])])
def test_a_desktop_that_was_off_catches_up_without_consent(lab, changes, consent, limit):
    copy_work(lab, "/srv/pool/new")
    lab.switch_off("spark-02")
    lab.apply(plan(changes), leave_behind=consent)
    lab.off.clear()
    lab.apply(plan(changes), limit=limit)
    assert lab.files_at("spark-02", "/shared/work") == lab.files_at("spark-01", "/shared/work")
    assert lab.apply(plan(changes)) == []


def test_a_restored_folder_is_remounted_where_it_is_idle(lab):
    os.rename("/srv/pool/work", "/srv/pool/work.bad")
    shutil.copytree("/srv/pool/work.bad", "/srv/pool/work")
    lab.on("spark-02").process("bash", cwd="/shared/work")
    lab.apply(plan(), limit=["spark-01"])
    assert lab.files_at("spark-01", "/shared/work") == LOG
    assert "because its folder on the server was replaced, but is in use by bash" in failure_of(lab.apply, plan())


def test_a_mount_does_not_follow_its_folder_to_another_share(lab):
    os.rename("/srv/pool/work", "/srv/pool/last-year")
    lab.apply(plan({"lab_shares/last-year": WORK | {"mount": "/shared/last-year"}}))
    assert [lab.files_at("spark-01", path) for path in ("/shared/work", "/shared/last-year")] == [{}, LOG]


def test_a_folder_that_another_file_exports_is_refused_with_its_line(lab):
    lab.on("store").write("/etc/exports", "# old\n/srv/pool/data/ 192.0.2.0/24(rw,sync)\n")
    message = refusal(lab, {"lab_shares/data": WORK | {"mount": "/shared/data"}})
    assert "Remove line 2 of /etc/exports: /srv/pool/data/ 192.0.2.0/24(rw,sync)" in message


def test_a_lab_without_the_record_is_judged_by_its_exports(lab):
    os.remove("/srv/pool/.mountwright/served.json")
    assert "`path: /srv/pool/work`" in refusal(lab, RENAMED)


def test_a_reinstalled_server_strands_nothing_either(lab):
    host = lab.on("store")
    shutil.rmtree("/etc/exports.d")
    host.unmount("/srv/pool")
    assert "cannot be looked at, and may hold files" in refusal(lab, RENAMED)
    for name in ("spark-01", "spark-02"):
        lab.switch_off(name)
    assert "Build this server with `path: /srv/pool/work` first" in failure_of(lab.apply, plan(RENAMED))
    lab.apply(plan())


def test_a_host_that_is_no_server_any_more_stops_exporting(lab):
    lab.apply(plan(OTHER_SERVER | {"lab_shares/models/server": "attic"}))
    as_client = {
        "groups/clients": ["spark-01", "spark-02", "attic"],
        "attic/lab_links": OTHER_SERVER["attic/lab_links"],
    }
    assert "remove /etc/exports.d/mountwright.exports" in lab.apply(plan(as_client))
    assert lab.apply(plan(as_client)) == []


def test_a_share_is_not_moved_from_a_server_of_others_to_an_empty_folder(empty_lab):
    lab, nas = empty_lab, {"lab_shares/work": {"source": "192.0.2.2:/srv/pool/work", "mount": "/shared/work"}}
    alone = {"groups/clients": ["spark-01"]}
    lab.apply(plan(OTHER_SERVER | alone | {"lab_shares/work/server": "attic"}))
    lab.apply(plan(alone | nas))
    copy_work(lab, "/srv/pool/work", "attic")
    assert 'give share work `source: "192.0.2.2:/srv/pool/work"`' in refusal(lab, alone)
    copy_work(lab, "/srv/pool/work")
    lab.apply(plan(alone))
    assert lab.folder_behind("spark-01", "/shared/work") == ("store", "/srv/pool/work")


def test_a_beegfs_share_keeps_its_name_or_gets_a_copy(empty_lab):
    lab, share = empty_lab, BEEGFS["lab_shares/fast"]
    renamed = BEEGFS | {"lab_shares": {"quick": share}}
    lab.apply(plan(BEEGFS))
    lab.on("spark-01").write("/mnt/mountwright/beegfs/fast/run-1/log", "epoch 1\n")
    assert "the folder fast of BeeGFS holds files" in refusal(lab, renamed)
    copy_work(lab, "/mnt/mountwright/beegfs/quick", "spark-01")
    job = lab.on("spark-01").process("train", cwd="/shared/fast")
    assert "/shared/fast is in use by train" in refusal(lab, renamed)
    lab.on("spark-01")
    shutil.rmtree(job)
    lab.apply(plan(renamed))
    assert lab.folder_behind("spark-01", "/shared/fast")[1].endswith("/quick")


def test_an_adopted_folder_that_was_left_behind_on_a_system_disk_is_named(empty_lab):
    lab, own_disk = empty_lab, {"store/lab_volumes/pool": {"mount": "/", "existing": True}}
    lab.on("store").write("/srv/work/run-1/log", "epoch 1\n")
    lab.apply(plan(own_disk | {"lab_shares/work/quota": None}))
    lab.apply(after := plan(own_disk | REMOVED), leave_behind=["work"])
    lab.on("store")
    assert unserved.on_volume("/", after["hosts"]["store"], {}) == ["/srv/work"]


ON_ATTIC = OTHER_SERVER | {"lab_shares/work/server": "attic", "lab_shares/models/server": "attic"}


def test_a_server_is_not_replaced_by_one_that_is_yet_to_be_built(lab):
    assert "--leave-behind work" in refusal(lab, ON_ATTIC | {"groups/nfs_servers": ["attic"]})


@pytest.mark.parametrize("before", [OTHER_SERVER, ON_ATTIC])
def test_a_share_does_not_leave_a_server_that_is_down(lab, before):
    lab.apply(plan(before), limit=["attic"])
    lab.off.add("store")
    assert "/srv/pool/work on store cannot be looked at" in refusal(lab, ON_ATTIC)


def test_a_file_that_lands_in_an_empty_share_during_the_run_stops_its_move(lab):
    lab.after_answers = lambda: lab.on("store").write("/srv/pool/models/weights", "x")
    assert "--leave-behind models" in failure_of(lab.apply, plan({"lab_shares/models/path": "/srv/pool/library"}))
    assert lab.files_at("spark-01", "/shared/models") == {"weights": "x"}


def test_a_desktop_alone_takes_a_new_name_of_its_nic(lab):
    lab.apply(plan({"spark-02/lab_links/0/interface": "eth2"}), limit=["spark-02"])
    assert lab.files_at("spark-02", "/shared/work") == LOG


def test_a_desktop_that_still_holds_last_years_folder_has_a_fault(lab):
    os.rename("/srv/pool/work", "/srv/pool/last-year")
    after = plan({"lab_shares/last-year": WORK | {"mount": "/shared/last-year"}})
    lab.on("spark-02").process("bash", cwd="/shared/work")
    failure_of(lab.apply, after)
    for name, statuses in {"spark-01": ["ok", "ok", "ok"], "spark-02": ["ok", "ok", "fault"]}.items():
        lab.on(name)
        checks = MountChecks(after["hosts"][name]["mounts"])
        assert [checks.mount(each)[0] for each in after["hosts"][name]["mounts"]] == statuses


@pytest.mark.parametrize("writes", [True, False])
def test_a_desktop_that_missed_a_beegfs_rename_catches_up_unless_it_wrote(empty_lab, monkeypatch, writes):
    lab, root = empty_lab, "/mnt/mountwright/beegfs"
    before, after = (plan(BEEGFS | {"lab_shares": {name: BEEGFS["lab_shares/fast"]}}) for name in ("fast", "quick"))
    lab.apply(before)
    for name in ("fast", "quick"):
        copy_work(lab, f"{root}/{name}", "spark-01")
    lab.apply(after)
    # The fake has BeeGFS on one desktop, so that one gets its former units back.
    lab.on("spark-01")
    beegfs_mounts.offer(Run(), with_units(before["hosts"]["spark-01"]["mounts"], "beegfs"), False)
    if writes:
        monkeypatch.setattr("pyfakefs.helpers.now", lambda: 2.0**32)
        lab.on("spark-01").write(f"{root}/fast/thesis", "written after the change")
        assert "'thesis' is missing" in failure_of(lab.apply, after)
    else:
        assert "unmount /shared/fast" in lab.apply(after)


@pytest.mark.parametrize("part", ["changes", "stores"])
def test_no_skipped_tag_drops_a_guard(part):
    plays = yaml.safe_load((ROOT / f"playbooks/parts/{part}.yml").read_text())
    assert {tuple(play["tags"]) for play in plays} == {("always",)}
    choices = [(["all"], ["links"]), (["mounts"], []), (["verify"], []), (["all"], ["links", "mounts"])]
    assert [if_run_has("on", ["links", "mounts"], *each) for each in choices] == ["on", "on", "!all", "!all"]
