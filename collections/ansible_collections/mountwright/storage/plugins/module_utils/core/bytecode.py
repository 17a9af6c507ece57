"""Compiles each source file of a module once for each boot of the host, rather than twice for each module run.

Ansible sends a module as a new zip of sources, and compiling those takes most of a run. What is kept is named by a
hash of its source, so it cannot be stale, and it is code alone: a module's arguments are not in the zip.

The controller puts this file's text ahead of each module, so it can import nothing of ours.
"""

from __future__ import annotations

import gc
import hashlib
import marshal
import os
import sys
import zipimport
from contextlib import suppress
from importlib.util import MAGIC_NUMBER
from types import CodeType

FOLDER = "/run/mountwright-bytecode"
"""In memory, and where only root can make it."""


class PayloadImporter(zipimport.zipimporter):
    may_write = False

    def __init__(self, path: str) -> None:
        if "_payload.zip" not in path:
            raise ImportError(f"{path} is not a module of Ansible's.")
        super().__init__(path)

    def _member(self, fullname: str) -> str:
        return self.prefix + fullname.rpartition(".")[2] + ("/__init__.py" if self.is_package(fullname) else ".py")

    def get_filename(self, fullname: str) -> str:
        """zipimport compiles the file to find its name."""
        return os.path.join(self.archive, self._member(fullname))

    def invalidate_caches(self) -> None:
        """A payload does not change, and each of its packages would read the whole zip's directory again."""

    def get_code(self, fullname: str) -> CodeType:
        member = self._member(fullname)
        source = self.get_data(member)
        digest = hashlib.sha256(MAGIC_NUMBER + f"{sys.flags.optimize} {member}\n".encode() + source)
        kept = os.path.join(FOLDER, digest.hexdigest())
        with suppress(OSError, EOFError, ValueError, TypeError), open(kept, "rb") as file:
            if isinstance(found := marshal.loads(file.read()), CodeType):
                return found
        code = compile(source, member, "exec", dont_inherit=True)
        if self.may_write:
            _keep(kept, code)
        return code


def _keep(path: str, code: CodeType) -> None:
    """A host without room for it is only slower."""
    unfinished = f"{path}.{os.getpid()}"
    try:
        os.makedirs(FOLDER, mode=0o700, exist_ok=True)
        with open(unfinished, "wb") as file:
            marshal.dump(code, file)
        os.replace(unfinished, path)
    except OSError:
        with suppress(OSError):
            os.remove(unfinished)


def install(check_mode: bool) -> None:
    """Where systemd has not booted, /run may be a part of an image that is being built."""
    gc.set_threshold(100_000)  # imports make many objects and no garbage
    with suppress(OSError):
        if os.stat(os.path.dirname(FOLDER)).st_mode & 0o022:
            return  # as in a tmpfs that was mounted without a mode, where anyone could leave code for root
    PayloadImporter.may_write = not check_mode and os.geteuid() == 0 and os.path.isdir("/run/systemd/system")
    sys.path_hooks.insert(0, PayloadImporter)
