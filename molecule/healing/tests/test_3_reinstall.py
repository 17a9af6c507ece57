"""A server with a monitor gets a new system, and keeps its disk."""

import json


def ask(server, command):
    return json.loads(server.check_output(f"cephadm shell -- ceph {command} --format=json"))


def osds(server):
    return {each["uuid"]: each["up"] for each in ask(server, "osd dump")["osds"]}


def test_a_reinstalled_server_finds_its_osd_and_its_monitor_joins_again(twin):
    before = osds(twin.host("ceph-1"))
    twin.reinstall("ceph-3")
    result = twin.mountwright("apply", "--limit=ceph-1,ceph-3")
    assert result["exit"] == 0, result["failures"]
    changes = [each["change"] for each in result["changes"]]
    assert [each for each in changes if each.startswith(("erase", "make an OSD", "start a new"))] == []
    reinstalled = twin.host("ceph-3")
    assert osds(reinstalled) == dict.fromkeys(before, 1)
    assert len(ask(reinstalled, "quorum_status")["quorum_names"]) == 3
