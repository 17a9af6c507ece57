import pytest


def without_a_target(lab):
    del lab["hosts"]["oss-1"]["lab_volumes"]["b"]


def with_a_share_renamed(lab):
    lab["vars"]["lab_shares"]["scratch"] = lab["vars"]["lab_shares"].pop("work")


def test_usage_counts_shares_and_people(twin):
    shares = {each["share"]: each for each in twin.mountwright("usage")["shares"]}
    assert shares["work"]["used_bytes"] >= 12 * 2**20
    assert shares["team"]["quota_bytes"] == 64 * 2**20


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (without_a_target, "would lose the files of lab-OST0001"),
        (with_a_share_renamed, "the folder work of Lustre holds files"),
    ],
)
def test_an_edit_that_would_strand_data_is_refused(twin, said, change, words):
    result = twin.mountwright("apply", "--limit=mds-1", change=change)
    assert (result["exit"], result["changes"]) == (1, [])
    assert words in said(result)


def test_a_reader_cannot_remount_to_write_and_a_retired_desktop_is_cut_off(twin):
    def change(lab):
        lab["hosts"]["spark-02"] = twin.blueprint.inventory["hosts"]["spark-02"]
        lab["hosts"]["spark-03"]["lab_state"] = "retired"
        lab["children"]["clients"]["hosts"]["spark-02"] = None
        lab["children"]["former"] = {"hosts": {"spark-03": None}}
        for name in ("work", "team", "people"):
            lab["vars"]["lab_shares"][name]["clients"] = "former"
        lab["vars"]["lab_shares"]["models"]["writers"] = []

    assert twin.as_user("spark-03", "touch /shared/work/before").succeeded
    result = twin.mountwright("apply", "--tags=lustre", "--limit=mds-1", change=change)
    assert result["exit"] == 0, result["failures"]
    assert twin.as_user("spark-02", "ls /shared/models").succeeded
    assert "Read-only file system" in twin.host("spark-02").run("mount -o remount,rw /shared/models").stderr
    assert twin.as_user("spark-03", "touch /shared/work/after").failed
    assert not twin.host("mds-1").file("/mnt/mountwright/lustre/work/after").exists
