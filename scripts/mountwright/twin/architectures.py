"""The processors that guests can have. A twin may mix them, as a lab of GB10s around an x86 server does."""

import platform
from typing import NamedTuple

DEBIAN_RELEASES = {"debian-12": "bookworm", "debian-13": "trixie"}
NATIVE = {"x86_64": "amd64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())


class Board(NamedTuple):
    qemu: str
    machine: str
    emulated_processor: str
    console: str
    tpm: str


BOARDS = {
    "amd64": Board("qemu-system-x86_64", "q35,sata=off,smbus=off,i8042=off", "qemu64", "ttyS0", "tpm-crb"),
    # Later processors have pointer authentication, which is very slow to emulate.
    "arm64": Board("qemu-system-aarch64", "virt", "cortex-a72", "ttyAMA0", "tpm-tis-device"),
}
X86_64_V2 = "Nehalem"
"""The oldest processor that programs built for Enterprise Linux 9 run on."""


def system_and_architecture(image: str) -> tuple[str, str]:
    """A Debian release of ours may end in an architecture, as `debian-13-arm64` does. Other images are native."""
    system, _, architecture = image.rpartition("-")
    return (system, architecture) if system in DEBIAN_RELEASES and architecture in BOARDS else (image, NATIVE)


def board_of(image: str) -> Board:
    return BOARDS[system_and_architecture(image)[1]]


def is_foreign(image: str) -> bool:
    return system_and_architecture(image)[1] != NATIVE
