"""Groups, host names and variable names: what is misspelt, misplaced or not acted on."""

import re

from ..core.problems import Problems, nearest, some
from ..lab import Lab
from ..systems import SYSTEMS

SERVER_GROUPS = tuple(group for system in SYSTEMS for group in system.groups)
GROUPS = (*SERVER_GROUPS, "clients", "switches")
LAB_VARIABLES = (
    *("lab_networks", "lab_shares", "lab_people", "lab_kerberos", "lab_monitoring", "lab_backup", "lab_audit"),
    *(name for system in SYSTEMS for name in system.variables.of_lab),
    "lab_acknowledged",
)
HOST_VARIABLES = (
    *("lab_links", "lab_volumes", "lab_drives", "lab_drives_encryption", "lab_state", "lab_staged", "lab_data"),
    "lab_reserved_for",
    *(name for system in SYSTEMS for name in system.variables.of_hosts),
)
SWITCH_VARIABLES = ("lab_switch", "lab_staged")
SECRET_VARIABLES = (
    *("lab_password_hashes", "lab_directory_password", "lab_kerberos_password"),
    *("lab_volume_passphrases", "lab_backup_password", "lab_backup_key", "lab_smtp_password"),
    *(name for system in SYSTEMS for name in system.variables.secrets),
)
READ_VARIABLES = (*LAB_VARIABLES, *HOST_VARIABLES, *SWITCH_VARIABLES, *SECRET_VARIABLES, "lab_folder")
_FOR_A_REJOIN = ("lab_host_key", "lab_address", "lab_addresses", "lab_first_user", "lab_admin_key", "lab_new_identity")
_FOR_SWITCHES = ("lab_disrupt", "lab_reboot", "lab_certificate")
_FOR_DATA = ("lab_erase", "lab_force_start", "lab_new_disk", "lab_leave_behind")
_FOR_VERBS = ("lab_grow", "lab_grow_wait", "lab_trust_kernel", "lab_restore", "lab_move", "lab_purge", "lab_uninstall")
_FOR_A_REBOOT = ("lab_end_jobs", "lab_outage", "lab_at_once", "lab_wait", "lab_again_after")
CONSENT_VARIABLES = (*_FOR_DATA, *_FOR_VERBS, *_FOR_SWITCHES, *_FOR_A_REJOIN, *_FOR_A_REBOOT)
_CLOSE = 0.8


def check_groups(lab: Lab, problems: Problems) -> None:
    placed = {host for group in GROUPS for host in lab.group(group)}
    if not placed:
        problems.error(
            "groups",
            "no host is in a group that Mountwright knows",
            "Put hosts in nfs_servers and clients; `mountwright init` writes an example.",
        )
    for group, members in lab.declared.groups.items():
        if group not in GROUPS and (meant := nearest(group, GROUPS, _CLOSE)):
            _check_near_miss(lab, group, meant, sorted(set(members) - set(lab.group(meant))), problems)
    for name in sorted(placed):
        if not re.fullmatch(r"\w[\w.-]{0,252}", name, re.ASCII):
            fix = "Use letters, digits, dots, dashes and underscores."
            problems.error("hosts", "this is not a host name", fix, found=name, host=name)
        elif name in ("hosts", "vars", "children"):
            fix = "Indent it as far as the `hosts:` above it."
            problems.error("hosts", "Ansible takes this key for a host, with all that is under it", fix, found=name)
    for name in sorted(lab.declared.strays):
        reason = "the host has storage settings but is in no known group, so it is left alone"
        problems.warn("groups", reason, f"Add it to one of {some(GROUPS, len(GROUPS))}.", host=name)


def _check_near_miss(lab: Lab, group: str, meant: str, strays: list[str], problems: Problems) -> None:
    if not strays:
        return
    # dns_servers is one letter from nfs_servers, and a fair name for hosts that are none of our business.
    unrelated = lab.group(meant) and lab.declared.strays.isdisjoint(strays)
    report = problems.warn if unrelated else problems.error
    reason = f"Mountwright does not know this group, so it would leave out {some(strays)}"
    report(f"groups.{group}", reason, f"Did you mean {meant}?", found=group)


def check_variables(lab: Lab, problems: Problems) -> None:
    known = READ_VARIABLES
    for name, hosts in lab.declared.other_variables.items():
        host = hosts[0] if len(hosts) == 1 else None
        if name in CONSENT_VARIABLES:
            fix = f"Remove it, and pass `-e {name}=...` to the one run that needs it."
            problems.error(name, "consent lasts for one run, so it cannot be in the inventory", fix, host=host)
        elif name in known:
            continue
        elif meant := nearest(name, (*known, *CONSENT_VARIABLES), _CLOSE):
            problems.error(name, "there is no such variable", f"Did you mean {meant}?", found=name, host=host)
        else:
            problems.warn(name, "Mountwright does not read this variable", "Check its name.", found=name, host=host)
