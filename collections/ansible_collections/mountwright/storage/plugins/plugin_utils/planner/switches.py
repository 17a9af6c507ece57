"""Each switch's part of the plan, and what lossless RoCE asks of the hosts."""

from collections import Counter

from ...module_utils.core.plan.links import Link, RoceNic
from ...module_utils.core.plan.switches import ConfigTables, Fec, Switch, SwitchPort
from ...module_utils.core.wording import format_speed
from ...module_utils.switches import lossless, marks
from ...module_utils.switches.modes import Child, needs_fec
from ..core.problems import Problems
from ..ground.halves import HALF_SPEED, cable_of
from ..ground.links import PlannedLink
from ..lab import Lab
from .cages import Hardware, plan_hardware
from .ports import Cable, Cables, PortPlanner


def plan_switches(lab: Lab, links: dict[str, list[PlannedLink]], problems: Problems) -> dict[str, Switch]:
    for name in sorted({*lab.group("nfs_servers"), *lab.group("clients")} & set(lab.group("switches"))):
        problems.error("groups", "a switch cannot be a server or a client too", "Keep it in one group.", host=name)
    hardware = {name: plan_hardware(lab, name, switch, problems) for name, switch in lab.switches.items()}
    cables = PortPlanner(lab, hardware, problems).plan(links)
    plugged = [cable for ports in cables.values() for cable in ports.values()]
    placed = {(cable.host, interface) for cable in plugged for interface in cable.interfaces}
    halved = {(cable.host, cable.interface) for cable in plugged if len(cable.interfaces) > 1}
    cabled = {(host, link.declared.interface) for host in links if not lab.hosts[host].retired for link in links[host]}
    without_port = sorted(marks.owner(*end) for end in cabled - placed)
    switches = {name: _switch(lab, name, hardware[name], cables[name], without_port) for name in hardware}
    for switch in switches.values():
        _warn_of_bandwidth(lab, switch["ports"], halved, problems)
    return switches


def _switch(lab: Lab, name: str, hardware: Hardware, cables: Cables, links_without_port: list[str]) -> Switch:
    ports = [_port(lab, hardware, *place, cable) for place, cable in sorted(cables.items())]
    declared = hardware.declared
    switch: Switch = {
        "name": name,
        "os": declared.os,
        "roce": declared.roce,
        "mtu": declared.mtu,
        "fec": declared.fec,
        "model": hardware.model or declared.model,
        "staged": lab.hosts[name].staged,
        "breakouts": {str(cage): mode for cage, mode in sorted(hardware.breakouts.items())},
        "vlans": sorted({vlan for port in ports for vlan in (port["untagged"], *port["tagged"]) if vlan}),
        "ports": ports,
        "lab_vlans": sorted(network.vlan for network in lab.networks.values() if network.vlan),
        "lab_hosts": sorted(lab.hosts),
        "links_without_port": links_without_port,
    }
    if declared.os == "community":
        switch["config_db"] = _config_db(switch, hardware) if hardware.has_names else None
    return switch


def _port(lab: Lab, hardware: Hardware, cage: int, number: int, cable: Cable) -> SwitchPort:
    children, host = hardware.children(cage), lab.hosts[cable.host]
    child = children[number - 1]
    vlans = {link.network.vlan or 0: link.declared.tagged for link in cable.links}
    return {
        "cage": cage,
        "child": number,
        "label": f"{cage}/{number}" if len(children) > 1 else str(cage),
        "name": child.name if hardware.has_names else None,
        "speed": child.speed or None,
        "lanes": len(child.lanes) or None,
        "fec": _fec(hardware, child),
        "host": cable.host,
        "interface": cable.interface,
        "needs_link": not host.staged,
        "networks": [link.declared.network for link in cable.links],
        "untagged": next((vlan for vlan, tagged in vlans.items() if not tagged), None),
        "tagged": sorted(vlan for vlan, tagged in vlans.items() if tagged),
        "description": marks.describe(cable.host, cable.interface, vlans),
    }


def _fec(hardware: Hardware, child: Child) -> Fec | None:
    if needs_fec(child.speed, len(child.lanes)):
        return "rs"
    kept_from_breakout = hardware.has_names and needs_fec(child.first_speed, len(child.lanes))
    return hardware.declared.fec or ("rs" if kept_from_breakout else None)


def _warn_of_bandwidth(lab: Lab, ports: list[SwitchPort], halved: set[tuple[str, str]], problems: Problems) -> None:
    totals: dict[str, Counter[str]] = {"nfs_servers": Counter(), "clients": Counter()}
    for group, total in totals.items():
        members = set(lab.group(group))
        for port in ports:
            if port["host"] in members:
                speed = port["speed"] or 0
                each = min(speed, HALF_SPEED) if (port["host"], port["interface"]) in halved else speed
                total.update(dict.fromkeys(port["networks"], each))
    for network, served in totals["nfs_servers"].items():
        if 0 < served < (asked := totals["clients"][network]):
            reason = f"its clients have {format_speed(asked)} of bandwidth, and its servers only {format_speed(served)}"
            fix = "Clients that read at once will share that; add a server link, or move some to another network."
            problems.warn(f"lab_networks.{network}", reason, fix, kind="oversubscribed")


def _config_db(switch: Switch, hardware: Hardware) -> ConfigTables:
    """The rows that we own, on a switch that was in its factory state."""
    ports = {(port["cage"], port["child"]): port for port in switch["ports"]}
    cages = hardware.cages or {}
    tables: ConfigTables = {"PORT": {}, "BREAKOUT_CFG": {}, "VLAN": {}, "VLAN_MEMBER": {}}
    for cage in sorted({*hardware.breakouts, *(cage for cage, _ in ports)}):
        children = hardware.children(cage)
        if written := hardware.breakouts.get(cage):
            for parent, mode in cages[cage].parent_modes(cages[cage].mode_for(written)).items():
                tables["BREAKOUT_CFG"][parent] = {"brkout_mode": mode}
        for number, child in enumerate(children, 1):
            row = {
                "alias": child.alias,
                "lanes": ",".join(child.lanes),
                "speed": child.speed,
                "index": cage,
                "subport": child.subport,
                "fec": _fec(hardware, child),
                "mtu": switch["mtu"],
                "admin_status": "up",
                "description": ports[cage, number]["description"] if (cage, number) in ports else marks.SPARE,
            }
            tables["PORT"][child.name] = {key: str(value) for key, value in row.items() if value is not None}
    tables["VLAN"] = {f"Vlan{vlan}": {"vlanid": str(vlan)} for vlan in switch["vlans"]}
    for port in ports.values():
        for vlan in filter(None, (port["untagged"], *port["tagged"])):
            mode = "untagged" if vlan == port["untagged"] else "tagged"
            tables["VLAN_MEMBER"][f"Vlan{vlan}|{port['name']}"] = {"tagging_mode": mode}
    if switch["roce"] and ports:
        tables |= lossless.tables((port["name"] for port in ports.values() if port["name"]), {})
    return tables


def lossless_nics(switches: dict[str, Switch], links: list[Link], uses_rdma: bool) -> list[RoceNic]:
    """A host's NICs on networks that a switch with `roce` carries."""
    ports = [port for switch in switches.values() if switch["roce"] for port in switch["ports"]]
    networks = {name for port in ports for name in port["networks"]}
    names = {link["interface"] for link in links if link["network"] in networks}
    return [{"interface": name, "rdma": uses_rdma, **lossless.host_values()} for name in sorted(names)]


def link_speeds(
    switches: dict[str, Switch], links: dict[str, list[PlannedLink]], problems: Problems
) -> dict[str, dict[str, int | None]]:
    """For each host's NICs, in Mb/s. The speed of a cage that is left as it is, is only a guess."""
    of_ports = {
        (port["host"], cable_of(port["interface"])): port["speed"]
        for switch in switches.values()
        for port in switch["ports"]
        if str(port["cage"]) in switch["breakouts"]
    }
    speeds: dict[str, dict[str, int | None]] = {host: {} for host in links}
    for host, own in speeds.items():
        for path, link in ((each.path, each.declared) for each in links[host]):
            of_port = of_ports.get((host, cable_of(link.interface)))
            own[link.interface] = link.speed or own.get(link.interface) or of_port
            if link.speed and of_port and link.speed > of_port:
                reason, found = f"its switch port runs at {format_speed(of_port)}", format_speed(link.speed)
                problems.error(f"{path}.speed", reason, "Remove it, or change the breakout.", found=found, host=host)
    return speeds
