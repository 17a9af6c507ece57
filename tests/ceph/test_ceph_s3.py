"""Ceph's object store: its plan, and its converger against a stand-in for the gateways."""

import json

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.plan import ceph_s3
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.core.verdicts import verdict_of
from ansible_collections.mountwright.storage.plugins.module_utils.s3.http import Server
from ansible_collections.mountwright.storage.plugins.module_utils.systems.ceph import (
    admin,
    rbd_pools,
    s3_checks,
    s3_store,
    stranded,
)
from ansible_collections.mountwright.storage.plugins.plugin_utils.changes.stranded_stores import Comparison
from ansible_collections.mountwright.storage.plugins.plugin_utils.secrets import certificates
from ansible_collections.mountwright.storage.plugins.plugin_utils.systems.ceph.s3_secrets import secret_keys
from fake_ceph_reports import ceph_lab, refusals_of
from fake_gateway import FakeGateways
from labs import lake

S3 = {
    "buckets": {"datasets": {"versioning": True}, "scratch": {"quota": "1 GB", "expiry": "30 days"}},
    "users": {"curator": {"write": ["datasets", "scratch"]}, "trainer": {"read": ["datasets"]}},
}
AUTHORITY = certificates.new_authority("test", "internal")
OBJECTS = "<ListVersionsResult><Version/></ListVersionsResult>"


def planned(**changes):
    return ceph_lab(3, **{"lab_ceph/s3": S3, **changes})


class Store(FakeGateways):
    def __init__(self, monkeypatch):
        self.cluster = planned()["ceph"]
        super().__init__(monkeypatch, self.cluster["s3"])
        self.keys = {"curator": "hidden-one", "trainer": "hidden-two"}
        self.authority = ceph_s3.LAB_AUTHORITY_MARK + AUTHORITY.certificate

    def run(self, check_mode=False, days=825, leave_behind=(), names=None):
        pair = days and certificates.new_server("s3", names or ceph_s3.certified_names(self.s3), AUTHORITY, days)
        secrets = json.dumps({"pem": pair.certificate + pair.key if pair else "", "keys": self.keys})
        s3_store.converge(run := Run(check_mode), self.cluster, self.authority, secrets, leave_behind, 0)
        return run

    def converge(self, **how):
        foretold, changes = self.run(True, **how).changes, self.run(**how).changes
        assert (foretold, self.run().changes) == (changes, [])
        return changes

    def refusal(self, **how):
        with pytest.raises(Fault) as fault:
            self.run(**how)
        return str(fault.value)

    def verdicts(self):
        with admin.connect() as ceph:
            checks = [*s3_checks.of_cluster(ceph, self.cluster), *s3_checks.of_contents(ceph, self.cluster)]
            return {subject: verdict_of(check) for _, subject, check in checks}


@pytest.fixture
def bare(monkeypatch):
    return Store(monkeypatch)


@pytest.fixture
def store(bare):
    bare.run()
    return bare


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        (lake((1, 4)), "lab has MinIO too"),
        ({"lab_ceph/s3/users/mountwright": {"read": ["datasets"]}}, "a user of this name already"),
        ({"lab_ceph/s3/users/trainer": "a-secret-key"}, "The secret goes in lab_ceph_secret_keys"),
        ({"lab_ceph/s3/users/trainer": {"read": ["nothing"]}}, "there is no such bucket"),
        ({"lab_ceph/s3/buckets/admin": {}}, "keep this name for an API"),
        ({"lab_ceph/s3/name": "s3.example.org"}, "under .internal alone"),
        ({"lab_ceph/s3/port": 6900}, "other daemons use this port"),
        ({"lab_backup": {"repository": "minio:datasets", "login": "curator"}}, "MinIO has no such bucket"),
        ({"lab_backup": {"repository": "ceph:datasets", "login": "trainer"}}, "no such user of lab_ceph.s3"),
    ],
)
def test_what_check_refuses(changes, words):
    assert words in refusals_of(3, **{"lab_ceph/s3": S3, **changes})


def test_labdata_and_the_backup_use_it():
    drain = {"user": "root", "local": "/fast/a", "pool": "/shared/team/a", "store": "datasets", "minio_user": "curator"}
    backup = {"repository": "ceph:datasets/lab", "login": "curator"}
    hosts = planned(**{"spark-01/lab_data": {"drains": {"a": drain}}, "lab_backup": backup})["hosts"]
    assert hosts["spark-01"]["labdata"]["s3_endpoint"] == "https://s3.lab.internal:9000"
    assert hosts["ceph-1"]["backup"]["target"]["repository"] == "s3:https://192.0.2.201:9000/datasets/lab"


@pytest.mark.parametrize(("plan", "address"), [(ceph_lab(3), "192.0.2.201"), (planned(), "192.0.2.101")])
def test_clients_lose_no_store_unasked(plan, address):
    """Neither Ceph's own, nor a MinIO whose place it takes."""
    traces = {"spark-01": {"archive": None, "minio": "https://s3.lab.internal:9000", "minio_addresses": [address]}}
    traces["spark-01"]["ceph_daemons"] = []
    groups = {"ceph_servers": list(plan["ceph"]["servers"])}
    assert "would lose the object store" in "".join(Comparison(plan, groups, {}, traces, ()).objections())
    assert Comparison(plan, groups, {}, traces, ["s3"]).objections() == []


@pytest.mark.parametrize(("key", "words"), [(None, "is not set"), ("short", "at least 8"), ("geheim-ä-1", "ASCII")])
def test_a_key_that_would_not_work_is_refused_unseen(key, words):
    with pytest.raises(Fault, match=f"lab_ceph_secret_keys.trainer .*{words}") as fault:
        secret_keys({"curator": "hidden-one", "trainer": key}, planned()["ceph"]["s3"])
    assert str(key) not in str(fault.value)


def test_a_first_run_shows_no_secret_and_a_second_changes_nothing(bare):
    assert "objects EXPIRE after 30 days" in " ".join(bare.run(check_mode=True).changes)
    assert (bare.spec, bare.stored) == (None, {})
    run = bare.run()
    assert (bare.spec["networks"], bare.spec["spec"]["ssl"]) == (["192.0.2.0/24"], True)
    assert [name for name, holds in bare.pools.items() if holds == "data"] == ["default.rgw.buckets.data"]
    key = {"user": "trainer", "access_key": "trainer", "secret_key": "hidden-two", "active": True}
    assert bare.users["trainer"]["keys"] == [key]
    assert bare.statements("scratch")["MountwrightOthers"]["Principal"] == {"AWS": ["arn:aws:iam:::user/trainer"]}
    assert not any(secret in str([run, bare.said]) for secret in ("hidden-", "PRIVATE KEY"))
    assert bare.run().changes == []


def test_a_refused_spec_is_not_quoted(bare):
    bare.refuses_specs = True
    said = bare.refusal()
    assert "Invalid spec" in said and "PRIVATE" not in said


def test_the_lab_ca_is_asked_for_once_and_never_replaced(bare):
    made, bare.authority = bare.authority, ""
    assert "give the gateways a new certificate" in bare.run(check_mode=True, days=0).changes
    assert bare.run(days=0).result == {"lacks": ["authority"]}
    bare.authority = made
    assert "lacks the CA's key" in bare.refusal(days=0)
    bare.run()
    assert bare.run(days=0).changes == []
    bare.authority = ""
    assert "Restore the folder" in bare.refusal(days=0)


@pytest.mark.parametrize("guards_restarts", [False, True], ids=["ceph-18", "ceph-20"])
def test_a_certificate_near_its_end_is_renewed_one_gateway_at_a_time(bare, guards_restarts):
    bare.run(days=100)
    bare.guards_restarts = guards_restarts
    assert [each for each in bare.converge() if each.startswith("restart")] == [
        f"restart the gateway on ceph-{number}, for its new certificate" for number in (1, 2, 3)
    ]


def test_a_renewal_does_not_wait_for_a_gateway_that_cephadm_cannot_restart(bare):
    bare.run(days=100)
    bare.offline = {"ceph-1"}
    assert not [each for each in bare.converge() if "ceph-1" in each]


@pytest.mark.parametrize("when", ["busy", "busy_later"])
def test_a_host_that_answered_cephadm_late_gets_its_gateway_in_the_same_run(bare, when):
    setattr(bare, when, {"ceph-2"})
    assert not bare.run().warnings
    assert bare.verdicts()["gateways"][0] == "ok"


def test_a_wait_for_one_gateway_spends_no_time_on_another_that_is_dead(bare):
    bare.offline, bare.busy_later = {"ceph-1"}, {"ceph-2"}
    bare.run()
    asked = [each.split()[-1] for each in bare.said if "check-host" in each]
    assert asked[-1] == "ceph-2" and asked.count("ceph-1") == 3


def test_check_mode_leaves_an_offline_host_alone(store):
    store.busy = {"ceph-2"}
    assert (store.run(check_mode=True).changes, store.busy) == ([], {"ceph-2"})


def test_a_key_that_was_deactivated_is_given_again(store):
    store.users["trainer"]["keys"][0]["active"] = False
    assert store.converge() == ["give trainer their secret key, and no other"]


def test_ones_own_certificate_must_fit(store):
    store.s3["certificates"], before = "/own", dict(store.served)
    assert "is not installed" in store.refusal(names=["other.internal"])
    assert store.served == before


def test_edits_are_followed_and_others_statements_stay(store):
    theirs = {"Sid": "Theirs", "Effect": "Allow", "Principal": "*"}
    store.buckets["datasets"]["policy"] = json.dumps({"Statement": [*store.statements("datasets").values(), theirs]})
    store.users["curator"]["suspended"], store.keys["trainer"] = 1, "hidden-three"
    store.s3["users"]["trainer"] = {"read": [], "write": ["datasets"]}
    store.s3["buckets"]["scratch"] |= {"quota_bytes": None, "expiry_days": None}
    store.s3["buckets"]["datasets"] |= {"versioning": False, "old_version_expiry_days": 7}
    assert store.converge() == [
        "enable user curator, who may make no buckets",
        "give trainer their secret key, and no other",
        "let curator, trainer write datasets",
        "suspend versioning of datasets",
        "remove the quota of scratch",
        "EXPIRE in datasets: old versions after 7 days",
        "stop objects in scratch from expiring",
    ]
    assert store.statements("datasets")["Theirs"] == theirs


def test_a_leaver_goes_while_a_host_is_down_and_their_bucket_only_with_consent(store):
    store.offline, store.buckets["scratch"]["versions"] = {"ceph-1"}, OBJECTS
    del store.served["192.0.2.201"], store.s3["users"]["curator"], store.s3["buckets"]["scratch"]
    assert "Bucket scratch holds objects, and would be out of reach for curator" in store.refusal()
    assert "curator" not in store.users
    assert "let no user into scratch" in store.converge(leave_behind=["scratch"])
    assert store.buckets["scratch"]["versions"] == OBJECTS and "lifecycle" not in store.buckets["scratch"]


@pytest.fixture
def precheck(bare, monkeypatch):
    monkeypatch.setattr(rbd_pools, "objections", lambda *_: ())
    return lambda *leave_behind: stranded.refuse(Run(), bare.cluster, list(leave_behind))


def test_a_stranded_bucket_or_store_is_refused_before_any_change(store, precheck):
    del store.s3["buckets"]["scratch"]
    precheck()  # it is empty
    store.buckets["scratch"]["versions"] = OBJECTS
    with pytest.raises(Fault, match="Bucket scratch holds objects"):
        precheck()
    precheck("scratch")
    store.cluster["s3"] = None
    with pytest.raises(Fault, match="--leave-behind s3"):
        precheck()
    precheck("s3")
    assert store.spec and "MountwrightWriters" in store.statements("scratch")


def test_absent_or_silent_gateways_stop_no_run_before_it_can_mend_them(bare, precheck):
    precheck()
    assert bare.said == ["ceph orch ls --export"]  # radosgw-admin would make pools
    bare.run()
    del bare.s3["buckets"]["scratch"]
    bare.buckets["scratch"]["versions"], bare.served = OBJECTS, {}
    precheck()


def test_a_leaver_who_was_given_a_bucket_loses_their_keys(store):
    store.add_bucket("given", "trainer")
    del store.s3["users"]["trainer"]
    assert "take the keys of trainer, who owns buckets" in store.converge()
    assert store.users["trainer"]["keys"] == []


def test_what_others_made_is_not_taken_over(store):
    store.add_user("guest", "A guest", ["visitor"])
    store.add_bucket("theirs", "guest")
    assert store.converge() == []
    store.s3["users"]["visitor"] = {"read": ["datasets"], "write": []}
    store.s3["buckets"]["theirs"] = store.s3["buckets"]["scratch"]
    said = store.refusal()
    assert "has the name or access key visitor" in said and "Bucket theirs was not made by Mountwright" in said
    store.users["mountwright"]["display_name"] = "Someone"
    assert "is not as Mountwright made it" in store.refusal()


def test_the_gateways_stop_only_with_consent(store):
    store.cluster["s3"] = None
    assert "--leave-behind s3" in store.refusal()
    assert store.converge(leave_behind=["s3"]) == ["stop the S3 gateways; their pools, buckets and users stay"]


def test_a_gateway_that_does_not_come_fails_the_run_and_the_check(store, monkeypatch):
    monkeypatch.setattr(Server, "days_left", lambda _: 400)
    assert {status for status, _ in store.verdicts().values()} == {"ok"}
    monkeypatch.setattr(Server, "days_left", lambda _: 9)
    del store.served["192.0.2.202"], store.buckets["datasets"]["versioning"]
    found = store.verdicts()
    assert [status for status, _ in found.values()] == ["fault", "warning", "fault"]
    assert "ceph-2 does not answer" in found["gateways"][1] and "turn on versioning" in found["buckets"][1]
    assert "the S3 gateway on ceph-2 does not answer" in store.refusal()


def test_metrics(store, monkeypatch):
    stats = [{"bucket": "scratch", "usage": {"rgw.main": {"size_actual": 4096}}}, {"bucket": "datasets", "usage": {}}]
    others = store._command
    monkeypatch.setattr(store, "_command", lambda words, stdin: stats if "stats" in words else others(words, stdin))
    monkeypatch.setattr(Server, "days_left", lambda _: 400)
    assert [value for _, _, value in s3_checks.samples(store.cluster)] == [400, 4096, 10**9]
