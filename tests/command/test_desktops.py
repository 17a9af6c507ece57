import json
import socket
import subprocess

import jsonschema
import pytest
import yaml

import labs
from ansible_collections.mountwright.storage.plugins.plugin_utils.enrolment import known_hosts
from labs import ROOT, command
from mountwright.commands.cloud_init import user_data
from mountwright.twin.access import make_key

NOWHERE = ["-e", "ansible_ssh_executable=/bin/false"]


@pytest.fixture
def silent_port():
    """On loopback. Its queue is full, so a connection gets no answer, as from a desktop that is off."""
    with socket.create_server(("127.0.0.1", 0), backlog=0) as server, socket.create_connection(server.getsockname()):
        yield server.getsockname()[1]


@pytest.mark.slow
def test_desktops_that_are_off_are_listed_and_an_unreachable_server_is_a_fault(tmp_path, silent_port):
    off = {"ansible_host": "127.0.0.1", "ansible_port": silent_port}
    changes = {f"{host}/{key}": value for host in ("spark-01", "spark-02") for key, value in off.items()}
    lab = labs.write(tmp_path, changes | {"store/ansible_ssh_executable": "/bin/false"})
    status = command("mountwright", "status", "-i", lab, "--json")
    states = {name: host["state"] for name, host in json.loads(status.stdout)["hosts"].items()}
    assert (status.returncode, states) == (1, {"spark-01": "off", "spark-02": "off", "store": "unreachable"})

    alone = command("mountwright", "apply", "-i", lab, "--limit=clients")
    assert alone.returncode == 1
    assert "No host of this run answers" in alone.stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["rejoin", "spark-1"], "Did you mean spark-01?"),
        (["rejoin", "store"], "no such client"),
        (["rejoin", "spark-01", "--address=spark-02"], "the address of spark-02"),
        (["rejoin", "clients", "sprak-02"], "Did you mean spark-02?"),
        (["rejoin", "nfs_servers"], "no such client"),
        (["rejoin", "clients", "--address=192.0.2.99"], "an address each"),
        (["rejoin", "clients", "--address=spark-01=desk", "--address=spark-02=desk"], "the address of spark-02"),
        (["rejoin", "spark-01", "--host-key=spark-02=SHA256:x"], "not in the run"),
        (["reboot", "clients", "stor"], "Did you mean store?"),
        (["reboot", "clients[9]"], "no such server or client"),
        (["reboot", ""], "no such server or client"),
        (["reboot", "!store"], "leaves no host"),
        (["reboot", "spark-01", "--end-jobs=spark-02"], "no such host in this run"),
        (["retire", "spark-01"], "lab_state: retired"),
    ],
)
def test_a_wrong_desktop_is_refused(mountwright, tmp_path, arguments, words):
    done = mountwright(*arguments, "-i", labs.write(tmp_path), *NOWHERE)
    assert (done.returncode, words in done.stderr) == (2, True)


@pytest.mark.slow
def test_the_rejoin_playbook_takes_only_desktops(tmp_path):
    done = command("ansible-playbook", "-i", labs.write(tmp_path), ROOT / "playbooks/rejoin.yml", *NOWHERE)
    assert "only clients" in " ".join(done.stdout.split())


@pytest.mark.parametrize("hashed", [False, True])
def test_only_one_hosts_entry_is_replaced(tmp_path, hashed):
    old, new = (" ".join(make_key(tmp_path / name).split()[:2]) for name in ("old", "new"))
    path = tmp_path / "known_hosts"
    path.write_text(f"spark-01,spark-02 {old}\nspark-010 {old}\nspark-01 {old}\n")
    if hashed:
        subprocess.run(["ssh-keygen", "-q", "-H", "-f", path], check=True, capture_output=True)
    known_hosts.replace_entry(path, "spark-01", [new], hashed)

    def keys_of(name):
        found = subprocess.run(
            ["ssh-keygen", "-F", name, "-f", path], capture_output=True, text=True, check=True
        ).stdout
        return [line.partition(" ")[2].strip() for line in found.splitlines() if line[0] != "#"]

    assert list(map(keys_of, ("spark-01", "spark-02", "spark-010"))) == [[new], [old], [old]]


@pytest.mark.package
def test_cloud_inits_own_schema_accepts_our_data(mountwright, tmp_path):
    fetch = "apt-get download cloud-init && dpkg-deb --extract cloud-init_*.deb ."
    subprocess.run(fetch, shell=True, cwd=tmp_path, check=True, timeout=300)
    schema = json.loads(next(tmp_path.rglob("schema-cloud-config-v1.json")).read_text())
    key = make_key(tmp_path / "key").strip()
    lab = labs.write(tmp_path / "lab", {"spark-01/ansible_user": "labadmin"})
    mountwright("cloud-init", "spark-01", "-i", lab, "-o", tmp_path / "seed", f"--admin-key={tmp_path}/key.pub")
    data = yaml.safe_load((tmp_path / "seed/user-data").read_text())
    validator = jsonschema.Draft4Validator(schema)
    validator.validate(data)
    assert (data["hostname"], data["users"][0]["ssh_authorized_keys"]) == ("spark-01", [key])
    assert not validator.is_valid(data | {"ssh_deletekeys": "sometimes"})


def test_ubuntus_installer_gets_the_same_data_and_asks_which_disk_to_erase(mountwright, tmp_path):
    make_key(tmp_path / "key")
    lab = labs.write(tmp_path / "lab", {"spark-01/ansible_user": "labadmin"})
    mountwright("cloud-init", "spark-01", "-i", lab, "-o", lab / "seed", f"--admin-key={tmp_path}/key.pub")
    plain, installer = (yaml.safe_load((lab / "seed" / name).read_text()) for name in ("user-data", "autoinstall.yaml"))
    assert (installer["autoinstall"]["user-data"], plain["ssh_pwauth"]) == (plain, False)
    assert installer["autoinstall"]["interactive-sections"] == ["storage"]
    assert mountwright("check", "-i", lab).returncode == 0


def test_a_directorys_people_can_use_their_password_and_an_address_is_no_host_name():
    data = user_data("192.0.2.50", "labadmin", "ssh-ed25519 AAAA", has_directory=True)
    assert (data["ssh_pwauth"], data["users"][0]["lock_passwd"], "hostname" in data) == (True, True, False)
