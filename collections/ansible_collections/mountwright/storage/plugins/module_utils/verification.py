"""Run every check that a host's plan calls for. No configuration changes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any

from . import client_checks, gb10, identity, lldp, netplan, roce, server_checks
from .beegfs import checks as on_beegfs
from .beegfs.places import MANAGEMENT_PORT
from .data_path import checks as on_data_path
from .kerberos import checks as on_kerberos
from .minio import client as minio_client
from .minio.health import Health
from .minio.installation import Cluster
from .monitoring import checks as on_monitoring
from .people import converge, directory_checks, personal_folders
from .people.accounts import Person
from .run import Run
from .verdicts import STAGED, Check, Row, report, verdict_of


def verify(
    run: Run,
    plan: dict[str, Any],
    people: list[Person],
    groups: dict[str, int],
    minio: Cluster,
    beegfs: Cluster,
    accept_staged: bool,
) -> None:
    if not plan["staged"]:
        lldp.announce(plan["name"], plan["links"])
    users = [person["user"] for person in people if person["state"] == "active"]
    services = chain(beegfs_checks(plan, beegfs, users), object_store_checks(plan, minio))
    services = chain(services, on_data_path.of_host(plan), on_monitoring.of_host(plan.get("monitoring")))
    report(run, _rows(plan, chain(_checks(plan, people, groups), _nfs_checks(plan, users), services)), accept_staged)


def _rows(plan: dict[str, Any], checks: Iterable[Check]) -> list[Row]:
    rows = [(kind, subject, *(STAGED if plan["staged"] else verdict_of(check))) for kind, subject, check in checks]
    return rows + [("gb10", *finding) for finding in ([] if plan["staged"] else gb10.for_plan(plan))]


def _checks(plan: dict[str, Any], people: list[Person], groups: dict[str, int]) -> Iterator[Check]:
    stanzas = netplan.stanzas_for([{**link, "managed": True} for link in plan["links"]])
    for link in plan["links"]:
        yield "link", link["device"], partial(client_checks.link, link, stanzas[link["device"]])
    for interface, speed in plan["link_speeds"].items():
        if speed:
            yield "speed", interface, partial(client_checks.speed, interface, speed)
    for nic in plan["roce"]:
        yield "roce", nic["interface"], partial(roce.check, nic)
    for name, volume in plan["volumes"].items():
        if volume["disks"]:
            yield "array", name, partial(server_checks.array, name, volume)
        yield "volume", name, partial(server_checks.filesystem, name, volume)
    if plan["nfs_server"]:
        yield from _server_checks(plan, people)
    if plan["accounts"] and not plan.get("directory"):
        yield "accounts", "roster", partial(converge.check, people, groups, plan["accounts"])
    yield from campus_checks(plan, people)


def campus_checks(plan: dict[str, Any], people: list[Person]) -> Iterator[Check]:
    yield from directory_checks.of_host(plan, people)
    yield from on_kerberos.of_host(plan.get("kerberos"))


def _nfs_checks(plan: dict[str, Any], users: list[str]) -> Iterator[Check]:
    own = [mount for mount in plan["mounts"] if mount["type"] == "nfs"]
    mounts = client_checks.MountChecks(own)
    for server, mtu in client_checks.neighbours(own, plan["links"]):
        yield "frames", server, partial(mounts.frames, server, mtu)
    if own:
        yield "identity", "nfs", partial(identity.check_nfs_id, plan["name"])
    for mount in own:
        yield "mount", mount["path"], partial(mounts.mount, mount)
        if mount["path"] in mounts.usable:
            yield "use", mount["path"], partial(mounts.use, mount, users)


def beegfs_checks(plan: dict[str, Any], cluster: Cluster, users: list[str] | None) -> Iterator[Check]:
    if not plan["beegfs"]:
        return
    manager = cluster["management"]["address"]
    if manager != plan["beegfs"]["address"] and (link := client_checks.link_towards(manager, plan["links"])):
        yield "frames", manager, partial(client_checks.frames, manager, link["mtu"], MANAGEMENT_PORT)
    yield from on_beegfs.of_server(cluster, plan["name"])
    yield from on_beegfs.of_client(cluster, plan, users)


def object_store_checks(plan: dict[str, Any], cluster: Cluster) -> Iterator[Check]:
    servers = cluster.get("servers", {})
    if plan["name"] in servers:
        for name, drive in plan["drives"].items():
            yield "drive", str(drive["slot"]), partial(server_checks.filesystem, name, drive)
        names = list(servers)
        following = servers[names[(names.index(plan["name"]) + 1) % len(names)]]["address"]
        if len(names) > 1 and (link := client_checks.link_towards(following, plan["links"])):
            yield "frames", following, partial(client_checks.frames, following, link["mtu"], cluster["port"])
        for subject, check in Health(cluster, plan["name"]).checks():
            yield "minio", subject, check
    if plan["minio_client"]:
        yield "minio", "endpoint", partial(minio_client.check, plan["minio_client"])


def _server_checks(plan: dict[str, Any], people: list[Person]) -> Iterator[Check]:
    for folder in plan["folders"]:
        if folder["quota_bytes"]:
            yield "quota", folder["share"], partial(server_checks.quota, folder)
        if folder["per_user"]:
            yield "folders", folder["share"], partial(personal_folders.check, folder, people)
    yield "listener", "tcp", server_checks.tcp_listener
    for each in plan["nfs_server"]["rdma"]:
        yield "listener", f"rdma {each['address']}", partial(server_checks.rdma_listener, **each)
    yield "exports", "all", partial(server_checks.export_table, plan["exports"])
