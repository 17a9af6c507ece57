"""A server loses its power while a job writes."""

from mountwright.drills.workload import Workload, Writer

ADA = (20001, 30001)


def rows_of_ceph(twin):
    result = twin.mountwright("status", "--limit=ceph-1")
    return result["exit"], {each["subject"]: each for each in result["hosts"]["ceph-1"]["ceph"]}


def test_writes_go_on_without_a_server_and_the_cluster_heals(twin, eventually, said):
    def has_healed():
        code, rows = rows_of_ceph(twin)
        return code == 0 and all(rows[each]["status"] == "ok" for each in ("placement groups", "metadata servers"))

    job = Workload(twin, [Writer(twin, "spark-03", "/shared/work", ADA)])
    twin.pull_the_plug("ceph-2")
    try:
        # Each file has a copy on every server, so these need Ceph to have given up on that one.
        job.require_progress()
        code, rows = rows_of_ceph(twin)
        assert code == 1
        for subject in ("quorum", "osds"):
            assert rows[subject]["status"] == "fault" and "ceph-2" in rows[subject]["detail"], rows[subject]

        boot = twin.boot_id("ceph-3")
        refused = twin.mountwright("reboot", "ceph-3", "--outage=ceph-3", "--yes")
        assert refused["exit"] == 1 and "cannot spare this host's monitor" in said(refused), refused
        assert twin.boot_id("ceph-3") == boot
        job.require_progress()
    finally:
        twin.switch_on("ceph-2")
    eventually(has_healed, 1800)
    assert job.audit().endswith("jobs saw no errors")
