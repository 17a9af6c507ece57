"""An inventory as AWX hands it over: a script in a folder of its own, with the project as the current folder."""

import json

import pytest
from ansible.errors import AnsibleError

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.plugin_utils.core import lab_folder
from ansible_collections.mountwright.storage.plugins.plugin_utils.secrets.kept_secrets import KeptSecrets
from ansible_collections.mountwright.storage.plugins.plugin_utils.switches.enterprise import pins
from labs import lab, said
from mountwright.inventory import InventoryOptions
from rendering import Role

FOLDERS = [
    ("minio_server", "folder", ""),
    ("minio_contents", "folder", ""),
    ("beegfs_server", "folder", ""),
    ("beegfs_client", "folder", ""),
    ("sonic_switch", "pin_folder", "/.mountwright"),
    ("sonic_switch", "backup_folder", "/.switch-backups"),
]


@pytest.fixture
def job(tmp_path, monkeypatch):
    (tmp_path / "inventory").mkdir()
    (tmp_path / "project/lab/files").mkdir(parents=True)
    (tmp_path / "project/lab/files/people.csv").write_text("user,uid,name\nalice,20001,Alice\n")
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setenv("AWX_PRIVATE_DATA_DIR", "/tmp/awx_1")
    monkeypatch.setattr(lab_folder, "_AWX_JOB", tmp_path)
    return tmp_path


def planned(job, source="inventory/hosts", **variables):
    values = lab({"lab_people": {"roster": "files/people.csv"}})
    data = {group: {"hosts": hosts} for group, hosts in values["groups"].items()}
    hostvars = {
        host: values[host] | {"remote_tower_enabled": "true"} for each in data.values() for host in each["hosts"]
    }
    data["all"] = {"vars": {key: value for key, value in values.items() if key.startswith("lab_")} | variables}
    script = job / "inventory/hosts"
    script.write_text(f"#!/bin/sh\ncat <<'END'\n{json.dumps(data | {'_meta': {'hostvars': hostvars}})}\nEND\n")
    script.chmod(0o700)
    return InventoryOptions([str(job / source)]).plan()


@pytest.mark.parametrize("source", ["inventory/hosts", "inventory"])
@pytest.mark.parametrize("named", ["lab", " ./lab/ ", "{{ 'l' ~ 'ab' }}"])
def test_the_roster_is_found_in_the_project(job, source, named):
    found = planned(job, source, lab_folder=named)
    assert found.problems.errors == []
    assert "lab_folder" not in said(found.problems.warnings)
    assert [person["user"] for person in found.plan["people"]] == ["alice"]


def test_a_roster_that_is_not_found_names_the_variable(job):
    assert "set `lab_folder`" in said(planned(job).problems.errors)


@pytest.mark.parametrize("named", ["labs", "lab/files/people.csv", ["lab"], 7])
def test_a_folder_that_is_not_there_is_refused(job, named):
    assert "there is no such folder" in said(planned(job, lab_folder=named).problems.errors)


@pytest.mark.parametrize(("name", "argument", "inside"), FOLDERS)
def test_roles_keep_their_secrets_there_or_else_beside_the_inventory(job, name, argument, inside):
    role, template = Role(name, "store"), f"{{{{ {name}_{argument} }}}}"
    assert role.value(template, inventory_dir="/inventory") == f"/inventory{inside}"
    assert role.value(template, inventory_dir="/inventory", lab_folder="lab") == f"{job}/project/lab{inside}"
    with pytest.raises(AnsibleError, match="no such folder"):
        role.value(template, inventory_dir="/inventory", lab_folder="labs")


def test_a_job_uses_a_committed_secret_and_makes_none_that_would_be_lost(job, tmp_path_factory):
    def ensure(folder):
        kept = KeptSecrets(folder, [])
        kept.make_once(Run(), "a secret", lambda: not kept.read("a.key"), lambda: kept.write_secret("a.key", "new"))
        return kept.read("a.key")

    with pytest.raises(Fault, match="this job would throw a new one away"):
        ensure(job / "project/lab")
    assert not (job / "project/lab/.mountwright").exists()
    KeptSecrets(job / "project/lab", []).write_secret("a.key", "committed")
    assert ensure(job / "project/lab") == "committed"
    assert ensure(tmp_path_factory.mktemp("lasting")) == "new"


@pytest.mark.parametrize("variable", ["GITHUB_WORKSPACE", "CI_PROJECT_DIR"])
def test_the_checkout_of_a_ci_job_gets_no_new_secret_either(variable, tmp_path, monkeypatch):
    monkeypatch.setenv(variable, str(tmp_path / "checkout"))
    made = []
    with pytest.raises(Fault, match="this job would throw a new one away"):
        KeptSecrets(tmp_path / "checkout/lab", []).make_once(Run(), "a CA", lambda: True, lambda: made.append("lost"))
    KeptSecrets(tmp_path / "lasting", []).make_once(Run(), "a CA", lambda: True, lambda: made.append("kept"))
    assert made == ["kept"]


def test_a_job_trusts_only_a_switch_whose_fingerprint_is_committed_or_named(job):
    folder, shown = job / "project/lab/.mountwright", ":".join(["AB"] * 32)
    with pytest.raises(Fault, match=f"would trust any machine.*--certificate core:{shown}"):
        pins.accept(Run(), folder, "core", shown, [])
    assert not folder.exists()
    pins.accept(Run(), folder, "core", shown, [shown])
    pins.accept(committed := Run(), folder, "core", shown, [])
    assert committed == Run()
