"""Shares: where each one lives, and which clients may read and write it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from ..core.model import Share
from ..core.problems import NO_VALUE, Problems, some, suggest
from ..lab import Lab
from .paths import SYSTEM_DISK, check_mount_point, overlap, volumes_collide
from .volumes import Volumes


@dataclass(frozen=True)
class PlannedShare:
    name: str
    declared: Share
    server: str
    """One of our hosts, the address of a server that others run, or the title of a clustered system."""
    path: str
    volume_mount: str | None
    """None on a server that others run."""
    clients: frozenset[str]
    writers: frozenset[str]


class Place(NamedTuple):
    server: str
    path: str
    volume_mount: str | None


Placer = Callable[["ShareCheck", Volumes], Place | None]
"""Checks the settings that depend on a share's type, and says where it lives. None after an error."""


def plan_shares(lab: Lab, placers: Mapping[str, Placer], volumes: Volumes, problems: Problems) -> list[PlannedShare]:
    planned = []
    mountable = []
    for name, share in lab.shares.items():
        check = ShareCheck(lab, name, share, problems)
        clients = check.clients()
        writers = check.writers(clients)
        if check_mount_point(share.mount, f"lab_shares.{name}.mount", problems):
            mountable.append((name, share.mount, clients))
        if problems.reported(f"lab_shares.{name}.type"):
            continue
        check.personal_settings()
        if place := placers[share.type](check, volumes):
            planned.append(PlannedShare(name, share, *place, clients, writers))
    _check_client_mounts(mountable, volumes, problems)
    _check_server_folders(planned, problems)
    _check_served_folders_stay_visible(planned, problems)
    for key in ("home", "model_library"):
        for first, second in combinations((each for each in planned if getattr(each.declared, key)), 2):
            if not first.clients.isdisjoint(second.clients):
                problems.error(f"lab_shares.{second.name}.{key}", f"{first.name} has it too", "Keep one.", found=True)
    return planned


def model_library_of(host: str, shares: list[PlannedShare]) -> str:
    """Its mount point, or nothing."""
    mounted = {share.name: share.declared for share in shares if host in share.clients and not share.declared.per_user}
    named = [share for share in mounted.values() if share.model_library]
    by_default = [share for name, share in mounted.items() if name == "models" and share.model_library is None]
    return next((share.mount for share in named + by_default), "")


class ShareCheck:
    def __init__(self, lab: Lab, name: str, share: Share, problems: Problems) -> None:
        self.lab, self.name, self.share, self.problems = lab, name, share, problems
        self.path = f"lab_shares.{name}"

    def refuse(self, key: str, reason: str, fix: str, found: object = NO_VALUE) -> None:
        if not self.problems.reported(f"{self.path}.{key}"):
            self.problems.error(f"{self.path}.{key}", reason, fix, found=found)

    def given(self, key: str) -> bool:
        return getattr(self.share, key) is not None or self.given_wrongly(key)

    def clients(self) -> frozenset[str]:
        group, groups = self.share.clients, self.lab.declared.groups
        if group != "clients" and group not in groups:
            self.refuse("clients", "there is no such group", suggest(group, groups), group)
            return frozenset()
        members, known = set(self.lab.group(group)), set(self.lab.group("clients"))
        if group != "all" and (strays := sorted(members - known)):
            reason = f"the group has hosts that are not in clients: {some(strays)}"
            self.refuse("clients", reason, "Make the group a child of clients.", group)
        active = frozenset(host for host in members & known if not self.lab.hosts[host].retired)
        if not active:
            reason = "no active client mounts this share, so it is not exported"
            self.problems.warn(f"{self.path}.clients", reason, "Add hosts to the group.", found=group)
        return active

    def writers(self, clients: frozenset[str]) -> frozenset[str]:
        for writer in self.share.writers:
            if writer not in self.lab.hosts:
                self.refuse("writers", "there is no such host", suggest(writer, self.lab.group("clients")), writer)
            elif writer not in clients and not self.lab.hosts[writer].retired:
                self.refuse("writers", "this host does not mount the share", f"Add it to {self.share.clients}.", writer)
        is_open = self.share.access == "read-write" or self.share.per_user
        return clients if is_open else clients.intersection(self.share.writers)

    def personal_settings(self) -> None:
        share = self.share
        if not share.per_user:
            for key in ("user_quota", "home"):
                if getattr(share, key) and not self.given_wrongly("per_user"):
                    self.refuse(key, "it needs a folder for each person", "Add `per_user: true`.", getattr(share, key))
            return
        if not (self.lab.people.roster or self.lab.people.directory) and not any(
            map(self.problems.reported, ("lab_people", "lab_people.roster"))
        ):
            self.refuse(
                "per_user", "there is nobody to make folders for", "Add lab_people.roster or a directory.", True
            )
        for key in ("source", "owner", "group", "mode", "writers", "model_library"):
            if value := getattr(share, key):
                self.refuse(
                    key,
                    "Mountwright serves a per-user share itself, and keeps each folder private",
                    "Remove it.",
                    value,
                )
        if "access" in share.model_fields_set and share.access == "read-only":
            self.refuse("access", "people write to their own folders", "Remove it.", share.access)

    def given_wrongly(self, key: str) -> bool:
        return self.problems.reported(f"{self.path}.{key}")


def _check_client_mounts(mounts: list[tuple[str, str, frozenset[str]]], volumes: Volumes, problems: Problems) -> None:
    for (first, taken, others), (name, mount, clients) in combinations(mounts, 2):
        if overlap(mount, taken) and not clients.isdisjoint(others):
            reason = f"it collides with share {first} at {taken}"
            problems.error(f"lab_shares.{name}.mount", reason, "Mount shares side by side.", found=mount)
    for name, mount, clients in mounts:
        for host in sorted(clients.intersection(volumes)):
            if any(volumes_collide(mount, volume["mount"]) for volume in volumes[host].values()):
                reason = "it collides with a volume on this server, which is a client too"
                problems.error(f"lab_shares.{name}.mount", reason, "Use another folder.", found=mount, host=host)


def _check_served_folders_stay_visible(shares: list[PlannedShare], problems: Problems) -> None:
    for served in shares:
        if served.volume_mount != SYSTEM_DISK or problems.reported(f"lab_shares.{served.name}.path"):
            continue
        for share in shares:
            mount = share.declared.mount
            if served.server in share.clients and overlap(mount, served.path):
                reason = f"a mount here would hide the folder that this host serves as {served.name}, {served.path}"
                fix = "Keep them apart, such as /srv/NAME for `path` and /shared/NAME for `mount`."
                problems.error(f"lab_shares.{share.name}.mount", reason, fix, found=mount, host=served.server)


def _check_server_folders(shares: list[PlannedShare], problems: Problems) -> None:
    for first, share in combinations((share for share in shares if share.volume_mount), 2):
        if first.server == share.server and overlap(first.path, share.path):
            problems.error(
                f"lab_shares.{share.name}.path",
                f"it overlaps share {first.name} at {first.path}, so neither access nor quota would hold",
                "Keep shares in folders side by side.",
                found=share.path,
            )
