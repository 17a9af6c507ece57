import pytest


@pytest.mark.long
def test_after_a_reboot_all_comes_back_by_itself(twin, rows):
    assert twin.as_user("spark-02", "echo kept >/shared/checkpoints/planted").succeeded
    twin.reboot("store", "spark-01")
    twin.host("store").run("timeout 300 systemctl is-system-running --wait")
    assert not twin.host("spark-01").run("findmnt -t nfs4").stdout, "a mount held up the boot"

    verified = twin.mountwright("verify")
    assert verified["exit"] == 0, verified["failures"]
    assert rows(verified, "warning") == {}
    assert twin.as_user("spark-01", "cat /shared/checkpoints/planted").stdout == "kept\n"
    assert twin.mountwright("apply", "--limit=store,spark-01", "--skip-tags=verify")["changes"] == []
