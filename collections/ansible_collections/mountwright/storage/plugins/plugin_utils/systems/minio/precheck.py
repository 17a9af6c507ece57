"""Whether a run may go on with the cluster, from what its servers report. Nothing here touches a host."""

from collections.abc import Iterator, Mapping

from ....module_utils.core.plan.minio import MinioCluster
from ....module_utils.host.clock import MOST_SKEW_SECONDS
from ....module_utils.systems.minio.survey import ServerSurvey, Survey
from ...core.problems import some
from . import growth


def objections(
    cluster: MinioCluster, surveys: Mapping[str, Survey], authority: str | None, will_apply: bool = True
) -> list[str]:
    """`surveys` has every server that the run still holds, retired ones too. `authority` is None if yet to be made."""
    active = growth.of_servers(cluster, surveys)
    running = [host for host, survey in surveys.items() if survey["is_running"]]
    if cluster["staged"] and running:
        return [f"MinIO runs on {some(running)}, and staging would leave it half changed. Remove `lab_staged`."]
    if cluster["staged"]:
        return list(_architectures(cluster, active))
    found = growth.objections(cluster, surveys) or list(_split(cluster, surveys, authority))
    if not found and not will_apply and any("config" in active[host]["differs"] for host in running if host in active):
        found = ["MinIO's addresses or pools would change, and this run leaves MinIO out. Add `minio` to --tags."]
    return [*found, *_architectures(cluster, active), *_clocks(active)]


def changes_of(survey: ServerSurvey, authority: str | None) -> list[str]:
    """What would make this server restart."""
    return [*survey["differs"], *(["CA"] if survey["authority"] != authority else [])]


def _split(cluster: MinioCluster, surveys: Mapping[str, Survey], authority: str | None) -> Iterator[str]:
    absent = [host for host in cluster["servers"] if host not in surveys]
    if not absent:
        return
    servers = list(growth.of_servers(cluster, surveys).values())
    installed = [survey for survey in servers if survey["is_installed"]]
    changes = sorted({change for survey in installed for change in changes_of(survey, authority)})
    if any(survey["is_running"] for host, survey in surveys.items() if host not in cluster["servers"]):
        changes.append("a retired server")
    if servers and not installed:
        what = "No server of this run has MinIO yet, and it starts only if all servers have the same settings"
    elif changes:
        what = f"This run would change MinIO ({', '.join(changes)}), and servers that differ do not form a cluster"
    else:
        return
    yield f"{what}. It lacks {some(absent)}. Run it without --limit, when every MinIO server is up and without fault."


def _architectures(cluster: MinioCluster, surveys: Mapping[str, ServerSurvey]) -> Iterator[str]:
    hosts: dict[str, list[str]] = {}
    for host, survey in surveys.items():
        hosts.setdefault(survey["architecture"], []).append(host)
    if len(hosts) > 1:
        found = "; ".join(f"{architecture} on {some(names)}" for architecture, names in hosts.items())
        yield f"MinIO's servers must run the very same program, and these have {found}. Use hosts of one kind."
    for architecture in hosts.keys() - cluster["builds"].keys():
        yield f"lab_minio.binary has no build for {architecture}, which {some(hosts[architecture])} need. Add one."


def _clocks(surveys: Mapping[str, ServerSurvey]) -> Iterator[str]:
    """Each clock's lead over the controller's is known to lie between two bounds."""
    leads = {host: survey["clock_lead"] for host, survey in surveys.items() if "clock_lead" in survey}
    if leads:
        fast, slow = max(leads, key=lambda host: leads[host][0]), min(leads, key=lambda host: leads[host][1])
        if (skew := leads[fast][0] - leads[slow][1]) > MOST_SKEW_SECONDS:
            yield (
                f"The clock of {fast} is at least {skew:.0f} s ahead of that of {slow}, so they would disagree on "
                "which write came last. Set both right, as with `timedatectl set-ntp true`."
            )
