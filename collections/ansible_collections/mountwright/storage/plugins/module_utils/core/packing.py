"""Pack a module, with the code of ours that is loaded beside it, into one file that Python can run."""

from __future__ import annotations

import ast
import importlib
import inspect
import sys
from types import ModuleType

from .files import zipped

_PACKAGE = __name__.removesuffix(".core.packing")


def program(entry: ModuleType) -> bytes:
    """It calls the module's `main`."""
    start = f"from host{entry.__name__.removeprefix(_PACKAGE)} import main\nmain()\n"
    files = {"__main__.py": start, "host/__init__.py": ""}
    packed: set[str] = set()
    while names := {name for name in sys.modules if name.startswith(f"{_PACKAGE}.")} - packed:
        for name in names:
            module, path = sys.modules[name], "host" + name.removeprefix(_PACKAGE).replace(".", "/")
            if hasattr(module, "__path__"):
                files[f"{path}/__init__.py"] = _source_of_package(module)
            else:
                files[f"{path}.py"] = source = inspect.getsource(module)
                _load_late_imports(name, source)
        packed |= names
    return zipped(files)


def _load_late_imports(name: str, source: str) -> None:
    """Those inside its functions, which the program may come to though this process has not."""
    if "    from ." not in source:
        return
    for function in (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef)):
        for node in ast.walk(function):
            if isinstance(node, ast.ImportFrom) and node.level:
                wanted = [alias.name for alias in node.names]
                importlib.__import__(node.module or "", vars(sys.modules[name]), {}, wanted, node.level)


def _source_of_package(package: ModuleType) -> str:
    try:
        return inspect.getsource(package)
    except OSError:  # raised for an empty file
        return ""
