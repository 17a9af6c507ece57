"""A reinstalled desktop's host key and the administrator's own key, on the controller."""

import shlex
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from ...module_utils.core.faults import Fault
from ..core.spellings import BadValue
from ..core.ssh import NO_LOGIN, Endpoint
from ..people.cells import ssh_keys
from . import known_hosts


class HostKey:
    """The key is always filed under the host's lasting name, also when it is reached at a temporary address."""

    def __init__(self, lasting: Endpoint, address: str | None) -> None:
        settings = lasting.settings()
        if "hostname" not in settings:
            raise Fault(f"ssh cannot work out how to reach {lasting.words[-1]}. Check its ansible_ssh settings.")
        host, port = settings["hostname"][0], settings["port"][0]
        self.alias = settings.get("hostkeyalias", [host if port == "22" else f"[{host}]:{port}"])[0]
        self.user, self.identities = settings["user"][0], settings.get("identityfile", [])
        # ssh prints several files with only spaces between them.
        first_file = settings["userknownhostsfile"][0].replace(" ~/", " /").split(" /")[0]
        self.file, self.hash_names = Path(first_file).expanduser(), settings["hashknownhosts"] == ["yes"]
        self.options = [f"HostKeyAlias={self.alias}", "CheckHostIP=no"]
        self.endpoint = lasting.at(address) if address else lasting

    def ssh_arguments(self) -> str:
        return shlex.join(word for option in self.options for word in ("-o", option))

    def is_trusted(self, if_unreachable: str = "Give its --address, if that is new.") -> bool:
        code, said = self.endpoint.run(*self.options, NO_LOGIN)
        if code and "Permission denied" not in said and "Host key verification failed" not in said:
            raise Fault(f"The host cannot be reached ({' '.join(said.split())}). {if_unreachable}")
        return "Host key verification failed" not in said

    def offered(self) -> str:
        with tempfile.NamedTemporaryFile("r") as file:
            only_ours = [f'UserKnownHostsFile="{file.name}"', "GlobalKnownHostsFile=none", "UpdateHostKeys=no"]
            said = self.endpoint.run(*only_ours, "StrictHostKeyChecking=accept-new", *self.options, NO_LOGIN)[1]
            if not (words := file.read().split()):
                raise Fault(f"The host showed no key: {' '.join(said.split())}")
        return " ".join(words[1:3])

    def accept(self, keys: list[str]) -> None:
        if self.file.exists() and not self.file.is_file():
            raise Fault(f"ssh keeps host keys in {self.file}, where none can be stored. Correct UserKnownHostsFile.")
        known_hosts.replace_entry(self.file, self.alias, keys, self.hash_names)

    def key_login_works(self) -> bool:
        return self.endpoint.run(*self.options)[0] == 0


def file_on_host(key: str) -> str:
    return f"ssh_host_{key.split()[0].removeprefix('ssh-').partition('-')[0]}_key.pub"


def admin_key(named: str | None, identities: list[str]) -> str:
    """The named public key, or that of the first identity that ssh would offer."""
    paths = [Path(named).expanduser()] if named else [Path(f"{each}.pub").expanduser() for each in identities]
    texts = [path.read_text(encoding="utf-8-sig", errors="replace") for path in paths if path.is_file()]
    if not texts and not named:
        with suppress(OSError, subprocess.SubprocessError):
            texts = [subprocess.run(["ssh-add", "-L"], capture_output=True, text=True, timeout=10, check=True).stdout]
    try:
        return next(key for text in texts for key in ssh_keys(text))
    except (StopIteration, BadValue):
        raise Fault(
            f"Found no public key in {named or '~/.ssh or the agent'}. Name a .pub file with --admin-key."
        ) from None
