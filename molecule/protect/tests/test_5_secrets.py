"""New recovery passphrases and a key to the backup are sent as loudly as it goes. Then each verb is swept."""

import json

import pytest

import sweep
from leaks import Watched, left_on, play, shell_on

PLANTED = sweep.planted()


@pytest.fixture(scope="module")
def former(twin):
    return json.loads(twin.inventory.read_text())["all"]["vars"]


@pytest.fixture(scope="module")
def secrets(former):
    """Whole, since a program on the system disk may hold the mark as a word."""
    passphrases = [*former["lab_volume_passphrases"].values(), *PLANTED["lab_volume_passphrases"].values()]
    return [*passphrases, former["lab_backup_password"], PLANTED["lab_backup_key"], PLANTED["ansible_become_password"]]


def test_a_rotation_shows_no_secret_also_without_pipelining(twin, store, former, secrets):
    def rotate(lab):
        new, old = PLANTED["lab_volume_passphrases"], former["lab_volume_passphrases"]
        lab["vars"]["lab_volume_passphrases"] = {name: [new[name], old[name]] for name in old}
        # The twin's REST server takes any login.
        lab["vars"]["lab_backup"]["login"] = "lab"
        lab["vars"] |= {name: PLANTED[name] for name in ("lab_backup_key", "ansible_become_password")}
        lab["vars"]["ansible_pipelining"] = False  # as Ansible has it by default

    twin.edit(rotate)
    run = play(twin, "site", "--tags=volumes,backup", "--limit=store", inside=["store"])
    twin.edit(lambda lab: lab["vars"].update(ansible_pipelining=True))
    assert "add the new recovery passphrase to volume pool" in run.output
    assert PLANTED["lab_backup_key"] in store.file("/srv/pool/.mountwright/backup/secrets.json").content_string
    assert run.leaks(*secrets) == set()


@pytest.fixture(scope="module")
def leaver(twin):
    roster = twin.folder / "people.csv"
    rows = roster.read_text().splitlines()
    roster.write_text("".join(f"{row.replace('active', 'left') if row.startswith('bob,') else row}\n" for row in rows))


@pytest.mark.parametrize(("command", "module"), sweep.IN_MACHINES.items())
def test_verbs(twin, request, secrets, command, module):
    """A verb may find a fault or refuse, since what it says then must hold no secret either."""
    if module == "purge":
        request.getfixturevalue("leaver")
    run = Watched("mountwright", *command.split(), "-i", twin.inventory, inside=[shell_on(twin, "store")])
    assert (run.has_run(module), run.leaks(*secrets)) == (True, set()), run.output


def test_discover_brings_back_none(twin, secrets):
    words = [f"--ssh-config={twin.ssh_config}", "--output=draft", "--lldp-wait=1", "--json"]
    run = Watched("mountwright", "discover", "store", *words)
    assert (run.has_run("discover"), run.leaks(*secrets)) == (True, set()), run.output


def test_none_has_touched_the_system_disk_or_is_open_to_ordinary_users(twin, store, secrets):
    assert left_on(twin, "store", secrets, "/etc") | left_on(twin, "spark-01", secrets, "/etc") == set()
    store.check_output("sync")
    system_disk = (twin.folder / "store.qcow2").read_bytes()
    assert [secret for secret in secrets if secret.encode() in system_disk] == []
