import struct

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.host.mount_table import Mount
from ansible_collections.mountwright.storage.plugins.module_utils.kerberos import keytabs
from ansible_collections.mountwright.storage.plugins.module_utils.systems.nfs import exports, nfs_state
from labs import BEEGFS, lab, plan, planned, said
from mountwright.twin.shrink import shrink

DIRECTORY = {"type": "Active Directory", "servers": "DC.ad.test, ldap://b.ad.test/", "base": "dc=ad,dc=test"}
DIRECTORY |= {"groups": "GPU Lab", "bind_dn": "reader@ad.test", "quotas": {"Alice": "1 TB", "bob": "none"}}
REALM = {"lab_kerberos": {"realm": "AD.TEST", "kdcs": "dc.ad.test", "admin": "joiner"}}
CAMPUS = REALM | {"lab_people": {"directory": DIRECTORY}, "lab_shares/work/security": "krb5p"}


def test_a_share_with_kerberos_is_exported_and_mounted_so_under_the_servers_name():
    result = plan(CAMPUS)
    store, desk = result["hosts"]["store"], result["hosts"]["spark-02"]
    assert [option for each in store["exports"] for option in each["options"] if "sec=" in option] == [
        "sec=sys",
        "sec=krb5p",
    ]
    assert ["sec=krb5p" in mount["options"] for mount in desk["mounts"]] == [False, True]
    assert store["kerberos"]["principals"] == ["STORE$@AD.TEST", "nfs/store.ad.test@AD.TEST"]
    assert (desk["kerberos"]["servers"], desk["kerberos"]["issuer"]) == ({"198.51.100.1": "store.ad.test"}, "store")
    assert result["directory"]["servers"] == ["ldaps://dc.ad.test:636", "ldap://b.ad.test:389"]
    assert (result["directory"]["groups"], result["directory"]["quotas"]) == (["gpu lab"], {"alice": 10**12, "bob": 0})


@pytest.mark.parametrize(("beside", "confined"), [("sys", {"models"}), ("krb5i", {"models"}), ("krb5p", set())])
def test_a_weaker_share_of_the_same_volume_cannot_reach_a_kerberos_share(beside, confined):
    _, result, problems = planned(lab(CAMPUS | {"lab_shares/models/security": beside}))
    found = result["hosts"]["store"]["exports"]
    assert {each["share"] for each in found if "subtree_check" in each["options"]} == confined
    table = {(each["path"], client): each["options"] for each in found for client in each["clients"]}
    assert (problems.warnings, exports.weaker_exports(found, table)) == ([], [])


def test_a_weaker_export_that_can_reach_a_kerberos_share_is_found_live():
    ours = [{"path": "/srv/pool/a", "clients": ["c"], "options": ["sec=krb5i", "mountpoint=/srv/pool"]}]
    table = {
        ("/srv/pool/a", "c"): [*ours[0]["options"], "sec=sys"],
        ("/srv/pool2", "*"): [],
        ("/srv/pool/b", "*"): ["sec=krb5p"],
    }
    assert list(exports.differences(ours, table, {"/srv/pool2", "/srv/pool/b"})) == [
        "/srv/pool/a is exported to c with sec=sys too."
    ]
    assert len(exports.weaker_exports(ours, table)) == 1
    for path, count in (("/srv/pool/b", 0), ("/srv/pool/a", 1), ("/srv/pool/a/inner", 1), ("/srv/pool", 1)):
        assert len(exports.weaker_exports(ours, {(path, "*"): ["sec=sys", "subtree_check"]})) == count


def test_a_mount_with_another_flavour_does_not_match():
    live = Mount("/m", "s:/a", "nfs4", "0:1", {"vers": "4.2", "proto": "tcp", "sec": "krb5"})
    assert nfs_state.compare("s:/a", ["vers=4.2", "proto=tcp", "sec=krb5p"], live, ["tcp"]) == [
        "its security is krb5, not krb5p"
    ]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"lab_kerberos": None}, "the lab has no realm"),
        ({"lab_kerberos/keytabs": ".keytabs"}, "exactly one of"),
        ({"lab_kerberos/realm": "ad.test"}, "Did you mean AD.TEST"),
        ({"lab_kerberos/kdcs": ["192.0.2.5"]}, "joined by its name"),
        ({"lab_kerberos/kdcs": []}, "at least one"),
        ({"lab_people/roster": "people.csv"}, "not both"),
        ({"lab_people/directory/bind_dn": None}, "no anonymous search"),
        ({"lab_people/directory/base": "dc=a\naccess_provider = permit"}, "not a distinguished name"),
        ({"lab_people/directory/groups": ["cn=lab,dc=ad"]}, "not its DN"),
        ({"lab_people/directory/servers": ["https://dc"]}, "not a directory server"),
        (
            {"groups/clients": ["spark-01", "spark-02", "a-very-long-name-3"], "a-very-long-name-3": lab()["spark-01"]},
            "up to 15",
        ),
        (BEEGFS | {"lab_shares/fast/security": "krb5"}, "BeeGFS has no Kerberos"),
        (
            {"lab_people": {"roster": "p.csv"}, "lab_shares/work/per_user": True, "lab_shares/work/home": True},
            "without a ticket",
        ),
        (
            {"spark-01/lab_data": {"drains": {"a": {"user": "a", "local": "/a", "pool": "/shared/work/a"}}}},
            "no Kerberos ticket",
        ),
    ],
)
def test_what_cannot_work_is_refused(changes, expected):
    assert expected in said(planned(lab(CAMPUS | changes))[2].errors)


def test_a_twin_gets_no_address_of_the_campus():
    parsed, result, _ = planned(lab(CAMPUS | {"lab_shares/work/per_user": True}))
    blueprint = shrink(parsed, result, False, ["debian-13"])
    assert ("ad.test" in blueprint.model_dump_json().lower(), "alice" in blueprint.roster) == (False, True)
    assert sum("sealed twin" in note for note in blueprint.left_out) == 2


def key(name, version):
    parts = [b"R", *name.encode().split(b"/")]
    record = struct.pack(">H", len(parts) - 1) + b"".join(struct.pack(">H", len(part)) + part for part in parts)
    return keytabs.Key(
        f"{name}@R", version, b"abcd", record + struct.pack(">IIBHH4sI", 1, 0, version % 256, 18, 4, b"abcd", version)
    )


def test_a_new_key_keeps_other_principals_and_earlier_versions_but_no_later_one():
    old = [key("host/a", 299), key("host/a", 301), key("HTTP/a", 2)]
    with_hole = keytabs.encoded(old) + struct.pack(">i", -3) + b"\0\0\0"
    assert keytabs.merged(keytabs.parse(with_hole, "file"), [key("host/a", 300)]) == [
        key("host/a", 300),
        old[0],
        old[2],
    ]
    for damaged in (keytabs.encoded(old)[:-5], b"BQIAAAA="):
        with pytest.raises(Fault, match="not a keytab"):
            keytabs.parse(damaged, "file")
