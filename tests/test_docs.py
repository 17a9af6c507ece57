import re

import pytest
import yaml

from labs import FABRIC, ROOT, lab, planned
from mountwright.reference import render

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_inventory_reference_is_current():
    assert (ROOT / "docs/inventory.md").read_text() == render() + "\n"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_examples_are_sound(page):
    text = page.read_text()
    assert [link for link in re.findall(r"\]\(([^)#:]+)[)#]", text) if not (page.parent / link).exists()] == []
    for place, example in re.findall(r"```yaml\n# (?:group|host)_vars/([\w-]+).*\n([^`]*)```", text):
        prefix = "" if place == "all" else f"{place}/"
        changes = {prefix + key: value for key, value in yaml.safe_load(example).items()}
        assert planned(lab(FABRIC | changes))[2].errors == []
