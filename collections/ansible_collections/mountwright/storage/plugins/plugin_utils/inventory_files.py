"""Load inventory files with Ansible, but strictly: what Ansible only warns about can drop hosts from an export."""

import codecs
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from ansible.errors import AnsibleError
from ansible.inventory.data import InventoryData
from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader
from ansible.parsing.vault import is_encrypted
from ansible.utils.display import Display

from .model import MAX_HOSTS
from .planner.groups import GROUPS
from .platform_files import looks_like_platform
from .problems import Problems, suggest

# Ansible goes on after each of these, without the part of the inventory that it names.
_LOSES_SETTINGS = ("duplicate mapping key", "Skipping unexpected key", "Skipping key", "not a valid group definition")
_VARIABLE_FILES = (".yml", ".yaml", ".json")
_NOISE = ("No inventory was parsed", "Unable to parse", "Invalid characters were found in group names")


class TooManyHosts(BaseException):
    """Not an Exception, because Ansible would catch that and try its next inventory plugin."""


class Loader(DataLoader):  # type: ignore[misc]
    """Passes over encrypted files when there is no vault password."""

    def __init__(self, secrets: Sequence[Any]) -> None:
        super().__init__()
        self.set_vault_secrets(list(secrets))
        self.has_secrets = bool(secrets)
        self.locked_files: set[str] = set()

    def load_from_file(self, file_name: str, *args: Any, **kwargs: Any) -> Any:
        if not self.has_secrets and (file_name in self.locked_files or is_encrypted(_first_bytes(file_name))):
            self.locked_files.add(str(file_name))
            return {}
        return super().load_from_file(file_name, *args, **kwargs)


class _BoundedInventory(InventoryData):  # type: ignore[misc]
    def add_host(self, host: str, group: str | None = None, port: int | None = None) -> Any:
        if len(self.hosts) >= MAX_HOSTS and host not in self.hosts:
            raise TooManyHosts
        return super().add_host(host, group, port)


class _StrictManager(InventoryManager):  # type: ignore[misc]
    def __init__(self, loader: Loader, sources: list[str], problems: Problems) -> None:
        super().__init__(loader, sources, parse=False)
        self._inventory = _BoundedInventory()
        self.loader, self.problems = loader, problems

    def parse_source(self, source: str, cache: bool = False) -> bool:
        if Path(source).is_dir():
            return bool(super().parse_source(source, cache=cache))
        if not self.loader.has_secrets and is_encrypted(_first_bytes(source)):
            self.loader.locked_files.add(source)
            return False
        if looks_like_platform(Path(source)):
            fix = "Move it to host_vars/ as SWITCH.platform.json, where it is passed over."
            self.problems.error("inventory", f"Ansible would take {source} for an inventory", fix)
            return False
        causes: list[BaseException] = []
        with patch.object(Display(), "error_as_warning", lambda msg, exception: causes.append(exception)):
            parsed = bool(super().parse_source(source, cache=cache))
        if not parsed:
            self.problems.error("inventory", *_explain_unparsed(Path(source), causes))
        return parsed


def load_inventory(sources: list[str], loader: Loader, problems: Problems) -> Any:
    manager = _StrictManager(loader, sources, problems)
    manager.parse_sources(cache=True)
    for folder in {path if path.is_dir() else path.parent for path in map(Path, sources) if not problems.errors}:
        _warn_of_unread(folder / "host_vars", "host", set(manager.hosts), problems)
        _warn_of_unread(folder / "group_vars", "group", {*manager.groups, *GROUPS}, problems)
    return manager


def _warn_of_unread(folder: Path, kind: str, known: set[str], problems: Problems) -> None:
    """Ansible passes over a file with a misspelt name in silence, and the host then gets its group's settings."""
    for path in sorted(folder.glob("[!.]*")):
        name = path.stem if path.suffix in _VARIABLE_FILES else path.name
        files = path.glob("*") if path.is_dir() else [path] * (path.suffix in ("", *_VARIABLE_FILES))
        if {name, path.name}.isdisjoint(known) and any(b"lab_" in _first_bytes(each, 2**20) for each in files):
            fix = suggest(name, known, "Remove it.")
            problems.warn("inventory", f"no {kind} is named {name}, so {folder.name}/{path.name} is not read", fix)


@contextmanager
def collect_warnings(problems: Problems) -> Iterator[None]:
    """Turn Ansible's warnings into our own, or into errors where settings were lost."""
    seen = set()

    def collect(msg: str, *_args: Any, obj: object = None, **_kwargs: Any) -> None:
        message = f"{msg.rstrip('.')}{where(obj)}"
        if message in seen or any(noise in msg for noise in _NOISE):
            return
        seen.add(message)
        if any(words in msg for words in _LOSES_SETTINGS):
            problems.error("inventory", message, "Ansible would drop part of the file; correct or remove the key.")
        else:
            problems.warn("inventory", message, "This is a warning from Ansible.")

    with patch.object(Display(), "warning", collect):
        yield


def where(value: object) -> str:
    """The file and line that a value came from, as Ansible recorded it."""
    # Ansible offers no public way to ask, so do without the place if a version moves this.
    try:
        from ansible._internal._datatag._tags import Origin
    except ImportError:
        return ""
    origin = value if isinstance(value, Origin) else Origin.get_tag(value)
    return f" (in {origin})" if origin and origin.path else ""


def describe(error: BaseException) -> str:
    text = " ".join(str(error).split()).rstrip(".")
    return text + (where(error.obj) if isinstance(error, AnsibleError) else "")


def _first_bytes(path: str | Path, most: int = 64) -> bytes:
    try:
        with Path(path).open("rb") as file:
            return file.read(most)
    except OSError:
        return b""


def _explain_unparsed(path: Path, causes: list[BaseException]) -> tuple[str, str]:
    if not path.exists():
        return f"there is no {path}", "Name your inventory with -i, or make one with `mountwright init`."
    is_yaml = path.suffix in _VARIABLE_FILES
    if path.suffix.lower() in (".csv", ".tsv", ".xlsx"):
        return f"Ansible tries to read {path} as an inventory", "Move it to group_vars/all/, where it is passed over."
    start = _first_bytes(path)
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or (
        start.startswith(codecs.BOM_UTF8) and not is_yaml
    ):
        return f"Ansible cannot read {path} in this encoding", "Save it as UTF-8 without a byte order mark."
    # Each plugin fails in its own way; the one that fits the file's name says most.
    fitting = [cause for cause in causes if "root 'plugin' key" not in str(cause)]
    detail = f": {describe(fitting[0 if is_yaml else -1])}" if fitting else ""
    return f"Ansible cannot read {path}{detail}", "Correct the file, or move it out of the inventory's folder."
