import json
import re

import pytest

from labs import ROOT, command
from manual import PAGES, anchors_of, prose_of
from mountwright.reference import render


def test_the_inventory_reference_is_current():
    assert (ROOT / "docs/inventory.md").read_text() == render() + "\n"


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    links = re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", prose_of(page))
    targets = [(page.parent / file if file else page, anchor) for file, anchor in links]
    assert [path.name for path, _ in targets if not path.exists()] == []
    assert [f"{path.name}#{anchor}" for path, anchor in targets if anchor and anchor not in anchors_of(path)] == []


def test_every_page_can_be_reached_from_the_readme():
    reached = [ROOT / "README.md"]
    for page in reached:
        linked = {(page.parent / name).resolve() for name in re.findall(r"\]\(([^)#:]+\.md)", prose_of(page))}
        reached += [each for each in PAGES if each.resolve() in linked and each not in reached]
    assert set(reached) == set(PAGES)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "pattern"),
    [
        ("module", "plugins/modules/*.py"),
        ("lookup", "plugins/lookup/*.py"),
        ("become", "plugins/become/*.py"),
        ("filter", "plugins/filter/*.yml"),
        ("role", "roles/*"),
    ],
)
def test_ansible_doc_shows_everything(kind, pattern):
    found = (ROOT / "collections/ansible_collections/mountwright/storage").glob(pattern)
    names = sorted(f"mountwright.storage.{path.stem}" for path in found if not path.stem.startswith("_"))
    done = command("ansible-doc", "--type", kind, "--json", *names, cwd=ROOT)
    complaints = [line for line in done.stderr.splitlines() if line[:1] == "["]
    assert (done.returncode, complaints, sorted(json.loads(done.stdout))) == (0, [], names)
    assert command("ansible-doc", "--type", kind, *names, cwd=ROOT).stdout.count("\n> ") == len(names) - 1


def test_every_action_is_documented_as_a_module():
    plugins = ROOT / "collections/ansible_collections/mountwright/storage/plugins"
    assert [path.name for path in plugins.glob("action/*.py") if not (plugins / "modules" / path.name).exists()] == []


def test_every_role_has_an_example_but_the_one_that_needs_the_command():
    roles = {path.name for path in ROOT.glob("roles/*")}
    assert roles == {path.stem for path in ROOT.glob("examples/*.yml")}
