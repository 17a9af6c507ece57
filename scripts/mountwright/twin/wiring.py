"""Makes the twin's wires follow the switch stand-ins, and tells those what LLDP frames they would have heard."""

from pathlib import Path

from mountwright.twin.blueprint import Blueprint, Nic
from mountwright.twin.switches import device_class, state_folder

_PORT_ID, _SYSTEM_NAME = 2, 5


class Wiring:
    def __init__(self, folder: Path, blueprint: Blueprint, nics: dict[str, Nic]) -> None:
        self.nics, self.device = nics, device_class()
        self.folders = {switch.name: state_folder(folder, switch.name) for switch in blueprint.switches}
        self.switch_of = {cable.mac: switch.name for switch in blueprint.switches for cable in switch.cables}
        self.seen: dict[str, list[int]] = {}

    def follow(self) -> None:
        for name, folder in self.folders.items():
            stamps = [(folder / f"{file}.json").stat().st_mtime_ns for file in ("running", "cables")]
            if self.seen.get(name) != stamps:
                self.seen[name] = stamps
                self._rewire(name)

    def _rewire(self, switch: str) -> None:
        device = self.device(self.folders[switch])
        ports = {cable["mac"]: port for port, cable in device.live_cables().items()}
        for mac in (mac for mac, name in self.switch_of.items() if name == switch):
            vlans = device.vlans_of(ports.get(mac))
            for nic in (each for each in self.nics.values() if mac in (each.mac, each.half_of)):
                nic.untagged = next((vlan for vlan, mode in vlans.items() if mode == "untagged"), None)
                nic.tagged = [vlan for vlan, mode in vlans.items() if mode == "tagged"]
                nic.mtu = int(device.table("PORT").get(ports.get(mac), {}).get("mtu", 9100))

    def hear(self, mac: str, frame: bytes) -> None:
        fields, rest = {}, frame[14:]
        while len(rest) >= 2:
            kind, length = divmod(int.from_bytes(rest[:2]), 512)
            fields[kind], rest = rest[2 : 2 + length].decode(errors="replace"), rest[2 + length :]
        if mac in self.switch_of:
            device = self.device(self.folders[self.switch_of[mac]])
            said = {"host": fields.get(_SYSTEM_NAME, ""), "interface": fields.get(_PORT_ID, "")[1:]}
            device.store("heard", device.load("heard", {}) | {mac: said})
