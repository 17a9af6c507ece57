"""The cluster as its monitors and its manager know it. Nothing here makes cephadm look at a host."""

from __future__ import annotations

from typing import TypedDict

from ...core.faults import Fault
from . import notes, options, pools
from .admin import Admin


class KnownHost(TypedDict):
    hostname: str
    addr: str
    labels: list[str]
    status: str


class KnownOsd(TypedDict):
    number: int
    host: str
    """Without its domain. Empty until it has started."""
    is_up: bool
    is_in: bool
    has_started: bool
    """One that never has holds no data."""


class Overview(TypedDict):
    fsid: str
    is_ours: bool
    image: str
    public_key: str
    cluster_subnet: str | None
    monitors: dict[str, str]
    """Their addresses, by name."""
    hosts: list[KnownHost]
    osds: dict[str, KnownOsd]
    """By UUID."""
    pools: list[pools.Pool]


def short(hostname: str) -> str:
    return hostname.partition(".")[0]


def require_manager(ceph: Admin) -> None:
    """Its commands would wait for one."""
    if not ceph.ask("mgr", "stat")["available"]:
        raise Fault("Ceph has no manager that runs. See `systemctl status 'ceph-*@mgr.*'` on the monitors' hosts.")


def of(ceph: Admin) -> Overview:
    is_ours, monitors, config = bool(notes.load(ceph)), ceph.ask("mon", "dump"), options.live(ceph)
    if is_ours:
        require_manager(ceph)
    return Overview(
        fsid=monitors["fsid"],
        is_ours=is_ours,
        image=config.get("global container_image", ""),
        public_key=ceph.execute("ceph", "cephadm", "get-pub-key").text.strip() if is_ours else "",
        cluster_subnet=config.get("global cluster_network"),
        monitors={each["name"]: each["public_addr"].rpartition(":")[0].strip("[]") for each in monitors["mons"]},
        hosts=hosts(ceph) if is_ours else [],
        osds=osds(ceph),
        pools=pools.ours(ceph) if is_ours else [],
    )


def hosts(ceph: Admin) -> list[KnownHost]:
    return [
        KnownHost(hostname=each["hostname"], addr=each["addr"], labels=each["labels"], status=each["status"].lower())
        for each in ceph.ask("orch", "host", "ls")
    ]


def osds(ceph: Admin) -> dict[str, KnownOsd]:
    buckets = [node for node in ceph.ask("osd", "tree")["nodes"] if node["type"] == "host"]
    host_of = {number: bucket["name"] for bucket in buckets for number in bucket["children"]}
    return {
        each["uuid"]: KnownOsd(
            number=each["osd"],
            host=host_of.get(each["osd"], ""),
            is_up=bool(each["up"]),
            is_in=bool(each["in"]),
            has_started="new" not in each["state"],
        )
        for each in ceph.ask("osd", "dump")["osds"]
        if "destroyed" not in each["state"]
    }
