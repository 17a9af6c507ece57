"""Whether a host is one that we support, and its processors."""

from __future__ import annotations

import os
import platform
import re

from ..core.faults import Fault
from ..core.files import read
from . import systemd

_SYSTEMS = {("ubuntu", "24.04"), ("ubuntu", "26.04"), ("debian", "12"), ("debian", "13")}
_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}


def require_supported(os_release: str, architecture: str) -> str:
    """Returns the system, as in `debian-12`."""
    release = {key: value.strip("\"'") for key, value in re.findall(r"^(\w+)=(.*)$", os_release, re.MULTILINE)}
    if (release.get("ID"), release.get("VERSION_ID")) not in _SYSTEMS or architecture not in _ARCHITECTURES:
        raise Fault(
            f"This host runs {release.get('PRETTY_NAME', 'an unknown system')} on {architecture}. Mountwright supports "
            "Ubuntu 24.04 (DGX OS included) and 26.04, and Debian 12 and 13, on amd64 and arm64. Nothing was changed; "
            "reinstall the host or take it out of the inventory."
        )
    return f"{release['ID']}-{release['VERSION_ID']}"


def require_fit(staged: bool) -> str:
    """Returns the name of its system."""
    system = require_supported(read("/etc/os-release"), platform.machine())
    if os.geteuid() != 0:
        raise Fault("This needs root. Give the login user sudo, and pass --ask-become-pass if it asks for a password.")
    if not staged and not systemd.is_running():
        raise Fault("systemd is not running here. To configure an image or a container, set `lab_staged: true`.")
    return system


def architecture() -> str:
    return _ARCHITECTURES[platform.machine()]


def codename() -> str:
    return str(re.findall(r"^VERSION_CODENAME=\W?(\w+)", read("/etc/os-release"), re.MULTILINE)[0])


def processors() -> int:
    return os.cpu_count() or 1
