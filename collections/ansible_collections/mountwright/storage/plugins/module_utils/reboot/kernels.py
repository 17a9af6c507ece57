"""The kernel that will boot next, and whether it has what the running one has."""

from __future__ import annotations

import platform
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..core.files import read
from ..core.options import as_mapping
from ..core.reboot import Finding, finding
from ..core.wording import for_some

_BOOT, _MODULES = Path("/boot"), Path("/lib/modules")


class _Entry(NamedTuple):
    position: str
    """As GRUB counts, such as `1>2`."""
    heading: str
    kernel: str


def next_kernel() -> str:
    """GRUB's choice, or else the newest."""
    entries = list(_menu(read(_BOOT / "grub/grub.cfg")))
    if entries:
        choice = _grubs_choice()
        name = choice.rpartition(">")[2]
        chosen = (each for each in entries if choice == each.position or f"'{name}'" in each.heading)
        return next(chosen, entries[0]).kernel
    present = [path.name.removeprefix("vmlinuz-") for path in _BOOT.glob("vmlinuz-*")]
    return max(present, key=lambda name: list(map(int, re.findall(r"\d+", name))), default=platform.release())


def _grubs_choice() -> str:
    saved = as_mapping(read(_BOOT / "grub/grubenv").splitlines())
    default = ["0", *re.findall(r'^\s*set default="(.*)"$', read(_BOOT / "grub/grub.cfg"), re.MULTILINE)][-1]
    return saved.get("next_entry") or (saved.get("saved_entry", "0") if default == "${saved_entry}" else default)


def _menu(config: str) -> Iterator[_Entry]:
    """update-grub indents what is in a submenu."""
    top, inner, heading = -1, -1, ""
    for line in config.splitlines():
        if line.startswith(("menuentry ", "submenu ")):
            top, inner, heading = top + 1, -1, line
        elif line.lstrip().startswith("menuentry "):
            inner, heading = inner + 1, line
        elif found := re.match(r"\s+linux\s+\S*/vmlinuz-(\S+)", line):
            yield _Entry(str(top) if inner < 0 else f"{top}>{inner}", heading, found[1])


def findings(kernel: str) -> Iterator[Finding]:
    running = platform.release()
    if kernel == running:
        return
    if _has_initrd(running) and not _has_initrd(kernel):
        yield finding("refusal", "kernel", f"Linux {kernel} has no initrd. Run `update-initramfs -c -k {kernel}`.")
    if not (offered := _modules_of(kernel)):
        yield finding("refusal", "kernel", f"Linux {kernel} has no modules. Finish its installation.")
    elif missing := sorted(_added_modules(running) - offered):
        fix = f"Install linux-headers-{kernel} and run `dkms autoinstall -k {kernel}`, or install the vendor's build."
        yield finding("refusal", "kernel", f"{for_some(f'Linux {kernel} lacks the modules', missing)}. {fix}")


def _has_initrd(kernel: str) -> bool:
    path = _BOOT / f"initrd.img-{kernel}"
    return path.is_file() and path.stat().st_size > 0


def _name(path: str) -> str:
    return path.rpartition("/")[2].partition(".ko")[0].replace("-", "_")


def _modules_of(kernel: str) -> set[str]:
    lines = read(_MODULES / kernel / "modules.dep").splitlines()
    lines += read(_MODULES / kernel / "modules.builtin").splitlines() if lines else []
    return {_name(line.partition(":")[0]) for line in lines}


def _added_modules(kernel: str) -> set[str]:
    """Those of DKMS, and any other that is loaded and from outside the kernel's tree, such as NVIDIA's own builds."""
    loaded = re.findall(r"^(\S+) .*\(\w*O\w*\)$", read("/proc/modules"), re.MULTILINE)
    return {*loaded, *(_name(path.name) for path in (_MODULES / kernel).glob("updates/dkms/*.ko*"))}
