"""The twin's storage switch: learning, VLAN-aware, and joined to QEMU by Unix sockets, so no frame can leave."""

import asyncio
import json
from contextlib import suppress
from functools import partial
from pathlib import Path

from mountwright.twin.blueprint import Blueprint, Nic
from mountwright.twin.wiring import Wiring

LIMITS = "limits.json"
_TAG, _LLDP = b"\x81\x00", b"\x88\xcc"
_HEADER_BYTES = 14
_QUEUE_BYTES = 8 * 2**20


def socket_name(nic: Nic) -> str:
    """Relative to the twin's folder, since a socket's path may be only 108 bytes long."""
    return f"{nic.mac.replace(':', '')}.socket"


class Switch:
    def __init__(self, nics: list[Nic]) -> None:
        self.nics = {nic.mac: nic for nic in nics}
        self.limits: dict[str, int] = {}
        """The MTU that a drill has left some ports with. Zero is a cut cable."""
        self.learned: dict[tuple[int, bytes], str] = {}

    def forward(self, port: str, frame: bytes) -> list[tuple[str, bytes]]:
        """The ports that a frame leaves by, each with the frame as it leaves."""
        vlan = self.nics[port].untagged
        if frame[12:14] == _TAG:
            vlan, frame = int.from_bytes(frame[14:16]) & 0xFFF, frame[:12] + frame[16:]
            if vlan not in self.nics[port].tagged:
                return []
        size = len(frame) - _HEADER_BYTES
        if vlan is None or size > self.limits.get(port, self.nics[port].mtu):
            return []
        self.learned[vlan, frame[6:12]] = port
        known = self.learned.get((vlan, frame[:6]))
        leaving = []
        for name in [known] if known else self.nics:
            if name == port or size > self.limits.get(name, size):
                continue
            if self.nics[name].untagged == vlan:
                leaving.append((name, frame))
            elif vlan in self.nics[name].tagged:
                leaving.append((name, frame[:12] + _TAG + vlan.to_bytes(2) + frame[12:]))
        return leaving


async def serve(folder: Path) -> None:
    blueprint = Blueprint.model_validate_json((folder / "blueprint.json").read_text())
    switch = Switch([nic for guest in blueprint.guests for nic in guest.nics])
    wiring = Wiring(folder, blueprint, switch.nics)
    cables: dict[str, asyncio.StreamWriter] = {}

    async def plug(port: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        cables[port] = writer
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                frame = await reader.readexactly(int.from_bytes(await reader.readexactly(4)))
                if frame[12:14] == _LLDP:
                    wiring.hear(port, frame)
                    continue
                for name, leaving in switch.forward(port, frame):
                    cable = cables.get(name)
                    if cable and not cable.is_closing() and cable.transport.get_write_buffer_size() < _QUEUE_BYTES:
                        cable.write(len(leaving).to_bytes(4) + leaving)
        writer.close()

    async def follow() -> None:
        while True:
            wiring.follow()
            with suppress(OSError, ValueError):
                switch.limits = json.loads((folder / LIMITS).read_text())
            await asyncio.sleep(0.5)

    servers = [
        await asyncio.start_unix_server(partial(plug, mac), socket_name(nic)) for mac, nic in switch.nics.items()
    ]
    await asyncio.gather(follow(), *(server.serve_forever() for server in servers))
