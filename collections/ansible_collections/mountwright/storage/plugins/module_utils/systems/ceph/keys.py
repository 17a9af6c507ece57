"""Ceph's keys, whatever they are for. A secret comes back as a value, and is never a word of a command."""

from __future__ import annotations

from typing import TypedDict

from ...core.commands import Output, wait_until
from ...core.faults import Fault
from .admin import Admin
from .key_types import KeyType

Caps = dict[str, str]
"""By the kind of daemon."""
_MAY_CREATE_AES = ("config", "set", "mon", "mon_auth_allow_insecure_key")


class Entity(TypedDict):
    entity: str
    key: str
    caps: Caps


def listed(ceph: Admin, *prefixes: str) -> dict[str, Entity]:
    found: list[Entity] = ceph.ask("auth", "ls")["auth_dump"]
    return {each["entity"]: each for each in found if each["entity"].startswith(prefixes)}


def set_caps(ceph: Admin, entity: str, caps: Caps) -> None:
    """Sessions that are open keep their former rights for now."""
    ceph.tell("auth", "caps", entity, *_words(caps))


def create(ceph: Admin, entity: str, caps: Caps, key_type: KeyType) -> str:
    """Returns the secret. It is of the type `aes` wherever the cluster knows no other."""
    monitors, words = ceph.ask("mon", "dump"), ("auth", "get-or-create", entity, *_words(caps))
    allowed = [each["name"] for each in monitors.get("auth_allowed_ciphers", ())]
    if key_type in allowed and (key_type == "aes256k" or _prefers_aes(monitors)):
        ceph.tell(*words, f"--key_type={key_type}")
    elif key_type == "aes" and allowed:
        if "aes" not in allowed:
            ceph.tell("mon", "set", "auth_allowed_ciphers", ",".join(["aes", *allowed]))
        _create_aes(ceph, words)
    else:
        ceph.tell(*words)
    secret: str = ceph.ask("auth", "get-key", entity)["key"]
    return secret


def _prefers_aes(monitors: dict[str, dict[str, str]]) -> bool:
    """As after an upgrade. Its own daemons then get such keys, so making them must stay allowed."""
    return monitors["auth_preferred_cipher"]["name"] == "aes"


def _create_aes(ceph: Admin, words: tuple[str, ...]) -> None:
    """Such keys can be made only for this moment. The monitors take some seconds to learn that."""
    attempts: list[Output] = []

    def is_created() -> bool:
        ceph.tell(*_MAY_CREATE_AES, "true")
        attempts.append(ceph.execute("ceph", *words, "--key_type=aes", check=False))
        return not attempts[-1].code

    try:
        if not wait_until(is_created, 60, pause=3):
            raise Fault(f"Ceph makes no key of the type aes, which this host needs: {attempts[-1].errors}")
    finally:
        ceph.tell(*_MAY_CREATE_AES, "false")


def _words(caps: Caps) -> list[str]:
    return [word for pair in caps.items() for word in pair]
