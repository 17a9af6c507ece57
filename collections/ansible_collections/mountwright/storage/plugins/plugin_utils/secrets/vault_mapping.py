"""One mapping in an encrypted file of variables. The file is the user's, so the rest of its text stays as it is."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from ansible.parsing.vault import VaultLib, parse_vaulttext_envelope

from ...module_utils.core.faults import Fault
from ...module_utils.core.files import replace
from .kept_secrets import read_file


@dataclass(frozen=True)
class VaultMapping:
    path: Path
    variable: str
    vault: Sequence[Any]
    """Labels and passwords. A new file gets the first, and an old one keeps its own."""

    def read(self) -> dict[str, str]:
        """As written, with templates unresolved, and without entries that are empty."""
        try:
            entries = _load(self._text())[self.variable]
            return {key: value.strip() for key, value in (entries or {}).items() if value}
        except (yaml.YAMLError, KeyError, TypeError, AttributeError):
            raise self._not_plain() from None

    def encrypted_with(self, entries: Mapping[str, str]) -> bytes:
        """The whole file, with these entries added or replaced."""
        text = self._text()
        try:
            edited, wanted = _with_entries(text, self.variable, entries), _load(text)
            wanted[self.variable] = {**(wanted[self.variable] or {}), **entries}
            is_exact = _load(edited) == wanted
        except yaml.YAMLError:
            is_exact = False
        if not is_exact:  # as with an anchor that another variable shares
            raise self._not_plain()
        return self._encrypted(edited)

    def encrypted_without(self, keys: Collection[str]) -> bytes:
        """The whole file, less the lines of these entries."""
        text = self._text()
        try:
            edited, wanted = _without_entries(text, self.variable, keys), _load(text)
            wanted[self.variable] = {
                key: value for key, value in wanted[self.variable].items() if key not in keys
            } or ""
            is_exact = _load(edited) == wanted
        except yaml.YAMLError:
            is_exact = False
        if not is_exact:
            raise self._not_plain()
        return self._encrypted(edited)

    def _encrypted(self, edited: str) -> bytes:
        library, (label, password) = VaultLib(list(self.vault)), self.vault[0]
        if self.path.exists():
            content = self.path.read_bytes()
            label, password = parse_vaulttext_envelope(content)[3], library.decrypt_and_get_vault_id(content)[2]
        return bytes(library.encrypt(edited, password, vault_id=label))

    def write(self, encrypted: bytes) -> None:
        if self.path.exists():  # other administrators may read it through its group
            found = self.path.stat()
            replace(self.path.resolve(), encrypted, found.st_mode & 0o777, (-1, found.st_gid))
        else:
            replace(self.path, encrypted, 0o644)

    def _text(self) -> str:
        if not self.path.exists():
            return f"{self.variable}:\n"
        return read_file(self.path, self.vault).decode().removeprefix("\ufeff")

    def _not_plain(self) -> Fault:
        return Fault(f"{self.variable} in {self.path} cannot be edited safely. Write it as plain `NAME: VALUE` lines.")


def _load(text: str) -> Any:
    """Every scalar as text, so that Ansible's tags pass, and a login such as `no` is not a boolean."""
    return yaml.load(text, yaml.BaseLoader)


def _with_entries(text: str, variable: str, entries: Mapping[str, str]) -> str:
    document = yaml.compose(text, yaml.BaseLoader)
    name, mapping = next(pair for pair in (document.value if document else ()) if pair[0].value == variable)
    values = {key.value: value for key, value in mapping.value or ()}
    added = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items() if key not in values]
    edits = [_replacing(text, values[key], f" {json.dumps(entries[key])}") for key in entries.keys() & values.keys()]
    if not values:
        indent = " " * (name.start_mark.column + 2)
        edits.append(_replacing(text, mapping, "".join(f"\n{indent}{line}" for line in added)))
    else:
        first = mapping.value[0][0].start_mark
        separator = f"{',' if mapping.flow_style else ''}\n{' ' * first.column}"
        edits.append((first.index, first.index, "".join(line + separator for line in added)))
    for start, end, new in sorted(edits, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def _without_entries(text: str, variable: str, keys: Collection[str]) -> str:
    document = yaml.compose(text, yaml.BaseLoader)
    mapping = next(value for name, value in (document.value if document else ()) if name.value == variable)
    for key, value in reversed(mapping.value):
        if key.value in keys:
            end = len(text[: value.end_mark.index].rstrip())
            text = text[: text.rfind("\n", 0, key.start_mark.index) + 1] + text[end:].partition("\n")[2]
    return text


def _replacing(text: str, node: yaml.Node, new: str) -> tuple[int, int, str]:
    """From the colon on. A block scalar takes in the line ends after it, which have to stay."""
    start, end = node.start_mark.index, node.end_mark.index
    return len(text[:start].rstrip(" ")), start + len(text[start:end].rstrip()), new
