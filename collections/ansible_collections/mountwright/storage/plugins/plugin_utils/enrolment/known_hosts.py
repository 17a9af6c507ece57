"""Replace one host's keys in a known_hosts file. `ssh-keygen -R` would drop other names on the same line too."""

import base64
import hmac
import os
from pathlib import Path

from ...module_utils.core.files import replace
from ...module_utils.enrolment.turns import in_turn


def _hashed(name: str, salt: bytes) -> str:
    return "|".join(
        ["", "1", *(base64.b64encode(part).decode() for part in (salt, hmac.digest(salt, name.encode(), "sha1")))]
    )


def _names(pattern: str, name: str) -> bool:
    if not pattern.startswith("|1|"):
        return pattern.lower() == name
    try:
        return pattern == _hashed(name, base64.b64decode(pattern.split("|")[2]))
    except ValueError:
        return False


def _lines(path: Path) -> list[str]:
    return path.read_bytes().decode(errors="surrogateescape").splitlines(keepends=True) if path.exists() else []


def _without(line: str, name: str) -> str:
    patterns = (line.split() or [""])[0]
    kept = [pattern for pattern in patterns.split(",") if not _names(pattern, name)]
    return line.replace(patterns, ",".join(kept), 1) if kept else ""


def keys_of(path: Path, name: str) -> list[str]:
    return [" ".join(line.split()[1:3]) for line in _lines(path) if _without(line, name.lower()) != line]


def is_shared(path: Path, name: str, key: str) -> bool:
    """Whether another name has this key too."""
    return any(key.split()[1] in _without(line, name.lower()).split() for line in _lines(path))


def replace_entry(path: Path, name: str, keys: list[str], hash_names: bool) -> None:
    real, name = path.resolve(), name.lower()
    real.parent.mkdir(mode=0o700, exist_ok=True)
    with in_turn(real.parent):  # each desktop of a run has a process of its own
        text = "".join(_without(line, name) for line in _lines(real))
        text += "\n" if text and not text.endswith("\n") else ""
        text += "".join(f"{_hashed(name, os.urandom(20)) if hash_names else name} {key}\n" for key in keys)
        replace(real, text, real.stat().st_mode & 0o777 if real.exists() else 0o600)
