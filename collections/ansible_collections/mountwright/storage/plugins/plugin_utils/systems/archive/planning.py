"""The archive's part of the plan."""

from ....module_utils.core.plan.archive import ArchiveCluster, ArchiveServer
from ....module_utils.core.plan.lab import Plan
from ...core.problems import Problems, suggest
from ...core.reader import Reader
from ...ground.links import addresses_on, choose_network, subnet_of
from ...ground.system import Ground, Part
from ...ground.volumes import Drives
from ...lab import Lab
from .settings import Archive


def plan_archive(lab: Lab, ground: Ground, problems: Problems) -> Part:
    written, drives = lab.declared.lab.get("lab_archive"), ground.drives
    given = None if written is None else Reader(problems, None).entry(Archive, written, "lab_archive")
    settings = given or Archive()
    members = sorted(host for host in lab.group("archive_servers") if not lab.hosts[host].retired)
    if not members:
        if given:
            problems.warn("lab_archive", "no active host is in archive_servers, so it is not used", "Add one.")
        return Part()
    network = choose_network(lab, settings.network, "lab_archive.network", problems)
    addresses = addresses_on(lab, ground.links, network, members, problems)
    for host in members:
        if not drives[host] and not problems.reported("lab_drives", host):
            problems.error("lab_drives", "an archive server needs disks", "List them by slot.", host=host)
    for writer in settings.writers:
        if writer not in lab.group("clients"):
            fix = suggest(writer, lab.group("clients"))
            problems.error("lab_archive.writers", "there is no such client", fix, found=writer)
    catalogue = settings.catalogue or members[0]
    if catalogue not in members:
        problems.error(
            "lab_archive.catalogue", "this is not an archive server", suggest(catalogue, members), found=catalogue
        )
    elif len(members) > 1 and not settings.catalogue and not problems.reported("lab_archive.catalogue"):
        reason = "one of the servers keeps the catalogue, and it must not move when another is added"
        problems.error("lab_archive.catalogue", reason, f"Name it, such as {catalogue}.")
    count = sum(len(drives[host]) for host in members)
    cluster: ArchiveCluster = {
        "servers": {host: f"http://{address}:{settings.port}" for host, address in addresses.items()},
        "catalogue": catalogue,
        "network": network or "",
        "subnet": subnet_of(lab, network),
        "port": settings.port,
        "writers": list(settings.writers),
        "writer_group": settings.writer_group,
        "redundancy": "none",
        "drives": count,
        "usable_bytes": settings.drive_size and settings.drive_size * count,
    }
    return Part({"archive": cluster}, {name: {"archive": _server(name, cluster, drives)} for name in addresses})


def usable_bytes(plan: Plan) -> list[int | None]:
    return [plan["archive"]["usable_bytes"]] if plan["archive"] else []


def _server(name: str, archive: ArchiveCluster, drives: Drives) -> ArchiveServer:
    return {
        "url": archive["servers"][name],
        "subnet": archive["subnet"],
        "drives": {str(drive["slot"]): drive["mount"] for drive in drives[name].values()},
        "servers": archive["servers"],
        "has_catalogue": name == archive["catalogue"],
    }
