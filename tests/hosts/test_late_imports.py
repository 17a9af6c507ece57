"""Code that a host loads only when its plan calls for it."""

import ast
import subprocess
import sys
import zipfile
from io import BytesIO

import pytest

from ansible_collections.mountwright.storage.plugins import module_utils
from generate import COLLECTION

PACKAGE = module_utils.__name__
FOLDER = COLLECTION / "plugins/module_utils"

pytestmark = pytest.mark.slow


def in_a_new_python(code):
    return subprocess.check_output([sys.executable, "-c", code], env={"PYTHONPATH": str(COLLECTION.parents[2])})


@pytest.mark.parametrize("module", ["checks", "status", "preflight"])
def test_a_desktop_does_not_start_by_loading_what_servers_need(module):
    loaded = in_a_new_python(f"import sys, {PACKAGE}.verify.{module}; print(*sys.modules)").decode().split()
    unwanted = {"audit.checks", "backup.checks", "disks.volumes", "systems.beegfs.checks", "systems.minio.api"}
    unwanted |= {"systems.lustre.client_checks", "systems.lustre.server_checks", "systems.lustre.lnet"}
    assert not unwanted & {name.removeprefix(f"{PACKAGE}.") for name in loaded}


def files_imported_by(member, source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = (FOLDER / member).parents[node.level - 1].joinpath(*(node.module or "").split("."))
            paths = [base / f"{alias.name}.py" for alias in node.names] if base.is_dir() else [base.with_suffix(".py")]
            yield from (str(path.relative_to(FOLDER)) for path in paths)


def test_a_packed_program_holds_what_its_functions_import():
    build = f"import sys; from {PACKAGE}.verify.collector_program import build; sys.stdout.buffer.write(build())"
    program = zipfile.ZipFile(BytesIO(in_a_new_python(build)))
    sources = {name.removeprefix("host/"): program.read(name) for name in program.namelist()}
    imported = {path for member, source in sources.items() for path in files_imported_by(member, source)}
    assert "systems/minio/health.py" in imported
    assert imported - sources.keys() <= {"core/returned.py"}  # which only the type checker imports
