"""BeeGFS in a twin: all of it in virtual machines, and none in containers, since even its servers need a kernel."""

from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.beegfs import BeegfsCluster
from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.hosts import HostPlan
from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.volumes import Volume
from ansible_collections.mountwright.storage.plugins.plugin_utils.systems.beegfs.nodes import read_server
from ansible_collections.mountwright.storage.plugins.plugin_utils.systems.beegfs.settings import GROUPS, Beegfs
from mountwright.twin.architectures import is_foreign
from mountwright.twin.blueprint import Guest
from mountwright.twin.systems import beegfs_packages
from mountwright.twin.systems.system import Order, SmallSystem, Trait, Variables, add_owners
from mountwright.twin.tools import TwinError

_MEMORY_MIB = 2048


class SmallBeegfs(SmallSystem):
    name = "beegfs"

    def __init__(self, order: Order) -> None:
        super().__init__(order)
        self.cluster: BeegfsCluster | None = None
        self.drops_rdma = False
        if order.machines and (cluster := self.plan["beegfs"]):
            self.cluster, self.servers = cluster, cluster["servers"]
            self.shares = list(dict.fromkeys(folder["share"] for folder in cluster["folders"]))
            # Soft-RoCE reads BeeGFS's seven retries as endless, so its services would wait for a dead host for ever.
            self.drops_rdma = order.for_drills and cluster["transport"] == "rdma"
            self.packages = beegfs_packages.files_for(cluster, order.images[0])

    def traits(self, client: HostPlan) -> set[Trait]:
        if not self.cluster:
            return set()
        mounts = [mount for mount in client["mounts"] if mount["type"] == "beegfs" and not mount["pending"]]
        return {(mount["share"], "rw" in mount["options"]) for mount in mounts}

    def equip(self, guest: Guest) -> None:
        if self.cluster and (own := self.plan["hosts"][guest.name]["beegfs"]):
            if is_foreign(guest.image):
                raise TwinError(f"BeeGFS's module is built only for this machine's architecture, not {guest.image}.")
            add_owners(guest, self.cluster["folders"])
            files = list(map(str, self.packages.values()))
            guest.additions = guest.additions.joined(beegfs_packages.additions(files, guest.image))
            guest.rdma |= own["rdma"]
            guest.memory_mib = _MEMORY_MIB

    def groups(self) -> dict[str, list[str]]:
        return {group: self.lab.group(group) for group in GROUPS} if self.cluster else {}

    def variables(self, clients: list[str]) -> Variables:
        if not self.cluster:
            return {}
        planned = dict(self.cluster)
        settings = {key: planned[key] for key in Beegfs.model_fields if key not in ("licence", "copies")}
        if self.drops_rdma:
            settings |= {"transport": "tcp", "fallback": False}
        return {"lab_beegfs": settings | {"packages": str(self.packages["beegfs-tools"].parent)}}

    def host_variables(self, host: str) -> Variables:
        return {"lab_beegfs_id": read_server(self.lab, host).id}

    def drops_volume(self, volume: Volume) -> bool:
        return bool(volume["beegfs"]) and not self.cluster

    def volume_variables(self, volume: Volume) -> Variables:
        if (target := volume["beegfs"]) and target["role"] == "storage":
            return {"beegfs": {"role": "storage", "id": target["id"]}}
        return {"beegfs": target}

    def left_out(self) -> list[str]:
        if self.cluster:
            parts = ["BeeGFS's licence, and the build of its module, which the image has"]
            if self.drops_rdma:
                parts.append("BeeGFS's RDMA: the drills use TCP, since Soft-RoCE never gives up on a dead host")
            return parts
        return ["BeeGFS"] if self.plan["beegfs"] else []
