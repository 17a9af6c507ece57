"""Guests as Podman containers with systemd. SSH runs over `podman exec`, and wires lead only to each other."""

import os
import shutil
import zlib
from collections.abc import Sequence
from pathlib import Path

from mountwright.locations import search_path
from mountwright.twin.access import setup_script
from mountwright.twin.blueprint import Guest
from mountwright.twin.images import PODMAN_LIMITS, container_image
from mountwright.twin.tools import podman, require, run

_HUB = ".hub"  # no host can have this name


def _start(folder: Path, key: str, name: str, image: str, options: Sequence[str], command: Sequence[str]) -> None:
    (folder / f"{key}.container").write_text(name)
    sealed = ["--detach", "--network=none", "--no-hosts", *PODMAN_LIMITS]
    podman("run", f"--name={name}", *sealed, *options, image, *command)


def name_of(folder: Path, guest: str) -> str:
    return (folder / f"{guest}.container").read_text()


def create(folder: Path, guest: Guest, twin_id: str, volumes: Sequence[str] = (), script: str = "") -> str:
    """Start the guest. Returns the line of SSH configuration that leads to it."""
    name = f"mountwright-{twin_id}-{guest.name}"
    options = ["--systemd=always", f"--hostname={guest.name[:64]}", *(["--cap-add=NET_RAW"] if guest.wires else [])]
    options += [f"--volume={volume}" for volume in (*volumes, *guest.drive_folders)]
    image = container_image(guest.image, print, guest.has_packages, guest.installed)
    _start(folder, guest.name, name, image, options, ["/sbin/init"])
    podman("exec", "--interactive", name, "sh", stdin=setup_script(folder, guest) + script)
    if guest.wires:
        if not (folder / f"{_HUB}.container").exists():
            _start(folder, _HUB, f"mountwright-{twin_id}", image, [], ["sleep", "infinity"])
        plug_in(folder, guest)
    program = shutil.which("podman", path=search_path())
    sshd = "mkdir -p /run/sshd && exec /usr/sbin/sshd -i"
    return f"ProxyCommand {program} --runtime runc exec --interactive {name} sh -c '{sshd}'"


def plug_in(folder: Path, guest: Guest) -> None:
    """Each network is a bridge in a namespace of the twin's own, so this machine gets no link and no route."""
    require(["ip", "nsenter"])
    hub, own = (
        podman("inspect", "--format={{.State.Pid}}", name_of(folder, key)).strip() for key in (_HUB, guest.name)
    )
    for wire in guest.wires:
        bridge, port = (f"w{zlib.crc32(text.encode()):x}" for text in (wire.network, f"{own} {wire.name}"))
        _ip(hub, f"link add {bridge} up type bridge", check=False)
        _ip(hub, f"link add {port} mtu {wire.mtu} master {bridge} up type veth peer name {wire.name} netns {own}")
        _ip(own, f"address add {wire.address} dev {wire.name}\nlink set dev {wire.name} mtu {wire.mtu} up")


def _ip(pid: str, commands: str, check: bool = True) -> None:
    as_owner = ["podman", "unshare"] if os.geteuid() else []
    run([*as_owner, "nsenter", f"--target={pid}", "--net", "ip", "-batch", "-"], stdin=commands + "\n", check=check)


def remove_all(folder: Path) -> None:
    if names := [path.read_text() for path in folder.glob("*.container")]:
        podman("rm", "--force", "--ignore", "--volumes", "--time=0", *names)
