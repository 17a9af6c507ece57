"""Guests as Podman containers with systemd and no network. SSH runs over `podman exec`."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from mountwright.locations import search_path
from mountwright.twin.access import setup_script
from mountwright.twin.blueprint import Guest
from mountwright.twin.images import PODMAN_LIMITS, container_image
from mountwright.twin.tools import podman


def create(folder: Path, guest: Guest, twin_id: str, volumes: Sequence[str] = (), script: str = "") -> str:
    """Start the guest. Returns the line of SSH configuration that leads to it."""
    name = f"mountwright-{twin_id}-{guest.name}"
    (folder / f"{guest.name}.container").write_text(name)
    options = ["--detach", "--systemd=always", "--network=none", "--no-hosts", f"--hostname={guest.name[:64]}"]
    options += [f"--volume={volume}" for volume in volumes]
    podman("run", f"--name={name}", *options, *PODMAN_LIMITS, container_image(guest.image, print), "/sbin/init")
    podman("exec", "--interactive", name, "sh", stdin=setup_script(folder, guest) + script)
    program = shutil.which("podman", path=search_path())
    sshd = "mkdir -p /run/sshd && exec /usr/sbin/sshd -i"
    return f"ProxyCommand {program} --runtime runc exec --interactive {name} sh -c '{sshd}'"


def remove_all(folder: Path) -> None:
    if names := [path.read_text() for path in folder.glob("*.container")]:
        podman("rm", "--force", "--ignore", "--time=0", *names)
