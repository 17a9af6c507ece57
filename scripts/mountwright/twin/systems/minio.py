"""MinIO in a twin: the real layout where that is small enough, with a login and a CA of its own."""

import secrets

from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.hosts import HostPlan
from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.minio import minio_cluster
from ansible_collections.mountwright.storage.plugins.plugin_utils.systems.minio.planning import settings_of
from mountwright.twin.systems.system import Order, SmallSystem, Trait, Variables

_SHRUNK_POOLS, _SHRUNK_HOSTS, _SHRUNK_DRIVES = 2, 4, 4


class SmallMinio(SmallSystem):
    name = "minio"
    runs_in_containers = True
    servers_stay_clients = False

    def __init__(self, order: Order) -> None:
        super().__init__(order)
        self.cluster = minio_cluster(self.plan["minio"])
        pools = self.cluster["pools"] if self.cluster else []
        most_hosts, most_drives = (4, 6) if order.machines else (8, 16)
        self.servers = self.lab.group("minio_servers")
        self.is_whole = len(self.servers) <= most_hosts and all(
            each["drives_per_host"] <= most_drives for each in pools
        )
        self.parity = pools[0]["parity"] if pools else 0
        self.pools: list[Variables] = [{"hosts": pool["hosts"], "set_size": pool["set_size"]} for pool in pools]
        if not self.is_whole:
            kept = pools[:_SHRUNK_POOLS]
            hosts_in_each = min(_SHRUNK_HOSTS, most_hosts // len(kept))
            self._shrink_to([pool["hosts"][:hosts_in_each] for pool in kept])

    def _shrink_to(self, pools: list[list[str]]) -> None:
        self.pools = [{"hosts": hosts} for hosts in pools]
        self.servers = [host for hosts in pools for host in hosts]
        fewest_drives = min(sum(len(self.drive_slots(host)) for host in hosts) for hosts in pools)
        self.parity = min(self.parity, fewest_drives // 2)

    def traits(self, client: HostPlan) -> set[Trait]:
        return {(self.name,)} if client["minio_client"] else set()

    def groups(self) -> dict[str, list[str]]:
        return {"minio_servers": self.servers} if self.servers else {}

    def drive_slots(self, host: str) -> list[int]:
        own = list(self.lab.hosts[host].drives) if host in self.servers else []
        return own if self.is_whole else own[:_SHRUNK_DRIVES]

    def variables(self, clients: list[str]) -> Variables:
        declared, planned = settings_of(self.lab), self.cluster
        if not (declared and planned):
            return {}
        builds = {
            name: {key: value for key, value in build.items() if value} for name, build in planned["builds"].items()
        }
        settings = {
            "network": planned["network"],
            "port": planned["port"],
            "console_port": planned["console_port"],
            "tls": planned["tls"],
            "audit": declared.settings.audit,
            "users": planned["users"],
            "pools": self.pools,
            "parity": self.parity,
            "name": planned["name"] if str(planned["name"]).endswith(".internal") else None,
            "binary": builds,
            "buckets": {name: bucket.model_dump() for name, bucket in declared.contents.buckets.items()},
            "environment": {name: value for name, value in declared.environment.items() if "/" not in value},
        }
        return {
            "lab_minio": settings,
            "lab_minio_root_password": secrets.token_urlsafe(),
            "lab_minio_secret_keys": {user: secrets.token_urlsafe() for user in declared.contents.users},
        }

    def left_out(self) -> list[str]:
        if not self.cluster:
            return []
        notes = [
            "MinIO's secrets and certificates, for which the twin has its own, and variables that hold a path or URL"
        ]
        if not self.is_whole:
            notes.append("MinIO's real layout: at most two pools of four hosts with four drives")
        return notes
