"""The object store's part of the plan: servers, builds, buckets, users, and what clients call it."""

from ....module_utils.core.plan.audit import MINIO_ENVIRONMENT
from ....module_utils.core.plan.lab import Plan
from ....module_utils.core.plan.minio import MinioBuild, MinioCluster, MinioServer
from ....module_utils.core.plan.s3 import S3Client
from ....module_utils.systems.minio.drives import DATA
from ...core.problems import Problems
from ...core.reader import Reader
from ...ground.links import addresses_on, choose_network, subnet_of
from ...ground.system import Ground, Part
from ...lab import Lab
from ...s3.planning import DEFAULT_NAME, Front, check_name_for_lab_authority, plan_buckets, plan_clients, plan_users
from .pools import plan_pools
from .settings import MinioSettings, parse_minio

_SILO = "https://github.com/pgsty/silo/releases/download/RELEASE.2026-11-12T00-00-00Z/silo_20261112000000.0.0_linux_"
_SILO_DIGESTS = {
    "amd64": "378adce81515d31d48d8ac9b79effc62980e964c470fb06cc3ee8984786c2f4d",
    "arm64": "ae4b1aec3481751fb50980b8074773bcc64e2ce388eb150fa10336ad808a62f3",
}


def settings_of(lab: Lab, problems: Problems | None = None) -> MinioSettings | None:
    return parse_minio(lab.declared.lab.get("lab_minio"), Reader(problems or Problems(), None))


def plan_minio(lab: Lab, ground: Ground, problems: Problems) -> Part:
    members, store = lab.group("minio_servers"), settings_of(lab, problems)
    if store is None:
        if members and lab.declared.lab.get("lab_minio") is None and not problems.reported("lab_minio"):
            problems.error(
                "lab_minio", "the hosts in minio_servers need this setting", "Add it, with `network` and `pools`."
            )
        return Part()
    cluster = _cluster(lab, store, ground, problems)
    clients = _clients(lab, cluster, ground, problems)
    return Part({"minio": cluster}, {name: {"minio_client": client} for name, client in clients.items()})


def usable_bytes(plan: Plan) -> list[int | None]:
    return [pool["usable_bytes"] for pool in plan["minio"]["pools"]]


def _cluster(lab: Lab, store: MinioSettings, ground: Ground, problems: Problems) -> MinioCluster:
    settings, pools = store.settings, plan_pools(lab, store, problems)
    active = [host for pool in pools for host in pool["hosts"]]
    network = choose_network(lab, settings.network, "lab_minio.network", problems)
    addresses = addresses_on(lab, ground.links, network, active, problems)
    _check_settings(lab, store, active, problems)
    scheme = "https" if settings.tls else "http"
    servers: dict[str, MinioServer] = {}
    for host, address in addresses.items():
        known_as = f"{host.partition('.')[0].lower()}.{settings.domain}" if settings.domain else address
        servers[host] = {
            "address": address,
            "known_as": known_as,
            "url": f"{scheme}://{known_as}:{settings.port}",
            "drives": [drive["mount"] for drive in ground.drives[host].values()],
        }
    for pool in pools:
        # A server that is alone takes plain paths, which is the only form for a single drive.
        own = [servers[host] for host in pool["hosts"] if host in servers]
        pool["drives"] = [
            f"{each['url'] if len(servers) > 1 else ''}{mount}/{DATA}" for each in own for mount in each["drives"]
        ]
    return {
        "pools": pools,
        "servers": servers,
        "network": network or "",
        "subnet": subnet_of(lab, network),
        "port": settings.port,
        "console_port": settings.console_port,
        "tls": settings.tls,
        "certificates": settings.certificates and lab.path(settings.certificates),
        "name": settings.name or (None if settings.certificates else DEFAULT_NAME),
        "builds": _builds(lab, store, problems),
        "environment": store.environment | (MINIO_ENVIRONMENT if settings.audit else {}),
        "buckets": plan_buckets(store.contents, problems),
        "users": plan_users(store.contents, problems),
        "staged": any(lab.hosts[host].staged for host in active),
    }


def _check_settings(lab: Lab, store: MinioSettings, active: list[str], problems: Problems) -> None:
    settings = store.settings
    if settings.certificates and not settings.tls:
        problems.error("lab_minio.tls", "`certificates` are given, and would not be used", "Remove one of the two.")
    elif not settings.tls:
        problems.warn("lab_minio.tls", "objects cross the network in the clear", "Remove it.", found=False)
    if settings.domain and not settings.certificates:
        reason = "the lab's CA certifies servers by their addresses"
        problems.error("lab_minio.domain", reason, "Remove it, or give `certificates`.", found=settings.domain)
    if settings.tls and not settings.certificates and settings.name:
        check_name_for_lab_authority(settings.name, "lab_minio.name", problems)
    if settings.console_port == settings.port:
        problems.error("lab_minio.console_port", "the S3 API has this port", "Use another.", found=settings.port)
    if 0 < len(staged := [host for host in active if lab.hosts[host].staged]) < len(active):
        problems.error("lab_staged", "MinIO starts on all its servers or on none", "Stage all or none.", host=staged[0])


def _builds(lab: Lab, store: MinioSettings, problems: Problems) -> dict[str, MinioBuild]:
    if not store.settings.binary:
        return {
            architecture: {"url": f"{_SILO}{architecture}.tar.gz", "file": None, "sha256": digest}
            for architecture, digest in _SILO_DIGESTS.items()
        }
    for architecture, build in store.builds.items():
        path = f"lab_minio.binary.{architecture}"
        if bool(build.url) == bool(build.file) and not problems.reported(f"{path}.url"):
            problems.error(path, "a build has one of `url` and `file`", "Give exactly one.")
    return {
        architecture: {"sha256": build.sha256, "url": build.url, "file": build.file and lab.path(build.file)}
        for architecture, build in store.builds.items()
    }


def _clients(lab: Lab, minio: MinioCluster, ground: Ground, problems: Problems) -> dict[str, S3Client]:
    servers = {server["address"]: server["known_as"] for server in minio["servers"].values()}
    front = Front("https" if minio["tls"] else "http", minio["name"], minio["port"], servers)
    return plan_clients(lab, ground, front, minio["network"], "lab_minio.network", problems)
