"""CephFS through the kernel's own mounts: files, rights and quotas."""

import re
import time

import pytest

ADA, BOB, VISION = 20001, 20002, 30001
MIB = 2**20


def unit_of(host, share):
    text = host.file(f"/etc/systemd/system/shared-{share}.mount").content_string
    return dict(re.findall(r"^(\w+)=(.*)$", text, re.MULTILINE))


def by_hand(host, source, script):
    """As root with the host's own key, for writing, and on a connection of its own."""
    options = ",".join(["rw", "noshare", "mount_timeout=30", *unit_of(host, "models")["Options"].split(",")[1:]])
    mount = f"mkdir -p /run/by-hand && mount -t ceph {source} /run/by-hand -o {options} || exit 90"
    return host.run("sh -c %s", f"{mount}; ({script}); code=$?; umount /run/by-hand; exit $code")


def fill(twin, folder, user, group, mib):
    """Returns how much was written before the quota refused. Counts lag, so it goes on slowly past the limit."""
    for written in range(0, 4 * mib, 4):
        script = f"dd if=/dev/zero of={folder}/fill-{written} bs=1M count=4 conv=fsync status=none"
        if (done := twin.as_user("spark-02", script, user, group)).rc:
            assert "Disk quota exceeded" in done.stderr
            return written
        time.sleep(5 if written >= mib else 0)
    pytest.fail(f"{folder} took four times its quota.")


def test_a_file_written_through_one_kernel_mount_is_read_through_the_other(twin):
    script = "head -c 6M /dev/urandom | tee /shared/work/sample | sha256sum"
    written = twin.as_user("spark-02", script, ADA, VISION)
    read = twin.as_user("spark-03", "sha256sum </shared/work/sample", BOB, VISION)
    assert (written.rc, read.rc, read.stdout) == (0, 0, written.stdout), written.stderr + read.stderr
    assert "Permission denied" in twin.as_user("spark-03", "ls /shared/work", BOB, BOB).stderr
    assert twin.host("spark-03").check_output("findmnt -n -t ceph -o FSTYPE /shared/work") == "ceph"
    assert twin.host("ceph-2").check_output("stat -c %s /mnt/mountwright", "%a") == "700"
    twin.host("spark-02").check_output("rm /shared/work/sample")


def test_a_reader_cannot_write_or_reach_other_paths_even_as_root_with_its_key(twin):
    reader = twin.host("spark-03")
    twin.host("spark-02").check_output("echo weights >/shared/models/tiny && sync /shared/models/tiny")
    assert reader.run("touch /shared/models/other").rc == 1
    assert reader.check_output("findmnt -n -t ceph -o VFS-OPTIONS /shared/models").startswith("ro,")
    source = unit_of(reader, "models")["What"]
    tried = by_hand(reader, source, "cat /run/by-hand/tiny; touch /run/by-hand/other || echo spoilt >/run/by-hand/tiny")
    assert (tried.stdout, tried.rc in (0, 90)) == ("weights\n", False), tried.stderr
    assert twin.host("spark-02").check_output("cd /shared/models; test ! -e other && cat tiny") == "weights"
    for path in ("/", "/volumes/shares/models"):
        assert by_hand(reader, f"{source.partition('=')[0]}={path}", "true").rc == 90


def test_a_share_and_a_person_stop_at_their_quotas_and_usage_shows_it(twin, eventually):
    desktop = twin.host("spark-02")
    try:
        assert fill(twin, "/shared/work", ADA, VISION, 64) >= 48
        assert fill(twin, "/shared/people/ada", ADA, ADA, 16) >= 12
        assert twin.as_user("spark-03", "echo mine >/shared/people/bob/notes", BOB, BOB).rc == 0
        assert "Permission denied" in twin.as_user("spark-03", "ls /shared/people/ada", BOB, BOB).stderr
        lift = "import os; os.setxattr('/shared/work', 'ceph.quota.max_bytes', b'0')"
        assert "PermissionError" in desktop.run("python3 -c %s", lift).stderr

        usage = twin.mountwright("usage")
        assert usage["exit"] == 0, usage["failures"]
        work = next(row for row in usage["shares"] if row["share"] == "work")
        ada = next(row for row in usage["people"] if row["user"] == "ada")
        assert (work["quota_bytes"], ada["quota_bytes"], work["owners"][0]["uid"]) == (64 * MIB, 16 * MIB, ADA)
        assert (work["used_bytes"] >= 40 * MIB, ada["used_bytes"] >= 8 * MIB) == (True, True)
    finally:
        desktop.check_output("rm -f /shared/work/fill-* /shared/people/ada/fill-*")
    used = "import os; print(sum(int(os.getxattr(f'/shared/{p}', 'ceph.dir.rbytes')) for p in ('work', 'people')))"
    eventually(lambda: int(desktop.check_output("python3 -c %s", used)) < MIB)
