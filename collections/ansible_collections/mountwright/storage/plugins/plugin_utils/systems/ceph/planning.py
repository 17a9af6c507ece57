"""Ceph's part of the plan: the cluster as a whole, and each host's end of it."""

from ....module_utils.core.plan.ceph import CephCluster, CephHost, CephServer
from ....module_utils.core.plan.lab import Plan
from ...core.problems import Problems
from ...ground.links import PlannedLink, addresses_on, choose_network, subnet_of
from ...ground.system import Ground, Part
from ...lab import Lab
from . import redundancy
from .image import plan_image
from .placement import choose_monitors, in_order, plan_services
from .settings import GROUP, Ceph, settings_of
from .shares import mounts_of


def plan_ceph(lab: Lab, ground: Ground, problems: Problems) -> Part:
    settings = settings_of(lab, problems)
    if not lab.group(GROUP):
        if ground.shares or lab.declared.lab.get("lab_ceph") is not None:
            problems.error(f"groups.{GROUP}", "Ceph has no server", "Put hosts there, each with its lab_drives.")
        return Part()
    cluster = _cluster(lab, settings, ground, problems)
    members = [*cluster["servers"], *cluster["clients"]]
    hosts = {name: own for name in members if (own := _host(cluster["network"], ground.links[name]))}
    return Part(
        cluster={"ceph": cluster},
        hosts={name: {"ceph": own} for name, own in hosts.items()},
        mounts={name: mounts_of(name, ground.shares) for name in cluster["clients"]},
    )


def usable_bytes(plan: Plan) -> list[int | None]:
    return [plan["ceph"]["usable_bytes"]] if plan["ceph"] else []


def _cluster(lab: Lab, settings: Ceph, ground: Ground, problems: Problems) -> CephCluster:
    names = in_order(lab.group(GROUP))
    clients = sorted({host for share in ground.shares for host in share.clients})
    network = choose_network(lab, settings.network, "lab_ceph.network", problems)
    addresses = addresses_on(lab, ground.links, network, dict.fromkeys([*names, *clients]), problems)
    monitors = choose_monitors(settings, names, problems)
    services = plan_services(names, monitors, has_files=bool(ground.shares), has_s3=settings.s3 is not None)
    servers: dict[str, CephServer] = {
        name: {
            "address": addresses.get(name, ""),
            "services": services[name],
            "disks": [drive["device"] for drive in ground.drives[name].values() if drive["device"]],
            "raw_bytes": None,
        }
        for name in names
    }
    is_alone = sum(bool(server["disks"]) for server in servers.values()) == 1
    return {
        "network": network or "",
        "subnet": subnet_of(lab, network),
        "cluster_subnet": None,
        "image": plan_image(lab, settings.image, problems),
        "servers": servers,
        "monitors": monitors,
        "has_named_monitors": bool(settings.monitors),
        "encrypts_disks": settings.encrypt_disks,
        "failure_domain": settings.failure_domain or ("osd" if is_alone else "host"),
        "replicated": redundancy.replicated(settings),
        "data": redundancy.of_data(settings),
        "config": {},
        "usable_bytes": None,
        "folders": [{**ground.folder_of(share)} for share in ground.shares],
        "clients": clients,
        "staged": any(lab.hosts[name].staged for name in names),
    }


def _host(network: str, links: list[PlannedLink]) -> CephHost | None:
    link = next((each for each in links if each.declared.network == network), None)
    return link and {"device": link.as_json()["device"], "address": str(link.address)}
