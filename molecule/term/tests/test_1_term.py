"""A course's term: its list, first logins, keys, its share, a reserved desktop, and its next list."""

import csv
import shlex
import subprocess
from pathlib import Path

import pytest

from mountwright.twin.access import make_key


def take(twin, group, rows, *options):
    (listed := twin.folder / "class.csv").write_text(f"name,email\n{rows}")
    report = twin.mountwright("people import", str(listed), f"--group={group}", "--yes", *options)
    assert report["exit"] == 0, report
    return report


def apply(twin, *options):
    report = twin.mountwright("apply", "--tags=people", *options)
    assert report["exit"] == 0, report["failures"]


def ssh(twin, user, host):
    options = ["-oBatchMode=yes", "-oControlPath=none", f"-i{twin.folder}/student_key", f"-l{user}"]
    words = ["ssh", "-F", twin.ssh_config, *options, host, "true"]
    return subprocess.run(words, input="", capture_output=True, text=True, timeout=90, check=False)


@pytest.fixture(scope="module")
def vault(twin):
    """The option that opens it."""
    (twin.folder / "vault_key").write_text("sesame\n")
    return f"--vault-id={twin.folder / 'vault_key'}"


@pytest.fixture(scope="module")
def passwords(twin, vault, said):
    rows = ",prof@uni.example\nAda Aho,ada@uni.example\nBob Berg,bob@uni.example\n"
    assert "cannot log in" in said(take(twin, "ai101", rows, "--staff=prof"), "warnings")
    take(twin, "vision", "Cy Chen,cy@uni.example\n")
    made = twin.mountwright("people passwords", vault, f"--output={twin.folder}", "--yes")
    assert made["exit"] == 0, made
    apply(twin, vault)
    mailed = Path(made["files"][0]["path"]).read_text("utf-8-sig")
    yield {row["user"]: row["password"] for row in csv.DictReader(mailed.splitlines())}

    # Later files run without the vault, and without the reservation.
    Path(made["vault"]).unlink()
    twin.edit(lambda lab: spark_03(lab).pop("lab_reserved_for", None))
    apply(twin)
    assert twin.host("spark-03").check_output("getent shadow cy").split(":")[7] == ""


def spark_03(lab):
    return lab["hosts"]["spark-03"]


@pytest.fixture(scope="module")
def at_screen(login, passwords):
    """su asks for the password through the same PAM stack as a screen does."""

    def run(user, host, script, password=None):
        typed = shlex.quote(password or passwords[user])
        return login("prof", host, f"echo {typed} | su --login {user} -c {shlex.quote(script)}")

    return run


def test_a_first_password_works_at_the_screen_and_not_over_ssh(passwords, at_screen, log_in):
    assert sorted(passwords) == ["ada", "bob", "cy", "prof"]
    assert at_screen("bob", "spark-02", "echo thesis >people/notes; echo draft >draft").succeeded
    assert at_screen("bob", "spark-02", "true", password="wrong").failed
    assert "Permission denied" in log_in("spark-02", "bob", passwords["bob"], "true").stderr


def test_a_key_added_at_one_desktop_works_at_another_also_with_the_server_dead(twin, at_screen, login, eventually):
    key, desktop = make_key(twin.folder / "student_key").strip(), twin.host("spark-03")
    desktop.check_output("ls /shared/people")
    for user in ("ada", "bob", "cy"):
        added = at_screen(user, "spark-02", f"echo {shlex.quote(key)} | add-ssh-key")
        assert added.succeeded, added.stderr
    assert ssh(twin, "ada", "spark-03").returncode == 0
    assert ssh(twin, "prof", "spark-03").returncode == 255

    twin.limit_frames("store-1", 0)
    try:
        assert ssh(twin, "ada", "spark-03").returncode == 0
        assert ".silent" in desktop.check_output("ls /home/ada/.mountwright-keys")
    finally:
        twin.limit_frames("store-1", None)
    eventually(lambda: login("ada", "spark-03", "ls people/.ssh").succeeded, 120)


def test_the_course_writes_its_share_and_everyone_reads_it(passwords, login):
    assert login("ada", "spark-02", "umask 077; mkdir /shared/course/a; echo 1 >/shared/course/a/log").succeeded
    assert login("bob", "spark-03", "echo 2 >>/shared/course/a/log").succeeded
    other = login("cy", "spark-03", "cat /shared/course/a/log; echo 3 >>/shared/course/a/log; touch /shared/course/b")
    assert (other.stdout, other.stderr.count("Permission denied")) == ("1\n2\n", 2)


def test_the_next_list_keeps_staff_and_a_reservation_ends_no_job(twin, vault, at_screen):
    desktop = twin.host("spark-03")
    assert ssh(twin, "bob", "spark-03").returncode == 0
    desktop.check_output("systemd-run --unit=job-of-cy --uid=cy sleep 9999")
    assert take(twin, "ai101", "Ada Aho,ada@uni.example\n")["leavers"] == ["bob"]
    twin.edit(lambda lab: spark_03(lab).update(lab_reserved_for="ai101"))
    apply(twin, vault)

    assert ssh(twin, "bob", "spark-03").returncode == 255
    refused = ssh(twin, "cy", "spark-03")
    assert refused.returncode and "expired" in at_screen("cy", "spark-03", "true").stderr
    assert ssh(twin, "ada", "spark-03").returncode == ssh(twin, "cy", "spark-02").returncode == 0
    assert at_screen("prof", "spark-03", "true").succeeded
    desktop.check_output("systemctl is-active job-of-cy && systemctl stop job-of-cy")
