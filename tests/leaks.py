"""Runs a command as loudly as it goes, and seeks secrets in its output, its temporary files and all process lists.

Our /proc shows the processes of containers, and not those of virtual machines.
"""

import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from mountwright.locations import PROJECT

MARK = "PLANTED"


class Watched:
    def __init__(self, program, *words):
        self._seen = defaultdict(list)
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
            while process.returncode is None:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.2)
                self._look(folder)
            output.seek(0)
            self.code, self.output = process.returncode, output.read().decode(errors="replace")

    def _look(self, folder):
        files = [Path(parent, name) for parent, _, names in os.walk(folder) for name in names]
        for path in (*Path("/proc").glob("[0-9]*/cmdline"), *files):
            with suppress(OSError):
                content, versions = path.read_bytes() if path.is_file() else b"", self._seen[str(path)]
                if versions and content.startswith(versions[-1]):
                    versions.pop()
                versions.append(content)

    def leaks(self, *secrets):
        """Asked afterwards, since the run itself makes some secrets."""
        secrets = secrets or [MARK]
        assert min(map(len, secrets)) >= len(MARK)
        lines = {line[:300] for line in self.output.splitlines() for secret in secrets if secret in line}
        return lines | {
            place
            for place, versions in self._seen.items()
            if any(secret.encode() in content for secret in secrets for content in versions)
        }


def play(twin, name, *words):
    """It must succeed."""
    run = Watched("ansible-playbook", "-i", twin.inventory, PROJECT / f"playbooks/{name}.yml", "--diff", *words)
    assert (run.code, twin.deprecations(run.output.splitlines())) == (0, []), run.output[-3000:]
    return run


def plant_sudo_password(twin):
    twin.edit(lambda lab: lab["vars"].update(ansible_become_password=f"{MARK}-sudo"))
