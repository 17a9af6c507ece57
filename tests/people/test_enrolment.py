"""A freshly installed fake machine becomes spark-01."""

import json
import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.enrolment.desktop import enrol
from ansible_collections.mountwright.storage.plugins.module_utils.host import fingerprints
from ansible_collections.mountwright.storage.plugins.module_utils.systems.nfs import identity as nfs_identity
from ansible_collections.mountwright.storage.plugins.module_utils.verify import drift

KEY, SUDOERS = "ssh-ed25519 AAAA admin", "/etc/sudoers.d/mountwright"
CLOUD_INIT = "/etc/cloud/cloud.cfg.d/99-mountwright.cfg"


def apply(run, name="spark-01", key=KEY, new_identity=True):
    enrol(run, name, {name: ["192.0.2.50"], "spark-02.lab.test": ["192.0.2.12"]}, "ops", key, new_identity)


def give_address(host, address):
    own = {"family": "inet", "local": address, "prefixlen": 24}
    host.answer("ip", json.dumps([{"ifname": "eth0", "mtu": 1500, "flags": [], "addr_info": [own]}]))


@pytest.fixture
def fresh(host, monkeypatch):
    def account(name):
        if not os.path.isdir(f"/home/{name}"):
            raise KeyError(name)
        return SimpleNamespace(pw_dir=f"/home/{name}")

    host.write("/etc/os-release", 'ID=ubuntu\nVERSION_ID="24.04"\n')
    host.write("/etc/hostname", "gx10\n")
    host.write("/etc/hosts", "127.0.0.1 localhost\n127.0.1.1 gx10\n")
    host.write("/etc/machine-id", "factory\n")
    host.write("/etc/ssh/ssh_host_ed25519_key.pub", "ssh-ed25519 T0xE root\n")
    os.makedirs("/etc/cloud/cloud.cfg.d")
    host.active.add("ssh.service")
    give_address(host, "192.0.2.50")
    host.answer("useradd", lambda *words: os.makedirs(f"/home/{words[-1]}"))
    host.answer("runuser -u", lambda user, *_: host.write(f"/home/{user}/.ssh/authorized_keys", host.stdin))
    host.answer("hostnamectl set-hostname --", lambda name: host.write("/etc/hostname", f"{name}\n"))
    host.answer(
        "ssh-keygen -A -f", lambda top: host.write(f"{top}/etc/ssh/ssh_host_ed25519_key.pub", "ssh-ed25519 TkVX")
    )
    monkeypatch.setattr("pwd.getpwnam", account)
    monkeypatch.setattr("socket.gethostname", lambda: Path("/etc/hostname").read_text().strip())
    return host


def test_it_gets_its_administrator_its_name_and_an_identity_of_its_own(fresh):
    assert fresh.converge(apply) == [
        f"write {SUDOERS}",
        "add the administrator ops",
        f"let ops log in with the key {fingerprints.fingerprint(KEY)}",
        "name spark-01 in /etc/hosts",
        f"write {CLOUD_INIT}",
        "rename gx10 to spark-01",
        "make new SSH host keys",
        "make a new machine ID",
    ]
    assert Path("/etc/hosts").read_text() == "127.0.0.1 localhost\n127.0.1.1 spark-01\n"
    assert fingerprints.host_keys() == ["ssh-ed25519 TkVX"] and "factory" not in Path("/etc/machine-id").read_text()
    assert drift.check()[0] != "fault"


def test_an_administrator_who_exists_gets_no_new_rights(fresh):
    os.makedirs("/home/ops")
    fresh.converge(apply, new_identity=False)
    assert not os.path.exists(SUDOERS) and fingerprints.host_keys() == ["ssh-ed25519 T0xE"]


def test_an_address_is_no_name(fresh):
    assert fresh.converge(apply, "192.0.2.50", key="", new_identity=False) == []


@pytest.mark.parametrize(
    ("make_it_another", "words"),
    [
        (lambda host: nfs_identity.keep_nfs_id(Run(), "spark-02.lab.test", True), "it was set up as spark-02.lab.test"),
        (lambda host: host.write("/etc/hostname", "Spark-02\n"), "it is named Spark-02"),
        (lambda host: give_address(host, "192.0.2.12"), "it has 192.0.2.12"),
        (lambda host: host.write("/etc/os-release", "ID=arch\n"), "Mountwright supports"),
    ],
)
def test_another_machine_is_left_as_it_is(fresh, make_it_another, words):
    make_it_another(fresh)
    assert words in fresh.refusal(apply)


@pytest.mark.parametrize("path", [SUDOERS, CLOUD_INIT])
def test_what_only_enrolment_writes_is_no_drift_since_site_yml_would_not_put_it_back(fresh, path):
    apply(Run())
    nfs_identity.keep_nfs_id(Run(), "spark-01", True)
    drift.settle(Run())
    fresh.write(path, Path(path).read_text() + "# ours\n")
    assert drift.check()[0] == "ok"
