"""Against ldap3's own mock server. The scenarios `campus` and `samba` have real ones."""

import ldap3
import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.plugin_utils.directory import sids
from ansible_collections.mountwright.storage.plugins.plugin_utils.directory.connection import search_all
from ansible_collections.mountwright.storage.plugins.plugin_utils.directory.members import Members, parts_of


def user(name, uid, gid=100, **more):
    account = {"objectClass": "posixAccount", "uid": name, "uidNumber": uid, "gidNumber": gid}
    return {f"uid={name},dc=x": account | more}


def group(name, gid, **members):
    return {f"cn={name},dc=x": {"objectClass": "posixGroup", "cn": name, "gidNumber": gid, **members}}


def read(kind, *entries):
    link = ldap3.Connection(ldap3.Server("mock"), client_strategy=ldap3.MOCK_SYNC)
    for entry in entries:
        link.strategy.add_entry(*next(iter(entry.items())))
    link.bind()
    settings = {
        "type": kind,
        "groups": ["lab"],
        "other_groups": ["absent"],
        "id_mapping": False,
        "min_id": 5,
        "quotas": {"a": 5},
    }
    members = Members(settings, lambda wanted, attributes: search_all(link, "mock", "dc=x", wanted, attributes))
    return members.read(), " ".join(members.remarks)


def test_listed_nested_and_primary_members_are_found_once_through_a_loop_of_groups():
    found, remarks = read(
        "rfc2307bis",
        *(user("a", 2001), user("b", 2002), user("c", 2003, 7), user("outsider", 2004)),
        group("lab", 7, member=["UID=a, DC=x", "cn=inner,dc=x", "uid=gone,dc=x"]),
        group("inner", 8, member=["uid=b,dc=x", "uid=a,dc=x", "cn=lab,dc=x"]),
    )
    assert [(each["user"], each["quota_bytes"]) for each in found["people"]] == [("a", 5), ("b", None), ("c", None)]
    assert (found["groups"], "uid=gone" in remarks) == ({"lab": 7}, True)


@pytest.mark.parametrize(
    ("marks", "state"),
    [
        ({"nsAccountLock": "TRUE"}, "left"),
        ({"nsAccountLock": "true"}, "left"),
        ({"nsAccountLock": "FALSE"}, "active"),
        ({"pwdAccountLockedTime": "000001010000Z"}, "left"),
        ({"pwdAccountLockedTime": "20260101120000Z"}, "active"),  # anyone can cause this, with wrong passwords
        ({"shadowExpire": "1"}, "left"),
        *(({"shadowExpire": never}, "active") for never in ("-1", "0", "99999")),
    ],
)
def test_a_disabled_account_is_known_by_each_directorys_mark(marks, state):
    found, _ = read("rfc2307", user("a", 2001, **marks), group("lab", 7, memberUid=["a"]))
    assert [each["state"] for each in found["people"]] == [state]


@pytest.mark.parametrize(
    ("control", "expires", "state"),
    [(514, 0, "left"), (512, 132223104000000000, "left"), (512, 0, "active"), (512, 2**63 - 1, "active")],
)
def test_an_account_of_active_directory_is_disabled_or_expires(control, expires, state):
    marks = {"objectClass": "user", "sAMAccountName": "a", "userAccountControl": control, "accountExpires": expires}
    found, _ = read("ad", user("a", 2001, 7, **marks), group("lab", 7, objectClass="group", sAMAccountName="lab"))
    assert [each["state"] for each in found["people"]] == [state]


def test_members_who_could_harm_another_get_no_folder():
    names = {"a": 2001, "twin1": 2002, "twin2": 2002, "root": 0, "..": 2005}
    found, remarks = read("rfc2307", *(user(*each) for each in names.items()), group("lab", 7, memberUid=list(names)))
    assert [each["user"] for each in found["people"]] == ["a"]
    assert all(name in remarks for name in ("twin1, twin2", "uid=root", "uid=.."))


@pytest.mark.parametrize(("gid", "is_ignored"), [(4, True), (5, False)])
def test_a_group_that_sssd_ignores_is_named(gid, is_ignored):
    _, remarks = read("rfc2307", user("a", 2001), group("lab", gid, memberUid=["a"]))
    assert (f"lab has GID {gid}" in remarks) is is_ignored


@pytest.mark.parametrize(
    ("kind", "entry", "words"),
    [
        ("rfc2307", group("lab", 7), "shows nobody"),
        ("rfc2307", group("Lab", 7), "no group lab"),
        ("rfc2307", group("lab", 7, member=["uid=a,dc=x"]), "to rfc2307bis"),
        ("rfc2307bis", group("lab", 7, memberUid=["a"]), "to rfc2307"),
    ],
)
def test_an_answer_without_people_is_a_fault(kind, entry, words):
    with pytest.raises(Fault, match=words):
        read(kind, user("a", 2001), entry)


def test_names_and_sids_are_read_as_their_standards_say():
    assert parts_of(r"CN=Doe\, J\C3\B8,DC=x") == parts_of("cn=doe\\2c jø, dc=X") == (("cn", "doe, jø"), ("dc", "x"))
    assert sids.as_text(bytes.fromhex("01020000000000052000000020020000")) == "S-1-5-32-544"
    assert [sids.murmur3(data, 0x9747B28C) for data in (b"abc", b"Hello, world!")] == [0xC84A62DD, 0x24884CBA]
