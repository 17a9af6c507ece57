"""The roster's grants of container runtimes: the group `docker`, and what rootless Podman needs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TypedDict

from ..core.commands import installed
from ..core.files import OwnedFiles, read
from ..core.plan.people import Accounts, Person, Runtime
from ..core.records import Record
from ..core.run import Run
from ..core.wording import for_some
from ..host import packages, processes
from . import accounts, subordinate_ids
from .databases import Databases

_RECORD = Path("/var/lib/mountwright/containers.json")
STORAGE = Path("/etc/containers/storage.conf")
# This file hides the distribution's, so it repeats root's defaults.
LOCAL_STORAGE = """\
# Homes are on a share, where Podman cannot keep images.
[storage]
driver = "overlay"
runroot = "/run/containers/storage"
graphroot = "/var/lib/containers/storage"
rootless_storage_path = "/var/cache/mountwright/$USER/containers"
"""
# Only crun keeps a person's groups. Podman 4 connects through slirp4netns, and Podman 5 through passt.
_PODMAN_PROGRAMS = ("podman", "crun", "newuidmap")
_PODMAN_PACKAGES = ["podman", "crun", "uidmap", "slirp4netns", "passt", "catatonit", "dbus-user-session"]


class Given(TypedDict, total=False):
    first_id: int
    """Of their subordinate IDs. It outlasts the grant, so that the block goes to nobody else."""
    docker: bool


def take_away(run: Run, databases: Databases, people: list[Person], host: Accounts) -> None:
    """What somebody else gave stays, unless the person's own cell speaks against it."""
    given = _load_record().entries
    stated = {person["user"] for person in people if "containers" in person} & accounts.ours(databases).keys()
    judged = stated | {user for user, grants in given.items() if grants.get("docker")}
    members, keeping = _docker_members(databases), _granted_docker(databases, people, host)
    if losing := [user for user in members if user in judged and user not in keeping]:
        _set_docker_members(databases, [user for user in members if user not in losing])
        run.do(for_some("take Docker away from", losing), databases.publish)

    with_podman = _granted("podman", people, host)
    stale = [
        subordinate_ids.line_of(user, grants["first_id"])
        for user, grants in given.items()
        if "first_id" in grants and user not in with_podman
    ]
    if losing := sorted({line[0] for table in databases.subordinate for line in table.remove(stale)}):
        run.do(for_some("take rootless Podman away from", losing), databases.publish)


def give(run: Run, databases: Databases, people: list[Person], host: Accounts) -> None:
    record = _load_record()
    given = {user: grants.copy() for user, grants in record.entries.items()}
    changes = [
        for_some(change, users)
        for change, users in (
            ("give Docker, which is as good as root, to", _give_docker(run, databases, people, host, given)),
            ("give rootless Podman to", _give_podman(databases, people, host, given)),
        )
        if users
    ]

    def publish() -> None:
        # First, so that a run that dies in between leaves no grant that a later one would not take away.
        record.replace_all(given)
        databases.publish()

    if changes or given != record.entries:
        run.do_all(changes or ["note who was given a container runtime"], publish)
    for warning in _hazards(databases, people, host):
        run.warn(warning)


def prepare_podman(run: Run, people: list[Person], host: Accounts) -> None:
    is_granted = bool(_granted("podman", people, host))
    files = OwnedFiles(run, "people")
    if not (host["home"] and host["logins"] and (is_granted or installed("podman"))):
        files.remove(STORAGE)
    elif files.owns(STORAGE) or not STORAGE.exists():
        files.write(STORAGE, LOCAL_STORAGE)
    elif not re.search(r"^\s*rootless_storage_path\s*=", read(STORAGE), re.MULTILINE):
        run.warn(
            f"{STORAGE} is not a managed file, and makes Podman keep images in homes on a share, which fails. "
            f"Add this to its [storage]: {LOCAL_STORAGE.splitlines()[-1]}"
        )
    if is_granted and not all(map(installed, _PODMAN_PROGRAMS)):
        run.do("install rootless Podman", partial(packages.install, _PODMAN_PACKAGES, start_services=False))


def name_lingering_access(run: Run, databases: Databases, people: list[Person], host: Accounts) -> None:
    """A process keeps the groups that it started with, and no job is ended for that."""
    staying = {*_docker_members(databases), *_granted_docker(databases, people, host)}
    users = {uid: user for user, uid in accounts.ours(databases).items() if user not in staying}
    if not users or "docker" not in databases.group.rows:
        return
    group = int(databases.group.rows["docker"][2])
    holders: dict[str, list[processes.Process]] = {}
    for process in processes.running():
        if process.uid in users and group in process.groups:
            holders.setdefault(users[process.uid], []).append(process)
    for user, found in holders.items():
        run.warn(
            f"{user} has no grant of Docker, but can use it from {processes.described(found)}. "
            f"That ends with those processes, or with `loginctl terminate-user {user}`."
        )


def with_docker(databases: Databases) -> list[str]:
    return sorted(accounts.ours(databases).keys() & _docker_members(databases))


def _load_record() -> Record[Given]:
    return Record(_RECORD, "people")


def _granted(runtime: Runtime, people: list[Person], host: Accounts) -> dict[str, int]:
    """UIDs by name."""
    active = (person for person in people if person["state"] == "active" and host["logins"])
    return {person["user"]: person["uid"] for person in active if runtime in person.get("containers", ())}


def _granted_docker(databases: Databases, people: list[Person], host: Accounts) -> list[str]:
    """Not while a reservation turns them away, which root could undo. Their jobs may need their subordinate IDs."""
    return [user for user in _granted("docker", people, host) if not accounts.is_turned_away(databases, user)]


def _docker_members(databases: Databases) -> list[str]:
    return [user for user in databases.group.rows.get("docker", [""])[-1].split(",") if user]


def _set_docker_members(databases: Databases, users: list[str]) -> None:
    for table in (databases.group, databases.gshadow):
        if row := table.rows.get("docker"):
            table.put([*row[:3], ",".join(users)])


def _give_docker(
    run: Run, databases: Databases, people: list[Person], host: Accounts, given: dict[str, Given]
) -> list[str]:
    granted, members = _granted_docker(databases, people, host), _docker_members(databases)
    for user in given.keys() - granted:
        given[user].pop("docker", None)
    if granted and "docker" not in databases.group.rows:
        run.warn(for_some("Docker is not installed here. Install it and run again, to give it to", granted))
        return []
    for user in granted:
        given.setdefault(user, {})["docker"] = True
    if new := [user for user in granted if user not in members]:
        _set_docker_members(databases, members + new)
    return new


def _give_podman(databases: Databases, people: list[Person], host: Accounts, given: dict[str, Given]) -> list[str]:
    if not (granted := _granted("podman", people, host)):
        return []
    found = [(table, subordinate_ids.ranges(table)) for table in databases.subordinate]
    owners = [(table, {owner for owner, _ in ranges}) for table, ranges in found]
    numbers = [*databases.passwd.names_by_number(), *databases.group.names_by_number()]
    blocks = subordinate_ids.Blocks(
        [
            *(ids for _, ranges in found for _, ids in ranges),
            *(range(int(number), int(number) + 1) for number in numbers if number.isdigit()),
            *(range(each["first_id"], each["first_id"] + 1) for each in given.values() if "first_id" in each),
        ]
    )
    new = []
    for user, uid in sorted(granted.items(), key=lambda each: each[1]):
        # A range that they have stays, whoever gave it: their images belong to its numbers.
        lacking = [table for table, names in owners if names.isdisjoint({user, str(uid)})]
        if lacking:
            grants = given.setdefault(user, {})
            if "first_id" not in grants:
                grants["first_id"] = blocks.take_for(uid)
            for table in lacking:
                table.put(subordinate_ids.line_of(user, grants["first_id"]))
            new.append(user)
    return new


def _hazards(databases: Databases, people: list[Person], host: Accounts) -> Iterator[str]:
    active = {person["user"]: person["uid"] for person in people if person["state"] == "active" and host["logins"]}
    granted = _granted_docker(databases, people, host)
    if ungranted := [user for user in _docker_members(databases) if user in active and user not in granted]:
        said = for_some("The group docker is as good as root, and the roster does not give it to", ungranted)
        yield f"{said}. Write `docker` or `none` in their column `containers`."
    for owner, ids in subordinate_ids.ranges(databases.subuid):
        if owner not in active or ids.start >= subordinate_ids.FIRST:
            continue
        if covered := [person["user"] for person in people if person["uid"] in ids and person["user"] != owner]:
            said = for_some(f"The range of {owner} in /etc/subuid lets them act as", covered)
            yield f"{said}. Remove it there and in /etc/subgid, and grant `podman` in the roster."
