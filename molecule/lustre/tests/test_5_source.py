"""A share with a `source`, for which the twin's own servers stand in for those that others run."""

HOST, PATH = "spark-03", "/shared/campus"
# Nothing has the second address. It stands for a management server that would take over.
SOURCE = "192.0.2.2@tcp:192.0.2.250@tcp:/lab/work/campus"
ONLY_MOUNTS = ("apply", f"--limit={HOST}", "--tags=lustre")


def with_campus(lab):
    lab["vars"]["lab_shares"]["campus"] = {"type": "lustre", "source": SOURCE, "mount": PATH, "access": "read-write"}


def test_a_subfolder_mounts(twin, said):
    assert twin.as_user(HOST, "install -d -m 777 /shared/work/campus").succeeded
    done = twin.mountwright(*ONLY_MOUNTS, change=with_campus)
    assert done["exit"] == 0, said(done)
    assert twin.host(HOST).check_output(f"findmnt -no SOURCE -t lustre {PATH}") == SOURCE
    assert twin.as_user(HOST, f"echo hello >{PATH}/note").succeeded
    assert twin.host("mds-1").check_output("cat /mnt/mountwright/lustre/work/campus/note") == "hello"


def test_the_share_leaves_and_lnet_is_put_back_as_planned(twin, said):
    host = twin.host(HOST)
    planned = host.check_output("lctl list_nids")
    host.check_output("lnetctl net add --net tcp1 --if eth1 --skip-mr-route-setup")
    done = twin.mountwright(*ONLY_MOUNTS)
    assert done["exit"] == 0, said(done)
    assert host.run(f"findmnt {PATH}").rc == 1
    assert host.check_output("lctl list_nids") == planned
    assert twin.as_user(HOST, "cat /shared/work/campus/note").stdout == "hello\n"
