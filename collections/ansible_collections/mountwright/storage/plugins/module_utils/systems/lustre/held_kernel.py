"""A server's modules are built for one kernel and one ZFS, so no update may bring another."""

from __future__ import annotations

import platform
import re

from ...core.commands import execute
from ...core.run import Run
from ...core.verdicts import Verdict


def _unheld() -> list[str]:
    """The running kernel's image, and the packages without a version in their names, which follow the newest."""
    listing = execute(
        "dpkg-query", "--show", "--showformat=${db:Status-Abbrev}${Package}\n", "linux-image-*", "zfs-dkms", check=False
    )
    names = re.findall(r"^ii (\S+)$", listing.text, re.MULTILINE)
    return [name for name in names if platform.release() in name or not re.search(r"\d+\.\d+\.\d+", name)]


def keep(run: Run) -> None:
    if names := _unheld():
        run.command(f"hold {', '.join(names)}", "apt-mark", "hold", *names, seconds=300)


def check() -> Verdict:
    if names := _unheld():
        return "warning", f"An update of {', '.join(names)} would leave Lustre without modules. Run site.yml."
    return "ok", f"no update replaces Linux {platform.release()}"
