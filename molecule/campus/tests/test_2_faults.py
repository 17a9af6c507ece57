import pytest

FOLDERS = "find /srv/private/people -printf '%p %U %s\\n' | sort | cksum"


@pytest.fixture(scope="module")
def server(twin):
    return twin.host("store-1")


@pytest.mark.parametrize(
    ("host", "harm", "cure", "subject", "words"),
    [
        ("desk-2", "date -s '+1 hour'", "date -s '-1 hour'", "keytab", "Clock skew"),
        ("desk-2", "sed -i '1i 192.0.2.11 nas' /etc/hosts", "sed -i 1d /etc/hosts", "server 192.0.2.11", "Wrong name"),
        ("store-1", "kadmin.local delete_principal host/desk-2.campus.test", "true", "keytab", "Missing principal"),
    ],
    ids=["skew", "name", "principal"],
)
def test_causes_are_told_apart(twin, rows, host, harm, cure, subject, words):
    twin.host(host).check_output(harm)
    try:
        result = twin.mountwright("verify", "--limit=desk-2")
    finally:
        twin.host(host).check_output(cure)
    faults = {key: detail for key, detail in rows(result, "fault").items() if key[0] == "kerberos"}
    assert (result["exit"], list(faults), faults["kerberos", subject].partition(":")[0]) == (
        1,
        [("kerberos", subject)],
        words,
    )


def test_a_reinstalled_desktop_rejoins_with_a_new_keytab(twin, server, log_in, restore_capabilities):
    assert twin.mountwright("apply", "--limit=desk-2", "--tags=kerberos")["exit"] == 0
    (old := twin.folder / "old.keytab").write_bytes(twin.host("desk-2").file("/etc/krb5.keytab").content)
    twin.reinstall("desk-2")
    restore_capabilities()
    result = twin.mountwright("rejoin", "desk-2")
    assert result["exit"] == 0, result["failures"]
    assert log_in("desk-2", "alice", "alice-password", "cat people/notes").stdout == "thesis\n"
    twin.put(old, "store-1", "/root/old.keytab")
    assert "Preauthentication failed" in server.run("kinit -kt /root/old.keytab host/desk-2.campus.test").stderr


@pytest.mark.parametrize(
    ("harm", "words"),
    [
        (
            "sed -i 's/^sizelimit.*/sizelimit 210/' /var/lib/campus/slapd.conf; systemctl restart campus-ldap",
            "an incomplete answer",
        ),
        ("systemctl stop campus-ldap krb5-kdc", "does not answer"),
    ],
    ids=["truncated", "down"],
)
def test_a_directory_that_fails_loses_nothing(twin, server, log_in, said, harm, words):
    before = server.check_output("sh -c %s", FOLDERS)
    server.check_output("sh -c %s", harm)
    try:
        result = twin.mountwright("apply", "--tags=people,kerberos,shares")
        assert (result["exit"], result["changes"], words in said(result)) == (1, [], True), result
        assert log_in("desk-2", "alice", "alice-password", "true").returncode == 0
        assert twin.host("desk-2").check_output("su labadmin -c 'sudo id -un'") == "root"
    finally:
        mend = (
            "sed -i 's/^sizelimit.*/sizelimit 500/' /var/lib/campus/slapd.conf; systemctl restart campus-ldap krb5-kdc"
        )
        server.check_output("sh -c %s", mend)
    assert server.check_output("sh -c %s", FOLDERS) == before
