"""Which hosts `rejoin` and `retire` may be run on."""

from collections.abc import Sequence

from ...module_utils.core.plan.lab import Plan
from ..core.problems import Problems, some
from ..lab import Lab
from ..planner.groups import SERVER_GROUPS
from ..planner.kerberos import how_to_revoke
from ..planner.retirement import warn_of_last_writer, warn_of_tang


def check_job(job: str, lab: Lab, plan: Plan, hosts: Sequence[str], problems: Problems) -> None:
    desktops = [host for host in hosts if host in lab.group("clients")]
    if job == "retire" and not any(lab.hosts[host].retired for host in desktops):
        fix = "Set `lab_state: retired` on it first, so that no later run brings it back."
        problems.error("lab_state", "no desktop of this run is retired", fix, found=list(desktops))
    if job == "retire" and lab.group("beegfs_mgmt"):
        reason = "BeeGFS admits any host that has its secret, and a desktop that cannot be reached keeps that"
        problems.warn("lab_state", reason, "Wipe such a desktop, or change the secret; see docs/beegfs.md.")
    if job == "retire" and (realm := plan["kerberos"]):
        for host in desktops:
            if lab.hosts[host].retired:
                reason = "its keytab works, from any copy, until it is revoked"
                problems.warn("lab_kerberos", reason, f"Run: {how_to_revoke(realm, host)}", host=host)
    for host in desktops:
        if job == "retire" and lab.hosts[host].retired:
            warn_of_last_writer(lab, plan, host, problems)
            warn_of_tang(plan, host, problems)
    if job == "notify" and not (lab.monitoring and lab.monitoring.notify):
        fix = "Give an e-mail address or a webhook, and run `apply`."
        problems.error("lab_monitoring.notify", "it is not set, so nobody is told of alerts", fix)
    if job != "rejoin":
        return
    if len(hosts) != 1 or not desktops:
        problems.error("--limit", "a rejoin takes exactly one client", "Name it.", found=some(hosts))
    elif any(hosts[0] in lab.group(group) for group in SERVER_GROUPS):
        problems.error(
            "--limit", "this host is a server", "Run site.yml on it, which finds its arrays.", found=hosts[0]
        )
    elif lab.hosts[hosts[0]].retired:
        fix = "Make it active, and run site.yml on the servers first."
        problems.error("lab_state", "the desktop is retired", fix, host=hosts[0])


def other_members(lab: Lab, plan: Plan, host: str) -> dict[str, list[str]]:
    """Each with its storage addresses. A management address may have gone to another machine by DHCP."""
    links = {name: plan["hosts"][name]["links"] if name in plan["hosts"] else [] for name in lab.hosts if name != host}
    return {name: [link["address"].partition("/")[0] for link in own] for name, own in links.items()}
