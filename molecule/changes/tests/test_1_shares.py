"""Each test starts from the lab that the one before it left. A bystander writes to `runs` through all of them."""

import pytest

SHARES = "--tags=shares,mounts"


def share(name, **settings):
    return lambda lab: lab["vars"]["lab_shares"].setdefault(name, {}).update(settings)


def new_share(name, **settings):
    usual = {"server": "store", "volume": "pool", "mount": f"/shared/{name}", "access": "read-write"}
    return share(name, **(usual | settings))


def rename_work(lab):
    lab["vars"]["lab_shares"]["projects"] = lab["vars"]["lab_shares"].pop("work")


def remove_work(lab):
    del lab["vars"]["lab_shares"]["work"]


@pytest.fixture(scope="module", autouse=True)
def bystander(start_job):
    job = start_job("spark-02", "/shared/runs")
    yield job
    job.stop()
    assert job.is_whole_at("/shared/runs", "spark-01")


@pytest.fixture(autouse=True)
def nobody_else_notices(bystander):
    yield
    bystander.goes_on()


@pytest.fixture(scope="module")
def job(start_job):
    return start_job("spark-02", "/shared/work")


def test_a_share_that_holds_files_is_not_renamed_or_moved(apply, store, job, said):
    exported = store.check_output("exportfs -v")
    assert "give share projects `path: /srv/pool/work`" in said(apply(rename_work, "--check"))
    assert "/srv/pool/work on store holds files" in said(apply(rename_work))
    assert "`volume: pool` and `path: /srv/pool/work`" in said(apply(share("work", volume="other")))
    assert store.check_output("exportfs -v") == exported
    assert store.check_output("ls /srv/pool /srv/other").split() == [
        "/srv/other:",
        "/srv/pool:",
        "models",
        "runs",
        "work",
    ]
    job.goes_on()


def test_a_job_stops_a_move_or_a_removal_and_goes_on(twin, apply, store, job, said):
    store.run("cp -a /srv/pool/work /srv/other/work")
    for result in (apply(share("work", volume="other")), apply(remove_work, "--leave-behind=work")):
        assert "spark-02: /shared/work is in use by python3 (PID" in said(result)
        assert result["changes"] == []
    job.goes_on()
    assert twin.as_user("spark-02", "stat -f /shared/models").succeeded


def test_a_whole_copy_lets_an_idle_share_move(twin, apply, store, job, said):
    job.stop()
    assert "is not a complete copy" in said(apply(share("work", volume="other")))
    store.check_output("cp -a /srv/pool/work/. /srv/other/work")
    moved = apply(share("work", volume="other"), SHARES)
    assert moved["exit"] == 0, moved["failures"]
    assert twin.host("spark-01").check_output("findmnt -n -t nfs4 -o SOURCE /shared/work").endswith("/srv/other/work")
    assert job.is_whole_at("/shared/work", "spark-01")


def test_a_restored_folder_is_remounted(apply, store, job):
    store.check_output("sh -c %s", "cd /srv/other && mv work work.bad && cp -a work.bad work && rm -r work.bad/*")
    restored = apply(None, SHARES)
    assert restored["exit"] == 0, restored["failures"]
    assert job.is_whole_at("/shared/work", "spark-01") and job.is_whole_at("/shared/work")


def test_last_years_folder_and_the_new_one_have_a_quota_each(twin, apply, store, job):
    store.check_output("mv /srv/other/work /srv/other/last-year")
    turned = apply(new_share("last-year", volume="other", quota="16 MiB"), SHARES)
    assert turned["exit"] == 0, turned["failures"]
    sizes = [
        twin.as_user("spark-02", f"df -m --output=size /shared/{name}").stdout.split() for name in ("work", "last-year")
    ]
    assert [size[-1] for size in sizes] == ["32", "16"]
    assert twin.as_user("spark-02", "ls /shared/work").stdout == ""
    assert job.is_whole_at("/shared/last-year")


def test_a_folder_that_is_exported_already_is_refused_with_its_line(apply, store, said):
    line = "/srv/pool/old 192.0.2.0/24(rw,no_subtree_check)"
    store.check_output("sh -c %s", f"mkdir /srv/pool/old && echo '{line}' >/etc/exports && exportfs -ra")
    refused = apply(new_share("old"))
    store.check_output("sh -c %s", ": >/etc/exports && exportfs -ra && rmdir /srv/pool/old")
    assert f"Remove line 1 of /etc/exports: {line}" in said(refused)
    assert refused["changes"] == []


def test_model_links_follow_the_librarys_mount(apply, login):
    model = "models--lab--tiny/snapshots/abc"
    assert login("labadmin", "spark-01", f"cd /shared/models; mkdir -p {model}; echo weights >{model}/w").succeeded
    assert login("ada", "spark-02", f"link_models; cat $HF_HOME/hub/{model}/w").stdout == "weights\n"
    assert apply(share("models", mount="/shared/library"), "--tags=mounts")["exit"] == 0
    assert login("ada", "spark-02", f"link_models; cat $HF_HOME/hub/{model}/w").stdout == "weights\n"


def test_a_first_quota_on_a_busy_share_is_counted_in_the_background(twin, apply, store, eventually):
    fill = "cd /srv/pool/runs; for d in $(seq 30); do mkdir d$d; seq -f d$d/%g 100 | xargs touch; done; ln -s d1 latest"
    store.check_output("sh -ec %s", fill)
    limited = apply(share("runs", quota="48 MiB"), "--tags=shares")
    assert {"host": "store", "change": "count files on /srv/pool in the background"} in limited["changes"]
    eventually(lambda: not store.check_output("find /srv/pool/.mountwright -name 'counting-*'"))
    assert store.check_output("df -m --output=size /srv/pool/runs").split()[-1] == "48"
    assert store.run("python3 -c %s", "import os; os.rename('/srv/pool/runs/latest', '/srv/pool/runs/d2/l')").succeeded
    assert (
        store.check_output("sh -c %s", "xfs_io -c 'lsproj -R' /srv/pool/runs | cut -d' ' -f1 | sort -u").count("\n")
        == 0
    )


def test_a_desktop_that_lacks_a_share_is_confined_to_its_own(apply, store):
    def for_one_desktop(lab):
        lab["children"]["few"] = {"hosts": {"spark-01": None}}
        new_share("secret", clients="few")(lab)

    assert apply(for_one_desktop, SHARES)["exit"] == 0
    table = [line for line in store.file("/var/lib/nfs/etab").content_string.splitlines() if "/srv/pool" in line]
    assert {("192.0.2.12(" in line, ",subtree_check" in line) for line in table} == {(True, True), (False, False)}


def test_a_share_moves_to_a_desktop_that_serves_its_only_filesystem(twin, apply, store, job, said):
    def to_the_desktop(lab):
        lab["children"]["nfs_servers"]["hosts"]["spark-02"] = None
        lab["hosts"]["spark-02"]["lab_volumes"] = {"own": {"mount": "/", "existing": True}}
        lab["hosts"]["spark-01"]["lab_nfs"]["servers"] = {"spark-02": {"transport": "tcp"}}
        share("last-year", server="spark-02", volume="own", path="/srv/last-year", quota=None)(lab)

    assert "`server: store`, `volume: other` and `path: /srv/other/last-year`" in said(apply(to_the_desktop))
    packed = store.check_output("sh -c %s", "tar -C /srv/other -cz last-year | base64")
    (twin.folder / "copy").write_text(packed)
    twin.put(twin.folder / "copy", "spark-02", "/root/copy")
    twin.host("spark-02").check_output("sh -c %s", "base64 -d /root/copy | tar -C /srv -xz")
    moved = apply(to_the_desktop)
    assert moved["exit"] == 0, moved["failures"]
    assert job.is_whole_at("/shared/last-year", "spark-01")
    assert ",subtree_check" in twin.host("spark-02").file("/var/lib/nfs/etab").content_string
