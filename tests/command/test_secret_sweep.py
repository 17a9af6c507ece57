"""The verbs that contact no host, on a lab that has every secret. The scenarios sweep the others."""

import csv
import json

import pytest
import typer
import yaml
from ansible.parsing.vault import VaultLib, VaultSecret

import labs
import sweep
from ansible_collections.mountwright.storage.plugins.plugin_utils.planner.groups import SECRET_VARIABLES
from leaks import MARK
from mountwright.cli import app
from mountwright.inventory import InventoryOptions
from mountwright.twin.shrink import shrink

VAULT_PASSWORD = f"{MARK}-vault"
ADMIN_KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f admin\n"
LAB = labs.lake((1, 1)) | {
    "groups/archive_servers": ["shelf-9"],
    "shelf-9": {"lab_links": [{"interface": "eth1", "network": "a"}], "lab_drives": ["/dev/disk/by-id/ata-A"]},
    "lab_archive": {"network": "a", "writers": ["spark-01"]},
    "lab_minio/buckets": ["data"],
    "lab_minio/users": {"trainer": {"write": ["data"]}},
    "store/lab_volumes/pool/encryption": {"tang": ["spark-01"]},
    "lab_backup": {"repository": "rest:https://backup.test", "login": "lab"},
    "lab_people": {"roster": "group_vars/all/people.csv"},
    "lab_monitoring": "{{ vault_monitoring }}",
}


@pytest.fixture
def vault(tmp_path):
    """The file of its password. The lab is in `work/lab`, where no secret is in clear."""
    (work := tmp_path / "work").mkdir()
    variables = labs.write(work / "lab", LAB) / "group_vars/all"
    text = yaml.safe_dump(sweep.planted() | {"vault_monitoring": sweep.MONITORING})
    (variables / "vault.yml").write_bytes(VaultLib().encrypt(text, VaultSecret(VAULT_PASSWORD.encode())))
    (variables / "people.csv").write_text("user,uid\nalice,20001\nbob,20002\n")
    (work / "class.csv").write_text("user\nalice\nbob\ncarol\n")
    (work / "admin.pub").write_text(ADMIN_KEY)
    (tmp_path / "password").write_text(VAULT_PASSWORD)
    return tmp_path / "password"


def test_each_secret_is_planted():
    assert set(SECRET_VARIABLES) <= sweep.planted().keys(), "Add it to tests/sweep.py."


def verbs_of(group, start=""):
    for name, command in group.commands.items():
        yield from verbs_of(command, f"{name} ") if hasattr(command, "commands") else [start + name]


def test_a_scenario_seeks_each_secret_while_it_is_in_use():
    assert {name for names in sweep.IN_USE.values() for name in names} == set(SECRET_VARIABLES)
    for path in sweep.IN_USE:
        assert ".leaks(" in (labs.ROOT / "molecule" / path).read_text()


def test_each_verb_is_swept():
    # `rehearse` is swept below.
    commands = [*sweep.WITHOUT_HOSTS, *sweep.IN_CONTAINERS, *sweep.IN_MACHINES, *sweep.ELSEWHERE, "rehearse"]
    verbs = verbs_of(typer.main.get_command(app))
    left_out = [verb for verb in verbs if not any(f"{each} ".startswith(f"{verb} ") for each in commands)]
    assert sorted(left_out) == sweep.WITHOUT_SECRETS, "Add it to tests/sweep.py."
    for verb, path in sweep.ELSEWHERE.items():
        assert f'Watched("mountwright", "{verb}"' in (labs.ROOT / "molecule" / path).read_text()


@pytest.mark.parametrize("command", [*sweep.IN_CONTAINERS, *sweep.IN_MACHINES])
def test_the_commands_of_scenarios_are_well_formed(mountwright, tmp_path, command):
    """They get as far as the inventory, so a renamed option does not wait for a twin to be found."""
    done = mountwright(*command.split(), "--json", "-i", tmp_path / "absent")
    assert [each["path"] for each in json.loads(done.stdout)["errors"]][:1] == ["inventory"], done


@pytest.mark.parametrize("form", ["", "--json"])
@pytest.mark.parametrize("command", sweep.WITHOUT_HOSTS)
def test_no_secret_is_printed_or_written(mountwright, vault, command, form):
    work = vault.with_name("work")
    done = mountwright(*f"{command} {form}".split(), "-i", "lab", f"--vault-password-file={vault}", cwd=work)
    assert done.returncode == 0, done
    mailings = list(work.glob("mountwright-passwords/*.csv"))
    first = [row["password"] for path in mailings for row in csv.DictReader(path.read_text("utf-8-sig").splitlines())]
    assert bool(first) == command.startswith("people passwords")
    assert [path for path in mailings if path.stat().st_mode & 0o077] == []
    written = {path: path.read_text() for path in work.rglob("*") if path.is_file() and path not in mailings}
    places = written | {"output": done.stdout + done.stderr}
    assert [place for place, text in places.items() if any(secret in text for secret in (MARK, *first))] == []


@pytest.mark.parametrize("machines", [False, True])
def test_a_rehearsal_takes_no_secret_into_its_twin(vault, machines):
    planned = InventoryOptions([str(vault.with_name("work") / "lab")], vault_ids=[str(vault)]).plan()
    assert MARK in str(planned.lab.monitoring.notify)
    assert MARK not in shrink(planned.lab, planned.plan, machines, ["debian-13"]).model_dump_json()
