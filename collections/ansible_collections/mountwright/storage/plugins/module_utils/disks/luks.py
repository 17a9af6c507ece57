"""LUKS2 between an array or device and its filesystem. A passphrase reaches cryptsetup only on its input."""

from __future__ import annotations

import json
import math
from pathlib import Path
from typing import TypedDict

from ..core.commands import execute
from ..core.faults import Fault
from ..core.files import read
from .arrays import PREFIX

SIGNATURE = "crypto_LUKS"
LABEL_PREFIX = "luks-"
"""Before the volume's own label, by which a drive's filesystem is mounted."""
# RFC 9106's choice for little memory. cryptsetup's own takes 2 s and 1 GiB for each drive, in each run.
_ARGON2 = ("--pbkdf=argon2id", "--pbkdf-memory=65536", "--pbkdf-force-iterations=4")
# Room for 16 keys, in a header whose copy has 4 MiB and not 16.
_HEADER = ("--luks2-metadata-size=64k", "--luks2-keyslots-size=4m")
_LEAST_OFFSET = 16 * 2**20
_WRONG_PASSPHRASE = 2
_SECONDS = 300
_BLOCK = Path("/sys/class/block")


class WrongSetting(Fault):
    """The inventory or the vault is at fault, and not the disk. So no drive of the archive is left out for it."""


class Token(TypedDict):
    type: str
    keyslots: list[str]
    jwe: dict[str, str]
    """Only in those of clevis."""


class Segment(TypedDict):
    offset: str


class Metadata(TypedDict):
    keyslots: dict[str, object]
    tokens: dict[str, Token]
    segments: dict[str, Segment]


def read_passphrases(text: str) -> dict[str, list[str]]:
    """By volume. The first is the present one, and the others are former ones."""
    passphrases: dict[str, list[str]] = json.loads(text or "{}")
    return passphrases


def label(volume: str) -> str:
    return f"{LABEL_PREFIX}{PREFIX}{volume}"[:47]  # LUKS2 stores no more


def device_of(luks_uuid: str) -> str:
    return f"/dev/disk/by-uuid/{luks_uuid}"


def mapping_name(node: str) -> str | None:
    """None unless the kernel's device of this name is an unlocked LUKS device."""
    is_luks = read(_BLOCK / node / "dm/uuid").startswith("CRYPT-LUKS")
    return read(_BLOCK / node / "dm/name").strip() if is_luks else None


def mapping_on(device: str) -> str | None:
    """The unlocked device on top of this one, whoever opened it and under whatever name."""
    holders = (_BLOCK / Path(device).resolve().name).glob("holders/*")
    return next((f"/dev/{holder.name}" for holder in holders if mapping_name(holder.name)), None)


def beneath(node: str) -> str:
    """The kernel's name of the device under an unlocked one. Any other device stands for itself."""
    return next((each.name for each in (_BLOCK / node).glob("slaves/*")), node) if mapping_name(node) else node


def is_locked(luks_uuid: str | None) -> bool:
    """One whose disks are absent is not."""
    return bool(luks_uuid and Path(device_of(luks_uuid)).exists() and not mapping_on(device_of(luks_uuid)))


def how_to_close(node: str) -> str | None:
    mapping = mapping_on(f"/dev/{node}")
    return mapping and f"cryptsetup close {mapping_name(Path(mapping).name)}"


def create(device: str, luks_uuid: str, volume: str, passphrase: str, stripe_bytes: int) -> None:
    """The data begins at a whole stripe, or every full-stripe write of the filesystem would touch two."""
    step = max(stripe_bytes, 4096)
    offset = math.ceil(_LEAST_OFFSET / step) * step
    execute(
        *("cryptsetup", "luksFormat", "--batch-mode", "--type=luks2", "--cipher=aes-xts-plain64", "--key-size=512"),
        *(*_ARGON2, *_HEADER, f"--offset={offset // 512}", f"--uuid={luks_uuid}", f"--label={label(volume)}"),
        *("--key-file=-", device),
        stdin=passphrase,
        seconds=_SECONDS,
    )


def metadata(device: str) -> Metadata:
    """Also of a header's copy."""
    found: Metadata = json.loads(execute("cryptsetup", "luksDump", "--dump-json-metadata", device).text)
    return found


def _in_slot(slot: str | None) -> list[str]:
    """Without a slot each is tried, and a recovery passphrase's is slow by design."""
    return [f"--key-slot={slot}"] if slot else []


def opens(device: str, passphrase: str, slot: str | None = None) -> bool:
    words = ("cryptsetup", "open", "--test-passphrase", "--key-file=-", *_in_slot(slot), device)
    tried = execute(*words, stdin=passphrase, seconds=_SECONDS, check=False)
    if tried.code not in (0, _WRONG_PASSPHRASE):
        raise Fault(f"The keys of {device} cannot be tried: {tried.complaint}")
    return tried.code == 0


def first_that_opens(volume: str, device: str, passphrases: list[str]) -> str:
    for passphrase in passphrases:
        if opens(device, passphrase):
            return passphrase
    raise WrongSetting(
        f"No passphrase in lab_volume_passphrases opens volume {volume} ({device}). Put the right one back. To change "
        "it, give a list: the new one, and then the old one. If it is lost, see docs/encryption.md."
    )


def unlock(device: str, luks_uuid: str, passphrase: str, slot: str | None = None) -> None:
    """Under the name that `clevis luks unlock` gives it too."""
    words = ("cryptsetup", "open", "--key-file=-", *_in_slot(slot), device, f"luks-{luks_uuid}")
    opened = execute(*words, stdin=passphrase, seconds=_SECONDS, check=False)
    if opened.code and not mapping_on(device):  # a run and the unlock service may both be at it
        raise Fault(f"{device} did not unlock: {opened.complaint}")


def resize(mapping: str, passphrase: str) -> None:
    """To the end of its device. The volume key is in the kernel's keyring, so this takes a passphrase."""
    name = str(mapping_name(Path(mapping).name))
    execute("cryptsetup", "resize", "--key-file=-", name, stdin=passphrase, seconds=_SECONDS)


def add_passphrase(device: str, known: str, new: str) -> None:
    words = ("cryptsetup", "luksAddKey", "--batch-mode", *_ARGON2, device)
    execute(*words, stdin=f"{known}\n{new}\n", seconds=_SECONDS)


def remove_passphrase(device: str, passphrase: str) -> None:
    """From every slot that has it."""
    while opens(device, passphrase):
        execute(
            "cryptsetup", "luksRemoveKey", "--batch-mode", "--key-file=-", device, stdin=passphrase, seconds=_SECONDS
        )
