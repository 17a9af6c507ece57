"""Secrets that we generate, kept in the inventory's folder: in the vault if there is one, or else out of git."""

import fcntl
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleError
from ansible.parsing.vault import VaultLib, is_encrypted

from ...module_utils.core.faults import Fault
from ...module_utils.core.files import replace
from ...module_utils.core.run import Run
from ..core.lab_folder import ends_with_the_job

# Ansible passes over a hidden folder, and would take any other for a part of the inventory.
FOLDER = ".mountwright"
_IGNORED = (
    "# Secrets that are not in a vault, and copies of a database. Back them up by other means.\n*.key\n*.sqlite\n"
)


def read_file(path: Path, vault: Sequence[Any]) -> bytes:
    """Decrypted, if it is in a vault."""
    content = path.read_bytes()
    try:
        return bytes(VaultLib(list(vault)).decrypt(content)) if is_encrypted(content) else content
    except AnsibleError:
        raise Fault(f"{path} is in a vault that this run cannot open. Give its password.") from None


@dataclass
class KeptSecrets:
    inventory_folder: Path
    vault: Sequence[Any]

    @property
    def folder(self) -> Path:
        return self.inventory_folder / FOLDER

    def read(self, name: str) -> str:
        """Empty if there is none."""
        found = [path for path in (self.folder / f"{name}.vault", self.folder / name) if path.exists()]
        # git may have given it Windows line ends.
        return read_file(found[0], self.vault).decode(errors="replace").replace("\r\n", "\n") if found else ""

    def write_public(self, name: str, text: str) -> None:
        replace(self.folder / name, text, 0o644)

    def write_secret(self, name: str, text: str) -> None:
        """`name` ends in .key."""
        self.write_public(".gitignore", _IGNORED)
        if self.vault:
            label, password = self.vault[0]
            encrypted = VaultLib(list(self.vault)).encrypt(text, password, vault_id=label)
            replace(self.folder / f"{name}.vault", encrypted.decode(), 0o600)
        else:
            replace(self.folder / name, text, 0o600)

    def make_once(self, run: Run, what: str, is_missing: Callable[[], bool], make: Callable[[], None]) -> None:
        if is_missing():
            if ends_with_the_job(self.folder):
                raise Fault(
                    f"{self.folder} lacks {what}, and this job would throw a new one away with its checkout. Run "
                    f"once from a clone with a vault password, and commit {FOLDER}. In AWX, also set `lab_folder` to "
                    "the inventory's folder in the project."
                )
            with nullcontext() if run.check_mode else locked(self.folder):
                if is_missing():
                    run.do(f"make {what} in {self.folder}", make)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Ansible runs an action for all hosts at once, and only one of them may make a thing."""
    folder.mkdir(parents=True, exist_ok=True)
    handle = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)
