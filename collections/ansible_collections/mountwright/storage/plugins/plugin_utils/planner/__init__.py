"""One pure function from declared values to the plan. Nothing here imports Ansible or looks at a host."""

from ...module_utils.core.plan.absent import Absent
from ...module_utils.core.plan.hosts import HostPlan, HostStorage
from ...module_utils.core.plan.lab import Plan
from ..core import acknowledgements
from ..core.problems import Problems
from ..ground.ceilings import plan_ceiling
from ..ground.shares import model_library_of
from ..lab import Declared, Lab, parse_lab
from ..labdata.planning import plan_labdata
from ..systems import SYSTEMS
from ..systems.nfs.hardening import plan_hardening
from .audit import plan_audit
from .backup import plan_backup
from .directory import plan_directory
from .encryption import plan_encryption
from .groups import check_groups, check_variables
from .kerberos import plan_kerberos
from .monitoring import plan_monitoring
from .people import check_totals, check_write_groups, plan_accounts, plan_people, without_drains_of_leavers
from .quotas import check_quotas_fit
from .reservations import reserve_desktops
from .storage import plan_storage
from .switches import link_speeds, lossless_nics, plan_switches

PLAN_VERSION = 1


def make_plan(declared: Declared, problems: Problems) -> tuple[Lab, Plan]:
    """The plan may be used only if `problems` has no errors afterwards."""
    earlier_warnings = len(problems.warnings)
    lab = parse_lab(declared, problems)
    check_groups(lab, problems)
    check_variables(lab, problems)
    people, directory = plan_people(lab, problems), plan_directory(lab, problems)
    storage = plan_storage(lab, SYSTEMS, people, problems)
    links, shares = storage.ground.links, storage.ground.shares
    switches = plan_switches(lab, links, problems)
    check_totals(shares, people, problems)
    check_write_groups(lab, storage.hosts, problems)
    check_quotas_fit(storage.ground, problems)
    speeds = link_speeds(switches, links, problems)
    hardening = plan_hardening(lab, storage.hosts, problems)
    encryption = plan_encryption(lab, storage.hosts, problems)

    labdata = {}
    for name, host in storage.hosts.items():
        if tools := plan_labdata(lab, host, storage.clusters, model_library_of(name, shares), problems):
            labdata[name] = without_drains_of_leavers(tools, name, people, problems)
    accounts = {name: own for name, host in storage.hosts.items() if (own := plan_accounts(lab, host, shares))}
    reserve_desktops(lab, accounts, people, directory, problems)
    with_encryption: dict[str, HostStorage] = {
        name: {**host, "volumes": encryption[name]["volumes"]} for name, host in storage.hosts.items()
    }
    backup, senders = plan_backup(lab, with_encryption, storage.clusters, problems)
    realm, principals = plan_kerberos(lab, {name: storage.hosts[name] for name in accounts}, shares, problems)
    monitoring, exporters = plan_monitoring(lab, storage.hosts, problems)
    audits = plan_audit(lab, storage, problems)

    hosts: dict[str, HostPlan] = {}
    for name, host in storage.hosts.items():
        hosts[name] = {
            **host,
            **encryption[name],
            "hardening": hardening[name],
            "roce": lossless_nics(switches, host["links"], any(name in part.rdma_hosts for part in storage.parts)),
            "link_speeds": speeds[name],
            "accounts": accounts.get(name),
            "directory": directory if name in accounts and accounts[name]["admits"] else None,
            "model_library": model_library_of(name, shares),
            "labdata": labdata.get(name),
            "backup": senders.get(name),
            "kerberos": principals.get(name),
            "monitoring": exporters.get(name),
            "audit": audits.get(name),
        }
    data_paths = [] if problems.errors else [path for part in storage.parts for path in part.data_paths]
    acknowledgements.acknowledge(declared.lab.get(acknowledgements.VARIABLE), problems, earlier_warnings)
    return lab, {
        "version": PLAN_VERSION,
        "hosts": hosts,
        "switches": switches,
        **storage.clusters,
        "ceilings": [plan_ceiling(path, hosts) for path in data_paths],
        "backup": backup or Absent(),
        "monitoring": monitoring or Absent(),
        "people": people,
        "directory": directory or Absent(),
        "kerberos": realm or Absent(),
        "groups": lab.people_groups,
    }


def empty_plan() -> Plan:
    """That of a lab with no hosts."""
    return make_plan(Declared(groups={}, lab={}, hosts={}), Problems())[1]
