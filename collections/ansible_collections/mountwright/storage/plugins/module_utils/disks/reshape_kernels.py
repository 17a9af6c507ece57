"""Which kernels may reshape an array.

Resuming a reshape could corrupt data before Linux 6.1.85, and crash before 6.1.106 and 6.10.6. Ubuntu's and NVIDIA's
kernels keep the number of their first release whatever they backport, so they count as that release.
"""

from __future__ import annotations

import re
from collections.abc import Collection

from ..core.faults import Fault
from ..core.files import read

_MENDED_UPSTREAM = (6, 10, 6)
_MENDED_IN_LONGTERM = {(6, 1): 106}


def is_known_good(release: str, build: str) -> bool:
    """From `uname -r` and `uname -v`. Debian 12 calls every kernel 6.1.0, and has the true number in the latter."""
    found = re.search(r"\bDebian (\d+)\.(\d+)\.(\d+)", build) or re.match(r"(\d+)\.(\d+)\.(\d+)", release)
    if not found:
        return False
    major, minor, patch = map(int, found.groups())
    if (major, minor) in _MENDED_IN_LONGTERM:
        return patch >= _MENDED_IN_LONGTERM[major, minor]
    return (major, minor, patch) >= _MENDED_UPSTREAM


def require_good(trusted: Collection[str]) -> None:
    release = read("/proc/sys/kernel/osrelease").strip()
    if release not in trusted and not is_known_good(release, read("/proc/sys/kernel/version")):
        raise Fault(
            f"Linux {release} is not known to have the fixes for a reshape that is interrupted, which can crash it or "
            "corrupt data. Boot 6.10.6 or later, such as Ubuntu's linux-generic-hwe-24.04, or a 6.1 from 6.1.106 on. "
            f"If you know that this kernel has them, add --trust-kernel {release} (or -e lab_trust_kernel={release})."
        )
