"""What `verify` and `status` look at on a host with Kerberos."""

from __future__ import annotations

import socket
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..core.commands import execute, within
from ..core.faults import Fault
from ..core.files import read
from ..core.plan.kerberos import KerberosHost
from ..core.verdicts import Check, Verdict
from ..host import clock, systemd
from . import keytabs, tickets

MAIN_CONFIG, CONFIG = Path("/etc/krb5.conf"), Path("/etc/krb5.conf.d/mountwright.realm")
"""AppArmor lets confined programs read that folder. An `includedir` skips such a name, so it is read once."""
CLIENT_SERVICE, SERVER_SERVICE = "rpc-gssd.service", "gssproxy.service"


def of_host(host: KerberosHost | None) -> Iterator[Check]:
    if not host:
        return
    yield "kerberos", "keytab", partial(_keytab, host)
    yield "kerberos", "clock", _clock
    for address, name in host["servers"].items():
        yield "kerberos", f"server {address}", partial(_server, host, address, name)
    if host["serves"] or host["mounts"]:
        yield "kerberos", "services", partial(_services, host)


def _keytab(host: KerberosHost) -> Verdict:
    if not (keys := keytabs.on_host()):
        return "fault", f"{keytabs.KEYTAB} is missing. Run site.yml."
    if missing := keytabs.lacking(keys, host["principals"]):
        return "fault", f"Wrong name: the keytab is for {keys[0].principal}, and lacks {missing[0]}. Run site.yml."
    own, planned = (name.partition(".")[0].lower() for name in (socket.gethostname(), host["name"]))
    if host["type"] == "ad" and own != planned:
        return (
            "fault",
            f"Wrong name: rpc.gssd picks a key by the host's name, {own}. Run `hostnamectl hostname {planned}`.",
        )
    tickets.prove(host["principals"])
    return "ok", f"the KDC accepts {', '.join(host['principals'])}"


def _clock() -> Verdict:
    if clock.is_synchronised():
        return "ok", "synchronised"
    return "warning", "The clock is not synchronised, and 5 minutes of drift end all access. Set `time_servers`."


def _server(host: KerberosHost, address: str, name: str) -> Verdict:
    found = within(20, address, lambda: socket.getnameinfo((address, 0), 0)[0])
    if found.lower() != name:
        return "fault", f"Wrong name: this host calls the server {found}, and its principal has {name}. Run site.yml."
    try:
        tickets.prove(host["principals"][:1], [service := f"nfs/{name}@{host['realm']}"])
    except Fault as fault:
        try:
            tickets.prove(host["principals"][:1])
        except Fault:
            return "unchecked", "Not tried, since this host got no ticket."
        return "fault", str(fault)
    return "ok", f"the KDC gives tickets for {service}"


def kernel_uses_proxy() -> bool:
    return read("/proc/net/rpc/use-gss-proxy").strip() == "1" and bool(systemd.active([SERVER_SERVICE]))


def require_services(host: KerberosHost) -> None:
    if host["serves"] and read("/proc/net/rpc/use-gss-proxy").strip() == "0":
        raise Fault(
            "The kernel has used rpc.svcgssd since it booted, and cannot change to gssproxy. Reboot when it suits."
        )
    if host["serves"] and not kernel_uses_proxy():
        raise Fault(f"{SERVER_SERVICE} does not serve the kernel. See its journal, or run site.yml.")
    if host["mounts"] and not systemd.active([CLIENT_SERVICE]):
        raise Fault(f"{CLIENT_SERVICE} is not running. See its journal, or run site.yml.")


def _services(host: KerberosHost) -> Verdict:
    require_services(host)
    if (domain := execute("nfsidmap", "-d").text.strip()) != host["domain"]:
        return "fault", f"NFS's ID domain is {domain}, not {host['domain']}, so owners show as nobody. Run site.yml."
    return "ok", f"running, in ID domain {domain}"
