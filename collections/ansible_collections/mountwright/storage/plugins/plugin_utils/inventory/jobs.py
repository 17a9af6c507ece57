"""Which hosts `rejoin` and `retire` may be run on."""

from collections.abc import Mapping, Sequence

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
    if not hosts or len(desktops) != len(hosts):
        problems.error("--limit", "a rejoin takes only clients", "Name them.", found=some(hosts))
        return
    for host in hosts:
        if is_server(lab, host):
            fix = "Run site.yml on it, which finds its arrays."
            problems.error("--limit", "this host is a server", fix, found=host)
        elif lab.hosts[host].retired:
            fix = "Make it active, and run site.yml on the servers first."
            problems.error("lab_state", "the desktop is retired", fix, host=host)


def is_server(lab: Lab, host: str) -> bool:
    return any(host in lab.group(group) for group in SERVER_GROUPS)


def check_addresses(lab: Lab, hosts: Sequence[str], extra_vars: Mapping[str, object], problems: Problems) -> None:
    """The temporary ones of a rejoin."""
    given, for_one = extra_vars.get("lab_addresses") or {}, extra_vars.get("lab_address")
    if not isinstance(given, Mapping) or (for_one and len(hosts) > 1):
        fix = "Give each as --address HOST=ADDRESS, or in the mapping lab_addresses."
        problems.error("lab_address", "several desktops need an address each", fix)
        return
    addresses = {host: address for host in hosts if (address := given.get(host, for_one))}
    for host, address in addresses.items():
        for other, own in lab.declared.addresses.items():
            # One that is elsewhere for now may have swapped addresses with this one.
            if other != host and (address == addresses[other] if other in addresses else address in (other, own)):
                problems.error("lab_address", f"this is the address of {other}", "Check it.", found=address)


def members(lab: Lab, plan: Plan) -> dict[str, list[str]]:
    """Each with its storage addresses. A management address may have gone to another machine by DHCP."""
    links = {name: plan["hosts"][name]["links"] if name in plan["hosts"] else [] for name in lab.hosts}
    return {name: [link["address"].partition("/")[0] for link in own] for name, own in links.items()}
