"""The files of an inventory, from the hosts' surveys."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

from ansible_collections.mountwright.storage.plugins.plugin_utils.core.problems import Problem, Problems, some
from mountwright.discovery import links, volumes
from mountwright.discovery.commented import DECIDE, Noted, document
from mountwright.discovery.roles import Surveys, is_client, is_server
from mountwright.discovery.shares import Shares
from mountwright.discovery.targets import Access
from mountwright.inventory import InventoryOptions


class Draft:
    def __init__(self, surveys: Surveys, access: Access, failures: Mapping[str, str]) -> None:
        self.surveys, self.access, self.failures = surveys, access, failures
        self.servers = [host for host in surveys if is_server(surveys[host])]
        self.clients = [host for host in surveys if is_client(surveys[host])]
        ids = Counter(disk["id"] for survey in surveys.values() for disk in survey["disks"] if disk["id"])
        self.seen_twice = {name for name, hosts in ids.items() if hosts > 1}
        self.links = links.Links(surveys, self.servers, self.clients)
        self.volumes = {host: volumes.Volumes(surveys[host], self.seen_twice) for host in self.servers}
        self.shares = Shares(surveys, self.clients, self.links, self.volumes)

    def settle(self) -> Problems:
        """Comments out each volume and share that `check` refuses, with its reason. Returns what it says then."""
        while True:
            with tempfile.TemporaryDirectory(prefix="mountwright-") as folder:
                self.write(Path(folder))
                problems = InventoryOptions([folder]).plan().problems
            refused = [(self._entry_of(error), error) for error in problems.errors]
            still_active = [(entry, error) for entry, error in refused if entry and entry.is_active]
            if not still_active:
                return problems
            for entry, error in still_active:
                entry.leave_out(f"This cannot be used as it is. {error.message}")

    def _entry_of(self, problem: Problem) -> Noted | None:
        entries = {f"lab_shares.{name}": entry for name, entry in self.shares.entries.items()}
        if problem.host in self.volumes:
            entries |= {f"lab_volumes.{name}": entry for name, entry in self.volumes[problem.host].entries.items()}
        # A name may have dots.
        return entries.get(problem.path.rpartition(".")[0]) or entries.get(problem.path)

    def write(self, folder: Path) -> None:
        for name, text in self.files().items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("x", encoding="utf-8") as file:
                file.write(text)

    def files(self) -> dict[str, str]:
        """hosts.yml comes last, so that a draft which was cut short is no inventory."""
        files = {f"host_vars/{host}.yml": self._host_file(host) for host in self.surveys}
        return files | {"group_vars/all/lab.yml": self._lab_file(), "hosts.yml": self._hosts_file()}

    def _hosts_file(self) -> str:
        notes = [
            f"Drafted by `mountwright discover`. Settle each {DECIDE.strip(': ')} in this folder before you apply."
        ]
        if built := [host for host, survey in self.surveys.items() if survey["has_run"]]:
            notes.append(
                f"{DECIDE}Mountwright has run on {some(built)}. Prefer the inventory that it used: this one lacks "
                "people, quotas, switches and every system but NFS, and a run takes away what an inventory lacks."
            )
        notes += [f"{DECIDE}{host} is left out. {reason}" for host, reason in self.failures.items()]
        notes += [f"{DECIDE}{some(names)} may be one machine. Keep one name for it." for names in self._doubles()]
        groups: dict[str, object] = {}
        if self.servers:
            why = f"{DECIDE}These export folders, or have data or blank disks. Is each a server?"
            groups["nfs_servers"] = Noted({"hosts": dict.fromkeys(self.servers)}, [why])
        if self.clients:
            groups["clients"] = {"hosts": dict.fromkeys(self.clients)}
        for group, members in self.shares.groups.items():
            groups[group] = Noted(
                {"hosts": dict.fromkeys(members)}, ["The clients that have access to that share today."]
            )
        return document(notes, {"all": {"vars": self.access.of_all(), "children": groups}})

    def _doubles(self) -> list[list[str]]:
        """Hosts with the very same addresses, as when a name and an address were both given."""
        names: dict[frozenset[str], list[str]] = {}
        for host, survey in self.surveys.items():
            if own := frozenset(str(address) for _, address in links.addresses_of(survey)):
                names.setdefault(own, []).append(host)
        return [hosts for hosts in names.values() if len(hosts) > 1]

    def _lab_file(self) -> str:
        settings: dict[str, object] = {}
        if networks := {name: network.entry() for name, network in self.links.networks.items()}:
            settings["lab_networks"] = networks
        settings["lab_nfs"] = {"transport": self._transport()}
        if self.servers:
            why = f"{DECIDE}Nobody is told when a disk dies. Give an e-mail address, as in docs/monitoring.md."
            settings["lab_monitoring"] = Noted({"notify": None}, [why], False)
        if self.shares.entries:
            settings["lab_shares"] = self.shares.entries
        elif places := [(host, name) for host, own in self.volumes.items() for name in own.entries]:
            example = {"server": places[0][0], "volume": places[0][1], "mount": "/shared/data", "access": "read-write"}
            settings["lab_shares"] = Noted(
                {"data": example}, [f"{DECIDE}Nothing is shared yet. Name your shares."], False
            )
        return document(["What holds for the whole lab. Every setting is in docs/inventory.md."], settings)

    def _transport(self) -> Noted:
        mounted = {mount["transport"] for survey in self.surveys.values() for mount in survey["mounts"]}
        if self.links.without_rdma or not self.links.networks:
            return Noted(
                "tcp",
                [f"No RDMA device was found for a link of {some(sorted(self.links.without_rdma) or self.surveys)}."],
            )
        if mounted - {"rdma"}:
            return Noted("tcp", [f"{DECIDE}Mounts use TCP today, though every link has an RDMA device."])
        jobs = "Only root may then use those devices, unless the network names an `rdma_group`, as NCCL needs."
        return Noted("rdma", [f"{DECIDE}Every link has an RDMA device. {jobs}"])

    def _host_file(self, host: str) -> str:
        survey, settings = self.surveys[host], self.access.of(host)
        if self.links.entries[host]:
            settings["lab_links"] = self.links.entries[host]
        if host in self.volumes and self.volumes[host].entries:
            settings["lab_volumes"] = self.volumes[host].entries
        kind = [survey["product"], "a GB10" if survey["is_gb10"] else "", survey["system"]]
        notes = [f"{host}: {', '.join(filter(None, kind))}", *self.links.notes[host]]
        return document(notes, settings, list(self._findings(host)))

    def _findings(self, host: str) -> Iterator[str]:
        yield from (f"NIC {links.describe(nic)}" for nic in self.surveys[host]["nics"])
        yield from (f"Disk {volumes.describe(disk, self.seen_twice)}" for disk in self.surveys[host]["disks"])
