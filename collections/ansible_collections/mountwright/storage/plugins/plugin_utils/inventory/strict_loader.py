"""Ansible's reader of YAML and JSON files, made strict."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import yaml
from ansible.errors import AnsibleError
from ansible.parsing.dataloader import DataLoader
from ansible.parsing.vault import is_encrypted
from ansible.parsing.yaml.loader import AnsibleLoader

from ..core.problems import Problems

DROPPED_FIX = "Ansible would drop part of the file; correct or remove the key."
_UNQUOTED_TAG = "a value that starts with ! needs quotes, unless it is !vault or !unsafe"
_TEXT = "tag:yaml.org,2002:str"
_MERGE = "tag:yaml.org,2002:merge"
_MISREAD = {
    "tag:yaml.org,2002:int": re.compile(r"[-+]?0[\d_]+|.*:.*"),  # 05000 as octal, and 50:00 as minutes
    "tag:yaml.org,2002:float": re.compile(r".*\.\d+0|.*:.*"),  # 3.10 as 3.1, and 5.000 as 5
}


class Loader(DataLoader):  # type: ignore[misc]
    """Passes over encrypted files when there is no vault password, reports keys that are given twice, and keeps as
    text what YAML would misread."""

    def __init__(self, secrets: Sequence[object], problems: Problems) -> None:
        super().__init__()
        self.set_vault_secrets(list(secrets))
        self.has_secrets, self.problems = bool(secrets), problems
        self.locked_files: set[str] = set()
        self.kept_as_text: set[str] = set()
        self._repeated_keys: set[str] = set()
        self.places: dict[str, set[str]] = {}
        """Where each template and vault string is written. Ansible has no public way to ask a value."""

    def variables_in(self, path: str | Path) -> object:
        """With the options of Ansible's own vars plugin, whose cache this shares."""
        return self.load_from_file(str(path), cache="all", unsafe=True, trusted_as_template=True)

    def load_from_file(self, file_name: str, *args: object, **kwargs: object) -> Any:
        if not self.has_secrets and (file_name in self.locked_files or is_encrypted(first_bytes(file_name))):
            self.locked_files.add(str(file_name))
            return {}
        return super().load_from_file(file_name, *args, **kwargs)

    def load(self, data: str, file_name: str | None = None, show_content: bool = True, json_only: bool = False) -> Any:
        if not json_only and not _is_json(data):
            try:
                return self._load_yaml(data, file_name)
            except (yaml.YAMLError, ValueError, RecursionError):
                pass  # Ansible explains it better
        return super().load(data, file_name, show_content, json_only)

    def describe(self, error: BaseException) -> str:
        """On one line, and with the place in a file where that is known."""
        text = " ".join(str(error).split()).rstrip(".")
        # Such a value may be a password.
        text = re.sub(r"(?i)could not determine a constructor for the tag .*", _UNQUOTED_TAG, text)
        culprit = error.obj if isinstance(error, AnsibleError) else None
        if getattr(culprit, "path", None):
            return f"{text} (in {culprit})"
        places = self.places.get(culprit, set()) if isinstance(culprit, str) else set()
        return f"{text} (in {min(places)})" if len(places) == 1 else text

    def _load_yaml(self, data: str, file_name: str | None) -> object:
        reader = AnsibleLoader(data)
        try:
            if (root := reader.get_single_node()) is None:
                return None
            nodes = list(_nodes_under(root))
            for node in nodes:
                if isinstance(node, yaml.ScalarNode):
                    self._check_scalar(node, file_name)
            for node in nodes:
                if isinstance(node, yaml.MappingNode):
                    self._drop_repeated_keys(node, reader, file_name)
            return reader.construct_document(root)
        finally:
            reader.dispose()

    def _check_scalar(self, node: yaml.ScalarNode, file_name: str | None) -> None:
        if node.tag in _MISREAD and _MISREAD[node.tag].fullmatch(node.value):
            self.kept_as_text.add(node.value)
            node.tag = _TEXT
        elif file_name and ("{" in node.value or node.tag == "!vault"):
            self.places.setdefault(node.value, set()).add(_place(node, file_name))

    def _drop_repeated_keys(self, node: yaml.MappingNode, reader: Any, file_name: str | None) -> None:
        """The last one stays, as in Ansible. Keys that `<<` merges in come later, and may be overridden."""
        pairs = {}
        for key_node, value_node in node.value:
            is_plain = isinstance(key_node, yaml.ScalarNode) and key_node.tag != _MERGE
            key = reader.construct_object(key_node) if is_plain else key_node
            if key in pairs:
                where = f" (in {_place(key_node, file_name)})" if file_name else ""
                reason = f"found duplicate mapping key {key!r}{where}"
                if reason not in self._repeated_keys:
                    self._repeated_keys.add(reason)
                    self.problems.error("inventory", reason, DROPPED_FIX)
            pairs[key] = key_node, value_node
        node.value = list(pairs.values())


def first_bytes(path: str | Path) -> bytes:
    try:
        with Path(path).open("rb") as file:
            return file.read(64)
    except OSError:
        return b""


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _nodes_under(root: yaml.Node) -> Iterator[yaml.Node]:
    """Each once, however many anchors lead to it."""
    waiting, seen = [root], set()
    while waiting:
        if (node := waiting.pop()) in seen:
            continue
        seen.add(node)
        yield node
        if isinstance(node, yaml.MappingNode):
            waiting += reversed([each for pair in node.value for each in pair])
        elif isinstance(node, yaml.SequenceNode):
            waiting += reversed(node.value)


def _place(node: yaml.Node, file_name: str) -> str:
    return f"{file_name}:{node.start_mark.line + 1}:{node.start_mark.column + 1}"
