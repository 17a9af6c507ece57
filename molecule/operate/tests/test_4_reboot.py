"""Kernel day, while a job writes."""

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.encryption.places import TANG

HOSTS = ("store-1", "store-2", "spark-03")


@pytest.fixture(scope="module")
def job(start_writing):
    return start_writing("/shared/scratch")


def states(result):
    return [(each["host"], each["turn"], each["state"]) for each in result["hosts"]]


def test_a_busy_desktop_and_a_server_without_its_tang_are_refused(twin, job, said):
    boots, desktop = list(map(twin.boot_id, HOSTS)), twin.host("spark-03")
    desktop.check_output(f"systemctl stop {TANG}")
    try:
        result = twin.mountwright("reboot", "store-1", "spark-03", "--yes")
    finally:
        desktop.check_output(f"systemctl start {TANG}")
    assert (result["exit"], sorted(states(result))) == (
        1,
        [("spark-03", None, "refused"), ("store-1", None, "refused")],
    )
    assert "cannot unlock by itself" in said(result)
    assert "It is in use by ada. " in said(result)
    [findings] = (each["findings"] for each in result["hosts"] if each["host"] == "spark-03")
    assert any("python3 (PID" in each["detail"] for each in findings)
    assert (result["changes"], list(map(twin.boot_id, HOSTS))) == ([], boots)


def test_the_servers_reboot_in_turn_and_the_job_loses_nothing(twin, job):
    boots = list(map(twin.boot_id, HOSTS))
    result = twin.mountwright("reboot", "nfs_servers", "--wait=10", "--yes")
    assert result["exit"] == 0, result["failures"]
    assert states(result) == [("store-1", 1, "rebooted"), ("store-2", 2, "rebooted")]
    assert any("192.0.2.13" in each["detail"] for each in result["hosts"][1]["findings"])
    assert [twin.boot_id(name) != before for name, before in zip(HOSTS, boots, strict=True)] == [True, True, False]
    assert {"check": "encryption", "host": "store-1", "status": "ok"} in [
        {key: each[key] for key in ("check", "host", "status")} for each in result["checks"]
    ]
    assert job.audit().endswith("jobs saw no errors")

    again = twin.mountwright("reboot", "nfs_servers", "--check")
    assert (again["exit"], states(again)) == (0, [("store-1", 1, "finished"), ("store-2", 1, "finished")])
