"""The manual's pages as code blocks, and the inventory that a page's examples build up.

A `yaml` block begins with its file's name, as `# host_vars/store.yml`, and may go on with other files. Each block is
merged into the folder `lab`, key by key, and must then pass the check. A page starts from inventories/demo, or from
nothing if its first block has `# hosts.yml`. In a `console` block, each command that needs no host is run and compared
with the lines below it, in which `...` marks a cut. A comment on the line above a block changes this:

    <!-- lab: spark-lab -->    Start afresh from that folder of inventories/, or from nothing with `new`.
    <!-- file: class.csv -->   Save the block as that file.
    <!-- refused -->           The YAML must fail the check, and is undone at the next.
    <!-- not run: REASON -->   Do not run these commands.
"""

import re
import shlex
import shutil
import textwrap
from dataclasses import dataclass

import yaml

from labs import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
INVENTORY_FILE = r"hosts\.yml|(?:group|host)_vars/[\w./-]+\.yml"
_BLOCK = re.compile(r"(?P<notes>(?:^ *<!-- .* -->\n+)*)^ *```(?P<language>\w*)\n(?P<text>(?:.*\n)*?) *```$", re.M)


@dataclass
class Block:
    place: str
    language: str
    text: str
    notes: dict
    """From the comments above it, such as `<!-- lab: spark-lab -->`."""

    @property
    def is_inventory(self):
        return self.language == "yaml" and bool(re.match(rf"# ({INVENTORY_FILE})\b", self.text))

    def files(self):
        _, *parts = re.split(rf"^# ({INVENTORY_FILE})\b.*\n", self.text, flags=re.M)
        return list(zip(parts[::2], parts[1::2], strict=True))

    def session(self):
        """Each command of a console block, with the output that is shown for it."""
        _, *parts = re.split(r"^\$ ((?:.*\\\n)*.*)\n", self.text, flags=re.M)
        return list(zip(parts[::2], parts[1::2], strict=True))


def blocks_of(page):
    text = page.read_text()
    for found in _BLOCK.finditer(text):
        line = text.count("\n", 0, found.start("language")) + 1
        notes = dict(re.findall(r"<!-- ([a-z ]+?)(?:: (.*))? -->", found["notes"]))
        yield Block(f"{page.name}:{line}", found["language"], textwrap.dedent(found["text"]), notes)


def prose_of(page):
    return _BLOCK.sub("", page.read_text())


def anchors_of(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def calls_in(script):
    """The arguments of each `mountwright` command in some lines of shell."""
    for line in re.findall(r"(?:^|&& |\| )\s*mountwright (.*)", script.replace("\\\n", " "), re.M):
        yield shlex.split(re.split(r" (?:\||&&|2?>)", line)[0], comments=True)


def shows(sample, printed):
    """Whether the sample is that output. Spacing and the rules of tables do not count, and `...` marks a cut."""
    pieces = [" ".join(piece.replace("─", " ").split()) for piece in sample.split("...")]
    return bool(re.fullmatch(".*".join(map(re.escape, pieces)), " ".join(printed.replace("─", " ").split())))


def start_lab(folder, name):
    shutil.rmtree(folder, ignore_errors=True)
    if name != "new":
        shutil.copytree(ROOT / "inventories" / name, folder)


def add_to(path, fragment):
    """Edit the file as a reader would. Nodes are merged, not values, so the check sees the page's own spellings."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists():
        fragment = yaml.serialize(_merged(yaml.compose(path.read_text()), yaml.compose(fragment)))
    path.write_text(fragment)


def _merged(old, new):
    if isinstance(old, yaml.MappingNode) and isinstance(new, yaml.MappingNode):
        earlier, given = {key.value: value for key, value in old.value}, {key.value for key, _ in new.value}
        kept = [(key, value) for key, value in old.value if key.value not in given]
        entries = kept + [(key, _merged(earlier.get(key.value), value)) for key, value in new.value]
        places = {name: place for place, name in enumerate(earlier)}
        new.value = sorted(entries, key=lambda entry: places.get(entry[0].value, len(places)))
    return new
