"""Shares, from what is exported and mounted today. No host gets access that it does not have now."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from ipaddress import IPv4Interface, ip_network
from typing import Literal

from ansible_collections.mountwright.storage.plugins.module_utils.core.plan.snapshots import TOP
from ansible_collections.mountwright.storage.plugins.module_utils.discovery.survey import Export, NfsMount
from ansible_collections.mountwright.storage.plugins.plugin_utils.core.problems import some
from ansible_collections.mountwright.storage.plugins.plugin_utils.ground.paths import contains
from mountwright.discovery.commented import DECIDE, Noted
from mountwright.discovery.links import Links
from mountwright.discovery.names import name_for
from mountwright.discovery.roles import Surveys
from mountwright.discovery.volumes import Volumes, filesystem_of

_NOT_CARRIED_OVER = ("no_root_squash", "all_squash", "async", "insecure", "crossmnt")
_SINGLE_HOST = 2
"""Its rank, above a subnet's 1 and everyone's 0."""
_KERBEROS = "It uses Kerberos. Set up lab_kerberos, add its `security`, and uncomment it."


class Shares:
    def __init__(self, surveys: Surveys, clients: Sequence[str], links: Links, volumes: Mapping[str, Volumes]) -> None:
        self.surveys, self.clients, self.links, self.volumes = surveys, clients, links, volumes
        self.entries: dict[str, Noted] = {}
        self.groups: dict[str, list[str]] = {}
        """For shares that only some clients may mount."""
        self.addresses = {
            host: [IPv4Interface(each).ip for nic in survey["nics"] for each in nic["addresses"]]
            for host, survey in surveys.items()
        }
        mounted = self._mounted()
        for server in volumes:
            for export in surveys[server]["exports"]:
                if TOP not in export["path"].split("/"):
                    self._add_own(server, export, mounted.get((server, export["path"]), {}))
        for (server, folder), mounts in mounted.items():
            if server not in surveys or all(folder != each["path"] for each in surveys[server]["exports"]):
                self._add_foreign(server, folder, mounts)

    def _mounted(self) -> dict[tuple[str, str], dict[str, NfsMount]]:
        """Each client's mount of each folder. A server that was named goes by its name."""
        owners = {str(address): host for host, own in self.addresses.items() for address in own}
        found: dict[tuple[str, str], dict[str, NfsMount]] = {}
        for client in self.clients:
            mounts = self.surveys[client]["mounts"]
            for mount in mounts:
                # The kernel makes these by itself, where a client walks into another filesystem of the server.
                is_inner = any(
                    each["path"] != mount["path"] and contains(each["path"], mount["path"]) for each in mounts
                )
                if not is_inner and TOP not in mount["folder"].split("/"):
                    source = owners.get(mount["address"], mount["address"]), mount["folder"]
                    found.setdefault(source, {}).setdefault(client, mount)
        return found

    def _add_own(self, server: str, export: Export, mounts: Mapping[str, NfsMount]) -> None:
        path, filesystem = export["path"], filesystem_of(export["path"], self.surveys[server])
        volume = self.volumes[server].names[filesystem["mount"]] if filesystem else None
        access = {client: self._access_of(client, export) for client in self.clients}
        # A client that has it mounted can read it, by whatever name the export knows that client.
        access |= {client: "ro" for client in mounts if not access[client] or not mounts[client]["is_writable"]}
        admitted = [client for client in access if access[client] and self.links.are_joined(server, client)]
        writers = [client for client in admitted if access[client] == "rw"]
        name = name_for(export["our_name"] or path, self.entries, "share")
        entry = self._add(name, {"server": server, "volume": volume, "path": path}, admitted, writers, mounts)
        options = {option for each in export["clients"].values() for option in each}
        if not export["our_name"]:
            entry.notes.append(
                f"{DECIDE}{server} exports this already. Remove that line from /etc/exports when you apply."
            )
        named = {*self.clients, *(str(address) for client in admitted for address in self.addresses[client])}
        if others := [client for client in export["clients"] if client not in named]:
            fix = "Check their access, and add any other host to the inventory or as `other_clients`."
            entry.notes.append(
                f"{DECIDE}It is open to {some(others, 16)} today, and would be to these clients alone. {fix}"
            )
        if cut_off := [client for client in mounts if client not in admitted]:
            fix = "Give them a link, and add them to its `clients` group."
            entry.notes.append(f"{DECIDE}{some(cut_off, 16)} mount it today, but share no network with {server}. {fix}")
        if lost := [option for option in _NOT_CARRIED_OVER if option in options and not export["our_name"]]:
            entry.notes.append(f"{DECIDE}It has {', '.join(lost)} today, and would not keep that.")
        if any(option.startswith("sec=") and "krb5" in option for option in options):
            entry.leave_out(_KERBEROS)
        elif options & {"fsid=0", "fsid=root"}:
            entry.leave_out("It is the root of the server's exports (fsid=0), which would hide every share.")
        elif volume is None:
            entry.leave_out("It lies on no disk of the server.")
        elif not self.volumes[server].entries[volume].is_active:
            entry.leave_out(f"Uncomment it together with volume {volume}, and add any quota or `per_user` that it has.")

    def _access_of(self, client: str, export: Export) -> Literal["rw", "ro"] | None:
        """As in exportfs, a single host comes before a subnet, and that before everyone.

        Of two subnets the one written first counts, however wide. That order is not known here, so both must agree.
        """
        matches, may_be_read_only = [], False
        for pattern, options in export["clients"].items():
            try:
                network = ip_network("0.0.0.0/0" if pattern == "*" else pattern, strict=False)
            except ValueError:
                # Whom any other name, wildcard or netgroup means, only the server's resolver knows.
                matches += [(_SINGLE_HOST, "rw" in options)] if pattern == client else []
                may_be_read_only |= "rw" not in options and pattern not in self.surveys
                continue
            if any(address in network for address in self.addresses[client]):
                rank = _SINGLE_HOST if network.num_addresses == 1 and "/" not in pattern else int(pattern != "*")
                matches.append((rank, "rw" in options))
        if not matches:
            return None
        closeness = max(rank for rank, _ in matches)
        is_writable = all(may_write for rank, may_write in matches if rank == closeness)
        return "rw" if is_writable and (closeness == _SINGLE_HOST or not may_be_read_only) else "ro"

    def _add_foreign(self, server: str, folder: str, mounts: Mapping[str, NfsMount]) -> None:
        address = next(iter(mounts.values()))["address"]
        writers = [client for client, mount in mounts.items() if mount["is_writable"]]
        name = name_for(folder, self.entries, "share")
        entry = self._add(name, {"source": f"{address}:{folder}"}, list(mounts), writers, mounts)
        if server in self.surveys:
            entry.leave_out(f"{some(mounts)} mount this from {server}, which has no export of that very path.")
        elif any(mount["security"] != "sys" for mount in mounts.values()):
            entry.leave_out(_KERBEROS)
        elif any(mount["version"] not in ("4.1", "4.2") for mount in mounts.values()):
            entry.leave_out("It is mounted with an NFS older than 4.1. Uncomment it if its server speaks 4.2.")
        elif ":" in address or not address or not all(self.links.leads_to(client, address) for client in mounts):
            entry.leave_out("Not all of its clients have an IPv4 link that leads to its server.")
        elif any(mount["version"] == "4.1" for mount in mounts.values()):
            entry.notes.append(
                f"{DECIDE}It is mounted with NFS 4.1. If its server lacks 4.2, say so in lab_nfs.servers."
            )

    def _add(
        self,
        name: str,
        place: Mapping[str, object],
        admitted: list[str],
        writers: list[str],
        mounts: Mapping[str, NfsMount],
    ) -> Noted:
        points = Counter(mount["path"] for mount in mounts.values())
        mount_point = points.most_common(1)[0][0] if points else f"/shared/{name}"
        is_open = bool(writers) and writers == admitted
        share = {**place, "mount": mount_point, "access": "read-write" if is_open else "read-only"}
        if writers and not is_open:
            share["writers"] = writers
        if admitted != list(self.clients):
            taken = [*self.groups, *self.surveys]
            group = re.sub(r"\W", "_", f"share_{name}")
            while group in taken:
                group += "_"
            share["clients"], self.groups[group] = group, admitted
        entry = self.entries[name] = Noted(share)
        if len(points) > 1:
            entry.notes.append(f"{DECIDE}It is mounted at {some(points, 16)}, and a share has one mount point.")
        if by_hand := [client for client in mounts if not self.surveys[client]["has_run"]]:
            entry.notes.append(
                f"{DECIDE}Before you apply, unmount it on {some(by_hand)} and take it out of /etc/fstab."
            )
        # `check` would trim it, and so name another folder.
        if any(isinstance(value, str) and value != value.strip() for value in share.values()):
            entry.leave_out("A folder's name ends with a space. Rename the folder.")
        return entry
