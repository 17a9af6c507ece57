"""Who has CephFS mounted, as its metadata server knows it, and the hosts that Ceph shuts out."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from ...core.plan.ceph import CephCluster
from ...core.run import Run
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


def block(ceph: Admin, cluster: CephCluster, addresses: Iterable[str]) -> None:
    """A kernel that was evicted or suspended connects anew, with tickets that outlive its key. So it waits them out."""
    for address in sorted(set(addresses).difference(cluster["lab_addresses"])):
        ceph.tell("osd", "blocklist", "add", address + _WHOLE_HOST, str(_TICKET_SECONDS))


def admit_lab(run: Run, ceph: Admin, cluster: CephCluster) -> None:
    """For a desktop that was reinstated, or one that has taken over the address of a retired one."""
    blocked: dict[str, str] = ceph.ask("osd", "dump")["blocklist"]
    for address in sorted(set(cluster["lab_addresses"])):
        if (entry := address + _WHOLE_HOST) in blocked:
            run.do(f"take {address} off Ceph's blocklist", partial(ceph.tell, "osd", "blocklist", "rm", entry))
