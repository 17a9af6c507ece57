"""A share of NFS moves onto CephFS while a job writes. A desktop serves it from its system disk."""

from mountwright.drills.workload import Workload, Writer

ADA = (20001, 30001)
SHARE = {"mount": "/shared/old", "access": "read-write", "group": "vision", "mode": "2770", "backup": False}
PLANT = """
cd /shared/old; echo data >file; ln file hard; ln -s file soft; touch -d @1000000000.123456789 file
python3 -c 'import os; os.setxattr("file", "user.origin", b"camera")'
"""
DESCRIBE = """
cd /shared/old; stat -c '%n %a %u %g %h %y' file hard soft; cat soft
python3 -c 'import os; print(os.getxattr("file", "user.origin"))'
"""


def serve_over_nfs(lab):
    lab["children"] |= {"nfs_servers": {"hosts": {"spark-03": None}}, "few": {"hosts": {"spark-02": None}}}
    lab["hosts"]["spark-03"]["lab_volumes"] = {"own": {"mount": "/", "existing": True}}
    place = {"server": "spark-03", "volume": "own", "path": "/srv/old", "clients": "few"}
    lab["vars"]["lab_shares"]["old"] = SHARE | place


def serve_from_cephfs(lab):
    lab["vars"]["lab_shares"]["old"] = SHARE | {"type": "cephfs", "clients": "few", "quota": "32 MiB"}


def test_it_moves_with_all_that_its_files_had_and_the_job_sees_no_error(twin):
    twin.edit(serve_over_nfs)
    result = twin.mountwright("apply", "--limit=clients")
    assert result["exit"] == 0, result["failures"]
    assert twin.as_user("spark-02", PLANT, *ADA).succeeded
    before = twin.as_user("spark-02", DESCRIBE, *ADA).stdout
    job = Workload(twin, [Writer(twin, "spark-02", "/shared/old", ADA)])

    twin.edit(serve_from_cephfs)
    result = twin.mountwright("move-share", "old", "--yes")
    assert result["exit"] == 0, result["failures"]
    assert "/volumes/shares/old/" in twin.host("spark-02").check_output("findmnt -rn -t ceph -o SOURCE -M /shared/old")
    assert job.audit().endswith("jobs saw no errors")
    assert twin.as_user("spark-02", DESCRIBE, *ADA).stdout == before and "camera" in before
    assert len(result["old_copies"]) == 1
