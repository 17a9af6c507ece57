"""Runs a command as loudly as it goes, and seeks secrets in its output, its temporary files and all process lists.

Our /proc shows the processes of containers. Those of virtual machines are watched from inside.
"""

import os
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import ExitStack, suppress
from pathlib import Path

from mountwright.locations import PROJECT

MARK = "PLANTED"
# Until its input ends. A process is read more than once, since it may not have started its program yet.
_COMMAND_LINES = """
import collections, contextlib, os, select, sys
looks, seen = collections.Counter(), set()
print(flush=True)
while not select.select([sys.stdin], [], [], 0.2)[0]:
    for pid in filter(str.isdigit, os.listdir("/proc")):
        looks[pid] += 1
        if looks[pid] < 10:
            with contextlib.suppress(OSError), open(f"/proc/{pid}/cmdline", "rb") as file:
                seen.add(file.read())
sys.stdout.buffer.write(b"\\n".join(seen))
"""
# Ceph's own logs hold keys, and are closed to ordinary users. Of the journal, these are sudo's and Ansible's entries.
_LEFT_ON_A_HOST = """
secrets=$(cat)
seek() { printf '%s\\n' "$secrets" | "$@" --fixed-strings --file=- --recursive --files-with-matches --no-messages; }
seek grep --exclude-dir=ceph --exclude-dir=journal /tmp /var/tmp /var/log /root /home /var/lib/mountwright "$@"
seek setpriv --reuid=65534 --regid=65534 --clear-groups grep /etc /run /var/log /var/lib/ceph /var/lib/mountwright*
journalctl --all --quiet --facility=auth,authpriv,user | grep --fixed-strings --file=<(printf '%s\\n' "$secrets")
true
"""


class Watched:
    def __init__(self, program, *words, inside=()):
        """`inside` has a command that leads to a shell on each virtual machine, from `shell_on`."""
        self._seen = defaultdict(list)
        with ExitStack() as stack:
            watchers = [stack.enter_context(_watch_processes(shell)) for shell in inside]
            assert all(watcher.stdout.readline() for watcher in watchers)
            self._run(program, words)
            for shell, watcher in zip(inside, watchers, strict=True):
                self._seen[f"the processes of {shell[-1]}"] = [watcher.communicate(timeout=120)[0]]
                assert watcher.returncode == 0

    def _run(self, program, words):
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

    def has_run(self, module):
        """A sweep of a verb that ended before it reached a host would prove nothing."""
        return bool(self.leaks(f"/modules/{module}.py"))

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


def _watch_processes(shell):
    command = [*shell, shlex.join(["python3", "-c", _COMMAND_LINES])]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def shell_on(twin, host):
    return ["ssh", "-F", str(twin.ssh_config), host]


def left_on(twin, host, secrets, *folders):
    """Where a secret is in a log, a temporary file or one of `folders`, or an ordinary user can read it.

    The secrets go through the input, or sudo would log them for this very search.
    """
    assert min(map(len, secrets)) >= len(MARK)
    command = [*shell_on(twin, host), shlex.join(["sudo", "bash", "-c", _LEFT_ON_A_HOST, "seek", *folders])]
    done = subprocess.run(command, input="\n".join(secrets), capture_output=True, text=True, timeout=900, check=True)
    # sudo itself may complain of a host name that does not resolve.
    assert [line for line in done.stderr.splitlines() if not line.startswith("sudo:")] == []
    return set(done.stdout.splitlines())


def play(twin, name, *words, inside=()):
    """It must succeed. `inside` names the virtual machines whose processes are watched too."""
    playbook, shells = PROJECT / f"playbooks/{name}.yml", [shell_on(twin, host) for host in inside]
    run = Watched("ansible-playbook", "-i", twin.inventory, playbook, "--diff", *words, inside=shells)
    assert (run.code, twin.deprecations(run.output.splitlines())) == (0, []), run.output[-3000:]
    return run


def plant_sudo_password(twin):
    twin.edit(lambda lab: lab["vars"].update(ansible_become_password=f"{MARK}-sudo"))
