"""`lab_backup` in the plan and the twin, its secrets, and what a restore may be asked for."""

import json
import time

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.plugin_utils.backup.credentials import sealed
from ansible_collections.mountwright.storage.plugins.plugin_utils.backup.requests import order_of
from ansible_collections.mountwright.storage.plugins.plugin_utils.core.problems import Problems
from ansible_collections.mountwright.storage.plugins.plugin_utils.planner.backup import table
from fake_ceph_reports import ceph_lab
from labs import BEEGFS, lab, lake, plan, planned, said
from mountwright.twin.shrink import shrink

REST = {"lab_backup": {"repository": "rest:https://backup.test:8000/"}}
SFTP = {"repository": "sftp:backup.test:/srv/lab", "login": "lab", "host_key": "backup ssh-ed25519 AAAAC3Nz root@b"}


def test_every_share_is_covered_or_named():
    foreign = {"source": "192.0.2.200:/data", "mount": "/shared/campus"}
    _, result, problems = planned(lab(REST | {"lab_shares/models/backup": False, "lab_shares/campus": foreign}))
    assert result["backup"]["hosts"] == {"work": "store"}
    assert list(result["backup"]["left_out"]) == ["models", "campus"]
    assert "campus.backup: The share gets no backup" in said(problems.warnings)


def test_beegfs_is_read_by_a_client_that_was_trusted_with_it():
    assert "lab_backup.beegfs_client" in said(planned(lab(BEEGFS | REST))[2].errors)
    assert plan(BEEGFS | REST | {"lab_backup/beegfs_client": "spark-02"})["backup"]["hosts"]["fast"] == "spark-02"


def test_cephfs_is_read_by_a_monitors_host():
    result = ceph_lab(3, **REST)
    assert result["backup"]["hosts"]["team"] == "ceph-1"
    order = order_of(result, {"lab_restore": {"share": "team", "path": "/shared/team/a"}}, ["ceph-1"], Problems())
    assert (list(order["shares"]), order["request"]["path"]) == (["ceph-1"], "a")


def test_targets_are_spelled_for_restic():
    target = plan({"lab_backup": SFTP})["hosts"]["store"]["backup"]["target"]
    assert (target["repository"], target["host_key"]) == ("sftp://backup.test//srv/lab", "ssh-ed25519 AAAAC3Nz")
    with pytest.raises(Fault, match="private SSH key"):
        sealed(target, "long enough to pass", "ssh-ed25519 AAAA", {}, "")
    store = lake((4, 2)) | {"lab_minio/buckets": {"vault": {}}, "lab_minio/users": {"saver": {"write": ["vault"]}}}
    target = plan(store | {"lab_backup": {"repository": "minio:vault", "login": "saver"}})["hosts"]["store"]["backup"][
        "target"
    ]
    assert target["repository"] == "s3:https://192.0.2.101:9000/vault"
    assert json.loads(sealed(target, "long enough to pass", "", {"saver": "its key"}, ""))["key"] == "its key"


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"lab_backup": {"repository": "/srv/backup"}}, "another machine"),
        ({"lab_backup": {"repository": "rest:https://lab:PLANTED@backup.test"}}, "a login does not belong"),
        ({"lab_backup": SFTP | {"host_key": None}}, "could pose as it"),
        ({"lab_backup": {"repository": "s3:https://s3.test/lab"}}, "lab_backup.login"),
        ({"lab_backup": {"repository": "minio:vault", "login": "a"}}, "no such bucket"),
        ({"lab_shares/work/backup": True}, "the lab has no backup"),
    ],
)
def test_what_is_refused(changes, reason):
    errors = said(planned(lab(changes))[2].errors)
    assert reason in errors
    assert "PLANTED" not in errors


def test_a_twin_has_its_own_target():
    parsed, result, _ = planned(lab({"lab_backup": SFTP}))
    blueprint = shrink(parsed, result, True, ["debian-13"])
    assert "backup.test" not in blueprint.model_dump_json()
    assert [guest.name for guest in blueprint.guests if guest.services] == ["spark-01"]
    assert blueprint.inventory["vars"]["lab_backup"]["repository"] == "rest:http://192.0.2.11:8017"


def test_no_backup_falls_due_during_the_drills():
    parsed, result, _ = planned(lab({"lab_backup": SFTP | {"schedule": "hourly"}}))
    settings = shrink(parsed, result, True, ["debian-13"], for_drills=True).inventory["vars"]["lab_backup"]
    assert settings["schedule"] == "daily"
    assert (settings["hour"] - time.gmtime().tm_hour) % 24 > 8


def ask(**asked):
    problems = Problems()
    return order_of(plan(REST), {"lab_restore": asked}, ["store"], problems), said(problems.errors)


@pytest.mark.parametrize(
    ("written", "path"), [(".", ""), ("/shared/work", ""), ("/srv/pool/work/a/", "a"), ("./a//b ", "a/b ")]
)
def test_a_path_may_be_written_as_any_host_has_it(written, path):
    order, errors = ask(share="work", path=written)
    assert (order["request"]["path"], list(order["shares"]), errors) == (path, ["store"], "")


@pytest.mark.parametrize(
    ("asked", "reason"),
    [
        *(
            ({"path": path}, "not inside the share")
            for path in ("", "../models", "/shared/work2", "/etc", ".mountwright")
        ),
        ({"share": "wrok"}, "Did you mean work?"),
        ({"path": ".", "replace": True}, "--from"),
        ({"replace": True, "source": "backup"}, "needs a path"),
        ({"path": ".", "adopt": True}, "restores nothing"),
    ],
)
def test_a_wrong_request_is_refused(asked, reason):
    assert reason in ask(**{"share": "work"} | asked)[1]


TANG, TPM = {"tang": ["spark-01"]}, {"tpm2": True}
WHOLE = {"server": "store", "volume": "more", "path": "/srv/more", "mount": "/shared/all"}


def two_volumes(pool, more):
    volume = {"mount": "/srv/more", "device": "/dev/disk/by-id/nvme-E", "encryption": more}
    return REST | {"store/lab_volumes/pool/encryption": pool, "store/lab_volumes/more": volume}


@pytest.mark.parametrize(
    ("changes", "mounts"),
    [
        (REST, []),
        (two_volumes(None, TPM), ["/srv/more"]),
        (two_volumes(TANG, TANG), ["/srv/more", "/srv/pool"]),
        (two_volumes(TANG, TANG | TPM), ["/srv/pool"]),
        (two_volumes(TANG, TANG) | {"lab_shares/all": WHOLE}, ["/srv/pool"]),
        (two_volumes(TPM, TANG) | {"lab_shares/all": WHOLE}, ["/srv/more"]),
    ],
)
def test_the_secrets_lie_on_the_best_protected_volumes(changes, mounts):
    assert plan(changes)["hosts"]["store"]["backup"]["secrets_on"] == mounts


def test_the_secrets_are_not_exported_to_a_root_elsewhere():
    share = WHOLE | {"other_clients": [{"address": "192.0.2.200", "root": True}]}
    assert "could read the backup's" in said(
        planned(lab(two_volumes(None, TANG) | {"lab_shares/all": share}))[2].errors
    )


def test_a_host_without_encryption_that_gets_the_secrets_is_named():
    changes = BEEGFS | REST | {"lab_backup/beegfs_client": "spark-02"}
    assert "unencrypted" not in said(planned(lab(changes))[2].warnings)
    for volume in ("store/lab_volumes/pool", "bee-52/lab_volumes/a"):
        warnings = planned(lab(changes | {f"{volume}/encryption": TPM}))[2].warnings
        assert "spark-02" in [each.host for each in warnings if "unencrypted" in said([each])]


@pytest.mark.parametrize(
    ("target", "kept"), [(REST["lab_backup"], "append-only"), (SFTP, "append-only (declared, not checked)")]
)
def test_the_plan_says_when_append_only_is_only_declared(target, kept):
    assert {row[-1] for row in table(plan({"lab_backup": target | {"append_only": True}})).rows} == {kept}


def test_beegfs_is_read_by_the_server_that_can_keep_the_secrets():
    changes = BEEGFS | REST | {"groups/clients": ["spark-01", "spark-02", "bee-51", "bee-52"]}
    assert plan(changes)["backup"]["hosts"]["fast"] == "bee-51"
    assert plan(changes | {"bee-52/lab_volumes/a/encryption": TPM})["backup"]["hosts"]["fast"] == "bee-52"
