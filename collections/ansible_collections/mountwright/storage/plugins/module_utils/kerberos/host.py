"""A host's side of Kerberos: the realm, its keytab, its servers' names, ID mapping, time and the GSS services."""

from __future__ import annotations

import base64
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypedDict

from ..core.commands import execute, installed
from ..core.faults import Fault
from ..core.files import OwnedFiles, read, replace
from ..core.plan.absent import Absent
from ..core.plan.kerberos import KerberosHost
from ..core.run import Run
from ..host import clock, packages, systemd
from ..host.hosts_file import keep_entries
from . import checks, keytabs, tickets
from .checks import CLIENT_SERVICE, CONFIG, MAIN_CONFIG, SERVER_SERVICE
from .keytabs import KEYTAB

_IDMAP, _MAPPER = Path("/etc/idmapd.conf.d/mountwright.conf"), "nfs-idmapd.service"
_PROXY = Path("/etc/gssproxy/25-mountwright.conf")
_FORMER_CONFIG = Path("/etc/mountwright/krb5.conf")
_INCLUDE, _FORMER_INCLUDE = f"include {CONFIG}\n", f"include {_FORMER_CONFIG}\n"
_OWN_PRINCIPAL = "# principal "


class Files(TypedDict):
    """The texts for Kerberos, the ID mapper and gssproxy."""

    realm: str
    idmap: str
    proxy: str


def converge(
    run: Run,
    host: KerberosHost | Absent,
    files: Files,
    keytab: str,
    problem: str,
    names: list[str],
    time_packages: list[str],
    staged: bool,
) -> None:
    """Returns `needs_keytab`, and then stops short of the services. An empty `host` takes all of it away."""
    if problem:
        raise Fault(problem)
    owned = OwnedFiles(run, "kerberos")
    run.result["needs_keytab"] = False
    if not host:
        remove(run)
        return
    _keep_names(run, host["servers"])
    packages.converge(run, names, start_services=False)
    clock.ensure_daemon(run, time_packages, start=not staged)
    clock.keep_servers(owned, host["time_servers"], staged)
    # Noted here, so that they can be told from others' keys when the host retires.
    owned.write(CONFIG, files["realm"] + "".join(f"{_OWN_PRINCIPAL}{name}\n" for name in host["principals"]))
    _keep_include(run, wanted=True)
    owned.remove(_FORMER_CONFIG)
    _keep_id_domain(owned, files["idmap"], staged)
    # Some releases of gssproxy bring the service for nfsd along, and two would keep it from starting.
    lacks_service = not any("kernel_nfsd" in read(path) for path in _PROXY.parent.glob("*.conf") if path != _PROXY)
    if host["serves"] and lacks_service and installed("gssproxy"):
        owned.write(_PROXY, files["proxy"])
    elif not lacks_service:
        owned.remove(_PROXY)
    if staged:
        return  # an image must hold no key
    if keytab:
        _install(run, host, keytabs.parse(base64.b64decode(keytab), host["keytab"] or "The new keytab"))
    if host["issuer"] and not keytab and _needs_keytab(run, host):
        run.result["needs_keytab"] = True
        run.do(f"issue a keytab for {', '.join(host['principals'])}", lambda: None)
        if not run.check_mode:
            return
        _write_keytab(run, [])  # only to say so
    _keep_services(run, host)
    if not run.check_mode:
        checks.require_services(host)
        if keytab and host["issuer"]:
            tickets.prove(host["principals"])


def _needs_keytab(run: Run, host: KerberosHost) -> bool:
    if keytabs.lacking(keytabs.on_host(), host["principals"]):
        return True
    try:
        tickets.prove(host["principals"])
    except tickets.BadKey:
        return True
    except Fault as fault:
        run.warn(f"The keytab was not tried, and stays. {fault}")
    return False


def _install(run: Run, host: KerberosHost, keys: list[keytabs.Key]) -> None:
    if missing := keytabs.lacking(keys, host["principals"]):
        held = ", ".join(sorted({key.principal for key in keys})) or "no key"
        raise Fault(f"Wrong name: the keytab holds {held}, and this host is {', '.join(missing)}. Have it made anew.")
    found = keytabs.on_host()
    if not set(keys) <= set(found) or KEYTAB.stat().st_mode & 0o007:
        # Keys that we have just issued are the only ones that can work. A supplied file may be older than the host's.
        if host["keytab"] and not run.check_mode:
            tickets.prove(host["principals"], keytab=keytabs.encoded(keys))
        _write_keytab(run, keytabs.merged(found, keys))


def _write_keytab(run: Run, keys: list[keytabs.Key]) -> None:
    # They hold tickets of the old key. Stopped first, so that the next run starts them if this one dies.
    if systemd.active([CLIENT_SERVICE]):
        run.command(f"stop {CLIENT_SERVICE}", "systemctl", "stop", CLIENT_SERVICE)
    run.do(f"write {KEYTAB}", partial(replace, KEYTAB, keytabs.encoded(keys), 0o600))


def _keep_include(run: Run, wanted: bool) -> None:
    """First in the distribution's file, where the first value of a setting counts."""
    before = MAIN_CONFIG.read_bytes().decode(errors="surrogateescape") if MAIN_CONFIG.exists() else ""
    after = (_INCLUDE if wanted else "") + before.replace(_INCLUDE, "").replace(_FORMER_INCLUDE, "")
    if after != before:
        change = f"have {MAIN_CONFIG} {'' if wanted else 'no longer '}include {CONFIG}"
        run.do(change, partial(replace, MAIN_CONFIG, after, 0o644))


def _is_stopped(run: Run, unit: str) -> bool:
    """In check mode, a unit that this run would have stopped still runs."""
    return f"stop {unit}" in run.changes or not systemd.active([unit])


def _keep_id_domain(owned: OwnedFiles, text: str, staged: bool) -> None:
    run = owned.run
    if not owned.is_current(_IDMAP, text) and systemd.active([_MAPPER]):
        run.command(f"stop {_MAPPER}", "systemctl", "stop", _MAPPER)
    if owned.write(_IDMAP, text) and not staged and not run.check_mode and installed("nfsidmap"):
        execute("nfsidmap", "-c", check=False)
    if systemd.active(["nfs-server.service"]) and _is_stopped(run, _MAPPER):
        run.do(f"start {_MAPPER}", partial(systemd.start, _MAPPER))


def _keep_services(run: Run, host: KerberosHost) -> None:
    def start_proxy() -> None:
        execute("modprobe", "rpcsec_gss_krb5")  # it offers itself to the kernel once, when it starts
        execute("systemctl", "enable", SERVER_SERVICE)
        systemd.start(SERVER_SERVICE, verb="restart")

    if host["serves"] and not checks.kernel_uses_proxy():
        run.do(f"start {SERVER_SERVICE}", start_proxy)
    if host["mounts"] and _is_stopped(run, CLIENT_SERVICE):
        systemd.reload(run)
        run.do(f"start {CLIENT_SERVICE}", partial(systemd.start, CLIENT_SERVICE))


def _keep_names(run: Run, servers: dict[str, str]) -> None:
    entries = [f"{address} {name}" for address, name in servers.items()]
    keep_entries(run, "the Kerberos names of the servers", "# mountwright kerberos", entries, first=True)


def remove(run: Run) -> None:
    owned = OwnedFiles(run, "kerberos")
    _keep_names(run, {})
    lines = (read(CONFIG) + read(_FORMER_CONFIG)).splitlines()
    own = {line[len(_OWN_PRINCIPAL) :] for line in lines if line.startswith(_OWN_PRINCIPAL)}
    found = keytabs.on_host()
    # Active Directory gives all of a computer's names one key.
    secrets = {key.secret for key in found if key.principal in own}
    if (kept := [key for key in found if key.secret not in secrets]) != found:
        action = partial(replace, KEYTAB, keytabs.encoded(kept), 0o600) if kept else KEYTAB.unlink
        run.do(f"take this host's keys out of {KEYTAB}", action)
    _keep_include(run, wanted=False)
    with suppress(Fault):
        clock.keep_servers(owned, [], staged=False)
    for path in (_IDMAP, _PROXY, CONFIG, _FORMER_CONFIG):
        owned.remove(path)
