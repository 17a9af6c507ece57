"""What `usage` makes of the servers' results."""

import json

import pytest

import labs
from fake_lustre_server import LUSTRE

VOLUME = {"volume": "pool", "mount": "/srv/pool", "size_bytes": 2**41, "free_bytes": 2**39}
VOLUME |= {"inodes": 100, "free_inodes": 90, "unserved": None}
OWNERS = {"owners": [{"uid": 7, "user": None, "used_bytes": 2**30, "files": 1200}], "owners_are_whole": False}
WORK = {"share": "work", "used_bytes": 10**12, "quota_bytes": 2 * 10**12, "files": 1200, **OWNERS}
HOME = {"share": "home", "used_bytes": None, "quota_bytes": None, "files": None}
ADA = {"share": "home", "user": "ada", "used_bytes": 2**30, "quota_bytes": None, "files": 3}
STRANGER = ADA | {"user": "eve", "used_bytes": 2**31}


@pytest.fixture
def usage(mountwright, hosts_return, tmp_path):
    lab = labs.write(tmp_path, {"lab_people": {"roster": "group_vars/all/people.csv"}})
    (lab / "group_vars/all/people.csv").write_text("user,uid,name\nada,20001,Ada\n")
    hosts_return(store={"measured": [VOLUME], "usage": [WORK | {"user": None}, HOME | {"user": None}, ADA, STRANGER]})
    return lambda *options: mountwright("usage", "-i", lab, *options).stdout


def test_the_document_joins_the_counts_with_the_roster(usage):
    report, server = json.loads(usage("--json")), {"server": "store"}
    assert (report["volumes"], report["shares"]) == ([server | VOLUME], [WORK | server, HOME | server])
    assert report["people"] == [
        ADA | server | {"name": "Ada", "state": "active"},
        STRANGER | server | {"name": "", "state": "not in the roster"},
    ]


def test_the_tables_put_the_largest_user_first(usage):
    rows = [" ".join(line.split()) for line in usage().splitlines()]
    assert [row for row in rows if row.startswith(("pool", "work", "home"))] == [
        "pool store 512 GiB 2 TiB 75% 10%",
        "work store 1 TB 2 TB 50% 1,200",
        "home store not known",
        "work UID 7 at least 1 GiB 1,200",
        "home eve not in the roster 2 GiB 3",
        "home ada Ada active 1 GiB 3",
    ]


def test_the_spreadsheet_has_shares_and_then_people(usage):
    assert usage("--csv").splitlines() == [
        "\ufeffshare,user,name,state,used_bytes,quota_bytes",
        "work,,,,1000000000000,2000000000000",
        "home,,,,,",
        "home,ada,Ada,active,1073741824,",
        "home,eve,,not in the roster,2147483648,",
    ]


def test_the_verb_shows_lustre_as_the_server(mountwright, hosts_return, tmp_path):
    row = {"share": "fast", "user": None, "used_bytes": 1, "quota_bytes": None, "files": 1}
    hosts_return(mds={"usage": [row]})
    report = json.loads(mountwright("usage", "--json", "-i", labs.write(tmp_path, LUSTRE)).stdout)
    assert [(each["share"], each["server"]) for each in report["shares"]] == [("fast", "Lustre")]
