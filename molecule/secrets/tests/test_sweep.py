import pytest

import sweep
from ansible_collections.mountwright.storage.plugins.plugin_utils.systems.archive.keys import archive_keys
from leaks import MARK, Watched, left_on, play

HOSTS = ("lake-1", "shelf-2", "desk-3")
ARCHIVE_KEYS = [archive_keys(sweep.planted(generation)["lab_archive_write_key"]) for generation in (1, 2)]
# Also what a run makes or derives: the keys of MinIO's CA and servers, and the archive's other keys.
SECRETS = [MARK, "PRIVATE KEY-----", *(keys[use] for keys in ARCHIVE_KEYS for use in ("read", "link"))]


def plant(twin, generation):
    twin.edit(lambda lab: lab["vars"].update(sweep.planted(generation)))


def test_a_first_run(twin, fingerprint):
    plant(twin, 1)
    before = list(map(fingerprint, HOSTS))
    assert play(twin, "site", "--check").leaks(*SECRETS) == set()
    assert list(map(fingerprint, HOSTS)) == before
    assert play(twin, "site").leaks(*SECRETS) == set()
    assert "PLANTED1" in twin.host("desk-3").file("/etc/shadow").content_string


def test_a_rotation_is_predicted_and_shows_neither_secret(twin, fingerprint, said):
    plant(twin, 2)
    assert "If the root login has changed" in said(twin.mountwright("verify", "--limit=lake-1"))
    before = list(map(fingerprint, HOSTS))
    run = Watched("mountwright", "apply", "-i", twin.inventory, "--diff", "--check")
    assert (run.code, run.leaks(*SECRETS), "Would change: 0" in run.output, list(map(fingerprint, HOSTS))) == (
        0,
        set(),
        False,
        before,
    ), run.output
    run = Watched("mountwright", "apply", "-i", twin.inventory, "--diff")
    assert (run.code, run.leaks(*SECRETS)) == (0, set()), run.output
    assert "PLANTED2" in twin.host("desk-3").file("/etc/shadow").content_string
    assert twin.mountwright("apply", "--check")["changes"] == []


@pytest.mark.parametrize("name", ["verify", "status", "usage"])
def test_playbooks_that_look(twin, name):
    assert play(twin, name).leaks(*SECRETS) == set()


@pytest.mark.parametrize("command", sweep.IN_CONTAINERS)
def test_verbs(twin, command):
    run = Watched("mountwright", *command.split(), "-i", twin.inventory)
    assert (run.code, run.leaks(*SECRETS)) == (0, set()), run.output


@pytest.mark.parametrize("host", HOSTS)
def test_none_is_in_a_log_or_open_to_ordinary_users(twin, host):
    """Everyone on a client has the archive's read key."""
    assert left_on(twin, host, [MARK, *(keys["link"] for keys in ARCHIVE_KEYS)]) == set()


def test_retiring_leaves_no_secret_on_the_desktop_and_no_host_has_logged_one(twin):
    twin.edit(lambda lab: lab["hosts"]["desk-3"].update(lab_state="retired"))
    run = Watched("mountwright", "retire", "desk-3", "-i", twin.inventory, "--diff")
    assert (run.code, run.leaks(*SECRETS)) == (0, set()), run.output
    for host in HOSTS:
        folders = "/tmp /var/tmp /var/log /root /home" + " /etc/labdata /etc/shadow" * (host == "desk-3")
        script = f"grep -rls PLAN[T]ED {folders}; journalctl --all | grep PLAN[T]ED"
        assert twin.host(host).run("sh -fc %s", script).stdout == ""
