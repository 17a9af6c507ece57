import pytest

from leaks import Watched, play

HOSTS = ("lake-1", "shelf-2", "desk-3")


def plant(twin, generation):
    secrets = {
        "lab_minio_root_password": f"PLANTED-root-{generation}",
        "lab_minio_secret_keys": {"trainer": f"PLANTED-user-{generation}"},
        "lab_archive_write_key": f"PLANTED-archive-write-key-{generation}",
        "lab_password_hashes": {"alice": f"$6$PLANTED{generation}${'x' * 86}"},
        "ansible_become_password": "PLANTED-sudo",
    }
    twin.edit(lambda lab: lab["vars"].update(secrets))


def test_a_first_run(twin, fingerprint):
    plant(twin, 1)
    before = list(map(fingerprint, HOSTS))
    assert play(twin, "site", "--check").leaks() == set()
    assert list(map(fingerprint, HOSTS)) == before
    assert play(twin, "site").leaks() == set()
    assert "PLANTED1" in twin.host("desk-3").file("/etc/shadow").content_string


def test_a_rotation_is_predicted_and_shows_neither_secret(twin, fingerprint, said):
    plant(twin, 2)
    assert "If the root login has changed" in said(twin.mountwright("verify", "--limit=lake-1"))
    before = list(map(fingerprint, HOSTS))
    run = Watched("mountwright", "apply", "-i", twin.inventory, "--diff", "--check")
    assert (run.code, run.leaks(), "Would change: 0" in run.output, list(map(fingerprint, HOSTS))) == (
        0,
        set(),
        False,
        before,
    ), run.output
    run = Watched("mountwright", "apply", "-i", twin.inventory, "--diff")
    assert (run.code, run.leaks()) == (0, set()), run.output
    assert "PLANTED2" in twin.host("desk-3").file("/etc/shadow").content_string
    assert twin.mountwright("apply", "--check")["changes"] == []


@pytest.mark.parametrize("name", ["verify", "status", "usage"])
def test_playbooks_that_look(twin, name):
    assert play(twin, name).leaks() == set()


@pytest.mark.parametrize(
    "verb",
    [
        "check",
        "plan --json --html lab.html",
        "verify",
        "status",
        "rejoin desk-3 --diff",
        'monitoring . -e {{"lab_monitoring":{{"scrapers":["192.0.2.200"]}}}}',
        "cloud-init desk-3 -o . --admin-key={folder}/login_key.pub",
    ],
)
def test_verbs(twin, verb):
    run = Watched("mountwright", *verb.format(folder=twin.folder).split(), "-i", twin.inventory)
    assert (run.code, run.leaks()) == (0, set()), run.output


def test_retiring_leaves_no_secret_on_the_desktop_and_no_host_has_logged_one(twin):
    twin.edit(lambda lab: lab["hosts"]["desk-3"].update(lab_state="retired"))
    assert play(twin, "retire").leaks() == set()
    for host in HOSTS:
        folders = "/tmp /var/tmp /var/log /root /home" + " /etc/labdata /etc/shadow" * (host == "desk-3")
        script = f"grep -rls PLAN[T]ED {folders}; journalctl --all | grep PLAN[T]ED"
        assert twin.host(host).run("sh -fc %s", script).stdout == ""
