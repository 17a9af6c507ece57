"""Between terms, all desktops are wiped."""

from concurrent.futures import ThreadPoolExecutor

from ansible_collections.mountwright.storage.plugins.module_utils.host.fingerprints import fingerprint

PASSWORD = "first user's password"
DESKTOPS = ("spark-02", "spark-03")


def test_a_group_rejoins_with_one_password_and_one_that_fails_stops_no_other(twin, store, said):
    (password := twin.folder / "password").write_text(PASSWORD)
    store.check_output("sh -c %s", "echo kept >/srv/pool/people/prof/over-the-summer")
    with ThreadPoolExecutor() as pool:
        second, third = map(fingerprint, pool.map(lambda name: twin.restore_factory_image(name, PASSWORD), DESKTOPS))
    rejoin = ["rejoin", "clients", "--first-user=student", f"--password-file={password}"]

    partly = twin.mountwright(*rejoin, f"--host-key=spark-02={second}")
    assert (partly["exit"], partly["rejoined"]) == (1, ["spark-02"]), partly["failures"]
    assert partly["untrusted"] == [{"host": "spark-03", "fingerprint": third}]
    assert f"spark-03 shows a CHANGED host key: {third}" in said(partly)

    whole = twin.mountwright(*rejoin, f"--host-key=spark-03={third}")
    assert (whole["exit"], whole["rejoined"]) == (0, list(DESKTOPS)), whole["failures"]
    assert {each["host"] for each in whole["changes"]} == {"spark-03"}
    for name in DESKTOPS:
        seen = twin.host(name).check_output("hostname")
        kept = twin.as_user(name, "cat /shared/people/prof/over-the-summer", 20001, 20001).stdout
        assert (seen, kept) == (name, "kept\n")
