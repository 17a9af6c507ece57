"""The ground, and on it each storage system's part."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...module_utils.core.plan.hosts import HostStorage
from ...module_utils.core.plan.people import Person
from ...module_utils.core.plan.systems import Clusters, no_clusters, no_duties
from ..core.problems import Problems
from ..ground.links import check_networks, plan_links
from ..ground.shares import Placer, plan_shares
from ..ground.system import Ground, Part, System
from ..ground.volumes import Claims, plan_drives, plan_volumes
from ..lab import Lab


@dataclass(frozen=True)
class Storage:
    ground: Ground
    """With the shares of all systems."""
    parts: list[Part]
    clusters: Clusters
    hosts: dict[str, HostStorage]


def plan_storage(lab: Lab, systems: Sequence[System], people: list[Person], problems: Problems) -> Storage:
    ground = _ground(lab, systems, people, problems)
    parts, clusters = [], no_clusters()
    for system in systems:
        own = [share for share in ground.shares if system.shares and share.declared.type == system.shares.type]
        parts.append(system.plan(lab, replace(ground, shares=own), problems))
        clusters.update(parts[-1].cluster)
    servers = {host for system in systems for host in system.servers(lab)}
    names = sorted({*servers, *lab.group("clients")})
    hosts = {name: _host(lab, name, name in servers, ground, parts) for name in names}
    for name in {host for system in systems if system.has_raw_drives for host in system.servers(lab)}:
        hosts[name]["drives"] = {}
    return Storage(ground, parts, clusters, hosts)


def _ground(lab: Lab, systems: Sequence[System], people: list[Person], problems: Problems) -> Ground:
    check_networks(lab, problems)
    links = plan_links(lab, problems)
    claims: Claims = {}
    volumes = plan_volumes(lab, systems, claims, problems)
    drives = plan_drives(lab, systems, volumes, claims, problems)
    placers: dict[str, Placer] = {system.shares.type: system.shares.place for system in systems if system.shares}
    shares = plan_shares(lab, placers, volumes, problems)
    return Ground(links, volumes, drives, shares, people, gids={} if lab.directory else lab.people_groups)


def _host(lab: Lab, name: str, is_server: bool, ground: Ground, parts: list[Part]) -> HostStorage:
    volumes, duties = dict(ground.volumes.get(name, {})), no_duties()
    for part in parts:
        volumes.update(part.volumes.get(name, {}))
        volumes = {key: volume for key, volume in volumes.items() if key not in part.taken.get(name, ())}
        duties.update(part.hosts.get(name, {}))
    return {
        "name": name,
        "is_server": is_server,
        "staged": lab.hosts[name].staged,
        "retired": lab.hosts[name].retired,
        "links": [link.as_json() for link in ground.links[name]],
        "mounts": [mount for part in parts for mount in part.mounts.get(name, [])],
        "volumes": volumes,
        "drives": ground.drives[name],
        **duties,
    }
