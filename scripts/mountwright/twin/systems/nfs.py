"""NFS in a twin: every server of the lab's own, with all its shares."""

from collections.abc import Iterator

from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.hosts import HostPlan
from mountwright.twin.blueprint import Guest
from mountwright.twin.systems.system import Order, SmallSystem, Trait, Variables, add_owners


class SmallNfs(SmallSystem):
    name = "nfs"

    def __init__(self, order: Order) -> None:
        super().__init__(order)
        self.servers = self.lab.group("nfs_servers")
        self.shares = [folder["share"] for server in self._planned_servers() for folder in server["folders"]]

    def _planned_servers(self) -> Iterator[HostPlan]:
        return (self.plan["hosts"][name] for name in self.servers)

    def traits(self, client: HostPlan) -> set[Trait]:
        found: set[Trait] = set()
        for mount in client["mounts"]:
            if mount["type"] == "nfs" and not self.lab.shares[mount["share"]].source:
                transport = [option for option in mount["options"] if option.startswith(("proto=", "vers="))]
                found.add((mount["source"].partition(":")[0], *transport, len(mount["trunk"])))
                found.add((mount["share"], "rw" in mount["options"]))
        return found

    def stages_in_container(self, host: HostPlan) -> bool:
        return host["name"] in self.servers or any(mount["type"] == "nfs" for mount in host["mounts"])

    def equip(self, guest: Guest) -> None:
        host = self.plan["hosts"][guest.name]
        add_owners(guest, host["folders"])
        serves_rdma = host["nfs_server"] and host["nfs_server"]["rdma"]
        if serves_rdma or any("proto=rdma" in mount["options"] for mount in host["mounts"]):
            guest.rdma = True

    def groups(self) -> dict[str, list[str]]:
        return {"nfs_servers": self.servers}

    def host_variables(self, host: str) -> Variables:
        declared = self.lab.hosts[host]
        addresses = [
            link["address"].partition("/")[0] for server in self._planned_servers() for link in server["links"]
        ]
        # Left out where it says nothing, since an upgrade is rehearsed from a release that lacks it.
        unsaid = {"trunk"} if all(each.trunk for each in (declared.nfs, *declared.nfs_by_server.values())) else set()
        overrides = {
            server: options.model_dump(exclude=unsaid)
            for server, options in declared.nfs_by_server.items()
            if server in self.servers or server in addresses
        }
        return {
            "lab_nfs": declared.nfs.model_dump(exclude=unsaid) | {"servers": overrides},
            "lab_nfs_server": {"keep_old_versions": declared.nfs_server.keep_old_versions},
        }
