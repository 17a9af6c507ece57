"""Ceph's part of the plan: the cluster as a whole, and each host's end of it."""

from ....module_utils.core.plan.ceph import CephCluster, CephHost, CephServer
from ....module_utils.core.plan.lab import Plan
from ....module_utils.core.plan.volumes import Drive
from ...core.problems import Problems
from ...core.reader import Reader
from ...ground.ceilings import DataPath
from ...ground.links import PlannedLink, addresses_on, choose_network, subnet_of
from ...ground.system import Ground, Part
from ...lab import Lab
from . import capacity, redundancy
from .image import plan_image
from .options import plan_config
from .placement import choose_monitors, in_order, plan_services
from .rbd import plan_rbd
from .s3 import plan_s3
from .servers import check_servers, disks_of
from .settings import GROUP, Ceph, parse_ceph
from .shares import check_shares, folder_of, mounts_of


def settings_of(lab: Lab, problems: Problems | None = None) -> Ceph:
    return parse_ceph(lab.declared.lab.get("lab_ceph"), Reader(problems or Problems(), None))


def plan_ceph(lab: Lab, ground: Ground, problems: Problems) -> Part:
    settings = settings_of(lab, problems)
    if not lab.group(GROUP):
        if ground.shares or lab.declared.lab.get("lab_ceph") is not None:
            problems.error(f"groups.{GROUP}", "Ceph has no server", "Put hosts there, each with its lab_drives.")
        return Part()
    cluster = _cluster(lab, settings, ground, problems)
    members = [*cluster["servers"], *cluster["clients"]]
    members += [host for pool in cluster["rbd"].values() for host in pool["clients"]]
    hosts = {name: own for name in members if (own := _host(cluster["network"], ground.links[name]))}
    return Part(
        cluster={"ceph": cluster},
        hosts={name: {"ceph": own} for name, own in hosts.items()},
        mounts={name: mounts_of(name, ground.shares) for name in cluster["clients"]},
        data_paths=_data_paths(cluster, settings, ground),
    )


def usable_bytes(plan: Plan) -> list[int | None]:
    return [plan["ceph"]["usable_bytes"]] if plan["ceph"] else []


def _cluster(lab: Lab, settings: Ceph, ground: Ground, problems: Problems) -> CephCluster:
    names = in_order(lab.group(GROUP))
    clients = sorted({host for share in ground.shares for host in share.clients})
    disks = {name: disks_of(lab, name, ground.drives, problems) for name in names}
    counts = {name: len(own) for name, own in disks.items() if own}
    monitors = choose_monitors(settings, names, problems)
    errors = len(problems.errors)
    check_servers(lab, disks, monitors, problems)
    if len(problems.errors) == errors and all(_has_sound_drives(lab, name, counts, problems) for name in names):
        redundancy.check(settings, counts, monitors, problems)

    network, private = _networks(lab, settings, problems)
    rbd = plan_rbd(lab, settings.rbd, problems)
    users = [*clients, *(host for pool in rbd.values() for host in pool["clients"])]
    addresses = addresses_on(lab, ground.links, network, dict.fromkeys([*names, *users]), problems)
    addresses_on(lab, ground.links, private, counts, problems)

    domain, data = redundancy.failure_domain(settings, counts), redundancy.of_data(settings)
    survival = redundancy.survival(settings, counts, monitors)
    sizes = capacity.read_sizes(settings.disk_size, counts, problems)
    usable = capacity.holds(sizes, domain, data)
    capacity.check_balance(sizes, domain, data, problems)
    check_shares(lab, ground.shares, usable, problems)

    services = plan_services(names, monitors, has_files=bool(ground.shares), has_s3=settings.s3 is not None)
    servers: dict[str, CephServer] = {
        name: {
            "address": addresses.get(name, ""),
            "services": services[name],
            "disks": disks[name],
            "raw_bytes": sum(sizes.get(name, ())) or None,
        }
        for name in names
    }
    return {
        "network": network or "",
        "subnet": subnet_of(lab, network),
        "cluster_subnet": subnet_of(lab, private) or None,
        "image": plan_image(lab, settings.image, problems),
        "servers": servers,
        "monitors": monitors,
        "has_named_monitors": bool(settings.monitors),
        "encrypts_disks": settings.encrypt_disks,
        "failure_domain": domain,
        "replicated": redundancy.replicated(settings),
        "data": data,
        "config": plan_config(settings.config, not counts.keys().isdisjoint(lab.group("clients")), problems),
        "survival": survival,
        "usable_bytes": usable,
        "healable_bytes": capacity.heals_up_to(sizes, domain, data) if survival["heals_host"] else None,
        "folders": [folder_of(ground, share) for share in ground.shares],
        "clients": clients,
        "retired": {
            name: [str(link.address) for link in ground.links.get(name, ())]
            for name in sorted(lab.hosts)
            if lab.hosts[name].retired
        },
        "lab_addresses": [
            str(link.address) for name, links in ground.links.items() if not lab.hosts[name].retired for link in links
        ],
        "s3": plan_s3(lab, settings.s3, servers, network or "", ground, problems),
        "rbd": rbd,
        "staged": any(lab.hosts[name].staged for name in names),
    }


def _has_sound_drives(lab: Lab, host: str, counts: dict[str, int], problems: Problems) -> bool:
    """Otherwise a complaint about too few disks would only mislead."""
    return counts.get(host, 0) == len(lab.hosts[host].drives) and not problems.reported("lab_drives", host)


def _networks(lab: Lab, settings: Ceph, problems: Problems) -> tuple[str | None, str | None]:
    """The one that clients use, and the disks' own."""
    path = "lab_ceph.cluster_network"
    private = choose_network(lab, settings.cluster_network, path, problems) if settings.cluster_network else None
    others = [name for name in lab.networks if name != private]
    named = settings.network or (others[0] if len(others) == 1 else None)
    public = choose_network(lab, named, "lab_ceph.network", problems)
    if private and private == public:
        problems.error(path, "clients use this network", "Remove it, or name a second network.", found=private)
    return public, private


def _data_paths(cluster: CephCluster, settings: Ceph, ground: Ground) -> list[DataPath]:
    if not cluster["clients"]:
        return []
    chunks, data_chunks = cluster["data"]["size"], redundancy.needed_to_read(cluster["data"])
    holders = {name: server["address"] for name, server in cluster["servers"].items() if server["disks"]}
    write_rate = settings.disk_write and settings.disk_write * data_chunks // chunks
    # A client sends all of an object to one disk, which sends the other chunks on.
    shares_links = cluster["failure_domain"] == "host" and not cluster["cluster_subnet"]
    disks: list[Drive] = [
        {**drive, "read_rate": settings.disk_read, "write_rate": write_rate}
        for name in holders
        for drive in ground.drives[name].values()
    ]
    path = DataPath(
        name="Ceph",
        shares=[share.name for share in ground.shares],
        routes=dict.fromkeys(cluster["clients"], next(iter(holders.values()), "")),
        ends=list(holders.items()),
        volumes=disks,
        received_per_byte=1 + (chunks - 1) / data_chunks if shares_links else 1,
    )
    return [path]


def _host(network: str, links: list[PlannedLink]) -> CephHost | None:
    link = next((each for each in links if each.declared.network == network), None)
    return {"device": link.as_json()["device"], "address": str(link.address)} if link else None
