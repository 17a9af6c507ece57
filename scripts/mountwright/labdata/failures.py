"""The ways in which a verb gives up. Each message has the cause and the fix."""

import errno
import json
from collections.abc import Iterable, Mapping
from pathlib import Path

_FIXES = {
    errno.ENOSPC: "Free some space, and run again.",
    errno.EDQUOT: "Free some space or have the quota raised, and run again.",
    errno.EACCES: "Check its owner and mode, and on a Kerberos share your ticket.",
    errno.EROFS: "Write from one of the share's `writers`.",
    errno.EIO: "Check the disk or the server.",
    errno.ENOENT: "Check the name, and that its share is mounted.",
}


class Failure(Exception):
    code = 1

    def __init__(self, message: str, *, findings: Mapping[str, object] | None = None) -> None:
        super().__init__(message)
        self.findings = findings or {}


class WrongInput(Failure):
    code = 2


def explain(error: Failure | OSError) -> str:
    if isinstance(error, Failure):
        return str(error)
    place = f"{error.filename}: " if error.filename else ""
    return f"{place}{error.strerror or error}. {_FIXES.get(error.errno or 0, '')}".strip()


def document(error: Failure | OSError) -> str:
    """For `--json`."""
    return json.dumps(
        {"ok": False, "errors": [{"message": explain(error)}], **getattr(error, "findings", {})}, indent=2
    )


class naming:
    """A failed read or write does not say by itself which file it was. A class, since a generator costs far more."""

    def __init__(self, path: str | Path) -> None:
        self._path = path

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, OSError):
            error.filename = error.filename or str(self._path)


def some(names: Iterable[str], most: int = 5) -> str:
    listed = list(names)
    return ", ".join(listed[:most]) + (f" and {len(listed) - most} more" if len(listed) > most else "")
