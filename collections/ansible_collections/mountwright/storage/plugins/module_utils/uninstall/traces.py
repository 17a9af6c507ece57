"""What Mountwright has put on a host, read from the host alone, so that it holds whatever the inventory says today."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path

from ..core.files import CHECKSUMS, MARKER, Checksum, read
from ..host import systemd
from ..host.mount_table import mounts
from ..labdata.places import KEYS as LABDATA_KEYS
from ..net.netplan import OWN_FILE as NETPLAN
from ..people import containers, logins, own_keys
from ..shares.served import INCOMING, MOVED
from ..verify.drift import marked_files

COPIES = Path("/var/lib/mountwright/uninstalled")
"""Our config files as they were, each under its former path."""
OWN_FOLDERS = (
    Path("/etc/mountwright"),
    Path("/usr/local/lib/mountwright"),
    Path("/opt/mountwright"),
    LABDATA_KEYS,
    logins.KEYS,
)
_ROLES_THAT_STAY = ("storage_links", "rejoin", "ceph_server")
"""Without their files the host could lose its address, the administrator their sudo, and cephadm its login."""


@dataclass(frozen=True)
class Config:
    """A file with our marker."""

    path: Path
    text: str

    @property
    def role(self) -> str:
        return self.text[len(MARKER) :].partition(")")[0]

    @property
    def stays(self) -> bool:
        if self.remainder:
            return self.text.partition("\n")[2] == self.remainder
        # Without that file, Podman would no longer find people's images and volumes.
        return self.role in _ROLES_THAT_STAY or self.path == containers.STORAGE

    @property
    def remainder(self) -> str:
        """What it is cut down to. People's passwords stay valid, and a first one was mailed for the screen alone."""
        return logins.rule_against_passwords(self.text) if self.path == logins.SSHD_RULES else ""

    @property
    def is_unit(self) -> bool:
        return self.path.parent == systemd.UNITS

    @property
    def is_of_share(self) -> bool:
        return (self.role.endswith("_client") or self.role == "lustre_server") and self.path.suffix in (
            ".mount",
            ".automount",
        )

    @property
    def copy(self) -> Path:
        return COPIES / self.path.relative_to("/")

    def setting(self, key: str) -> str:
        found = re.search(rf"^{key}=(.*)$", self.text, re.MULTILINE)
        return found[1].replace("%%", "%") if found else ""


def configs() -> list[Config]:
    """Those that are to go."""
    paths = {*marked_files(), *(each.path for each in _checksums())}
    found = (Config(Path(path), read(path)) for path in sorted(paths) if _is_marked(path))
    return [each for each in found if not each.stays]


def copies() -> list[Config]:
    paths = sorted(path for path in COPIES.rglob("*") if path.is_file() and _is_marked(path))
    return [Config(Path("/", path.relative_to(COPIES)), read(path)) for path in paths]


def unmarked_files() -> list[Path]:
    """Programs and secrets. A file that has lost its marker was taken over, and is not among them."""
    paths = (Path(each.path) for each in _checksums() if not each.has_marker and os.path.lexists(each.path))
    return [path for path in paths if not (path == own_keys.ADDER and own_keys.has_another_adder())]


def copies_of_moves() -> list[Path]:
    """Only this host's own disks are looked at, so that no server can stall it."""
    volumes = {each.path for each in mounts() if each.source.startswith("/dev/") or each.kind == "zfs"}
    tops = (Path(volume, top) for volume in volumes for top in (INCOMING, MOVED))
    return sorted(folder for top in tops if os.path.isdir(top) for folder in top.iterdir())


def files_that_stay() -> list[str]:
    marked = {path for path in marked_files() if Config(Path(path), read(path)).stays}
    marked.discard(str(logins.SSHD_RULES))  # the instructions have a paragraph on it
    return sorted(marked | ({str(NETPLAN)} if NETPLAN.exists() else set()))


def _checksums() -> list[Checksum]:
    return sorted(filter(None, map(Checksum.load, CHECKSUMS.glob("*.json"))), key=lambda each: each.path)


def _is_marked(path: str | Path) -> bool:
    return not os.path.islink(path) and read(path).startswith(MARKER)
