"""Pack the collector, with the code of ours that it imports, into one file that Python can run."""

from __future__ import annotations

import inspect
import sys

from ..files import zipped
from . import collect

_PACKAGE = collect.__name__.removesuffix(".monitoring.collect")


def build() -> bytes:
    files = {"__main__.py": "from host.monitoring.collect import main\nmain()\n", "host/__init__.py": ""}
    for name, module in list(sys.modules.items()):
        if name.startswith(f"{_PACKAGE}."):
            path = "host" + name.removeprefix(_PACKAGE).replace(".", "/")
            if hasattr(module, "__path__"):
                files[f"{path}/__init__.py"] = ""
            else:
                files[f"{path}.py"] = inspect.getsource(module)
    return zipped(files)
