"""The object store of a twin: the real layout where that is small enough, with a login and a CA of its own."""

import secrets
from typing import Any

from ansible_collections.mountwright.storage.plugins.plugin_utils.lab import Lab
from ansible_collections.mountwright.storage.plugins.plugin_utils.planner import Plan

_SHRUNK_DRIVES = 4


class SmallStore:
    def __init__(self, lab: Lab, plan: Plan, machines: bool) -> None:
        self.lab, self.planned = lab, plan["minio"]
        members, pools = lab.group("minio_servers"), self.planned["pools"]
        most_hosts, most_drives = (4, 6) if machines else (8, 16)
        self.is_whole = len(members) <= most_hosts and all(pool["drives_per_host"] <= most_drives for pool in pools)
        self.pools = [{"hosts": pool["hosts"], "set_size": pool["set_size"]} for pool in pools]
        self.parity, self.hosts = pools[0]["parity"] if pools else 0, members
        if not self.is_whole:
            self.pools = [{"hosts": pool["hosts"][: min(4, most_hosts // len(pools[:2]))]} for pool in pools[:2]]
            self.hosts = [host for pool in self.pools for host in pool["hosts"]]
            self.parity = min(
                self.parity, *(sum(len(self.slots(host)) for host in pool["hosts"]) // 2 for pool in self.pools)
            )

    def slots(self, host: str) -> list[int]:
        own = list(self.lab.hosts[host].drives) if host in self.hosts else []
        return own if self.is_whole else own[:_SHRUNK_DRIVES]

    def variables(self) -> dict[str, Any]:
        if not self.lab.minio:
            return {}
        store, planned = self.lab.minio, self.planned
        builds = {
            name: {key: value for key, value in build.items() if value} for name, build in planned["builds"].items()
        }
        settings = {key: planned[key] for key in ("network", "port", "console_port", "tls", "users")} | {
            "pools": self.pools,
            "parity": self.parity,
            "name": planned["name"] if str(planned["name"]).endswith(".internal") else None,
            "binary": builds,
            "buckets": {name: bucket.model_dump() for name, bucket in store.buckets.items()},
            "environment": {name: value for name, value in store.environment.items() if "/" not in value},
        }
        return {
            "lab_minio": settings,
            "lab_minio_root_password": secrets.token_urlsafe(),
            "lab_minio_secret_keys": {user: secrets.token_urlsafe() for user in store.users},
        }

    def left_out(self) -> list[str]:
        if not self.lab.minio:
            return []
        notes = [
            "MinIO's secrets and certificates, for which the twin has its own, and variables that hold a path or URL"
        ]
        return notes + (
            [] if self.is_whole else ["MinIO's real layout: at most two pools of four hosts with four drives"]
        )
