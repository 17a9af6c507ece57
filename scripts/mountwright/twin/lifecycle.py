"""A twin's life: up, reached, and down with nothing left."""

import shutil
import sys
import time
import uuid
from collections.abc import Callable
from functools import partial
from pathlib import Path

from mountwright.twin import access, containers, machines, prerequisites, processes, switches
from mountwright.twin.blueprint import Blueprint, StandIn
from mountwright.twin.ethernet import socket_name
from mountwright.twin.images import DEFAULT_IMAGE, Say, container_image, machine_image
from mountwright.twin.tools import TwinError, run

_BOOT_SECONDS = 600


def build_images(blueprint: Blueprint, say: Say) -> None:
    prerequisites.check(blueprint)
    for guest in blueprint.guests:
        if blueprint.machines:
            machine_image(guest.image, say, guest.additions, guest.installed)
        else:
            container_image(guest.image, say, guest.has_packages, guest.installed)
    if any(switch.os == "community" for switch in blueprint.switches):
        container_image(DEFAULT_IMAGE, say)


class Twin:
    """Lives in Molecule's ephemeral folder, whose inventory/ Molecule hands to every playbook."""

    def __init__(self, home: Path) -> None:
        self.home = home.resolve()
        self.folder = self.home / "twin"
        self.inventory = self.home / "inventory/twin.json"
        self.ssh_config = self.folder / "ssh_config"

    @property
    def blueprint(self) -> Blueprint:
        return Blueprint.model_validate_json((self.folder / "blueprint.json").read_text())

    def up(self, blueprint: Blueprint) -> None:
        self.down()
        build_images(blueprint, print)
        self.folder.mkdir(mode=0o700, parents=True)
        try:
            self._start(blueprint)
        except BaseException:
            self.down()
            raise

    def _start(self, blueprint: Blueprint) -> None:
        twin_id = f"twin-{uuid.uuid4().hex[:8]}"
        (self.folder / "blueprint.json").write_text(blueprint.model_dump_json())
        if owner := processes.enclosing_molecule_test():
            self._start_helper("watch", str(owner))
        access.make_keys(self.folder, list(blueprint.inventory["hosts"]))
        for switch in blueprint.switches:
            switches.unbox(self.folder, switch, hears_frames=blueprint.machines)
        if blueprint.machines:
            self._start_helper("switch")
            sockets = [self.folder / socket_name(nic) for guest in blueprint.guests for nic in guest.nics]
            self._wait(lambda: all(map(Path.exists, sockets)), "switch", 60)
            routes = {guest.name: machines.create(self.folder, guest) for guest in blueprint.guests}
        else:
            routes = {guest.name: containers.create(self.folder, guest, twin_id) for guest in blueprint.guests}
        own = {}
        for switch in blueprint.switches:
            platform = switches.state_folder(self.folder, switch.name) / "platform.json"
            own[switch.name] = {"lab_switch": blueprint.inventory["hosts"][switch.name]["lab_switch"].copy()}
            own[switch.name]["lab_switch"]["platform_file"] = str(platform)
            if switch.os == "community":
                routes[switch.name] = switches.start_community(self.folder, switch, twin_id)
            else:
                own[switch.name] |= self._start_enterprise(switch)
        access.write_ssh_config(self.folder, twin_id, routes)
        access.write_inventory(self.inventory, self.folder, twin_id, blueprint, own)
        for name in routes:
            self.wait_for(name)

    def _start_enterprise(self, switch: StandIn) -> dict[str, object]:
        switches.start_enterprise(self.folder, switch)
        login = partial(switches.enterprise_login, self.folder, switch.name)
        self._wait(lambda: bool(login()), f"stand-in-{switch.name}", 60)
        return login()

    def _start_helper(self, verb: str, *arguments: str) -> None:
        processes.start(self.folder, verb, [sys.executable, "-m", "mountwright.twin", verb, self.home, *arguments])

    def boot_id(self, name: str) -> str:
        """Empty while the guest cannot be reached."""
        ssh = ["ssh", "-F", str(self.ssh_config), "-o", "ConnectTimeout=15", "-o", "BatchMode=yes", name]
        return run([*ssh, "cat /proc/sys/kernel/random/boot_id"], seconds=200, check=False).strip()

    def wait_for(self, name: str, after_boot: str = "") -> None:
        self._wait(lambda: self.boot_id(name) not in ("", after_boot), f"guest-{name}", _BOOT_SECONDS)

    def reinstall(self, name: str) -> None:
        machines.install(self.folder, self.blueprint.guest(name))
        self.wait_for(name)

    def restore_factory_image(self, name: str, password: str) -> str:
        """It gets a factory name, a first user `student` and no administrator. Returns its new host key."""
        key = access.make_key(self.folder / f"{name}.host_key")
        machines.install(self.folder, self.blueprint.guest(name).model_copy(update={"factory_password": password}))
        scan = [
            "ssh-keyscan",
            "-T",
            "15",
            "-t",
            "ed25519",
            "-p",
            (self.folder / f"{name}.port").read_text(),
            "127.0.0.1",
        ]
        self._wait(lambda: key.split()[1] in run(scan, check=False), f"guest-{name}", _BOOT_SECONDS)
        return key

    def _wait(self, ready: Callable[[], bool], process: str, seconds: int) -> None:
        deadline = time.monotonic() + seconds
        log = self.folder / f"{process}.log"
        while not ready():
            if time.monotonic() > deadline or (log.exists() and not processes.running(self.folder, process)):
                said = log.read_text(errors="replace")[-2000:] if log.exists() else ""
                raise TwinError(f"The twin's {process} did not come up.\n{said}")
            time.sleep(1)

    def down(self) -> None:
        containers.remove_all(self.folder)
        for record in sorted(self.folder.glob("*.pid")):
            processes.stop(self.folder, record.stem)
        self.inventory.unlink(missing_ok=True)
        for folder in (self.folder, *(self.inventory.with_name(name) for name in (".switch-backups", ".mountwright"))):
            shutil.rmtree(folder, ignore_errors=True)

    def down_after(self, pid: int) -> None:
        """Molecule skips its destroy step when it is interrupted."""
        since = processes.started_at(pid)
        while since and processes.started_at(pid) == since:
            time.sleep(1)
        self.down()
