"""Set up a checkout for scripts/demo and scripts/test, with the standard library alone. Says first what it installs."""

import hashlib
import importlib.util
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
_PINS = ROOT / "requirements-dev.txt"

_ANY_TWIN = ["debian-archive-keyring", "mmdebstrap", "openssh-client", "uidmap"]
_QEMU = "qemu-system-arm" if platform.machine() == "aarch64" else "qemu-system-x86"
FOR_MACHINES = [*_ANY_TWIN, "e2fsprogs", "fakeroot", "gpg", _QEMU, "qemu-utils"]
FOR_CONTAINERS = [*_ANY_TWIN, "iproute2", "podman", "runc"]


def prepare(system_packages: list[str]) -> None:
    """Afterwards the checkout is the current folder, and .venv is first on PATH."""
    if sys.version_info < (3, 11):  # noqa: UP036 - this runs before pip could say so
        sys.exit(f"Mountwright needs Python 3.11 or newer, and python3 is {platform.python_version()}.")
    os.chdir(ROOT)
    # Container images often set this. pip compiles nothing here, so every start of Ansible would compile all of it.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    if not importlib.util.find_spec("ensurepip"):
        system_packages = [*system_packages, f"python3.{sys.version_info.minor}-venv"]
    missing = _missing(sorted(set(system_packages)))
    stamp = VENV / "installed"
    wanted = hashlib.sha256(bytes(ROOT) + _PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    outdated = not stamp.exists() or stamp.read_text() != wanted
    if missing:
        print(f"This will install, with apt: {' '.join(missing)}", flush=True)
    if outdated:
        print(f"This will install, into {VENV}: Mountwright and the packages in {_PINS.name}", flush=True)
    if missing:
        apt = [*(["sudo"] if os.geteuid() else []), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        _run(*apt, "update")
        _run(*apt, "install", "--no-install-recommends", *missing)
    if outdated:
        _run(sys.executable, "-m", "venv", str(VENV))
        _run(
            str(VENV / "bin/python"),
            "-m",
            "pip",
            "install",
            "--quiet",
            "--no-compile",
            "-r",
            str(_PINS),
            "--editable",
            ".",
        )
        stamp.write_text(wanted)
    os.environ["PATH"] = os.pathsep.join([str(VENV / "bin"), os.environ["PATH"]])


def is_debian() -> bool:
    """And not Ubuntu, whose Chromium is a snap."""
    return platform.freedesktop_os_release().get("ID") == "debian"


def _missing(packages: list[str]) -> list[str]:
    if not packages:
        return []
    if not shutil.which("dpkg-query"):
        sys.exit(f"This needs Debian or Ubuntu, to install: {' '.join(packages)}")
    query = ["dpkg-query", "--show", "--showformat=${Package} ${db:Status-Status}\n", *packages]
    states = subprocess.run(query, capture_output=True, text=True, check=False, timeout=60).stdout.splitlines()
    return [name for name in packages if f"{name} installed" not in states]


def _run(*command: str) -> None:
    if subprocess.run(command, stdout=subprocess.DEVNULL, check=False, timeout=1800).returncode:
        sys.exit(f"Set-up stopped, because this failed: {' '.join(command)}")
