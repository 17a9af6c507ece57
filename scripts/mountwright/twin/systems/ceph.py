"""Ceph in a twin: the real cephadm on a few virtual machines, with the lab's image. Its OSDs need a kernel's LVM."""

import hashlib
import secrets
from pathlib import Path

from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.ceph import CephCluster, CephImage
from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.hosts import HostPlan
from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.s3 import OWN_DOMAIN
from ansible_collections.mountwright.storage.plugins.plugin_utils.s3.planning import DEFAULT_NAME
from ansible_collections.mountwright.storage.plugins.plugin_utils.systems.ceph.planning import settings_of
from ansible_collections.mountwright.storage.plugins.plugin_utils.systems.ceph.settings import GROUP
from mountwright.locations import cache
from mountwright.twin.architectures import is_foreign
from mountwright.twin.blueprint import Guest
from mountwright.twin.images import BUILD_SECONDS, role_packages_of
from mountwright.twin.systems.system import Order, SmallSystem, Trait, Variables, add_owners
from mountwright.twin.tools import TwinError, podman, require

_COPIES = 3
_MEMORY_MIB = 3072
_DISK_MIB = 6144  # ceph-volume refuses less than 5 GiB
_SYSTEM_DISK_MIB = 16384  # the image twice while it loads, and a monitor wants 30% free
_SLOW_AND_SMALL: dict[str, dict[str, object]] = {
    "global": {
        # Guests take their time from a clock that counts whole seconds.
        "mon_clock_drift_allowed": 5,
        "mon_lease": 15,
        "osd_heartbeat_grace": 60,
        "mon_warn_on_slow_ping_time": 30_000,
        "mds_beacon_grace": 60,
        # No longer: a leading monitor drops every manager for as long as its host has been up for less than this.
        "mon_mgr_beacon_grace": 90,
        "osd_pool_default_pg_num": 4,
        "osd_pool_default_pg_autoscale_mode": "off",
    },
    # cephadm deploys nothing while it lists a host's disks, which takes minutes here.
    "mgr": {"mgr/cephadm/device_cache_timeout": 86400},
    "osd": {"osd_memory_target_autotune": False, "osd_memory_target": "1G", "osd_mclock_skip_benchmark": True},
}


class SmallCeph(SmallSystem):
    name = "ceph"

    def __init__(self, order: Order) -> None:
        super().__init__(order)
        self.cluster: CephCluster | None = None
        self.slots: dict[str, list[int]] = {}
        if order.machines and (cluster := self.plan["ceph"]):
            self.cluster = cluster
            self.shares = [folder["share"] for folder in cluster["folders"]]
            self.servers = [name for name, server in cluster["servers"].items() if server["disks"]][:_COPIES]
            # Enough for every copy, also where the lab keeps them on the disks of one host.
            each = 1 if cluster["failure_domain"] == "host" else _COPIES
            self.slots = {name: list(self.lab.hosts[name].drives)[:each] for name in self.servers}

    def traits(self, client: HostPlan) -> set[Trait]:
        if not self.cluster:
            return set()
        name, s3 = client["name"], self.cluster["s3"]
        return {
            *((mount["share"], "rw" in mount["options"]) for mount in client["mounts"] if mount["type"] == "cephfs"),
            *(("rbd", pool) for pool, planned in self.cluster["rbd"].items() if name in planned["clients"]),
            *([("s3",)] if s3 and name in s3["clients"] else []),
        }

    def equip(self, guest: Guest) -> None:
        if not self.cluster:
            return
        # On every guest, so that one image serves them all.
        guest.installed += [*role_packages_of("ceph_server"), *role_packages_of("ceph_client")]
        add_owners(guest, self.cluster["folders"])
        if guest.name in self.servers:
            if is_foreign(guest.image):
                raise TwinError(f"Ceph's servers run only this machine's architecture in a twin, not {guest.image}.")
            guest.memory_mib, guest.disk_mib, guest.system_disk_mib = _MEMORY_MIB, _DISK_MIB, _SYSTEM_DISK_MIB
            guest.needs_x86_64_v2 = True

    def groups(self) -> dict[str, list[str]]:
        return {GROUP: self.servers} if self.cluster else {}

    def drive_slots(self, host: str) -> list[int]:
        return self.slots.get(host, [])

    def variables(self, clients: list[str]) -> Variables:
        if not self.cluster:
            return {}
        declared = settings_of(self.lab)
        settings = declared.model_dump(
            exclude={"monitors", "erasure", "disk_size", "disk_read", "disk_write"}, exclude_defaults=True
        )
        own = self.cluster["config"]
        settings |= {
            "image": {**_from_a_file(self.cluster["image"]), "allow_insecure": True},
            "replicas": min(declared.replicas, _COPIES),
            "config": own | {name: own.get(name, {}) | options for name, options in _SLOW_AND_SMALL.items()},
        }
        settings["rbd"] = {
            name: {
                "images": {image: f"{size} B" for image, size in pool["images"].items()},
                "clients": [host for host in pool["clients"] if host in clients],
            }
            for name, pool in self.cluster["rbd"].items()
        }
        if s3 := self.cluster["s3"]:
            # The twin has a CA of its own, which vouches for no other name.
            name = s3["name"] if s3["name"].endswith(OWN_DOMAIN) else DEFAULT_NAME
            settings["s3"] |= {"certificates": None, "name": name}
        keys = {user: secrets.token_urlsafe() for user in (s3["users"] if s3 else ())}
        return {"lab_ceph": settings, "lab_ceph_secret_keys": keys}

    def left_out(self) -> list[str]:
        if not self.cluster:
            return ["Ceph"] if self.plan["ceph"] else []
        return [
            f"Ceph's real layout and timers: at most {_COPIES} servers with a disk for each copy, and no erasure coding"
        ]


def _from_a_file(image: CephImage) -> CephImage:
    """A sealed guest cannot pull, so this machine does."""
    if image["file"]:
        return image
    # A file keeps no digest, so the image goes by its tag.
    name = image["name"].partition("@")[0]
    file = cache() / "downloads" / f"ceph-{hashlib.sha256(image['name'].encode()).hexdigest()[:12]}.tar"
    if not file.exists():
        _save(image["name"], name, file)
    return {"name": name, "file": str(file)}


def _save(pinned: str, name: str, file: Path) -> None:
    require(["podman", "runc"])
    file.parent.mkdir(parents=True, exist_ok=True)
    unfinished = file.with_suffix(".part")
    unfinished.unlink(missing_ok=True)
    podman("pull", "--quiet", pinned, seconds=BUILD_SECONDS)
    podman("push", "--quiet", pinned, f"docker-archive:{unfinished}:{name}", seconds=BUILD_SECONDS)
    unfinished.rename(file)
