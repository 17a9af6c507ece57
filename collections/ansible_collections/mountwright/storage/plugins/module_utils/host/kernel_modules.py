"""Kernel modules from outside the kernel's tree: what is there for a kernel, DKMS's builds, and Secure Boot."""

from __future__ import annotations

import platform
import re
from dataclasses import dataclass
from pathlib import Path

from ..core.commands import execute, installed
from ..core.faults import Fault
from ..core.files import read
from ..core.run import Run
from . import packages

_SECURE_BOOT = Path("/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c")
_UBUNTU_KEY, _DEBIAN_KEY = "/var/lib/shim-signed/mok/MOK.der", "/var/lib/dkms/mok.pub"
_NEW_KEY = (
    "openssl req -new -x509 -nodes -days 36500 -subj /CN=DKMS -outform DER "
    "-keyout /var/lib/dkms/mok.key -out /var/lib/dkms/mok.pub"
)


def has_secure_boot() -> bool:
    return _SECURE_BOOT.exists() and _SECURE_BOOT.read_bytes()[-1:] == b"\x01"


def _is_enrolled(key: str) -> bool:
    return installed("mokutil") and "already" in execute("mokutil", "--test-key", key, check=False).text


def modinfo(field: str, module: str, kernel: str | None = None) -> str:
    """Empty if that kernel, by default the running one, has no such module."""
    if not installed("modinfo"):
        return ""
    return execute("modinfo", *(("-k", kernel) if kernel else ()), f"--field={field}", module, check=False).text.strip()


def newest_kernel() -> str:
    kernels = [path.name.removeprefix("vmlinuz-") for path in Path("/boot").glob("vmlinuz-*")]
    return max([*kernels, platform.release()], key=lambda name: [int(part) for part in re.findall(r"\d+", name)])


def install_headers(run: Run) -> None:
    """Before a DKMS package, which builds as it is installed."""
    if not Path("/lib/modules", platform.release(), "build").exists():
        packages.converge(run, [f"linux-headers-{platform.release()}"], start_services=False)


@dataclass(frozen=True)
class Dkms:
    """A module that DKMS builds on the host."""

    title: str
    name: str
    """As `dkms status` has it."""
    module: str

    def require_loadable(self) -> None:
        if not has_secure_boot() or Path("/sys/module", self.module).exists():
            return
        if _is_enrolled(_UBUNTU_KEY) or _is_enrolled(_DEBIAN_KEY):
            return
        on_ubuntu = "ubuntu" in read("/etc/os-release").lower()
        make, key = ("update-secureboot-policy --new-key", _UBUNTU_KEY) if on_ubuntu else (_NEW_KEY, _DEBIAN_KEY)
        raise Fault(
            "Secure Boot is on, and the firmware does not know the key that DKMS signs with, so the kernel would "
            f"reject {self.title}'s module. Nothing was installed. As root on this host: "
            f"(1) `apt-get install dkms mokutil`; (2) unless the key is there, `{make}`; "
            f"(3) `mokutil --import {key}`, and choose a password; "
            "(4) reboot with a screen and keyboard, choose Enroll MOK, and give that password; (5) run again."
        )

    def source_version(self) -> str | None:
        """That of the source which its package has put on this host."""
        found = sorted(Path("/usr/src").glob(f"{self.name}-[0-9]*/dkms.conf"))
        return found[-1].parent.name.removeprefix(f"{self.name}-") if found else None

    def build(self, version: str) -> None:
        """For the running kernel. Success is read from the result, since packages and DKMS both hide failures."""
        done = execute("dkms", "install", f"{self.name}/{version}", "-k", platform.release(), seconds=5400, check=False)
        if done.code or release_in(modinfo("version", self.module)) != release_in(version):
            unexplained = f"DKMS did not build {self.title}'s module: {done.complaint}"
            raise Fault(self.compiler_message(version) or unexplained)

    def compiler_message(self, version: str) -> str | None:
        """DKMS leaves its log in this place only after a failure."""
        log = f"/var/lib/dkms/{self.name}/{version}/build/make.log"
        lines = read(log).splitlines()
        if not lines:
            return None
        errors = [line for line in lines if re.search(r"\berror\b|\*\*\*", line, re.IGNORECASE)]
        heading = f"{self.title}'s module did not compile for Linux {platform.release()}. From {log}:"
        return "\n".join([heading, *(errors or lines[-12:])[:12]])


def release_in(version: str) -> str:
    """As in 2.17.0, without a package's epoch or a vendor's suffix. Empty if there is none."""
    found = re.search(r"\d+\.\d+\.\d+", version)
    return found[0] if found else ""
