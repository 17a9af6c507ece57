"""Which host's cable is in which switch port, and the networks that it carries."""

from dataclasses import dataclass, field

from ..core.problems import Problems, suggest
from ..ground.halves import cable_of
from ..ground.links import PlannedLink
from ..lab import Lab
from .cages import Hardware


@dataclass
class Cable:
    host: str
    interface: str
    links: list[PlannedLink] = field(default_factory=list)

    @property
    def interfaces(self) -> set[str]:
        """Two for the halves of a GB10's port."""
        return {self.interface, *(link.declared.interface for link in self.links)}


Cables = dict[tuple[int, int], Cable]
"""By cage and child."""


class PortPlanner:
    def __init__(self, lab: Lab, hardware: dict[str, Hardware], problems: Problems) -> None:
        self.lab, self.hardware, self.problems = lab, hardware, problems
        self.cables: dict[str, Cables] = {name: {} for name in hardware}
        self.switch_of_network: dict[str, str] = {}

    def plan(self, links: dict[str, list[PlannedLink]]) -> dict[str, Cables]:
        """Without a `switches` group, ports are only notes. A retired host gives its port up."""
        if not self.lab.group("switches"):
            return self.cables
        active = [host for host in sorted(links) if not self.lab.hosts[host].retired]
        for host in active:
            ends: dict[str, tuple[str, tuple[int, int]]] = {}
            for link in links[host]:
                if link.declared.port and (end := self._end_of(host, link)):
                    if ends.setdefault(cable_of(link.declared.interface), end) == end:
                        self._plug(host, link, *end)
                    else:
                        reason = f"another link puts {link.declared.interface} in another port"
                        self._refuse(host, link, reason, "Give all links of one interface the same `port`.")
            for link in links[host]:
                if not link.declared.port and cable_of(link.declared.interface) in ends:
                    reason = f"it has no `port`, so the port of {link.declared.interface} will not carry its network"
                    self.problems.warn(
                        link.path,
                        reason,
                        "Add the same `port`.",
                        found=link.declared.network,
                        host=host,
                        kind="no-port",
                    )
        return self.cables

    def _refuse(self, host: str, link: PlannedLink, reason: str, fix: str) -> None:
        self.problems.error(f"{link.path}.port", reason, fix, found=link.declared.port, host=host)

    def _end_of(self, host: str, link: PlannedLink) -> tuple[str, tuple[int, int]] | None:
        name, _, position = str(link.declared.port).partition(":")
        cage, *child = map(int, position.split("/"))
        if name not in self.lab.group("switches"):
            self._refuse(host, link, "there is no such switch", suggest(name, self.lab.group("switches")))
        elif name not in self.hardware or self._breakout_is_wrong(name, cage):
            pass
        elif fix := self.hardware[name].lacks(cage):
            self._refuse(host, link, f"{name} has no such cage", fix)
        elif (count := len(self.hardware[name].children(cage))) > 1 and not (child and 1 <= child[0] <= count):
            reason = f"cage {cage} is split as {self.hardware[name].breakouts[cage]}"
            self._refuse(host, link, reason, f"Name a child, from {name}:{cage}/1 to {name}:{cage}/{count}.")
        elif count == 1 and child and (child != [1] or cage not in self.hardware[name].breakouts):
            fix = f"Write {name}:{cage}, or split the cage in the switch's lab_switch.breakouts."
            self._refuse(host, link, f"cage {cage} is not split, so it has no such child", fix)
        else:
            return name, (cage, child[0] if child else 1)
        return None

    def _breakout_is_wrong(self, switch: str, cage: int) -> bool:
        return any(self.problems.reported(f"lab_switch.breakouts{end}", switch) for end in ("", f".{cage}"))

    def _plug(self, host: str, link: PlannedLink, switch: str, place: tuple[int, int]) -> None:
        cable = self.cables[switch].setdefault(place, Cable(host, link.declared.interface))
        untagged = [each for each in cable.links if not each.declared.tagged and not link.declared.tagged]
        if (cable.host, cable_of(cable.interface)) != (host, cable_of(link.declared.interface)):
            self._refuse(host, link, f"{cable.host} {cable.interface} is in this port too", "Give each its own port.")
        elif link.network.vlan and any(each.declared.interface != link.declared.interface for each in untagged):
            reason = "the two halves of a port share its cable, which cannot carry two untagged networks"
            self._refuse(host, link, reason, "Set `tagged: true` on one.")
        elif self._can_carry(switch, link):
            cable.links.append(link)

    def _can_carry(self, switch: str, link: PlannedLink) -> bool:
        name, network, limit = link.declared.network, link.network, self.hardware[switch].declared.mtu
        path = f"lab_networks.{name}"

        def refuse_once(setting: str, reason: str, fix: str, found: object) -> None:
            if not self.problems.reported(setting):
                self.problems.error(setting, reason, fix, found=found)

        if network.mtu > limit and not self.problems.reported("lab_switch.mtu", switch):
            fix = f"Lower it, or set `mtu: {network.mtu}` in the lab_switch of {switch}."
            refuse_once(f"{path}.mtu", f"it is above the MTU of {switch}, {limit}", fix, network.mtu)
        if (first := self.switch_of_network.setdefault(name, switch)) != switch:
            reason = f"the network spans {first} and {switch}, and links between switches are not supported"
            fix = "Keep it on one switch; or join the two by other means, and remove `port` from the links on one."
            refuse_once(path, reason, fix, name)
        if not network.vlan:
            refuse_once(f"{path}.vlan", "a network on a switch's ports needs a VLAN", "Add `vlan`.", None)
        return bool(network.vlan)
