"""One run hands out every kind of key, as loudly as it goes. Then each of the cluster's secrets is sought."""

import json
import re
import secrets

import pytest

from leaks import left_on, play

LEADER, MONITOR, DESKTOP = "ceph-1", "ceph-2", "spark-03"
HOSTS = (LEADER, MONITOR, DESKTOP)
ADMIN_KEYRING = "/etc/ceph/ceph.client.admin.keyring"
DESKTOPS_KEYS = ("/etc/mountwright/cephfs/host.key", "/etc/mountwright/rbd/machines.key")
ALL_THAT_CEPH_KEEPS = "ceph auth ls -f json; ceph config-key dump -f json; radosgw-admin user info --uid=mountwright"


def inventory_variables(twin):
    return json.loads(twin.inventory.read_text())["all"]["vars"]


def desktops_keys(twin):
    return [twin.host(DESKTOP).check_output(f"cat {path}") for path in DESKTOPS_KEYS]


@pytest.fixture(scope="module")
def former(twin):
    return [*desktops_keys(twin), *inventory_variables(twin)["lab_ceph_secret_keys"].values()]


@pytest.fixture(scope="module")
def rotation(twin, former):
    """Without its keyring, a monitor's host is sent the keys that a new or reinstalled server gets."""
    keys = {user: secrets.token_hex() for user in inventory_variables(twin)["lab_ceph_secret_keys"]}
    twin.edit(lambda lab: lab["vars"].update(lab_ceph_secret_keys=keys))
    twin.host(DESKTOP).check_output(f"rm {' '.join(DESKTOPS_KEYS)}")
    twin.host(MONITOR).check_output(f"mv {ADMIN_KEYRING} {ADMIN_KEYRING}.aside")
    try:
        return play(twin, "site", "--tags=ceph", f"--limit={','.join(HOSTS)}", inside=HOSTS)
    finally:
        twin.host(MONITOR).check_output(f"mv {ADMIN_KEYRING}.aside {ADMIN_KEYRING}")


@pytest.fixture(scope="module")
def current(twin, rotation):
    kept = twin.host(LEADER).check_output("timeout 600 /usr/local/sbin/cephadm shell -- sh -ec %s", ALL_THAT_CEPH_KEEPS)
    cephx = re.findall(r'"key": ?"(A[\w+/=]{30,})"', kept)
    owner = re.findall(r'"secret_key": ?"(\w+)"', kept)
    # One line stands for a private key: cephadm's for SSH, and the gateways' for TLS.
    blocks = re.findall(r"BEGIN [A-Z ]*PRIVATE KEY-----\\+n(.+?)\\+n-----END", kept)
    private = {re.split(r"\\+n", block)[-2] for block in blocks}
    assert (len(cephx) > 10, len(owner), len(private) >= 2) == (True, 1, True)
    given = inventory_variables(twin)
    return [*cephx, *owner, *private, *given["lab_ceph_secret_keys"].values(), given["lab_backup_password"]]


def test_a_run_that_hands_out_keys_shows_none(twin, former, rotation, current):
    for change in (f"write {ADMIN_KEYRING}", f"write {DESKTOPS_KEYS[0]}", f"write {DESKTOPS_KEYS[1]}", "give trainer"):
        assert change in rotation.output
    assert set(desktops_keys(twin)) <= set(current) - set(former)
    # Each run also offers the gateways a new key for TLS, which nobody keeps.
    assert "PRIVATE KEY" not in rotation.output
    assert rotation.leaks(*former, *current) == set()


def test_verify_shows_none(twin, current):
    assert play(twin, "verify", f"--limit={LEADER}", inside=[LEADER]).leaks(*current) == set()


def test_none_is_in_a_log_or_a_temporary_file_or_open_to_ordinary_users(twin, current):
    assert left_on(twin, LEADER, current) | left_on(twin, MONITOR, current) == set()
    # A desktop has its own two keys and no other, which also shows that the search works.
    assert left_on(twin, DESKTOP, current, "/etc") == set(DESKTOPS_KEYS)
