"""A running twin as tests see it: its hosts through testinfra, and the real command against its inventory."""

import json
import os
import re
import shutil
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import testinfra

from mountwright.playbook import DEPRECATED
from mountwright.twin import containers, ethernet, machines, processes, switches
from mountwright.twin.blueprint import DISK_MIB, disk_path
from mountwright.twin.lifecycle import Twin
from mountwright.twin.tools import podman

Change = Callable[[dict[str, Any]], object]
_DELLS_OWN = re.compile(r"ansible\.module_utils\.(_text|six|common\._collections_compat)|Passing `warnings` to")


class Driver(Twin):
    def __init__(self) -> None:
        super().__init__(Path(os.environ["MOLECULE_EPHEMERAL_DIRECTORY"]))

    def host(self, name: str) -> Any:
        """Commands run as root."""
        return testinfra.get_host(f"ssh://{name}", ssh_config=str(self.ssh_config), sudo=True, timeout=120)

    def switch(self, name: str) -> Any:
        """The stand-in's state as it is now. `commit` writes changes to `running` back."""
        return switches.device_class()(switches.state_folder(self.folder, name))

    def as_user(self, name: str, script: str, user: int = 4242, group: int = 4242) -> Any:
        become = f"setpriv --reuid={user} --regid={group} --clear-groups"
        return self.host(name).run(f"timeout -s KILL 180 {become} sh -ec %s", script)

    def mountwright(self, verb: str, *arguments: str, change: Change | None = None) -> dict[str, Any]:
        """The verb's JSON, with its `exit` status added. `change` edits a copy of the inventory's `all` group."""
        inventory = self.inventory
        if change:
            document = json.loads(inventory.read_text())
            change(document["all"])
            inventory = self.folder / "changed.json"
            # What a run generates is kept beside its inventory.
            if not (kept := self.folder / ".mountwright").is_symlink():
                kept.symlink_to(self.inventory.with_name(".mountwright"))
            inventory.write_text(json.dumps(document, ensure_ascii=False))
        command = [sys.executable, "-m", "mountwright", *verb.split(), "--json", f"--inventory={inventory}", *arguments]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True, timeout=3600, check=False)
        result = {"exit": done.returncode, **json.loads(done.stdout)}
        for message in self.deprecations(each["message"] for each in result.get("warnings", ())):
            warnings.warn(message, DeprecationWarning, stacklevel=1)  # an error in our own tests
        return result

    def deprecations(self, messages: Iterable[str]) -> list[str]:
        """Without those that Dell's collection causes, in a twin that uses it."""
        uses_dells = any(switch.os == "enterprise" for switch in self.blueprint.switches)
        found = [" ".join(each.split()) for each in messages if DEPRECATED in each]
        return [each for each in found if not (uses_dells and _DELLS_OWN.search(each))]

    @property
    def identifier(self) -> str:
        return str(json.loads(self.inventory.read_text())["all"]["vars"]["ansible_host"].rpartition(".")[2])

    def pull_the_plug(self, name: str) -> None:
        if self.blueprint.machines:
            processes.stop(self.folder, f"guest-{name}")
        else:
            podman("kill", containers.name_of(self.folder, name))

    def switch_on(self, name: str, kernel_options: str = "") -> None:
        machines.switch_on(self.folder, self.blueprint.guest(name), kernel_options)
        self.wait_for(name)

    def replace_machine(self, name: str) -> None:
        """By one with a new system, blank disks and a new TPM. The disks keep their IDs."""
        self.pull_the_plug(name)
        processes.stop(self.folder, f"tpm-{name}")
        shutil.rmtree(machines.tpm_folder(self.folder, name), ignore_errors=True)
        for serial in self.blueprint.guest(name).disks:
            (self.folder / f"{serial}.disk").unlink(missing_ok=True)
        self.reinstall(name)

    def pull_disk(self, name: str, disk: str) -> None:
        """It leaves the bus at once, and is not there at the next start either."""
        self.host(name).check_output(
            "sh -c %s", f"echo 1 >/sys/block/$(basename $(readlink {disk}))/device/device/remove"
        )
        blueprint = self.blueprint
        blueprint.guest(name).disks.remove(disk.rpartition("_")[2])
        (self.folder / "blueprint.json").write_text(blueprint.model_dump_json())

    def add_disk(self, name: str, serial: str, mib: int = DISK_MIB) -> str:
        """A blank disk, which is there once the machine has been switched off and on. Returns its path."""
        with (self.folder / f"{serial}.disk").open("xb") as blank:
            blank.truncate(mib * 2**20)
        blueprint = self.blueprint
        blueprint.guest(name).disks.append(serial)
        (self.folder / "blueprint.json").write_text(blueprint.model_dump_json())
        return disk_path(serial)

    def limit_frames(self, name: str, mtu: int | None) -> None:
        """At the switch, for all cables of a host. Zero cuts them, and None mends them."""
        limits = {nic.mac: mtu for nic in self.blueprint.guest(name).nics if mtu is not None}
        (self.folder / ethernet.LIMITS).write_text(json.dumps(limits))

    def switch_container_on(self, name: str) -> None:
        podman("start", containers.name_of(self.folder, name))
        containers.plug_in(self.folder, self.blueprint.guest(name))
        self.wait_for(name)

    def put(self, source: Path, name: str, destination: str) -> None:
        with source.open("rb") as file:
            command = ["ssh", "-F", str(self.ssh_config), name, f"sudo install -D /dev/stdin {destination}"]
            subprocess.run(command, stdin=file, check=True, timeout=600)

    def edit(self, change: Change) -> None:
        """Changes the inventory's `all` group for good."""
        document = json.loads(self.inventory.read_text())
        change(document["all"])
        self.inventory.write_text(json.dumps(document, ensure_ascii=False))

    def reboot(self, *names: str) -> None:
        boots = {name: self.boot_id(name) for name in names}
        for name in names:
            self.host(name).check_output("systemd-run --on-active=2 --timer-property=AccuracySec=1 systemctl reboot")
        for name in names:
            self.wait_for(name, after_boot=boots[name])
