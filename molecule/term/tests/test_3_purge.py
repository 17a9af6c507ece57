"""bob left in test_1_term.py, with a file in his folder and one in his home on spark-02. The lab has no backup."""

HOSTS = ("store-1", "spark-02", "spark-03")
FOLDER = "/srv/pool/people/bob"


def purge(twin, *words):
    return twin.mountwright("people purge", "--yes", *words)


def test_nothing_goes_before_the_grace_period_or_without_consent(twin, store, said):
    early = purge(twin, "bob", "prof")
    assert early["exit"] == 2 and "grace period" in said(early, "errors") and "not left" in said(early, "errors")
    refused = purge(twin, "bob", "--grace-days=0")
    assert (refused["exit"], refused["changes"], refused["purged"]) == (1, [], [])
    assert "--without-backup" in said(refused) and "--with-local-homes" in said(refused)
    assert store.file(f"{FOLDER}/notes").exists and all(twin.host(name).user("bob").exists for name in HOSTS)


def test_a_purge_removes_folder_quota_homes_and_accounts_for_good(twin, store):
    project = store.check_output(f"xfs_io -c lsproj {FOLDER}").split()[-1]
    done = purge(twin, "bob", "--grace-days=0", "--without-backup", "--with-local-homes")
    assert (done["exit"], done["purged"], done["off"]) == (0, ["bob"], []), done["failures"]
    assert {each["host"] for each in done["checks"] if each["check"] == "purge"} == set(HOSTS)
    report = store.check_output("xfs_quota -x -c 'report -p -n -N -b' /srv/pool").splitlines()
    assert [row[3] for row in map(str.split, report) if row[:1] == [f"#{project}"]] in ([], ["0"])

    assert twin.mountwright("apply", "--tags=people")["exit"] == 0
    assert not store.file(FOLDER).exists and store.file("/srv/pool/people/ada").exists
    for host in map(twin.host, HOSTS):
        assert host.run("getent passwd bob || getent group bob || test -e /home/bob").failed
    assert twin.host("spark-03").file("/shared/course/a/log").content_string.split() == ["1", "2"]
