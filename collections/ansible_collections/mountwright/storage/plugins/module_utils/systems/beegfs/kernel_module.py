"""The client's kernel module, which DKMS builds on the host."""

from __future__ import annotations

import platform
import re
from functools import partial
from pathlib import Path

from ...core.commands import execute
from ...core.files import read, replace
from ...core.run import Run
from ...core.verdicts import Verdict
from ...host.kernel_modules import Dkms, install_headers, modinfo, newest_kernel

_SETTINGS = Path("/etc/beegfs/beegfs-client-build.mk")
_OFED_LINE = "OFED_INCLUDE_PATH=/usr/src/ofa_kernel/default/include\n"
MODULE = Dkms("BeeGFS", name="beegfs", module="beegfs")


def with_stack(settings: str, ib_core: str) -> str:
    """OFED installs its own ib_core under updates/, on which a module built for the kernel's does not load."""
    # As a whole line: the packaged file has the same text in a comment.
    without = "".join(line for line in settings.splitlines(keepends=True) if line != _OFED_LINE)
    if "/updates/" not in ib_core or re.search(r"^\s*OFED_INCLUDE_PATH", without, re.MULTILINE):
        return without
    return settings if settings != without else f"{settings.rstrip()}\n{_OFED_LINE}".lstrip()


def prepare(run: Run) -> bool:
    """Before the package, which builds as it is installed. Returns whether an earlier build is discarded."""
    install_headers(run)
    settings = with_stack(read(_SETTINGS), modinfo("filename", "ib_core"))
    if settings == read(_SETTINGS):
        return False
    run.do(f"build for this host's RDMA stack, in {_SETTINGS}", partial(_change_stack, settings))
    return True


def _change_stack(settings: str) -> None:
    # The old build goes first, so that a run that ends here leaves a module to be built.
    if version := modinfo("version", "beegfs"):
        execute("dkms", "remove", f"beegfs/{version}", "--all", seconds=600)
    replace(_SETTINGS, settings, 0o644)


def build(run: Run, version: str, is_discarded: bool) -> None:
    if (is_discarded and run.check_mode) or modinfo("version", "beegfs") != version:
        run.do(f"build the module for Linux {platform.release()}", partial(MODULE.build, version))


def check() -> Verdict:
    """A kernel that arrives without its headers gets no module, which shows only after the next boot."""
    newest = newest_kernel()
    if execute("modinfo", "-k", newest, "beegfs", check=False).code:
        return "warning", f"Linux {newest} has no BeeGFS module. Install linux-headers-{newest} before the next boot."
    return "ok", f"built for Linux {newest}"
