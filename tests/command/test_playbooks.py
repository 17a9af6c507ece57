"""The playbooks' parts, as files."""

import re
import subprocess

import pytest
import yaml

from labs import ROOT
from mountwright.commands.run import TAGS

PLAYBOOKS = ROOT / "playbooks"


def files_of(playbook):
    """It, and all that it imports."""
    yield playbook
    for entry in yaml.safe_load(playbook.read_text()):
        if imported := entry.get("ansible.builtin.import_playbook"):
            yield from files_of(playbook.parent / imported)


def test_site_is_a_table_of_contents_and_every_part_is_in_use():
    assert all("hosts" not in entry for entry in yaml.safe_load((PLAYBOOKS / "site.yml").read_text()))
    used = {path for name in ("site", "retire", "move_share") for path in files_of(PLAYBOOKS / f"{name}.yml")}
    assert set(PLAYBOOKS.glob("parts/*.yml")) - used == set()


def test_apply_takes_exactly_the_tags_that_site_has():
    text = "".join(path.read_text() for path in files_of(PLAYBOOKS / "site.yml"))
    tags = {tag for listed in re.findall(r"tags: \[(.*)\]", text) for tag in listed.split(", ")}
    assert tags - {"always"} == set(TAGS)


@pytest.mark.slow
@pytest.mark.parametrize("refuses", [True, False])
def test_a_refusal_ends_the_run_though_a_server_had_failed_before(tmp_path, refuses):
    (tmp_path / "hosts").write_text("[ceph_servers]\nup\ndown\n[mountwright_on]\ndesktop\nup\ndown\n")
    refusal = {"fail": {}, "when": refuses, "register": "ceph_server_decision", "any_errors_fatal": True}
    plays = [
        {"hosts": "all", "gather_facts": False, "tasks": [{"fail": {}, "when": "inventory_hostname == 'down'"}]},
        {"hosts": "ceph_servers", "gather_facts": False, "tasks": [refusal]},
        {"import_playbook": str(PLAYBOOKS / "parts/refusals.yml")},
        {"hosts": "desktop", "gather_facts": False, "tasks": [{"debug": {"msg": "It went on."}}]},
    ]
    (tmp_path / "run.yml").write_text(yaml.safe_dump(plays))
    command = ["ansible-playbook", "--inventory=hosts", "--connection=local", "run.yml"]
    said = subprocess.run(command, cwd=tmp_path, input="", capture_output=True, text=True, timeout=120, check=False)
    assert ("The run ends here" in said.stdout, "It went on." in said.stdout) == (refuses, not refuses), said
