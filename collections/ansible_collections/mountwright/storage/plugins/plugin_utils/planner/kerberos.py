"""Kerberos: each host's principals, the names of its servers, and what cannot work."""

import re
from collections.abc import Mapping
from ipaddress import ip_address

from ...module_utils.core.plan.hosts import HostStorage
from ...module_utils.core.plan.kerberos import KerberosHost, Realm
from ..core.problems import Problems
from ..ground.shares import PlannedShare
from ..kerberos.settings import Kerberos
from ..lab import Lab

_PATH, _LONGEST_COMPUTER_NAME = "lab_kerberos", 15


def _is_address(host: str) -> bool:
    try:
        return bool(ip_address(host.partition(":")[0]))
    except ValueError:
        return False


def plan_kerberos(
    lab: Lab, hosts: Mapping[str, HostStorage], shares: list[PlannedShare], problems: Problems
) -> tuple[Realm | None, dict[str, KerberosHost]]:
    """`hosts` are those that have people's accounts."""
    _check_shares(lab, shares, problems)
    if not (settings := lab.kerberos):
        return None, {}
    realm = _realm(lab, settings, problems)
    members = [name for name, host in hosts.items() if not host["retired"]]
    names = _names(members, realm, problems)
    servers = [name for name in members if name in lab.group("nfs_servers")]
    if settings.admin and not servers:
        reason = "the lab has no NFS server to issue keytabs on, so each desktop is sent the password"
        problems.warn(f"{_PATH}.admin", reason, "Give `keytabs` if others have root there.", found=settings.admin)
    guarded = {share.name: share for share in shares if share.declared.security != "sys"}
    planned: dict[str, KerberosHost] = {}
    for name in members:
        mounts = [mount for mount in hosts[name]["mounts"] if mount["share"] in guarded]
        owners = {mount["source"].partition(":")[0]: guarded[mount["share"]].server for mount in mounts}
        services = ["host", "nfs"] if name in servers else ["host"]
        own = [f"{service}/{names[name]}@{realm['realm']}" for service in services]
        computer = f"{name.partition('.')[0].upper()}$@{realm['realm']}"
        planned[name] = {
            **realm,
            "name": names[name],
            "principals": [computer, *own[1:]] if realm["type"] == "ad" else own,
            "keytab": settings.keytabs and lab.path(f"{settings.keytabs}/{name}.keytab"),
            "issuer": next(iter(servers), name) if settings.admin else None,
            "serves": any(share.server == name for share in guarded.values()),
            "mounts": bool(mounts),
            "servers": {address: names[owner] for address, owner in sorted(owners.items()) if owner in names},
        }
    return realm, planned


def _realm(lab: Lab, settings: Kerberos, problems: Problems) -> Realm:
    kind = settings.type or ("ad" if lab.directory and lab.directory.type == "ad" else "mit")
    admin_server = settings.admin_server or settings.kdcs[0].partition(":")[0]
    if bool(settings.keytabs) == bool(settings.admin) and not problems.reported(f"{_PATH}.admin"):
        problems.error(_PATH, "hosts need keytabs from one source", "Give exactly one of `keytabs` and `admin`.")
    if settings.realm != settings.realm.upper():
        reason = "a realm's case matters, and nearly all are in capitals"
        report = problems.error if kind == "ad" else problems.warn
        report(f"{_PATH}.realm", reason, f"Did you mean {settings.realm.upper()}?", found=settings.realm)
    if kind == "ad" and settings.admin and _is_address(admin_server):
        reason = "a domain controller is joined by its name"
        problems.error(f"{_PATH}.admin_server", reason, "Give its DNS name.", found=admin_server)
    return {
        "realm": settings.realm,
        "type": kind,
        "domain": (settings.domain or settings.realm).lower(),
        "kdcs": list(settings.kdcs),
        "admin": settings.admin,
        "admin_server": admin_server,
        "time_servers": list(settings.time_servers),
    }


def full_name(host: str, domain: str) -> str:
    return (host if "." in host else f"{host}.{domain}").lower()


def _names(members: list[str], realm: Realm, problems: Problems) -> dict[str, str]:
    names = {name: full_name(name, realm["domain"]) for name in members}
    holders: dict[str, str] = {}
    for name, full in names.items():
        short = full.partition(".")[0]
        if _is_address(name) or not re.fullmatch(r"[a-z0-9.-]+", full):
            reason = "a principal needs a DNS name"
        elif realm["type"] == "ad" and len(short) > _LONGEST_COMPUTER_NAME:
            reason = f"Active Directory takes computer names of up to {_LONGEST_COMPUTER_NAME} characters"
        elif (other := holders.setdefault(short if realm["type"] == "ad" else full, name)) != name:
            reason = f"{other} would have the same principal"
        else:
            continue
        problems.error("hosts", reason, "Rename the host, and keep its address in ansible_host.", found=name, host=name)
    return names


def _check_shares(lab: Lab, shares: list[PlannedShare], problems: Problems) -> None:
    for share in shares:
        if share.declared.security == "sys":
            continue
        path, declared = f"lab_shares.{share.name}.security", share.declared
        if declared.type != "nfs":
            problems.error(
                path,
                f"{share.server} has no Kerberos",
                "Remove it, or serve the share over NFS.",
                found=declared.security,
            )
            continue
        if lab.declared.lab.get(_PATH) is None and not problems.reported(_PATH):
            problems.error(path, "the lab has no realm", f"Add {_PATH}.", found=declared.security)
        if declared.home and lab.people.roster:
            reason = "a roster's people log in without a ticket, so they could not enter their home"
            problems.error(path, reason, "Remove `home`, or use a directory.", found=declared.security)
        if declared.source and _is_address(share.server):
            reason = "the server's principal is then found by a reverse look-up of its address"
            problems.warn(path, reason, "Write its DNS name in `source`.", found=declared.security, kind="address")
        elif not declared.source and not lab.people.roster and lab.people.directory is None:
            reason = "the server treats a principal as nobody unless it has an account of that name"
            fix = "Add lab_people, unless it gets accounts by other means."
            problems.warn(path, reason, fix, found=declared.security, kind="no-accounts")


def how_to_revoke(realm: Realm, host: str) -> str:
    name = full_name(host, realm["domain"])
    if realm["type"] == "ad":
        return f"adcli delete-computer --domain={realm['realm'].lower()} {name.partition('.')[0].upper()}"
    return f"kadmin -p {realm['admin'] or 'ADMIN'} delete_principal host/{name}@{realm['realm']}"
