import re

SERVERS = ("oss-1", "mds-1")
RECOVERED = "lctl get_param -n '*.*.recovery_status' | grep -cE '^status: (COMPLETE|INACTIVE)'"


def test_everything_comes_back_from_a_power_cut_in_the_wrong_order(twin, eventually, mount):
    script = "head -c 6M /dev/urandom | tee /shared/work/kept | sha256sum; sync /shared/work/kept /shared/work"
    written = twin.as_user("spark-03", script)
    assert written.succeeded, written.stderr
    # A client that leaves in order spares the test five minutes of waiting for it.
    twin.reboot("spark-03")
    twin.host("mds-1").check_output("umount /mnt/mountwright/lustre")
    # A target that has not yet written down that the client left would wait for it all the same.
    for name in SERVERS:
        twin.host(name).check_output("sync && zpool sync")
    for name in SERVERS:
        twin.pull_the_plug(name)
    for name in SERVERS:
        twin.switch_on(name)
    eventually(lambda: [twin.host(name).run(RECOVERED).stdout.strip() for name in SERVERS] == ["3", "1"], 900)
    assert twin.as_user("spark-03", "sha256sum </shared/work/kept").stdout == written.stdout
    assert re.search("not permitted|Permission denied", mount("/work"))
    result = twin.mountwright("verify")
    assert result["exit"] == 0, result["failures"]
