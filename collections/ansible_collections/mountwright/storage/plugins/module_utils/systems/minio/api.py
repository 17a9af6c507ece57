"""Ask MinIO's servers about their health. Hosts have no SDK, and the SDK has no call for the state of pools."""

from __future__ import annotations

import json
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypedDict

from ...core.faults import Fault
from ...core.files import read
from ...core.plan.minio import MinioCluster
from ...s3.http import Reply as Reply
from ...s3.http import Server, signed_headers
from .installation import AUTHORITY, PLACES


class DriveInfo(TypedDict, total=False):
    """MinIO leaves out what it cannot tell of a drive."""

    endpoint: str
    state: str
    uuid: str
    pool_index: int
    healing: bool
    usedspace: int
    totalspace: int


class _ServerInfo(TypedDict, total=False):
    drives: list[DriveInfo] | None


class _Backend(TypedDict):
    totalSets: list[int]
    totalDrivesPerSet: list[int]
    standardSCParity: int


class Info(TypedDict):
    """What we use of the answer to the admin call `info`, from a cluster that has formed."""

    backend: _Backend
    servers: list[_ServerInfo]


class Node(Server):
    @classmethod
    def of(cls, cluster: MinioCluster, host: str) -> Node:
        server = cluster["servers"][host]
        return cls(server["address"], server["known_as"], cluster["port"], read(AUTHORITY) if cluster["tls"] else None)

    def admin(self, call: str) -> Any:
        """With the login that this host's own server runs with."""
        path, login = f"/minio/admin/v3/{call}", (read(PLACES["root-user"]), read(PLACES["root-password"]))
        reply = self.get(path, signed_headers(f"{self.known_as}:{self.port}", path, *login, time.gmtime()))
        try:
            answer = json.loads(reply.body)
        except ValueError:
            raise Fault(f"it answers with status {reply.status}, and no JSON") from None
        if reply.status != 200:
            raise Fault(str(answer.get("Message", reply.status)).rstrip("."))
        return answer

    def health(self) -> Reply | str:
        """Or why there is no answer. `live` and `ready` say 200 even with no cluster, so they are of no use."""
        try:
            return self.get("/minio/health/cluster", seconds=15)
        except Fault as fault:
            return str(fault)


def drives_in(info: Info) -> list[DriveInfo]:
    return [drive for server in info["servers"] for drive in server.get("drives") or ()]


def ask_all(nodes: Iterable[Node]) -> list[Reply | str]:
    with ThreadPoolExecutor(32) as pool:
        return list(pool.map(Node.health, nodes))


def complaint(answer: Reply | str) -> str | None:
    if isinstance(answer, str):
        return f"does not answer ({answer})"
    return None if answer.status == 200 else "has no write quorum"


def complaint_of(server: Server) -> str | None:
    return complaint(Node(server.address, server.known_as, server.port, server.authority).health())
