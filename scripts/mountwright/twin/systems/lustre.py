"""Lustre in a twin: its fewest targets on virtual machines, which install the lab's own packages as real hosts do."""

import re
from collections.abc import Callable

from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.hosts import HostPlan
from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.lustre import (
    LustreCluster,
    LustrePackages,
    LustreTarget,
)
from ansible_collections.mountwright.storage.plugins.module_utils.systems.lustre import offers
from ansible_collections.mountwright.storage.plugins.plugin_utils.ground.volumes import FEWEST_DISKS
from ansible_collections.mountwright.storage.plugins.plugin_utils.systems.lustre.package_files import files_in
from ansible_collections.mountwright.storage.plugins.plugin_utils.systems.lustre.settings import GROUP_OF
from mountwright.twin.architectures import NATIVE, is_foreign
from mountwright.twin.blueprint import Additions, Guest
from mountwright.twin.images import dependencies
from mountwright.twin.systems.system import Order, SmallSystem, Trait, Variables, add_owners
from mountwright.twin.tools import TwinError

_SERVER_MIB, _CLIENT_MIB, _DISK_MIB = 2048, 1024, 2048
_OBJECT_TARGETS = 2
# Each package of modules runs depmod, which unpacks every driver. Under emulation that takes over a minute.
_FEWER_DRIVERS = """\
[Service]
Type=oneshot
ExecStart=sh -c 'cd /lib/modules/%v/kernel && rm -rf sound drivers/ata drivers/comedi drivers/gpu drivers/hid \\
  drivers/hwmon drivers/iio drivers/media drivers/net/ethernet drivers/net/wireless drivers/platform drivers/scsi \\
  drivers/staging drivers/usb'

[Install]
WantedBy=multi-user.target
"""


class SmallLustre(SmallSystem):
    name = "lustre"

    def __init__(self, order: Order) -> None:
        super().__init__(order)
        self.cluster: LustreCluster | None = None
        self.targets: list[LustreTarget] = []
        if order.machines and (cluster := self.plan["lustre"]) and (system := cluster["file_system"]):
            self.cluster, self.system, self.targets = cluster, system, _fewest(system["targets"])
            self.servers = list(dict.fromkeys(target["host"] for target in self.targets))
            self.shares = [folder["share"] for folder in system["folders"]]
            self.additions = additions_for(cluster["packages"])

    def traits(self, client: HostPlan) -> set[Trait]:
        mounts = (mount for mount in client["mounts"] if mount["share"] in self.shares)
        return {(mount["share"], "rw" in mount["options"]) for mount in mounts}

    def equip(self, guest: Guest) -> None:
        if not self.cluster or not (own := self.plan["hosts"][guest.name]["lustre"]):
            return
        if is_foreign(guest.image):
            raise TwinError(f"Lustre runs only on this machine's architecture in a twin, not on {guest.image}.")
        add_owners(guest, self.system["folders"])
        guest.additions = guest.additions.joined(self.additions)
        guest.services["twin-fewer-drivers.service"] = _FEWER_DRIVERS
        guest.rdma |= own["rdma"]
        guest.memory_mib = max(guest.memory_mib, _SERVER_MIB if guest.name in self.servers else _CLIENT_MIB)
        if guest.name in self.servers:
            guest.disk_mib = max(guest.disk_mib, _DISK_MIB)

    def groups(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for role, host in dict.fromkeys((target["role"], target["host"]) for target in self.targets):
            groups.setdefault(GROUP_OF[role], []).append(host)
        return groups

    def variables(self, clients: list[str]) -> Variables:
        if not self.cluster:
            return {}
        source = self.cluster["packages"]
        settings = {"packages": source["folder"], "version": source["version"], "network": self.cluster["network"]}
        return {"lab_lustre": settings | {"name": self.system["name"], "transport": self.system["transport"]}}

    def own_volumes(self, host: str, new_disks: Callable[[int], list[str]]) -> dict[str, Variables]:
        own, kept = self.plan["hosts"][host]["lustre"], {target["pool"] for target in self.targets}
        volumes: dict[str, Variables] = {}
        for name in (pool["volume"] for pool in (own["pools"] if own else ()) if pool["name"] in kept):
            declared = self.lab.hosts[host].volumes[name]
            volumes[name] = {"mount": declared.mount, "lustre": declared.lustre}
            if declared.raid is None:
                volumes[name]["device"] = new_disks(1)[0]
            else:
                volumes[name] |= {"raid": declared.raid, "disks": new_disks(FEWEST_DISKS[declared.raid])}
        return volumes

    def left_out(self) -> list[str]:
        if self.cluster:
            return [f"Lustre's spare disks, and all but its first metadata target and {_OBJECT_TARGETS} object targets"]
        return ["Lustre"] if self.plan["lustre"] else []


def _fewest(targets: list[LustreTarget]) -> list[LustreTarget]:
    objects = [each for each in targets if each["role"] == "ost"][:_OBJECT_TARGETS]
    needed = [each for each in targets if each["role"] == "mgt" or (each["role"], each["index"]) == ("mdt", 0)]
    pools = {each["pool"] for each in (*needed, *objects)}
    return [each for each in targets if each["pool"] in pools]


def additions_for(source: LustrePackages) -> Additions:
    """One image for servers and clients: the kernel that the modules are for, and all that the packages depend on."""
    found = offers.in_files(files_in(source), NATIVE)
    names = {each.name for each in found}
    kernels = [
        kernel
        for kernel in (name.removeprefix("lustre-server-modules-") for name in names)
        if {f"lustre-{side}-modules-{kernel}" for side in ("server", "client")} <= names
        and names & {f"zfs-modules-{kernel}", f"openzfs-zfs-modules-{kernel}"}
    ]
    if not kernels:
        raise TwinError(
            "A twin reaches no repository and builds no module. For Lustre, lab_lustre.packages must be a folder with "
            f"lustre-server-modules, lustre-client-modules and zfs-modules for one {NATIVE} kernel of its system."
        )
    kernel = max(kernels, key=offers.as_numbers)
    used = rf"lustre-(server|client)-utils|.*-modules-{re.escape(kernel)}"
    files = [f"{source['folder']}/{each.file}" for each in found if re.fullmatch(used, each.name)]
    return Additions(
        packages=sorted({"zfsutils-linux", *dependencies(files, own="lustre|zfs-modules|linux-image")}),
        kernel=f"linux-image-{kernel}",
        needs_contrib=True,
        script="rm -f /etc/hostid\n",  # ZFS tells hosts apart by it
    )
