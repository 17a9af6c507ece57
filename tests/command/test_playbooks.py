"""The playbooks' parts, as files."""

import re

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
