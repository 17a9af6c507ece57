import base64

import pytest

from leaks import play

DESKS = ["desk-2", "desk-3"]


def directory(**changes):
    return lambda lab: lab["vars"]["lab_people"]["directory"].update(changes)


@pytest.mark.parametrize("desk", DESKS)
def test_members_of_nested_groups_log_in_with_a_ticket_and_own_their_home(twin, log_in, desk):
    for user in ("alice", "bob"):
        done = log_in(desk, user, f"{user.title()}-Password-1", "stat -c %U .; klist")
        assert (done.stdout.split()[0], "krbtgt/AD.TEST" in done.stdout) == (user, True), done.stderr
    for user in ("mallory", "gone", "labadmin"):
        assert log_in(desk, user, f"{user.title()}-Password-1", "true").returncode == 255
    assert sorted(twin.host(desk).file("/home").listdir()) == ["alice", "bob", "labadmin"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (directory(ca_file=None), "certificate of ldaps://dc.ad.test:636 is refused"),
        (directory(servers=["ldap://192.0.2.5"]), "IP address mismatch"),
        (directory(groups=["GPU Labs"]), "no group gpu labs"),
        (directory(groups=["Print Operators"]), "shows nobody"),
        (lambda lab: lab["vars"].update(lab_directory_password="wrong"), "refuses the login"),
    ],
)
def test_a_directory_that_cannot_be_believed_is_named(twin, said, change, words):
    result = twin.mountwright("apply", "--limit=desk-2", "--tags=shares", change=change)
    assert (result["exit"], result["changes"], words in said(result)) == (1, [], True), result


def test_a_deleted_computer_is_a_missing_principal_and_is_joined_again(twin, rows):
    twin.host("dc").check_output("samba-tool computer delete DESK-3")
    assert "Missing principal" in rows(twin.mountwright("verify", "--limit=desk-3"), "fault")["kerberos", "keytab"]
    assert twin.mountwright("apply", "--limit=desk-3")["exit"] == 0


def test_keytabs_from_the_operator_are_installed_unless_they_are_anothers(twin, said):
    (folder := twin.folder / "keytabs").mkdir(exist_ok=True)
    keytabs = [base64.b64decode(twin.host(desk).check_output("base64 /etc/krb5.keytab")) for desk in DESKS]
    twin.host("desk-2").check_output("rm /etc/krb5.keytab")

    def apply():
        given = {"admin": None, "keytabs": str(folder)}
        return twin.mountwright("apply", "--limit=desk-2", change=lambda lab: lab["vars"]["lab_kerberos"].update(given))

    assert "desk-2.keytab is missing" in said(apply())
    (folder / "desk-2.keytab").write_bytes(keytabs[1])
    assert "Wrong name" in said(apply())
    (folder / "desk-2.keytab").write_bytes(keytabs[0])
    assert (apply()["exit"], apply()["changes"]) == (0, [])


def test_no_password_or_keytab_shows_when_a_host_joins(twin):
    desk = twin.host("desk-3")
    desk.check_output("sh -c 'rm /etc/krb5.keytab; grep -rl Reader-Passwor[d] /etc/sssd | xargs rm'")
    run = play(twin, "site", "--limit=desk-3")
    passwords = ["Admin-Password-1", "Reader-Password-1"]
    assert run.leaks(*passwords, desk.check_output("base64 -w0 /etc/krb5.keytab")[:120]) == set()
    for host in DESKS:
        logged = twin.host(host).check_output("journalctl --all")
        assert not [password for password in passwords if password in logged]
