"""What `retire` says of a desktop: the shares that lose their writer, and the secrets that it was given."""

import pytest

import labs
from ansible_collections.mountwright.storage.plugins.plugin_utils.core.problems import Problems
from ansible_collections.mountwright.storage.plugins.plugin_utils.inventory.jobs import check_job
from ansible_collections.mountwright.storage.plugins.plugin_utils.planner.groups import SECRET_VARIABLES
from ansible_collections.mountwright.storage.plugins.plugin_utils.planner.retirement import left_on
from mountwright.commands.desktops import _concerned

HOST = "spark-01"
ARCHIVE = {
    "groups/archive_servers": ["cold-60"],
    "cold-60": {"lab_links": [{"interface": "eth1", "network": "a"}], "lab_drives": ["/dev/disk/by-id/ata-1"]},
    "lab_archive": {"network": "a"},
}
DIRECTORY = {"type": "rfc2307", "servers": ["ldaps://ldap.example.edu"], "base": "dc=edu", "groups": ["lab"]}
REALM = {"realm": "EXAMPLE.EDU", "kdcs": ["kdc.example.edu"], "admin": "issuer"}
DRAIN = {"user": "ada", "local": "/var/saves", "pool": "/shared/work/ada", "store": "old/ada", "minio_user": "trainer"}
LAKE = labs.lake((3, 4)) | {"lab_minio/buckets": {"old": {}}, "lab_minio/users": {"trainer": {"write": ["old"]}}}
CEPH = {
    "groups/ceph_servers": ["ceph-70"],
    "ceph-70": {
        "lab_links": [{"interface": "eth1", "network": "a"}],
        "lab_drives": [f"/dev/disk/by-id/nvme-ceph-{slot}" for slot in range(3)],
    },
    "lab_ceph": {
        "network": "a",
        "s3": {"buckets": ["old"], "users": {"trainer": {"write": ["old"]}}},
        "rbd": {"machines": {"clients": [HOST]}},
    },
}
BACKUP = {"lab_backup": {"repository": "rest:https://backup.example.edu/lab"}}
WITHOUT_SERVER = {
    "groups/nfs_servers": [],
    "lab_shares": {"campus": {"source": "203.0.113.9:/lab", "mount": "/campus"}},
}
ALSO_SERVES = {
    "groups/nfs_servers": ["store", HOST],
    f"{HOST}/lab_volumes": {"own": {"mount": "/srv/own", "device": "/dev/mapper/own", "encryption": {"tpm2": True}}},
}
GIVEN = [
    ({}, set(), "ssh-keygen -R spark-01"),
    ({"lab_people/directory": DIRECTORY}, set(), "Cached password hashes"),
    ({"lab_people/directory": DIRECTORY | {"bind_dn": "cn=reader"}}, {"lab_directory_password"}, "cn=reader"),
    ({"lab_kerberos": REALM}, set(), "delete_principal host/spark-01.example.edu@EXAMPLE.EDU"),
    (WITHOUT_SERVER | {"lab_kerberos": REALM}, {"lab_kerberos_password"}, "Access to campus"),
    (labs.BEEGFS, set(), "BeeGFS's secret"),
    (
        labs.BEEGFS | BACKUP | {"lab_backup/beegfs_client": "spark-02"},
        {"lab_backup_password", "lab_backup_key"},
        "if it",
    ),
    (BACKUP, set(), "local homes"),
    (ARCHIVE, {"lab_archive_write_key"}, "The archive's read key"),
    (ARCHIVE | {"lab_archive/writers": [HOST]}, {"lab_archive_write_key"}, "The archive's write key"),
    (ARCHIVE | {f"{HOST}/lab_data": False}, set(), "local homes"),
    (LAKE | {f"{HOST}/lab_data": {"drains": {"a": DRAIN}}}, {"lab_minio_secret_keys.trainer"}, "ada in /var/saves"),
    (LAKE | {"groups/minio_servers": [*LAKE["groups/minio_servers"], HOST]}, {"lab_minio_root_password"}, "TLS"),
    (CEPH | {f"{HOST}/lab_data": {"drains": {"a": DRAIN}}}, {"lab_ceph_secret_keys.trainer"}, "block devices"),
    (ALSO_SERVES, {"lab_volume_passphrases"}, "The keys of Tang"),
]


def retired(changes):
    lab, plan, problems = labs.planned(labs.lab(changes | {f"{HOST}/lab_state": "retired"}))
    assert problems.errors == []
    return lab, plan


@pytest.mark.parametrize(("changes", "secrets", "words"), GIVEN)
def test_what_a_desktop_was_given_is_named_and_no_other_secret(changes, secrets, words):
    left = left_on(*retired(changes), HOST)
    assert {each.secret for each in left} - {None} == secrets
    assert words in " ".join(f"{each.what} {each.remedy}" for each in left)


def test_every_secret_of_the_inventory_is_accounted_for():
    named = {secret.partition(".")[0] for _, secrets, _ in GIVEN for secret in secrets}
    # The first needs a roster, so the command's tests have it. The second is a name. No desktop gets the third.
    assert set(SECRET_VARIABLES) - named == {"lab_password_hashes", "lab_minio_root_user", "lab_smtp_password"}


OUTSIDER = {"lab_shares/models/other_clients": [{"address": "192.0.2.200", "access": "read-write"}]}


@pytest.mark.parametrize(
    ("changes", "settings"),
    [
        ({}, []),
        ({"lab_shares/models/writers": [HOST]}, ["lab_shares.models.writers"]),
        ({"lab_shares/models/writers": [HOST, "spark-02"]}, []),
        ({"lab_shares/models/writers": [HOST]} | OUTSIDER, []),
        ({"groups/own": [HOST], "lab_shares/work/clients": "own"}, ["lab_shares.work.clients"]),
        (labs.BEEGFS, ["lab_shares.fast.writers"]),
        (labs.BEEGFS | {"lab_shares/fast/writers": [HOST, "spark-02"]}, []),
        (ARCHIVE | {"lab_archive/writers": [HOST]}, ["lab_archive.writers"]),
    ],
)
def test_the_loss_of_an_only_writer_is_told(changes, settings):
    check_job("retire", *retired(changes), [HOST, "store"], problems := Problems())
    assert [each.path for each in problems.warnings_for("retire") if "only writer" in each.message] == settings


@pytest.mark.parametrize(("encryption", "is_told"), [({"tang": ["spark-02"]}, True), (False, False)])
def test_retire_tells_that_tangs_keys_stay_and_volumes_are_not_bound_anew(encryption, is_told):
    lab, plan = retired({"store/lab_volumes/pool/encryption": encryption})
    check_job("retire", lab, plan, [HOST, "store"], problems := Problems())
    said = " ".join(each.message for each in problems.warnings_for("retire"))
    assert ("/var/lib/mountwright-tang" in said and "mountwright apply" in said) == is_told


@pytest.mark.parametrize(
    ("changes", "setting"),
    [
        ({"store/lab_volumes/pool/encryption": {"tang": [HOST]}}, "lab_volumes.pool.encryption.tang"),
        (labs.BEEGFS | BACKUP | {"lab_backup/beegfs_client": HOST}, "lab_backup.beegfs_client"),
    ],
)
def test_a_desktop_is_not_retired_while_a_volume_or_the_backup_names_it(changes, setting):
    _, _, problems = labs.planned(labs.lab(changes | {f"{HOST}/lab_state": "retired"}))
    (error,) = problems.errors
    assert error.path.startswith(setting) and "is retired" in error.message


def test_the_host_that_now_backs_up_beegfs_is_in_the_run_and_gets_the_job():
    lab, plan = retired(labs.BEEGFS | BACKUP | {"lab_backup/beegfs_client": "spark-02"})
    assert "spark-02" in _concerned(lab, plan, HOST)
    assert "import_playbook: parts/backup.yml" in (labs.ROOT / "playbooks/retire.yml").read_text()
