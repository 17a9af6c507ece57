"""Write what follows from another file, so that nothing is written twice. A unit test fails while any of it is stale.

| From | To |
|---|---|
| A module's DOCUMENTATION | Its argument spec |
| A role's argument spec and example | Its defaults, `meta/main.yml` and README |
| The modules that run on hosts | Their routing in `meta/runtime.yml` |
| pyproject.toml and the version | The collection's Python requirements, and the version in galaxy.yml |
"""

import ast
import json
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from mountwright.labdata import __version__

ROOT = Path(__file__).resolve().parent.parent
COLLECTION = ROOT / "collections/ansible_collections/mountwright/storage"
FOR_THE_ACTION = "Taken by its action."
"""Starts the description of an option that never reaches the host."""

_BY = "by scripts/generate.py"
_SPEC_KEYS = ("type", "elements", "choices", "required", "default", "no_log")
_BY_HAND = "# Written by hand from here on.\n"
# What the command needs and the collection does not. An execution environment brings its own ansible-core.
_NOT_FOR_THE_COLLECTION = ("ansible-core", "ansible-runner", "rich", "tqdm", "typer")
_ROLE_META = """---
# Generated from argument_specs.yml {by}.
galaxy_info:
  author: Mountwright contributors
  description: {description}
  license: GPL-3.0-or-later
  min_ansible_version: "{ansible}"
  standalone: false
dependencies: []
"""

Options = dict[str, dict[str, Any]]


def documentation(plugin: Path) -> dict[str, Any]:
    for node in ast.parse(plugin.read_text()).body:
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "DOCUMENTATION":
            return dict(yaml.safe_load(ast.literal_eval(node.value)))
    raise ValueError(f"{plugin} has no DOCUMENTATION")


def argument_spec(module: Path) -> Options:
    return {
        name: {key: option[key] for key in _SPEC_KEYS if key in option}
        for name, option in documentation(module)["options"].items()
        if not option["description"].startswith(FOR_THE_ACTION)
    }


def _as_python(name: str, option: dict[str, Any]) -> str:
    """As ruff would format it."""
    text = f"    {name!r}: {option!r},\n"
    if len(text.rstrip()) > 120:
        entries = "".join(f"        {key!r}: {value!r},\n" for key, value in option.items())
        text = f"    {name!r}: {{\n{entries}    }},\n"
    return text.replace("'", '"')


def _module(path: Path) -> str:
    lines = "".join(_as_python(name, option) for name, option in argument_spec(path).items())
    block = f"# Generated from DOCUMENTATION {_BY}.\nOPTIONS = {{\n{lines}}}\n"
    return re.sub(r"(?ms)^(# Generated [^\n]*\n)?OPTIONS = \{(\}|.*?^\})\n", lambda _: block, path.read_text())


def _defaults(path: Path, options: Options) -> str:
    """A default that is a template stays out of the spec, where ansible-doc would show it raw."""
    defaults = {name: option["default"] for name, option in options.items() if "default" in option}
    generated = yaml.safe_dump(defaults, sort_keys=False) if defaults else ""
    _, marker, by_hand = (path.read_text() if path.exists() else "").partition(_BY_HAND)
    text = f"---\n# Generated from meta/argument_specs.yml {_BY}.\n{generated}"
    return f"{text}\n{marker}{by_hand}" if by_hand else text


def _as_markdown(text: str) -> str:
    return re.sub(r"\b[CMO]\(([^)]*)\)", r"`\1`", " ".join(text.split())).replace("|", r"\|")


def _rows(options: Options, prefix: str = "") -> Iterator[str]:
    for name, option in options.items():
        kind = f"list of {option['elements']}" if "elements" in option else option["type"]
        if "choices" in option:
            kind = ", ".join(f"`{choice}`" for choice in option["choices"])
        default = "required" if option.get("required") else ""
        if "default" in option:
            default = f"`{json.dumps(option['default'])}`"
        yield f"| `{prefix}{name}` | {kind} | {default} | {_as_markdown(option['description'])} |"
        inside = "[]." if option["type"] == "list" else "."
        yield from _rows(option.get("options", {}), f"{prefix}{name}{inside}")


def _readme(role: str, spec: dict[str, Any]) -> str:
    example = (ROOT / f"examples/{role}.yml").read_text().removeprefix("---\n")
    parts = [
        f"# mountwright.storage.{role}",
        f"<!-- Generated from meta/argument_specs.yml and examples/{role}.yml {_BY}. -->",
        _as_markdown(f"{spec['short_description']}. {spec.get('description', '')}"),
        "## Arguments",
        "\n".join(["| Name | Type | Default | Meaning |", "|---|---|---|---|", *_rows(spec["options"])]),
        "## Example",
        f"```yaml\n{example}```\n",
    ]
    return "\n\n".join(parts)


def _role(folder: Path) -> Iterator[tuple[Path, str]]:
    spec = yaml.safe_load((folder / "meta/argument_specs.yml").read_text())["argument_specs"]["main"]
    oldest = yaml.safe_load((COLLECTION / "meta/runtime.yml").read_text())["requires_ansible"].removeprefix(">=")
    meta = _ROLE_META.format(by=_BY, description=json.dumps(spec["short_description"]), ansible=oldest)
    yield folder / "meta/main.yml", meta
    yield folder / "README.md", _readme(folder.name, spec)
    if any(not option.get("required") for option in spec["options"].values()):
        yield folder / "defaults/main.yml", _defaults(folder / "defaults/main.yml", spec["options"])


def _runtime() -> str:
    """A module with no action of its own gets the one that tells it who is running."""
    plugins, start = COLLECTION / "plugins", f"# Generated from the list of modules {_BY}.\n"
    names = sorted(path.stem for path in plugins.glob("modules/*.py") if not (plugins / "action" / path.name).exists())
    routes = "".join(f"    {name}: {{action_plugin: mountwright.storage.on_host}}\n" for name in names)
    by_hand = (COLLECTION / "meta/runtime.yml").read_text().partition(start)[0]
    return f"{by_hand}{start}plugin_routing:\n  modules:\n{routes}"


def _collection() -> Iterator[tuple[Path, str]]:
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    needed = [each for each in dependencies if re.split("[<>=]", each)[0] not in _NOT_FOR_THE_COLLECTION]
    yield COLLECTION / "meta/requirements.txt", "\n".join([f"# Generated from pyproject.toml {_BY}.", *needed, ""])
    yield COLLECTION / "meta/runtime.yml", _runtime()
    galaxy = COLLECTION / "galaxy.yml"
    yield galaxy, re.sub(r"(?m)^version: \S+", f"version: {__version__}", galaxy.read_text())


def files() -> Iterator[tuple[Path, str]]:
    """Each with the text that it should have."""
    for module in sorted(COLLECTION.glob("plugins/modules/*.py")):
        if "\nOPTIONS = " in module.read_text():
            yield module, _module(module)
    for role in sorted(ROOT.glob("roles/*")):
        yield from _role(role)
    yield from _collection()


def stale() -> dict[Path, str]:
    return {path: text for path, text in files() if not path.exists() or path.read_text() != text}


if __name__ == "__main__":
    for path, text in stale().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        print(path.relative_to(ROOT))
