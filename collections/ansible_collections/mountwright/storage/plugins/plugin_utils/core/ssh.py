"""Reach a host with plain ssh, by the same settings that Ansible would use."""

import os
import re
import shlex
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ansible import constants
from ansible.plugins.loader import connection_loader

# ssh prints its C library's words: glibc's, those of macOS and the BSDs, or musl's. A jump host's follow "failed".
_NO_ANSWER = "(Connection|Operation) timed out|No route to host|Host is (down|unreachable)"
_SILENT = re.compile(rf"(connect to host .*|connect failed): ({_NO_ANSWER})")
_NO_MDNS = re.compile(r"Could not resolve hostname \S+\.local\.?:")
NO_LOGIN = "PreferredAuthentications=none"


@dataclass(frozen=True)
class Endpoint:
    words: tuple[str, ...]
    """The program, its options, and last the host."""
    control_path: str = ""
    """Where Ansible would keep its shared connection to the host."""

    @classmethod
    def of(cls, variables: Mapping[str, Any]) -> "Endpoint | None":
        """None for a host that Ansible does not reach by ssh."""
        if not str(variables.get("ansible_connection", constants.DEFAULT_TRANSPORT)).endswith(("ssh", "smart")):
            return None
        plugin = connection_loader.get("ssh", class_only=True)

        def setting(name: str) -> str:
            value = constants.config.get_config_value(name, None, "connection", plugin._load_name, variables=variables)
            return "" if value is None else str(value)

        words = [setting("ssh_executable")]
        for option, name in (("-p", "port"), ("-l", "remote_user"), ("-i", "private_key_file")):
            words += [option, os.path.expanduser(setting(name))] if setting(name) else []
        for name in ("ssh_args", "ssh_common_args", "ssh_extra_args"):
            words += shlex.split(setting(name))
        control_path = ""
        with suppress(AttributeError, TypeError):  # it is private to Ansible, and only saves time
            pattern = plugin._create_control_path(*(setting(name) or None for name in ("host", "port", "remote_user")))
            control_path = pattern % {"directory": os.path.expanduser(setting("control_path_dir"))}
        return cls((*words, "--", setting("host")), control_path)

    def answers_on_open_connection(self, seconds: int) -> bool:
        """On one that an earlier run has left, which spares a handshake. It never opens another."""
        if not os.path.exists(self.control_path):
            return False
        ours = [f'ControlPath="{self.control_path}"', "ControlMaster=no", "ProxyCommand=false", "BatchMode=yes"]
        command = [self.words[0], *(f"-o{option}" for option in ours), *self.words[1:], "true"]
        nowhere = subprocess.DEVNULL  # the connection outlives a command that is given up, and would hold a pipe
        try:
            done = subprocess.run(command, stdin=nowhere, stdout=nowhere, stderr=nowhere, timeout=seconds, check=False)
        except (subprocess.TimeoutExpired, OSError):
            return False
        return done.returncode == 0

    def at(self, address: str) -> "Endpoint":
        return Endpoint((*self.words[:-1], address))

    def run(self, *options: str, flags: tuple[str, ...] = (), seconds: int = 30) -> tuple[int, str]:
        """Runs `true` on the host. ssh keeps the first value of an option, so ours come first."""
        ours = [*options, "BatchMode=yes", "ControlPath=none", "StrictHostKeyChecking=yes", f"ConnectTimeout={seconds}"]
        command = [
            self.words[0],
            *flags,
            *(f"-o{option}" for option in [*ours, "LogLevel=INFO"]),
            *self.words[1:],
            "true",
        ]
        try:
            done = subprocess.run(
                command, input="", capture_output=True, text=True, timeout=2 * seconds + 5, check=False
            )
        except (subprocess.TimeoutExpired, OSError) as error:
            return 255, str(error)
        return done.returncode, done.stdout + done.stderr

    def relay_to(self, address: str, port: int, control_path: str | None) -> list[str]:
        """The command that joins its standard streams to a port, as the host sees it."""
        ours = ["BatchMode=yes", "ControlMaster=no", "ConnectTimeout=30"]
        ours += [f'ControlPath="{control_path}"'] if control_path else []
        return [self.words[0], f"-W{address}:{port}", *(f"-o{option}" for option in ours), *self.words[1:]]

    def settings(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for line in self.run(flags=("-G",))[1].splitlines():
            found.setdefault(line.partition(" ")[0], []).append(line.partition(" ")[2])
        return found


def is_switched_off(said: str) -> bool:
    """Silence only. A refusal, a changed key or a name that does not resolve is something to put right."""
    return bool(_SILENT.search(said) or _NO_MDNS.search(said))
