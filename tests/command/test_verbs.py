import json
import os

import pytest
from ansible.parsing.vault import VaultLib, VaultSecret

import labs
from labs import ROOT, command

SPARK_LAB = ROOT / "inventories/spark-lab"
# Any attempt to connect fails at once, and reaches nothing.
NOWHERE = ["-e", "ansible_ssh_executable=/bin/false"]


def test_the_reference_lab_plans_as_the_contract_says(mountwright):
    hosts = json.loads(mountwright("plan", "-i", SPARK_LAB, "--json").stdout)["hosts"]
    assert hosts["spark-01"]["links"][0]["address"] == "192.0.2.11/24"
    assert hosts["store"]["volumes"]["pool"]["usable_bytes"] == 430_080_000_000_000
    assert len(hosts["store"]["exports"][0]["clients"]) == 8


def test_init_writes_a_sound_lab_and_overwrites_nothing(mountwright, tmp_path):
    assert mountwright("init", cwd=tmp_path).returncode == 0
    assert "10.20.1.1:/srv/pool/models" in mountwright("plan", "-i", "lab", cwd=tmp_path).stdout
    (tmp_path / "lab/hosts.yml").write_text("edited")
    assert mountwright("init", cwd=tmp_path).returncode == 2
    assert (tmp_path / "lab/hosts.yml").read_text() == "edited"


def test_check_prints_one_json_document_and_exits_2(mountwright, tmp_path):
    done = mountwright("check", "--json", "-i", labs.write(tmp_path, {"lab_networks/a/vlan": "[red]x"}))
    report = json.loads(done.stdout)
    assert (done.returncode, report["ok"]) == (2, False)
    assert [(each["path"], each["host"]) for each in report["errors"]] == [("lab_networks.a.vlan", None)]
    assert '"[red]x"' in done.stderr


@pytest.mark.parametrize(
    ("option", "words"),
    [("--limit=spark-9", "matches no"), ("--tags=mount", "Did you mean mounts?"), ("--erase=all", "name one disk")],
)
def test_a_wrong_option_stops_apply(mountwright, tmp_path, option, words):
    done = mountwright("apply", "-i", labs.write(tmp_path), option, *NOWHERE)
    assert done.returncode == 2
    assert words in done.stderr


def test_consent_in_the_inventory_is_refused_even_beside_real_consent(mountwright, tmp_path):
    folder = labs.write(tmp_path, {"store/lab_erase": labs.DISKS[0]})
    done = mountwright("apply", "-i", folder, "--erase", labs.DISKS[1], *NOWHERE)
    assert done.returncode == 2
    assert "lasts for one run" in done.stderr


@pytest.mark.slow
def test_an_unreachable_lab_is_a_fault(tmp_path):
    done = command("mountwright", "verify", "--json", "-i", labs.write(tmp_path), *NOWHERE)
    report = json.loads(done.stdout)
    assert (done.returncode, report["ok"]) == (1, False)
    assert {each["host"] for each in report["failures"]} == {"store", "spark-01", "spark-02"}


@pytest.mark.slow
def test_an_example_is_never_contacted():
    applied = command("mountwright", "apply", "-i", SPARK_LAB, *NOWHERE)
    played = command("ansible-playbook", "-i", SPARK_LAB, ROOT / "site.yml", "--limit=spark-01", *NOWHERE)
    assert (applied.returncode, played.returncode) == (2, 2)
    assert "mountwright rehearse" in applied.stderr
    assert "mountwright rehearse" in played.stdout
    assert "Check the hosts" not in played.stdout


@pytest.mark.slow
@pytest.mark.parametrize("hosts", ["", "clients: [", "other: {hosts: {web: }}"])
def test_the_plain_playbook_fails_on_an_empty_or_broken_inventory(tmp_path, hosts):
    (tmp_path / "hosts.yml").write_text(hosts)
    done = command("ansible-playbook", "-i", tmp_path, ROOT / "site.yml", *NOWHERE, cwd=tmp_path)
    assert done.returncode != 0
    assert "`mountwright " in done.stdout + done.stderr


@pytest.mark.parametrize("option", ["--disrupt=1", "--disrupt=core:1/2", "--disrupt=all", "--reboot=spark-01"])
def test_consent_for_a_switch_must_name_it(mountwright, option):
    done = mountwright("apply", "-i", SPARK_LAB, option, *NOWHERE)
    assert done.returncode == 2
    assert "consent names one switch" in done.stderr


@pytest.mark.slow
def test_dells_collection_is_needed_only_by_a_run_that_reaches_its_switch(tmp_path):
    old = tmp_path / "old/ansible_collections/dellemc/enterprise_sonic"
    old.mkdir(parents=True)
    (old / "MANIFEST.json").write_text(json.dumps({"collection_info": {"version": "3.0.0"}}))
    lab = labs.write(tmp_path / "lab", labs.SWITCHED | {"core/ansible_host": "core.lab.example"})
    hidden = os.environ | {"ANSIBLE_COLLECTIONS_SCAN_SYS_PATH": "false", "ANSIBLE_COLLECTIONS_PATH": str(tmp_path)}
    outdated = hidden | {"ANSIBLE_COLLECTIONS_PATH": str(tmp_path / "old")}
    assert "core:1/1" in command("mountwright", "plan", "-i", lab, env=hidden).stdout
    assert "it is not installed" in command("mountwright", "apply", "-i", lab, *NOWHERE, env=hidden).stderr
    assert "3.0.0 is installed" in command("mountwright", "apply", "-i", lab, *NOWHERE, env=outdated).stderr


LOSES_RDMA = {"spark-02/lab_nfs": {"nconnect": 4}, "lab_monitoring": {"scrapers": ["192.0.2.9"]}}
REACHING_HOSTS = [pytest.param(verb, marks=pytest.mark.slow) for verb in ("status", "apply")]


@pytest.mark.parametrize("verb", ["check", "plan", "export slurm", "monitoring rules", *REACHING_HOSTS])
def test_every_document_has_ok_and_the_inventorys_warnings(mountwright, tmp_path, verb):
    folder = labs.write(tmp_path / "lab", LOSES_RDMA)
    done = mountwright(*verb.split(), "--json", "-i", folder, *NOWHERE, cwd=tmp_path)
    report = json.loads(done.stdout)
    assert report["ok"] is (done.returncode == 0)
    assert {tuple(sorted(each)) for each in report["warnings"]} == {("host", "message", "name", "path")}
    assert ("lab_nfs", "spark-02") in [(each["path"], each["host"]) for each in report["warnings"]]


@pytest.mark.parametrize(
    ("words", "place"),
    [
        ("plan --no-such-option", "command line"),
        ("init other", "--inventory"),
        ("usage --csv", "--csv"),
        ("people import list.csv", "lab_people"),
        ("rehearse --remove twin-none", "--remove"),
        ("cloud-init spark-01 -o seed", "--user"),
        ("replace-disk /dev/disk/by-id/nvme-unlisted", "DISK"),
        ("grow tank --yes", "VOLUME"),
        ("grow pool", "--yes"),
        ("apply --force-start tank", "--force-start"),
        ("apply --erase all", "--erase"),
        ("apply -e lab_erase=all", "lab_erase"),
    ],
)
def test_wrong_input_gives_every_verb_the_same_document(mountwright, tmp_path, words, place):
    done = mountwright(*words.split(), "--json", "-i", labs.write(tmp_path / "lab"), cwd=tmp_path)
    report = json.loads(done.stdout)
    assert (done.returncode, report["ok"], [each["path"] for each in report["errors"]]) == (2, False, [place])


def test_usage_without_an_nfs_server_blames_no_option_that_was_not_typed(mountwright):
    done = mountwright("usage", "--json", "-i", labs.ROOT / "molecule/drills/lake")
    assert (done.returncode, [each["path"] for each in json.loads(done.stdout)["errors"]]) == (2, ["nfs_servers"])


def test_a_password_file_may_have_an_at_sign_in_its_path(mountwright, tmp_path):
    (password := tmp_path / "ada@lab.pass").write_text("secret")
    (secret := labs.write(tmp_path / "lab") / "group_vars/all/vault.yml").write_text("lab_nfs_server: {threads: 9}")
    secret.write_bytes(VaultLib().encrypt(secret.read_text(), VaultSecret(b"secret")))
    done = mountwright("plan", "--json", "-i", tmp_path / "lab", "--vault-password-file", password)
    assert json.loads(done.stdout)["hosts"]["store"]["nfs_server"]["threads"] == 9


@pytest.mark.slow
def test_the_shell_completes_verbs():
    typed = {"_MOUNTWRIGHT_COMPLETE": "complete_bash", "COMP_WORDS": "mountwright rep", "COMP_CWORD": "1"}
    assert command("mountwright", env=os.environ | typed).stdout.split() == ["replace-disk"]
