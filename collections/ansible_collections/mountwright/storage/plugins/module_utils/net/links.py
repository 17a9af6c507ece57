"""Storage links. `netplan apply` would bounce every interface, so only our own devices are changed, one by one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from ipaddress import ip_address, ip_interface
from pathlib import Path

from ..core.commands import execute, installed, wait_until
from ..core.faults import raise_all
from ..core.files import read, replace
from ..core.plan.links import Link
from ..core.run import Run
from ..host import packages as apt
from . import claims, gb10, link_users, lldp, netplan, network, other_half, own_netplan, trunk_service
from .netplan import Stanza, Stanzas, WrittenStanza, WrittenStanzas
from .network import Device

_PROFILES = Path("/run/NetworkManager/system-connections")


def converge(
    run: Run, links: list[Link], text: str, renderer: str, host: str, staged: bool, packages: Sequence[str] = ()
) -> None:
    if links:
        apt.converge(run, packages, start_services=False)
    files = own_netplan.files(run)
    files.require_free(netplan.OWN_FILE)
    wanted, former = netplan.stanzas_for(links), netplan.read_stanzas(netplan.OWN_FILE)
    # In check mode the packages may be yet to come.
    can_look = not staged and (installed("ip") or not run.check_mode)
    live = network.devices(wanted) if can_look else {}
    wrong = [name for name in wanted if can_look and mismatch(name, wanted[name], live)]
    touched = {name for name in {*wanted, *former} if essence(wanted.get(name)) != essence(former.get(name))}
    touched.update(wrong)

    objections = list(_claims(run, wanted, renderer, live))
    if can_look:
        objections += [_absent(name, live) for name in wanted if name not in live and "id" not in wanted[name]]
        objections += threats(touched, wanted, former, live, network.lifelines(live), network.ssh_connection())
        leaving = leaving_addresses(former, wanted)
        # Also if this host then objects, since its server goes on to take the address off its exports.
        trunk_service.release(run, leaving)
        objections += link_users.at_work(leaving)
    raise_all(objections)

    outdated = wanted and (touched or not files.is_current(netplan.OWN_FILE, text))
    profiles = netplan.rehearse(run, text) if outdated and (installed("netplan") or not run.check_mode) else {}
    if can_look:
        link_users.unmount_idle(run, leaving)
        # Before the file is replaced, since only the old file says which addresses are ours to remove.
        for name in reversed([name for name in former if name in touched and name in live]):
            _withdraw(run, live[name], former[name], wanted.get(name), renderer)
        for name in (name for name in wanted if name in touched):
            action = partial(_activate, name, profiles) if renderer == "NetworkManager" else partial(_set, name, wanted)
            run.do(f"set {name} to MTU {wanted[name]['mtu']} {' '.join(wanted[name]['addresses'])}".strip(), action)
        if renderer == "NetworkManager" and profiles and not run.check_mode:
            for name in (name for name in wanted if name not in touched):
                _load_profile(name, profiles)  # part of writing the file; the link stays up
    own_netplan.keep(run, text if wanted else "")
    if can_look:
        other_half.converge(run, links, live, renderer)
    if can_look and touched and not run.check_mode:
        wait_until(lambda: not _mismatches(wanted) and all(network.devices()[name].carrier for name in wanted), 20)
        raise_all(_mismatches(wanted))
    if can_look and not run.check_mode:
        # Now, since a host with a misplaced cable fails at its mounts and never gets to its verification.
        lldp.announce(host, links)


def leaving_addresses(former: WrittenStanzas, wanted: Stanzas) -> list[str]:
    """Those that go, or move to another device."""
    return [
        address
        for name, stanza in former.items()
        for address in stanza.get("addresses") or ()
        if address not in _addresses(wanted, name)
    ]


def _addresses(wanted: Stanzas, name: str) -> list[str]:
    return wanted[name]["addresses"] if name in wanted else []


def essence(stanza: Stanza | WrittenStanza | None) -> list[str] | None:
    return None if stanza is None else [str(stanza.get(key) or "") for key in ("mtu", "addresses", "id", "link")]


def _mismatches(wanted: Stanzas) -> list[str]:
    live = network.devices(wanted)
    return [reason for name in wanted if (reason := mismatch(name, wanted[name], live))]


def mismatch(name: str, stanza: Stanza, live: dict[str, Device]) -> str | None:
    device = live.get(name)
    if device is None:
        return f"There is no device {name}."
    if "id" in stanza and (device.vlan, device.parent) != (stanza["id"], stanza["link"]):
        return f"{name} is not VLAN {stanza['id']} on {stanza['link']}."
    if not device.up:
        return f"{name} is down."
    if lacking := [address for address in stanza["addresses"] if address not in device.addresses]:
        return f"{name} lacks the address {', '.join(lacking)}."
    return None if device.mtu == stanza["mtu"] else f"{name} has MTU {device.mtu}, and should have {stanza['mtu']}."


def _absent(name: str, live: dict[str, Device]) -> str:
    fix = gb10.why_absent() or "Correct lab_links."
    return f"There is no interface {name}; this host has {', '.join(sorted(live))}. {fix}"


def hardware_of(name: str, stanza: Stanza, live: dict[str, Device]) -> tuple[str, str]:
    """The MAC address and driver by which another file could match a NIC."""
    if name not in live or "id" in stanza:
        return "", ""
    return live[name].mac, live[name].driver


def _claims(run: Run, wanted: Stanzas, renderer: str, live: dict[str, Device]) -> Iterator[str]:
    priority = claims.OUR_PRIORITY if renderer == "NetworkManager" else None
    for name, stanza in wanted.items():
        for claim in claims.rivals(name, *hardware_of(name, stanza, live), priority):
            path = claim.path
            if claim.is_exact:
                yield f"{path} configures {name} too. {claim.how_to_end(name)}, or set `managed: false` on the link."
            else:
                run.warn(f"A pattern in {path} matches {name} too, and may win at the next boot. Narrow the pattern.")


def threats(
    touched: set[str],
    wanted: Stanzas,
    former: WrittenStanzas,
    live: dict[str, Device],
    lifelines: dict[str, str],
    connection: tuple[str, str] | None,
) -> Iterator[str]:
    """Why these changes could cut the run off from the host."""
    ours = netplan.addresses_in(former)
    for name in sorted(touched):
        if name in lifelines:
            fix = "Use another interface for storage, or configure it yourself and set `managed: false`."
            yield f"{name} is left as it is, because {lifelines[name]}. {fix}"
            continue
        for subnet in (ip_interface(address).network for address in _addresses(wanted, name)):
            if connection and ip_address(connection[0]) in subnet:
                yield f"{subnet} on {name} would take over the route to Ansible at {connection[0]}. Use another subnet."
            for other in live.values():
                used = [ip_interface(address).network for address in other.addresses if address not in ours]
                if other.name != name and any(subnet.overlaps(each) for each in used):
                    yield f"{subnet} on {name} overlaps a network on {other.name}. Use another subnet."


def _withdraw(run: Run, device: Device, former: WrittenStanza, wanted: Stanza | None, renderer: str) -> None:
    name = device.name
    if renderer == "NetworkManager":
        if wanted is None:
            run.do(f"release {name}", partial(_unload_profile, name))
        return
    if "id" in former and (wanted is None or device.parent != wanted["link"]):
        run.command(f"remove {name}", "ip", "link", "delete", name)
        return
    for address in set(former.get("addresses") or ()).intersection(device.addresses):
        if wanted is None or address not in wanted["addresses"]:
            run.command(f"remove {address} from {name}", "ip", "address", "delete", address, "dev", name)
    state = read(f"/run/systemd/netif/links/{read(f'/sys/class/net/{name}/ifindex').strip()}")
    if "NETWORK_FILE=" in state and essence(former) != essence(wanted):
        run.warn(
            f"systemd-networkd keeps the old settings of {name} until the next boot, and would restore them if the "
            "cable were pulled. Reboot, or run `netplan apply`, when it suits."
        )


def _set(name: str, wanted: Stanzas) -> None:
    stanza = wanted[name]
    if "id" in stanza and not (Path("/sys/class/net") / name).exists():
        execute("ip", "link", "add", "link", stanza["link"], "name", name, "type", "vlan", "id", str(stanza["id"]))
    execute("ip", "link", "set", "dev", name, "mtu", str(stanza["mtu"]), "up")
    for address in stanza["addresses"]:
        execute("ip", "address", "replace", address, "broadcast", "+", "dev", name)


def _load_profile(name: str, profiles: dict[str, str]) -> Path:
    path = _PROFILES / f"netplan-{name}.nmconnection"
    replace(path, profiles[path.stem], 0o600)
    execute("nmcli", "connection", "load", str(path))
    return path


def _activate(name: str, profiles: dict[str, str]) -> None:
    path = _load_profile(name, profiles)
    execute("nmcli", "device", "set", name, "managed", "yes", check=False)
    execute("nmcli", "--wait", "45", "connection", "up", "filename", str(path))


def _unload_profile(name: str) -> None:
    path = _PROFILES / f"netplan-{name}.nmconnection"
    path.unlink(missing_ok=True)
    execute("nmcli", "connection", "load", str(path), check=False)  # loading a missing file drops its profile
