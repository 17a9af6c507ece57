"""Where the project's own files are, in a checkout and in an installed wheel."""

import os
import sys
from pathlib import Path

_BESIDE_PACKAGE = Path(__file__).resolve().parent.parent
_INSTALLED = (_BESIDE_PACKAGE / "ansible_collections/mountwright/storage").is_dir()

COLLECTIONS = _BESIDE_PACKAGE if _INSTALLED else _BESIDE_PACKAGE.parent / "collections"
PROJECT = COLLECTIONS / "ansible_collections/mountwright/storage" if _INSTALLED else _BESIDE_PACKAGE.parent
STAND_INS = PROJECT / "molecule/rehearsal/stand_ins"


def cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "mountwright"


def search_path() -> str:
    """PATH with our own environment's commands first, and the sbin folders that ordinary users lack."""
    return os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath), "/usr/sbin", "/sbin"])
