import re

ROOT = "/mnt/mountwright/lustre"


def test_a_file_is_striped_over_two_targets_and_read_on_another_client(twin):
    written = twin.as_user(
        "spark-02", "head -c 6M /dev/urandom | tee /shared/work/big | sha256sum; sync /shared/work/big"
    )
    assert written.succeeded, written.stderr
    assert twin.as_user("spark-03", "sha256sum </shared/work/big").stdout == written.stdout
    layout = twin.as_user("spark-03", "lfs getstripe --yaml /shared/work/big").stdout
    assert sorted(re.findall(r"l_ost_idx:\s+(\d+)", layout)) == ["0", "1"]


def test_lustre_adds_no_routing_rule(twin):
    assert twin.host("spark-02").check_output("ip rule | cut -d: -f1").split() == ["0", "32766", "32767"]


def test_a_lock_holds_on_another_client(twin):
    holder, job = twin.host("spark-02"), "flock /shared/work/lock sh -c 'touch /tmp/held; exec sleep 600'"
    holder.check_output(f"systemd-run --unit=holder setpriv --reuid=4242 --regid=4242 --clear-groups {job}")
    try:
        holder.check_output("timeout 90 sh -c 'until test -e /tmp/held; do sleep 1; done'")
        assert twin.as_user("spark-03", "flock -n -E 7 /shared/work/lock true").rc == 7
    finally:
        holder.check_output("systemctl stop holder")
    assert twin.as_user("spark-03", "flock -w 60 /shared/work/lock true").succeeded


def test_other_shares_widen_their_files_as_they_grow(twin):
    layout = twin.host("mds-1").check_output(f"lfs getstripe -d {ROOT}/team")
    assert re.findall(r"stripe_count:\s+(\S+)", layout) == ["1", "4", "-1"]


def test_a_group_shares_its_folder_though_the_servers_know_nobody(twin, login):
    assert twin.host("mds-1").run("id ada").failed
    assert login("ada", "spark-02", "mkdir /shared/team/run && echo 1 >/shared/team/run/log").succeeded
    assert login("ada", "spark-03", "stat -c '%U %G %a' /shared/team/run/log").stdout.strip() == "ada vision 660"
    colleague = "setpriv --reuid=4242 --regid=4242 --groups=30001 sh -c 'echo 2 >>/shared/team/run/log'"
    assert twin.host("spark-03").run(colleague).succeeded
    assert "Permission denied" in login("ben", "spark-03", "cat /shared/team/run/log").stderr
    assert "Permission denied" in login("ben", "spark-03", "ls /shared/people/ada").stderr


def test_a_share_and_a_person_stop_at_their_quotas(login):
    for path in ("/shared/team/fill", "/shared/people/ada/fill"):
        filled = login("ada", "spark-02", f"dd if=/dev/zero of={path} bs=4M count=32 oflag=direct")
        size = int(login("ada", "spark-02", f"stat -c %s {path} && rm {path}").stdout)
        assert "Disk quota exceeded" in filled.stderr
        assert 32 < size / 2**20 < 96  # around 64 MiB
