"""Keeps what Python compiles of Ansible's modules, in a twin's virtual machines.

Each module arrives as a new zip of sources, which zipimport compiles twice. Under emulation that is half of its time.
"""

import _imp
import marshal
import os
import zipimport
from types import CodeType

_compile = zipimport._compile_source  # type: ignore[attr-defined]


def _compile_once(path: str, source: bytes) -> CodeType:
    folder = f"/dev/shm/bytecode-{os.geteuid()}"
    kept = f"{folder}/{_imp.source_hash(0, source).hex()}"
    try:
        with open(kept, "rb") as file:
            code: CodeType = marshal.loads(file.read())
        _imp._fix_co_filename(code, path)  # type: ignore[attr-defined]
    except OSError:
        code = _compile(path, source)
        os.makedirs(folder, exist_ok=True)
        with open(f"{kept}.{os.getpid()}", "wb") as new:
            marshal.dump(code, new)
        os.replace(new.name, kept)
    return code


zipimport._compile_source = _compile_once  # type: ignore[attr-defined]
