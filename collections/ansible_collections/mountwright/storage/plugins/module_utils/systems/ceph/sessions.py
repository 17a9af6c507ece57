"""Who has CephFS mounted, as its metadata server knows it."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass

from . import subvolumes
from .admin import Admin
from .places import FILE_SYSTEM

HOST_KEY, ROOT_KEY = "client.mountwright-host-", "client.mountwright-root-"
"""With a host's name, its key for its shares, and a monitor's for all of CephFS."""
# The program, since the relay talks to monitors and managers alone.
_TELL = ("/usr/bin/ceph", "--format=json", "tell", f"mds.{FILE_SYSTEM}:0")
_WHOLE_HOST = ":0/0"
_TICKET_SECONDS = 3 * 3600


@dataclass(frozen=True)
class Session:
    entity: str
    address: str
    share: str | None


def listed(ceph: Admin) -> list[Session]:
    return [
        Session(
            f"client.{each['client_metadata'].get('entity_id')}",
            "".join(re.findall(r"\d+\.\d+\.\d+\.\d+", each["inst"])[:1]),
            subvolumes.share_in(each["client_metadata"].get("root", "")),
        )
        for each in json.loads(ceph.execute(*_TELL, "session", "ls").text)
        if "client_metadata" in each
    ]


def evict(ceph: Admin, entity: str) -> None:
    """By the name that was authenticated, and not one that a client reports. The OSDs then refuse them too."""
    ceph.execute(*_TELL, "client", "evict", f"auth_name={entity.removeprefix('client.')}")


def block(ceph: Admin, address: str) -> None:
    """An evicted kernel connects anew, with tickets that outlive its key. So its whole address waits those out."""
    ceph.tell("osd", "blocklist", "add", address + _WHOLE_HOST, str(_TICKET_SECONDS))


def unblock(ceph: Admin, address: str) -> None:
    ceph.tell("osd", "blocklist", "rm", address + _WHOLE_HOST)


def blocked(ceph: Admin) -> set[str]:
    entries: dict[str, str] = ceph.ask("osd", "dump")["blocklist"]
    return {each.removesuffix(_WHOLE_HOST) for each in entries if each.endswith(_WHOLE_HOST)}
