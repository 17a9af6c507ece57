"""Watches process lists and the controller's temporary folders while a command runs. Our /proc shows containers."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

MARK = b"PLANTED"


def holders(paths):
    for path in paths:
        with suppress(OSError):
            if path.is_file() and MARK in path.read_bytes():
                yield str(path)


@pytest.fixture
def watched():
    """A command's exit status, its output, and where a secret was seen."""

    def run(program, *words):
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as output:
            places = {"TMPDIR": folder, "ANSIBLE_LOCAL_TEMP": folder, "ANSIBLE_LOG_PATH": f"{folder}/log"}
            process = subprocess.Popen(
                ["timeout", "1800", Path(sys.executable).with_name(program), *words],
                cwd=folder,
                env=os.environ | places | {"ANSIBLE_VERBOSITY": "6"},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
            leaks, has_ended = set(), False
            while not has_ended:
                with suppress(subprocess.TimeoutExpired):
                    has_ended = process.wait(0.2) is not None
                files = [Path(parent, name) for parent, _, names in os.walk(folder) for name in names]
                leaks |= set(holders([*Path("/proc").glob("[0-9]*/cmdline"), *files]))
            output.seek(0)
            said = output.read().decode(errors="replace")
        return process.returncode, said, leaks | {line[:300] for line in said.splitlines() if MARK.decode() in line}

    return run
