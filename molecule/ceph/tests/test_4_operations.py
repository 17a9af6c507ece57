"""Health, the backup and `reboot --check`, on the running cluster."""

import pytest

ADA = (20001, 30001)
SERVERS = ("ceph-1", "ceph-2", "ceph-3")


def ceph(twin, words):
    twin.host("ceph-1").check_output(f"timeout 300 /usr/local/sbin/cephadm shell -- ceph {words}")


def of_ceph(result, host):
    checks = result["hosts"][host]["checks"]
    return {each["subject"]: each for each in checks if each["check"] in ("ceph", "osd")}


def test_status_is_healthy_but_for_the_old_release(twin):
    result = twin.mountwright("status")
    assert result["exit"] == 0, result
    for host in SERVERS:
        found = of_ceph(result, host)
        assert {"health", "quorum", "osds", "placement groups", "pools", "metadata servers", "specs"} <= found.keys()
        assert [subject for subject, each in found.items() if each["status"] != "ok"] == ["release"], found
        assert "CVE-2025-30156" in found["release"]["detail"]
        assert [each["status"] for each in found.values() if each["check"] == "osd"] == ["ok"]


@pytest.fixture
def muted_flag(twin):
    ceph(twin, "osd set noout")
    ceph(twin, "health mute OSDMAP_FLAGS --sticky")
    yield
    ceph(twin, "osd unset noout")
    ceph(twin, "health unmute OSDMAP_FLAGS")


@pytest.mark.usefixtures("muted_flag")
def test_a_warning_is_not_green_also_when_muted(twin):
    found = of_ceph(twin.mountwright("status", "--limit=ceph-1"), "ceph-1")
    assert (found["OSDMAP_FLAGS"]["status"], found["flags"]["status"]) == ("warning", "warning")
    assert "muted" in found["OSDMAP_FLAGS"]["detail"] and "health" not in found


def test_a_backup_is_proven_and_a_file_comes_back_for_its_owner_to_read(twin):
    paper = "/shared/people/ada/paper"
    assert twin.as_user("spark-02", f"echo draft >{paper}; sync {paper}", *ADA).succeeded
    assert twin.host("ceph-1").check_output("mountwright-backup run people") == "people: backed up"
    assert twin.as_user("spark-02", f"rm {paper}; sync /shared/people/ada", *ADA).succeeded
    result = twin.mountwright("restore", "people", paper, "--from=backup")
    assert result["exit"] == 0, result["failures"]
    # A desktop's key would not open a file that lay in another namespace.
    read = twin.as_user("spark-03", f"stat -c %u {paper}; cat {paper}; ls -A /shared/people/ada", *ADA)
    assert read.stdout.startswith("20001\ndraft\n") and "mountwright-restoring" not in read.stdout, read


def test_the_servers_would_reboot_one_at_a_time_without_an_outage(twin):
    result = twin.mountwright("reboot", "ceph_servers", "--check")
    assert result["exit"] == 0, result["failures"]
    assert [(each["host"], each["turn"]) for each in result["hosts"]] == list(zip(SERVERS, (1, 2, 3), strict=True))
    for each in result["hosts"]:
        assert [found["weight"] for found in each["findings"] if found["subject"] == "Ceph"] == ["note"]
