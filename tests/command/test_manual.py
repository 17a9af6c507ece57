"""The manual's examples are checked, and its commands are run where they need no host. Pick a page with -k."""

import json
import re
import shutil
from contextlib import chdir
from importlib.resources import files

import jsonschema
import pytest
import typer
import yaml

from labs import ROOT, as_a_new_process
from manual import PAGES, add_to, blocks_of, calls_in, prose_of, shows, start_lab
from mountwright.cli import app
from mountwright.inventory import InventoryOptions

HOST_FREE = ("advise", "check", "cloud-init", "export", "init", "monitoring", "people import", "plan")
COMMAND = typer.main.get_command(app)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def assert_is_a_command(words, place):
    command, rest = COMMAND, list(words)
    while hasattr(command, "commands") and rest and not rest[0].startswith("-"):
        assert rest[0] in command.commands, f"{place}: there is no verb {rest[0]}"
        command = command.commands[rest.pop(0)]
    known = {"--help", *(name for each in command.params for name in (*each.opts, *each.secondary_opts))}
    given = {word.partition("=")[0] for word in rest if re.match(r"--?[a-zA-Z]", word)}
    assert given <= known, f"{place}: {words[0]} has no such option"


def check_workflow(workflow, place):
    steps = [step for job in workflow["jobs"].values() for step in job["steps"]]
    assert all("runs-on" in job for job in workflow["jobs"].values()), place
    assert all(("run" in step) != ("uses" in step) for step in steps), place
    calls = [words for step in steps for words in calls_in(step.get("run", ""))]
    assert calls, place
    for words in calls:
        assert_is_a_command(words, place)


def check_playbook(plays, place):
    jsonschema.validate(plays, schema("playbook"))
    for name in re.findall(r"mountwright\.storage\.(\w+)", json.dumps(plays)):
        assert (ROOT / f"playbooks/{name}.yml").exists() or (ROOT / "roles" / name).exists(), place


def check_execution_environment(definition, _):
    jsonschema.validate(definition, schema("execution-environment"))


def schema(name):
    return json.loads((files("ansiblelint") / f"schemas/{name}.json").read_text())


OTHER_YAML = {
    "# .github/workflows/": check_workflow,
    "# playbooks/": check_playbook,
    "# execution-environment.yml": check_execution_environment,
}


@each_page
def test_no_yaml_goes_unchecked(page):
    assert re.findall(r"^ *(?:```|~~~|<!-- [a-z]|lab_\w+:(?: |$)).*", prose_of(page), re.M) == []
    for block in blocks_of(page):
        assert block.language not in ("", "yml"), f"{block.place}: name the language, such as yaml, sh, console or text"
        assert block.notes.keys() <= {"lab", "file", "refused", "not run"}, block.place
        if block.language != "yaml":
            assert not re.search(r"^lab_\w+:", block.text, re.M), f"{block.place}: mark this as yaml"
        elif not block.is_inventory:
            checks = [check for start, check in OTHER_YAML.items() if block.text.startswith(start)]
            assert checks, f"{block.place}: begin it with its file's name, such as `# group_vars/all/lab.yml`"
            checks[0](yaml.safe_load(block.text), block.place)


@each_page
def test_commands_and_their_options_exist(page):
    for block in blocks_of(page):
        scripts = {"sh": [block.text], "console": [command for command, _ in block.session()]}.get(block.language, [])
        for words in calls_in("\n".join(scripts)):
            assert_is_a_command(words, block.place)


class Reader:
    """Follows a page from top to bottom, in a folder that has the inventory `lab` and the project's `inventories`."""

    def __init__(self, folder, mountwright):
        self.folder, self.mountwright = folder, mountwright
        self.lab, self.before_refusal = folder / "lab", folder / "sound"
        (folder / "inventories").symlink_to(ROOT / "inventories")

    def follow(self, page):
        blocks = list(blocks_of(page))
        first = next((dict(block.files()) for block in blocks if block.is_inventory), {})
        start_lab(self.lab, "new" if "hosts.yml" in first else "demo")
        for block in blocks:
            if self.before_refusal.exists() and (block.is_inventory or "lab" in block.notes):
                shutil.rmtree(self.lab)
                self.before_refusal.rename(self.lab)
            if "lab" in block.notes:
                start_lab(self.lab, block.notes["lab"])
            if "file" in block.notes:
                (path := self.folder / block.notes["file"]).parent.mkdir(parents=True, exist_ok=True)
                path.write_text(block.text)
            if block.is_inventory:
                self.edit_and_check(block)
            if block.language == "console" and "not run" not in block.notes:
                self.run_and_compare(block)

    def edit_and_check(self, block):
        if "refused" in block.notes:
            shutil.copytree(self.lab, self.before_refusal)
        for name, fragment in block.files():
            add_to(self.lab / name, fragment)
        # A page may name a roster before it shows how one is made.
        with as_a_new_process(), chdir(self.folder):
            problems = InventoryOptions([self.lab.name]).plan(roster_may_be_new=True).problems
        errors = [f"{each.path}: {each.message}" for each in problems.errors]
        assert bool(errors) == ("refused" in block.notes), "\n".join([block.place, *errors])

    def run_and_compare(self, block):
        for command, sample in block.session():
            for words in (words for words in calls_in(command) if " ".join(words).startswith(HOST_FREE)):
                done = self.mountwright(*words, cwd=self.folder)
                either_order = (done.stderr + done.stdout, done.stdout + done.stderr)
                is_shown = any(shows(sample, printed) for printed in either_order)
                assert is_shown, f"{block.place}: `{command}` prints\n{either_order[0]}"


@each_page
def test_inventories_pass_the_check_and_output_is_as_shown(page, mountwright, tmp_path):
    Reader(tmp_path, mountwright).follow(page)


@pytest.mark.parametrize(
    ("language", "text", "complaint"),
    [
        ("yaml", "# group_vars/all/new.yml\nlab_audit: {log_sise: 1 GiB}", "log_sise"),
        ("yaml", "# host_vars/store.yml\nlab_volumes: {pool: {raid: 1, raid: 5}}", "duplicate"),
        ("console", "$ mountwright check -i lab\nThe inventory is sound. Hosts: 9 ...", "Hosts: 3"),
    ],
)
def test_a_wrong_example_after_a_sound_one_is_found(language, text, complaint, mountwright, tmp_path):
    sound = "```yaml\n# group_vars/all/lab.yml\nlab_shares: {models: {quota: 1 TB}}\n```"
    (page := tmp_path / "page.md").write_text(f"{sound}\n```{language}\n{text}\n```\n")
    with pytest.raises(AssertionError, match=rf"(?s)page.md:5.*{complaint}"):
        Reader(tmp_path, mountwright).follow(page)


@pytest.mark.parametrize(
    ("sample", "is_shown"),
    [("a  b\nc", True), ("a\n...", True), ("... c", True), ("a b", False), ("a ... d", False), ("", False)],
)
def test_a_sample_may_leave_out_only_what_it_marks(sample, is_shown):
    assert shows(sample, " a b\n ───\n c\n") == is_shown
