import pytest

from mountwright.locations import PROJECT
from mountwright.playbook import DEPRECATED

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


@pytest.fixture
def play(twin, watched):
    def run(name, *words):
        code, output, leaks = watched(
            "ansible-playbook", "-i", twin.inventory, PROJECT / f"playbooks/{name}.yml", "--diff", *words
        )
        assert (code, leaks, DEPRECATED in output) == (0, set(), False), output[-3000:]

    return run


@pytest.mark.parametrize(
    ("script", "place"),
    [
        ("print(word)", "PLANTED"),
        ("open('file', 'w').write(word)", "/file"),
        ("os.system('sleep 1; :' + word)", "/proc/"),
    ],
)
def test_the_watch_sees_a_leak(watched, script, place):
    _, _, leaks = watched("python", "-c", f"import os; word = ' PLAN' + 'TED'; {script}")
    assert any(place in leak for leak in leaks)


def test_a_first_run(twin, play, fingerprint):
    plant(twin, 1)
    before = list(map(fingerprint, HOSTS))
    play("site", "--check")
    assert list(map(fingerprint, HOSTS)) == before
    play("site")
    assert "PLANTED1" in twin.host("desk-3").file("/etc/shadow").content_string


def test_a_rotation_is_predicted_and_shows_neither_secret(twin, watched, fingerprint, said):
    plant(twin, 2)
    assert "If the root login has changed" in said(twin.mountwright("verify", "--limit=lake-1"))
    before = list(map(fingerprint, HOSTS))
    code, output, leaks = watched("mountwright", "apply", "-i", twin.inventory, "--diff", "--check")
    assert (code, leaks, "Would change: 0" in output, list(map(fingerprint, HOSTS))) == (0, set(), False, before), (
        output
    )
    code, output, leaks = watched("mountwright", "apply", "-i", twin.inventory, "--diff")
    assert (code, leaks) == (0, set()), output
    assert "PLANTED2" in twin.host("desk-3").file("/etc/shadow").content_string
    assert twin.mountwright("apply", "--check")["changes"] == []


@pytest.mark.parametrize("name", ["verify", "status", "usage"])
def test_playbooks_that_look(play, name):
    play(name)


@pytest.mark.parametrize("verb", ["check", "plan --json --html lab.html", "verify", "status", "rejoin desk-3 --diff"])
def test_verbs(twin, watched, verb):
    code, output, leaks = watched("mountwright", *verb.split(), "-i", twin.inventory)
    assert (code, leaks) == (0, set()), output


def test_retiring_leaves_no_secret_on_the_desktop_and_no_host_has_logged_one(twin, play):
    twin.edit(lambda lab: lab["hosts"]["desk-3"].update(lab_state="retired"))
    play("retire")
    for host in HOSTS:
        folders = "/tmp /var/tmp /var/log /root /home" + " /etc/labdata /etc/shadow" * (host == "desk-3")
        script = f"grep -rls PLAN[T]ED {folders}; journalctl --all | grep PLAN[T]ED"
        assert twin.host(host).run("sh -fc %s", script).stdout == ""
