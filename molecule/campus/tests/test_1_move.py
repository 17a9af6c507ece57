import json
import subprocess
from pathlib import Path

import pytest

from mountwright.locations import PROJECT

SERVICES = Path(__file__).parent.parent / "services"
HOSTS = ("store-1", "desk-2")


@pytest.fixture(scope="module")
def server(twin):
    return twin.host("store-1")


def set_uid(server, user, uid):
    change = f"dn: uid={user},dc=campus,dc=test\nchangetype: modify\nreplace: uidNumber\nuidNumber: {uid}\n"
    server.check_output("sh -c %s sh %s", 'printf %s "$1" | ldapmodify -Q -Y EXTERNAL -H ldapi:///', change)


def test_every_uid_that_differs_is_reported_before_anything_changes(twin, server, run_script, fingerprint, said):
    assert twin.as_user("desk-2", "echo thesis >/shared/people/alice/notes", 20001, 20001).succeeded
    run_script("store-1", SERVICES / "directory.sh")
    (authority := twin.folder / "campus.pem").write_bytes(server.file("/var/lib/campus/ca.pem").content)

    def move(lab):
        directory = {"type": "rfc2307bis", "servers": ["ldap://192.0.2.11"], "base": "dc=campus,dc=test"}
        directory |= {"groups": ["lab", "class"], "ca_file": str(authority), "bind_dn": "uid=reader,dc=campus,dc=test"}
        lab["vars"]["lab_shares"]["people"]["security"] = "krb5p"
        lab["vars"] |= {
            "lab_people": {"directory": directory | {"quotas": {"carol": "30 MiB"}}},
            "lab_directory_password": "PLANTED-reader pass#1",
            "lab_kerberos": {"realm": "CAMPUS.TEST", "kdcs": ["192.0.2.11"], "admin": "lab/admin"},
            "lab_kerberos_password": "PLANTED-admin-password",
        }

    twin.edit(move)
    before = [fingerprint(host).split()[0] for host in HOSTS]
    result = twin.mountwright("apply")
    assert (result["exit"], result["changes"]) == (1, [])
    assert "bob has UID 20002 from the roster, and 25002 in the directory" in said(result)
    assert "UID 20004 is dan from the roster, and carol in the directory" in said(result)
    set_uid(server, "bob", 20002)
    set_uid(server, "carol", 20003)
    result = twin.mountwright("apply", "--check", "--diff")
    assert result["exit"] == 0, result["failures"]
    assert "leave to the directory alice, bob, vision" in [each["change"] for each in result["changes"]]
    assert [fingerprint(host).split()[0] for host in HOSTS] == before


def test_the_move_shows_no_secret_and_a_second_run_changes_nothing(twin, server, rows):
    words = ["ansible-playbook", "-i", twin.inventory, PROJECT / "site.yml", "-vvvvvv", "--diff"]
    done = subprocess.run(words, input="", capture_output=True, text=True, timeout=1800, check=False)
    (twin.folder / "move.log").write_text(shown := done.stdout + done.stderr)
    assert done.returncode == 0, [line[:2000] for line in shown.splitlines() if "msg" in line][-3:]
    assert ("PLANTED" in shown, '"BQIA' in shown) == (False, False)  # a keytab starts so in base64
    result = twin.mountwright("apply")
    assert (result["exit"], result["changes"]) == (0, []), json.dumps(result["failures"])
    assert "with krb5p" in rows(result, "ok")["mount", "/shared/people"]
    assert "234 folders, 234 with a quota" in rows(result, "ok")["folders", "people"]
    assert server.file("/srv/private/people/dan").uid == 20004


def test_members_log_in_and_find_their_folder_and_nobody_else_does(twin, log_in, restore_capabilities):
    restore_capabilities()
    done = log_in("desk-2", "alice", "alice-password", "cat people/notes; echo more >people/new; stat -c %U people/new")
    assert done.stdout.split() == ["thesis", "alice"], done.stderr
    done = log_in("desk-2", "carol", "carol-password", "df -m --output=size people/; ls /shared/people/alice")
    assert (done.stdout.split()[-1], "Permission denied" in done.stderr) == ("30", True)
    for host, user, password in (
        ("desk-2", "mallory", "mallory-password"),
        ("desk-2", "bob", "x"),
        ("store-1", "bob", "bob-password"),
    ):
        assert log_in(host, user, password, "true").returncode == 255
    assert twin.host("desk-2").run("getent passwd mallory").succeeded


def test_without_a_ticket_neither_the_user_nor_root_gets_in(twin, server, log_in):
    desk = twin.host("desk-2")
    server.check_output("sh -c %s", "echo private >/srv/private/people/bob/diary")
    for command in ("cat", "su bob -c cat\\ $0", "setpriv --reuid=20002 --regid=19000 --clear-groups cat"):
        done = desk.run("sh -c %s /shared/people/bob/diary", f'{command} "$0"')
        assert (done.failed, done.stdout) == (True, ""), command
    assert desk.run("mount -t nfs4 -o sec=sys 192.0.2.11:/srv/private/people /mnt").failed
    assert log_in("desk-2", "bob", "bob-password", "cat people/diary").stdout == "private\n"
