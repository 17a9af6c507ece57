"""Load inventory files with Ansible's plugins, but strictly: what Ansible only warns about can drop hosts."""

import codecs
import io
import os
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext, redirect_stderr, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.inventory.data import InventoryData
from ansible.inventory.manager import IGNORED, InventoryManager
from ansible.parsing.vault import is_encrypted
from ansible.plugins.loader import inventory_loader
from ansible.template import trust_as_template

from ..core.model import MAX_HOSTS
from ..core.problems import Problems
from ..switches.platform_files import looks_like_platform
from . import file_kinds, hosts_files
from .hosts_files import TooManyHosts
from .strict_loader import Loader, first_bytes


@dataclass(frozen=True)
class Definition:
    """One place where a variable is set."""

    name: str
    value: object
    owner: str
    """A host or a group."""
    file: str
    layer: Path
    """The source that was named with -i, or its host_vars or group_vars."""


@dataclass
class Record:
    """What each hosts file said, before Ansible merged them."""

    members: dict[Path, dict[str, set[str]]] = field(default_factory=dict)
    """By file and group."""
    definitions: dict[str, list[Definition]] = field(default_factory=dict)
    """By owner."""


class _RecordingInventory(InventoryData):  # type: ignore[misc]
    """What the plugins write to. It holds the manager's own hosts and groups."""

    def __init__(self, manager: "StrictManager") -> None:
        super().__init__()
        self.hosts, self.groups = manager.hosts, manager.groups
        self.record, self.places, self.layer = manager.record, manager.loader.places, Path()
        self.trusts_templates = False

    def add_group(self, group: str) -> Any:
        with _taking_any_group_name():
            return super().add_group(group)

    def add_host(self, host: str, group: str | None = None, port: int | None = None) -> Any:
        if len(self.hosts) >= MAX_HOSTS and host not in self.hosts:
            raise TooManyHosts("it")
        if self.current_source:
            groups = self.record.members.setdefault(Path(self.current_source), {})
            groups.setdefault(group or "ungrouped", set()).add(host)
        return super().add_host(host, group, port)

    def set_variable(self, entity: str, varname: str, value: object) -> None:
        super().set_variable(entity, varname, _trusted(value) if self.trusts_templates else value)
        if isinstance(value, str) and "{" in value:
            self.places.setdefault(value, {str(self.current_source)})
        definition = Definition(str(varname), value, entity, str(self.current_source), self.layer)
        self.record.definitions.setdefault(entity, []).append(definition)


def _taking_any_group_name() -> AbstractContextManager[object]:
    """Ansible warns of a dash in a group's name, and then takes it as it is."""
    return redirect_stderr(io.StringIO())


def _trusted(value: object) -> object:
    if isinstance(value, Mapping):
        return {key: _trusted(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_trusted(inner) for inner in value]
    return trust_as_template(value) if isinstance(value, str) else value


class StrictManager(InventoryManager):  # type: ignore[misc]
    def __init__(self, loader: Loader, sources: list[str], problems: Problems) -> None:
        super().__init__(loader, sources, parse=False)
        self.loader, self.problems, self.record = loader, problems, Record()
        self.roots: list[Path] = []
        """The folders whose host_vars and group_vars are read."""
        self.ignored: list[Path] = []
        """What Ansible leaves out because of its name, apart from hidden files."""
        self.unrelated: list[Path] = []
        """What Ansible would try to read, and we leave out."""
        self.offered: set[Path] = set()
        self._recorder = _RecordingInventory(self)

    def parse_source(self, source: str, cache: bool = False) -> bool:
        """Always true: what cannot be read is one of `problems`, and needs no warning from Ansible."""
        path = self._recorder.layer = Path(source)
        root = path if path.is_dir() else path.parent
        if path.exists() and root not in self.roots:
            self.roots.append(root)
        self._read(source, cache, is_in_folder=False)
        return True

    def _read(self, source: str, cache: bool, is_in_folder: bool) -> None:
        path = Path(source)
        self.offered.add(path)
        if path.is_dir():
            for name in sorted(os.listdir(os.fsencode(path))):
                if not IGNORED.search(name):
                    self._read(str(path / os.fsdecode(name)), cache, is_in_folder=True)
            self.ignored += [each for each in sorted(path.glob("[!.]*")) if each not in self.offered]
        elif is_in_folder and not file_kinds.may_be_inventory(path):
            self.unrelated.append(path)
        elif self._admits(path, is_in_folder):
            self._read_file(source, cache)

    def _admits(self, path: Path, is_in_folder: bool) -> bool:
        if not self.loader.has_secrets and is_encrypted(first_bytes(path)):
            self.loader.locked_files.add(str(path))
        elif file_kinds.is_archive(path):
            reason = f"Ansible would read all of the archive {path} as an inventory"
            self.problems.error("inventory", reason, "Move it out of the inventory's folder.")
        elif looks_like_platform(path):
            fix = "Move it to host_vars/ as SWITCH.platform.json, where it is passed over."
            self.problems.error("inventory", f"Ansible would take {path} for an inventory", fix)
        elif is_in_folder and file_kinds.has_second_suffix(path) and (original := file_kinds.original_of(path)):
            reason = f"{path} looks like a copy of {original} and Ansible reads both"
            self.problems.error("inventory", reason, "Move it out of the inventory, or end its name with .bak.")
        else:
            return True
        return False

    def _read_file(self, source: str, cache: bool) -> None:
        self.loader.kept_as_text.clear()
        self._recorder.current_source = source
        causes = []
        for plugin in _plugins_for(source):
            try:
                if self._parse_with(plugin, source, cache):
                    break
            except Exception as error:  # a plugin may fail in any way, and Ansible then tries the next
                causes.append(self.loader.describe(error))
        else:
            self.problems.error("inventory", *_explain_unparsed(Path(source), causes))
        # ansible-playbook would not have these under the same names.
        for name in sorted(self.loader.kept_as_text & {*self.hosts, *self.groups}):
            self.problems.error("inventory", f"YAML reads the name {name} in {source} as a number", "Put it in quotes.")

    def _parse_with(self, plugin: Any, source: str, cache: bool) -> bool:
        """Whether the plugin has dealt with the source."""
        reader, before = plugin, len(self.problems.errors)
        if plugin.ansible_name == "ansible.builtin.auto":
            settings = self.loader.load_from_file(source, cache="none")
            if not isinstance(settings, Mapping) or not settings.get("plugin"):
                return False
            reader = inventory_loader.get(settings["plugin"]) or plugin
        else:
            self._look_ahead(plugin.ansible_name, source)
            if len(self.problems.errors) > before:
                return True
        self._recorder.trusts_templates = reader.trusted_by_default
        with _taking_any_group_name() if plugin.ansible_name == "ansible.builtin.ini" else nullcontext():
            plugin.parse(self._recorder, self.loader, source, cache=cache)
        with suppress(AttributeError):  # not every plugin has a cache
            plugin.update_cache_if_changed()
        self._recorder.processed_sources.append(source)
        return True

    def _look_ahead(self, plugin_name: str, source: str) -> None:
        if plugin_name == "ansible.builtin.yaml":
            groups = self.loader.load_from_file(source, cache="none")
            if isinstance(groups, Mapping) and not groups.get("plugin"):
                hosts_files.check_groups(groups, self.problems)
        elif plugin_name == "ansible.builtin.toml":
            with suppress(tomllib.TOMLDecodeError):  # the plugin says so
                hosts_files.check_groups(tomllib.loads(self._text_of(source)), self.problems, is_toml=True)
        elif plugin_name == "ansible.builtin.ini":
            hosts_files.check_ini(self._text_of(source))
        elif plugin_name == "ansible.builtin.advanced_host_list":
            for pattern in source.split(","):
                hosts_files.check_range(pattern)

    def _text_of(self, source: str) -> str:
        if is_encrypted(first_bytes(source)):
            return str(self.loader.get_text_file_contents(source))
        return Path(source).read_text("utf-8", errors="replace")


def load_inventory(sources: list[str], loader: Loader, problems: Problems) -> StrictManager:
    manager = StrictManager(loader, sources, problems)
    if sources:
        manager.parse_sources(cache=True)
    return manager


def _plugins_for(source: str) -> Iterator[Any]:
    for name in constants.INVENTORY_ENABLED:
        plugin = inventory_loader.get(name)
        try:
            is_willing = plugin and plugin.verify_file(source)
        except Exception:  # Ansible takes any failure for a no
            continue
        if is_willing:
            yield plugin


def _explain_unparsed(path: Path, causes: list[str]) -> tuple[str, str]:
    if not path.exists():
        return f"there is no {path}", "Name your inventory with -i, or make one with `mountwright init`."
    is_yaml = path.suffix in file_kinds.YAML_SUFFIXES
    if path.suffix.lower() in file_kinds.TABLE_SUFFIXES:
        return f"Ansible tries to read {path} as an inventory", "Move it to group_vars/all/, where it is passed over."
    start = first_bytes(path)
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or (
        start.startswith(codecs.BOM_UTF8) and not is_yaml
    ):
        return f"Ansible cannot read {path} in this encoding", "Save it as UTF-8 without a byte order mark."
    if not is_yaml and any(suffix.lower() in file_kinds.YAML_SUFFIXES for suffix in path.suffixes):
        return f"Ansible does not take {path} for YAML", "End its name with .yml, in lower case."
    # Each plugin fails in its own way; the one that fits the file's name says most.
    detail = f": {causes[0 if is_yaml else -1]}" if causes else ""
    return f"Ansible cannot read {path}{detail}", "Correct the file, or move it out of the inventory's folder."
