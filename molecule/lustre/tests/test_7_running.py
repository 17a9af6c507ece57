"""A stopped target, a dead disk, reinstalled hosts and a reboot. The file `kept` outlasts them all."""

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.host.fingerprints import fingerprint
from mountwright.twin.blueprint import disk_path

DESKTOP, PASSWORD = "spark-03", "first user's password"
POOL = ("lustre", "pool mw-lab-ost0")


def mirror(lab):
    return lab["hosts"]["oss-1"]["lab_volumes"]["a"]["disks"]


def read_kept(twin):
    """From the servers, and not from the desktop's cache."""
    return twin.as_user(DESKTOP, "dd if=/shared/work/kept bs=1M iflag=direct status=none | sha256sum").stdout


@pytest.fixture(scope="module")
def kept(twin):
    """Its checksum, once the desktop that was retired is back."""
    result = twin.mountwright("apply", "--tags=lustre", f"--limit=mds-1,{DESKTOP}")
    assert result["exit"] == 0, result["failures"]
    assert twin.as_user(DESKTOP, "touch /shared/work/back").succeeded
    return twin.host("mds-1").check_output("sha256sum </mnt/mountwright/lustre/work/kept") + "\n"


def test_a_stopped_target_is_a_fault_on_its_server_and_on_a_client(twin, kept):
    twin.host("oss-1").check_output("systemctl stop mountwright-lustre-ost1")
    result = twin.mountwright("verify", f"--limit=oss-1,{DESKTOP}")
    twin.host("oss-1").check_output("systemctl start mountwright-lustre-ost1")
    faults = {each["host"]: each["detail"] for each in result["checks"] if each["status"] == "fault"}
    assert result["exit"] == 1
    assert "lab-OST0001 does not run" in faults["oss-1"]
    assert "not answer" in faults[DESKTOP]
    assert read_kept(twin) == kept


def test_a_reinstalled_server_finds_its_pools_though_a_disk_has_died(twin, kept, rows):
    twin.pull_disk("oss-1", mirror(twin.blueprint.inventory)[1])
    twin.reinstall("oss-1")
    result = twin.mountwright("apply", "--limit=oss-1")
    assert [each for each in result["changes"] if each["change"].startswith(("erase", "format", "make the"))] == []
    assert "It is DEGRADED" in rows(result, "fault").get(POOL, ""), result["failures"]
    assert read_kept(twin) == kept


def test_the_dead_disk_is_replaced(twin, eventually):
    new = disk_path("sparemember1")

    def swap(lab):
        mirror(lab)[1] = new

    twin.edit(swap)
    result = twin.mountwright("replace-disk", new)
    assert result["exit"] == 0, result["failures"]
    eventually(lambda: "is healthy" in twin.host("oss-1").check_output("zpool status -x mw-lab-ost0"), 120)
    result = twin.mountwright("apply", "--tags=lustre", "--limit=oss-1")
    assert result["exit"] == 0, result["failures"]


def test_a_server_reboots_only_as_a_named_outage(twin, kept, said):
    assert "--outage" in said(twin.mountwright("reboot", "oss-1", "--yes"))
    boot = twin.boot_id("oss-1")
    result = twin.mountwright("reboot", "oss-1", "--outage=oss-1", "--yes")
    assert result["exit"] == 0, result["failures"]
    assert twin.boot_id("oss-1") != boot
    assert read_kept(twin) == kept


def test_a_reinstalled_desktop_rejoins_with_one_command(twin, kept):
    (password := twin.folder / "password").write_text(PASSWORD)
    key = twin.restore_factory_image(DESKTOP, PASSWORD)
    result = twin.mountwright(
        *("rejoin", DESKTOP, f"--address={DESKTOP}.dhcp.{twin.identifier}", "--first-user=student"),
        *(f"--password-file={password}", f"--host-key={fingerprint(key)}"),
    )
    assert result["exit"] == 0, result["failures"]
    assert read_kept(twin) == kept


def test_bench_measures_a_share(twin, tmp_path):
    result = twin.mountwright("bench", "--quick", "--seconds=1", "--size=16MiB", f"--output={tmp_path}/bench")
    assert (result["exit"], result["share"]) == (0, "work"), result
    assert {each["total"]["bytes_per_second"] > 0 for each in result["tests"] if each["kind"] == "sweep"} == {True}
