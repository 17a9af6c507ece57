"""What the cluster says of itself, in the parts of its JSON that the checks read. Each is asked for once."""

from __future__ import annotations

from functools import cached_property
from typing import Any, TypedDict

from .admin import Admin

SECONDS = 30
"""For each question. After one that hangs, the others fail at once, so all fit the time that `status` has."""
_FIRST_SECONDS = 100
"""The container starts, and then looks for a quorum for a minute."""
SHELL = "cephadm shell -- ceph"


class Host(TypedDict):
    hostname: str
    status: str
    """Empty while cephadm manages the host."""


class Message(TypedDict):
    message: str


class HealthCheck(TypedDict):
    severity: str
    summary: Message
    detail: list[Message]
    muted: bool


class _PgState(TypedDict):
    state_name: str
    count: int


class _PgMap(TypedDict):
    pgs_by_state: list[_PgState]
    num_pgs: int


class _ManagerMap(TypedDict):
    available: bool
    num_standbys: int


class _Rank(TypedDict):
    name: str
    status: str


_FsMap = TypedDict("_FsMap", {"by_rank": list[_Rank], "up:standby": int}, total=False)


class Summary(TypedDict):
    quorum_names: list[str]
    pgmap: _PgMap
    mgrmap: _ManagerMap
    fsmap: _FsMap


class Monitor(TypedDict):
    name: str
    public_addr: str


Osd = TypedDict("Osd", {"osd": int, "uuid": str, "up": int, "in": int, "public_addr": str, "cluster_addr": str})


class Pool(TypedDict):
    pool_name: str
    size: int
    min_size: int
    crush_rule: int
    erasure_code_profile: str


class OsdMap(TypedDict):
    flags_set: list[str]
    nearfull_ratio: float
    full_ratio: float
    osds: list[Osd]
    pools: list[Pool]


class OsdSpace(TypedDict):
    name: str
    kb: int
    kb_used: int


def address_in(endpoint: str) -> str:
    """Of `ADDRESS:PORT/NONCE`. Empty for an OSD that has never started."""
    return endpoint.rpartition(":")[0]


class Reports:
    def __init__(self, ceph: Admin) -> None:
        """It fails without a quorum."""
        self.ceph = ceph
        self.summary: Summary = ceph.ask("status", seconds=_FIRST_SECONDS)

    def ask(self, *words: str) -> Any:
        return self.ceph.ask(*words, seconds=SECONDS)

    @cached_property
    def health(self) -> dict[str, HealthCheck]:
        """By code. Those that are muted are among them."""
        checks: dict[str, HealthCheck] = self.ask("health", "detail")["checks"]
        return checks

    @cached_property
    def osd_map(self) -> OsdMap:
        found: OsdMap = self.ask("osd", "dump")
        return found

    @property
    def has_manager(self) -> bool:
        """Without one, its commands would hang, and the figures of placement groups are old."""
        return self.summary["mgrmap"]["available"]

    def monitors(self) -> list[Monitor]:
        found: list[Monitor] = self.ask("mon", "dump")["mons"]
        return found

    def failure_domains(self) -> dict[int, str]:
        """By CRUSH rule."""
        rules = self.ask("osd", "crush", "rule", "dump")
        return {rule["rule_id"]: next((s["type"] for s in rule["steps"] if "type" in s), "") for rule in rules}

    def releases(self) -> list[str]:
        """Of the daemons that run, such as `20.2.4`."""
        return sorted({text.split()[2] for text in self.ask("versions")["overall"]})

    def space(self) -> list[OsdSpace]:
        """Of the OSDs that report any."""
        return [each for each in self.ask("osd", "df")["nodes"] if each["kb"]]

    def hosts(self) -> dict[str, Host]:
        """By address."""
        return {each["addr"]: each for each in self.ask("orch", "host", "ls")}

    def specs_that_take_disks(self) -> list[str]:
        managed = (each for each in self.ask("orch", "ls") if not each.get("unmanaged"))
        return [each["service_name"] for each in managed if (each.get("spec") or {}).get("data_devices")]
