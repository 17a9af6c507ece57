"""From a planned lab to the smallest twin that still has every kind of thing in it."""

import itertools
from collections.abc import Container, Iterable, Sequence
from functools import partial

from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.lab import Plan
from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.links import Link
from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.volumes import Volume
from ansible_collections.mountwright.storage.plugins.plugin_utils.core.problems import some
from ansible_collections.mountwright.storage.plugins.plugin_utils.ground.paths import SYSTEM_DISK
from ansible_collections.mountwright.storage.plugins.plugin_utils.ground.volumes import DRIVES, FEWEST_DISKS
from ansible_collections.mountwright.storage.plugins.plugin_utils.lab import Lab
from ansible_collections.mountwright.storage.plugins.plugin_utils.people.sheets import as_csv
from mountwright.twin.blueprint import DISK_MIB, Blueprint, Guest, Nic, Wire, disk_path
from mountwright.twin.protection import PROTECTION
from mountwright.twin.shrink_clients import labdata_of, pick_clients
from mountwright.twin.stand_in_plans import stand_in_for
from mountwright.twin.systems import SYSTEMS
from mountwright.twin.systems.system import Order, Variables

_LARGEST_QUOTA = 64 * 2**20
_MOST_PEOPLE = 5
_BUSY_MEMORY_MIB = 1024  # for a guest that serves, or runs labdata
_NO_VLAN = 5000  # networks without a VLAN get numbers that no tag can carry


def shrink(
    lab: Lab,
    plan: Plan,
    machines: bool,
    images: Sequence[str],
    switches_only: bool = False,
    client_image: str | None = None,
    for_drills: bool = False,
) -> Blueprint:
    """Guests take `images` in turn. With `switches_only` every host stays in the inventory, and none is started."""
    blueprint = _Shrinker(Order(lab, plan, machines, images, client_image, for_drills), switches_only).blueprint()
    if switches_only:
        blueprint.guests, blueprint.inventory["vars"]["lab_staged"] = [], False
    return blueprint


class _Shrinker:
    def __init__(self, order: Order, all_clients: bool) -> None:
        self.lab, self.plan, self.machines = order.lab, order.plan, order.machines
        self.images, self.serials, self.macs = itertools.cycle(order.images), itertools.count(1), itertools.count(1)
        self.client_image = order.client_image
        self.systems = [system(order) for system in (*SYSTEMS, *PROTECTION)]
        self.servers = [name for system in self.systems for name in system.servers]
        self.shares = [name for system in self.systems for name in system.shares]
        self.clients = self.lab.group("clients") if all_clients else pick_clients(self.lab, self.plan, self.systems)
        self.names = list(dict.fromkeys([*self.servers, *self.clients]))
        self.live_containers = set() if self.machines else self._needing_no_kernel()

    def _needing_no_kernel(self) -> set[str]:
        """Some systems run for real in containers, unless one of their servers has to be staged for another."""
        servers = {name for system in self.systems if system.runs_in_containers for name in system.servers}
        free = {
            name
            for name in (*servers, *self.clients)
            if not any(system.stages_in_container(self.plan["hosts"][name]) for system in self.systems)
        }
        return free if servers and free >= servers else set()

    def blueprint(self) -> Blueprint:
        guests = [self._guest(name) for name in self.names]
        macs = {(guest.name, nic.name): nic.mac for guest in guests for nic in guest.nics}
        stand_ins = {name: stand_in_for(self.lab, switch, macs) for name, switch in self.plan["switches"].items()}
        switches = {name: stand_in for name, stand_in in stand_ins.items() if stand_in}
        groups = {"clients": self.clients, "switches": list(switches)}
        for system in self.systems:
            groups |= system.groups()
        shares = {name: self._share(name, groups) for name in self.shares}
        inventory = {
            "vars": self._variables() | {"lab_shares": shares},
            "hosts": {guest.name: self._host_variables(guest, switches) for guest in guests}
            | {name: self._switch_variables(name) for name in switches},
            "children": {group: {"hosts": dict.fromkeys(names)} for group, names in groups.items()},
        }
        return Blueprint(
            machines=self.machines,
            guests=guests,
            switches=list(switches.values()),
            consent={
                "lab_disrupt": sorted({f"{name}:{each.cage}" for name in switches for each in switches[name].cables}),
                "lab_reboot": list(switches),
            },
            inventory=inventory,
            roster=self._roster(),
            left_out=self._left_out(sorted(stand_ins.keys() - switches.keys())),
        )

    def _variables(self) -> Variables:
        variables: Variables = {
            "lab_networks": {name: network.model_dump(mode="json") for name, network in self.lab.networks.items()},
            "lab_staged": not self.machines,
            "lab_people": {"groups": self.lab.people_groups},
        }
        for system in self.systems:
            variables |= system.variables(self.clients)
        if self.lab.monitoring and self._is_watched:
            # No address outside the twin is copied into it, and a rehearsal notifies nobody.
            settings = self.lab.monitoring.model_dump(include={"exporter_port", "port", "retention"})
            variables["lab_monitoring"] = settings | {"server": self._prometheus_host}
        return variables

    @property
    def _is_watched(self) -> bool:
        settings = self.lab.monitoring
        return bool(settings and settings.over == "storage" and self._prometheus_host in self.names)

    @property
    def _prometheus_host(self) -> str | None:
        return self.plan["monitoring"]["server"] if self.plan["monitoring"] else None

    def _roster(self) -> str:
        """A few people, the owners of shares among them, without their names and keys."""
        if self.lab.directory:
            return as_csv([["user", "uid"], ["alice", 20001], ["bob", 20002]])
        if not self.lab.people.roster:
            return ""
        owners = {name for share in self.lab.shares.values() for name in (share.owner, share.group)}
        owners |= {user for name in self.clients for user in self._drain_users(name)}
        rows: list[list[object]] = [["user", "uid", "groups", "quota", "state"]]
        for index, person in enumerate(sorted(self.plan["people"], key=lambda each: each["state"])):
            if index < _MOST_PEOPLE or person["user"] in owners:
                limit = person["quota_bytes"] and min(person["quota_bytes"], _LARGEST_QUOTA)
                groups = " ".join(person["groups"])
                rows.append([person["user"], person["uid"], groups, "none" if limit == 0 else limit, person["state"]])
        return as_csv(rows)

    def _switch_variables(self, name: str) -> Variables:
        planned = self.plan["switches"][name]
        settings = {key: planned[key] for key in ("os", "model", "breakouts", "roce", "mtu", "fec")}
        return {"lab_switch": settings, "lab_staged": False}

    def _drain_users(self, name: str) -> list[str]:
        labdata = self.plan["hosts"][name]["labdata"]
        return [drain["user"] for drain in labdata["drains"].values()] if labdata else []

    def _strangers(self, accounts: Iterable[str]) -> list[str]:
        """Accounts that the real host has by other means."""
        ours = {*(person["user"] for person in self.plan["people"]), *self.lab.people_groups}
        return sorted({name for name in accounts if not name.isdigit()} - ours)

    def _guest(self, name: str) -> Guest:
        image = self.client_image if self.client_image and name not in self.servers else next(self.images)
        host, guest = self.plan["hosts"][name], Guest(name=name, image=image)
        if name in self.live_containers:
            guest.wires = [
                Wire(name=link["device"], network=link["network"], address=link["address"], mtu=link["mtu"])
                for link in host["links"]
            ]
        else:
            guest.nics = self._nics(host["links"])
            guest.users = self._drain_users(name)
            guest.groups = [nic["group"] for nic in host["hardening"]["nics"] if nic["group"]]
            guest.lossless = bool(host["roce"])
            # As on a GB10. The other guests cover networkd.
            guest.network_manager = self.clients[:1] == [name]
            if name in self.servers or host["labdata"]:
                guest.memory_mib = _BUSY_MEMORY_MIB
        for system in self.systems:
            system.equip(guest)
        guest.users, guest.groups = self._strangers(guest.users), self._strangers(guest.groups)
        return guest

    def _nics(self, links: list[Link]) -> list[Nic]:
        nics: dict[str, Nic] = {}
        plugged: dict[str, Nic] = {}
        for link in links:
            number = next(self.macs)
            new = Nic(name=link["interface"], mac=f"52:54:00:77:{number // 256:02x}:{number % 256:02x}")
            nic = nics.setdefault(new.name, new)
            if link["port"] and (first := plugged.setdefault(link["port"], nic)) is not nic:
                nic.half_of = first.mac
            if link["tagged"] and link["vlan"]:
                nic.tagged.append(link["vlan"])
            else:
                nic.untagged = link["vlan"] or _NO_VLAN + list(self.lab.networks).index(link["network"])
        return list(nics.values())

    def _share(self, name: str, groups: dict[str, list[str]]) -> Variables:
        share = self.lab.shares[name]
        mounting = [host for host in self.clients if host in self.lab.group(share.clients)]
        group = "clients" if mounting == self.clients else f"share_{self.shares.index(name)}"
        groups[group] = mounting
        variables = share.model_dump(mode="json", exclude_defaults=True) | {
            "clients": group,
            "security": "sys",
            "writers": [host for host in share.writers if host in mounting],
            "quota": share.quota and min(share.quota, _LARGEST_QUOTA),
            "user_quota": share.user_quota and min(share.user_quota, _LARGEST_QUOTA),
        }
        for system in self.systems:
            variables |= system.share_variables(name)
        return variables

    def _host_variables(self, guest: Guest, switches: Container[str]) -> Variables:
        slots = [slot for system in self.systems for slot in system.drive_slots(guest.name)]
        variables: Variables = {
            "lab_links": self._links(guest, switches),
            "lab_drives": {slot: self._drive(guest, slot) for slot in slots},
            "lab_data": labdata_of(self.lab, guest.name, [self.lab.shares[share].mount for share in self.shares]),
            "lab_volumes": self._volumes(guest),
            "lab_state": "retired" if self.lab.hosts[guest.name].retired else "active",
        }
        if guest.name in self.live_containers:
            variables["lab_staged"] = False
        for system in self.systems:
            variables |= system.host_variables(guest.name)
        return variables

    def _links(self, guest: Guest, switches: Container[str]) -> list[Variables]:
        if guest.wires:
            return [
                {"interface": wire.name, "network": wire.network, "address": wire.address, "managed": False}
                for wire in guest.wires
            ]
        links = []
        for link in self.plan["hosts"][guest.name]["links"]:
            declared: Variables = {key: link[key] for key in ("interface", "network", "address", "tagged")}
            if link["port"] and link["port"].partition(":")[0] in switches:
                declared["port"] = link["port"]
            links.append(declared)
        return links

    def _volumes(self, guest: Guest) -> dict[str, Variables]:
        volumes = {}
        for name, volume in self.plan["hosts"][guest.name]["volumes"].items():
            if not any(system.drops_volume(volume) for system in self.systems):
                volumes[name] = self._volume(guest, volume)
                for system in self.systems:
                    volumes[name] |= system.volume_variables(volume)
        for system in self.systems:
            volumes |= system.own_volumes(guest.name, partial(self._new_disks, guest))
        return volumes

    def _new_disks(self, guest: Guest, count: int) -> list[str]:
        serials = [f"twin{next(self.serials)}" for _ in range(count)]
        guest.disks += serials
        return [disk_path(serial) for serial in serials]

    def _drive(self, guest: Guest, slot: int) -> object:
        if guest.name in self.live_containers:
            guest.drive_folders.append(f"{DRIVES}/{slot}")
            return {"mounted": guest.drive_folders[-1]}
        guest.disks.append(f"twin{next(self.serials)}")
        return disk_path(guest.disks[-1])

    def _volume(self, guest: Guest, volume: Volume) -> Variables:
        if volume["mount"] == SYSTEM_DISK:
            return {"mount": SYSTEM_DISK, "existing": True}
        count = 1 if volume["raid"] is None else FEWEST_DISKS[volume["raid"]]
        paths = self._new_disks(guest, count + bool(volume["spares"]))
        if volume["existing"]:
            guest.premounted[volume["mount"]] = paths[0]
            return {"mount": volume["mount"], "existing": True}
        if volume["device"]:
            return {"mount": volume["mount"], "device": paths[0]}
        spares = {"spares": paths[count:]} if volume["spares"] else {}
        return {"mount": volume["mount"], "raid": volume["raid"], "disks": paths[:count], **spares}

    def _left_out(self, switches: list[str]) -> list[str]:
        notes = [note for system in self.systems for note in system.left_out()]
        if self.lab.directory:
            notes.append("the directory, which a sealed twin cannot reach: two made-up people stand in for its members")
        if self.lab.kerberos:
            notes.append("Kerberos, whose KDC a sealed twin cannot reach: all shares use `security: sys`")
        if self.plan["monitoring"] and not self._is_watched:
            notes.append("monitoring, which needs its `server` in the twin and `over: storage`")
        elif self.lab.monitoring and self.lab.monitoring.notify:
            notes.append("notifications, which cannot leave a sealed twin")
        if switches:
            notes.append(f"switches that are staged, or of an unknown model with no platform_file: {some(switches)}")
        if len(switches) < len(self.plan["switches"]):
            notes.append("real switches: each is a stand-in, starts in its factory state, and has all consent given")
        if others := sorted(set(self.lab.group("clients")) - set(self.clients)):
            notes.append(f"clients that add nothing new: {some(others)}")
        if self.plan["people"]:
            notes.append(f"people's names, keys and passwords, and all but about {_MOST_PEOPLE} of their accounts")
        if foreign := [name for name, share in self.lab.shares.items() if share.source]:
            notes.append(f"shares on servers that others run: {some(foreign)}")
        if not self.machines:
            return [*notes, "all that needs a kernel: links, disks, quotas, exports and mounts; add --machines"]
        return [
            *notes,
            f"real disks: each array has the fewest disks of its level, {DISK_MIB} MiB each; quotas end at 64 MiB",
            "real NICs: RDMA is Soft-RoCE, PFC is a stand-in that pauses nothing, and every link is managed",
        ]
