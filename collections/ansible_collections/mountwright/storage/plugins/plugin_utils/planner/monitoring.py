"""Where each exporter listens and whom it answers, and what Prometheus scrapes."""

from collections.abc import Mapping

from netaddr import IPNetwork

from ...module_utils.core.plan import monitoring as planned
from ...module_utils.core.plan.hosts import HostStorage
from ..core.model import Monitoring
from ..core.problems import Problems, suggest
from ..ground.free_addresses import overlap
from ..lab import Lab
from .notifications import plan_notifications

Hosts = Mapping[str, HostStorage]
_PATH, _LOOPBACK = "lab_monitoring", "127.0.0.1"


def plan_monitoring(
    lab: Lab, hosts: Hosts, problems: Problems
) -> tuple[planned.Monitoring | None, dict[str, planned.MonitoringHost]]:
    settings, active = lab.monitoring, {name: host for name, host in hosts.items() if not host["retired"]}
    if not settings:
        return None, {}
    told = plan_notifications(settings, problems)
    if told and not settings.server:
        settings = settings.model_copy(update={"server": _first_server(lab, active)})
    if not told and not (settings.alertmanagers or settings.scrapers or problems.reported(f"{_PATH}.notify")):
        problems.warn(f"{_PATH}.notify", "nobody is told when a disk dies", "Give an e-mail address or a webhook.")
        if not settings.model_fields_set:
            return None, {}
    if not _is_sound(settings, active, problems):
        return None, {}
    exporters: dict[str, planned.Exporter] = {}
    targets: list[planned.ScrapeTarget] = []
    is_valid_so_far = not problems.errors
    for name, host in active.items():
        if not (ends := _ends(lab, settings, host, hosts)):
            fix = "Put both on one storage network, or set `over: management` and `scrapers`."
            if is_valid_so_far:
                problems.error(_PATH, "Prometheus has no address on a storage network of this host", fix, host=name)
            continue
        listens, dialled, peers = ends
        peers = sorted({*peers, *settings.scrapers})
        exporters[name] = {"address": listens, "port": settings.exporter_port, "peers": peers}
        labels: planned.ScrapeLabels = {"host": name, "mountwright": "server" if host["is_server"] else "client"}
        targets.append({"targets": [f"{dialled}:{settings.exporter_port}"], "labels": labels})
    prometheus: planned.Prometheus = {
        "port": settings.port,
        "retention_days": settings.retention,
        "alertmanagers": list(settings.alertmanagers),
        "notifications": told,
        "targets": targets,
    }
    parts: dict[str, planned.MonitoringHost] = {
        name: {"exporter": exporter, "prometheus": prometheus if name == settings.server else None}
        for name, exporter in exporters.items()
    }
    return {"server": settings.server, "targets": targets}, parts


def _first_server(lab: Lab, hosts: Hosts) -> str | None:
    """Best is one that is always on, and that is on the most storage networks."""
    return min(
        hosts,
        key=lambda name: (not hosts[name]["is_server"], -len(hosts[name]["links"]), name in lab.group("clients"), name),
        default=None,
    )


def _is_sound(settings: Monitoring, hosts: Hosts, problems: Problems) -> bool:
    if any(error.path.startswith(_PATH) for error in problems.errors):
        return False
    if settings.server and settings.server not in hosts:
        reason = "Prometheus runs on an active server or client of the lab"
        problems.error(f"{_PATH}.server", reason, suggest(settings.server, hosts), found=settings.server)
    elif not settings.scrapers and (not settings.server or settings.over == "management"):
        fix = "Give Prometheus's address in `scrapers`" + (
            "." if settings.server else ", or name a `server` to run it."
        )
        problems.error(f"{_PATH}.scrapers", "the exporters answer only the addresses that are listed", fix)
    elif settings.server and settings.port == settings.exporter_port:
        problems.error(f"{_PATH}.port", "the exporter has this port too", "Change one.", found=settings.port)
    elif settings.notify and settings.alertmanager_port in (settings.port, settings.exporter_port):
        reason = "Prometheus or the exporter has this port too"
        problems.error(f"{_PATH}.alertmanager_port", reason, "Change one.", found=settings.alertmanager_port)
    else:
        return True
    return False


def _ends(lab: Lab, settings: Monitoring, host: HostStorage, hosts: Hosts) -> tuple[str, str, list[str]] | None:
    """The address that the exporter listens on, the one that Prometheus dials, and those that it dials from."""
    is_prometheus = host["name"] == settings.server
    if settings.over == "management":
        return "0.0.0.0", _LOOPBACK if is_prometheus else lab.declared.addresses.get(host["name"], host["name"]), []
    if is_prometheus and not settings.scrapers:
        return _LOOPBACK, _LOOPBACK, []
    ours = [link["address"].partition("/")[0] for link in hosts[settings.server]["links"]] if settings.server else []
    for link in host["links"]:
        own = IPNetwork(link["address"])
        if near := [peer for peer in ours or settings.scrapers if overlap(own.cidr, peer)]:
            return str(own.ip), str(own.ip), near
    return None
