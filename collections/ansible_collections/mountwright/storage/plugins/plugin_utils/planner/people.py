"""People: their accounts on each host, and their folders in per-user shares."""

from collections.abc import Mapping

from ...module_utils.core.plan import people as planned
from ...module_utils.core.plan.hosts import HostStorage
from ...module_utils.core.plan.labdata import Labdata
from ..core.problems import Problems, suggest
from ..core.spellings import format_size
from ..ground.shares import PlannedShare
from ..lab import Lab
from ..people import write_group
from ..people.roster import Person, people_in

ROSTER = "lab_people.roster"
_MOST_GROUPS = 15  # sec=sys carries 16, and one is the person's own


def plan_people(lab: Lab, problems: Problems) -> list[planned.Person]:
    people = people_in(lab.declared.roster, ROSTER, problems) if lab.declared.roster else []
    names: dict[int, str] = {}
    for name, number in lab.people_groups.items():
        if names.setdefault(number, name) != name:
            reason = f"{names[number]} has this number too"
            problems.error(f"lab_people.groups.{name}", reason, "Give each group its own.", found=number)
    logins = {user for host, user in lab.declared.logins.items() if host not in lab.switches}
    for person in people:
        _check(lab, person, names, logins, problems)
    return [_planned(person, lab.people.podman) for person in people]


def _planned(person: Person, podman_by_default: bool) -> planned.Person:
    entry: planned.Person = {
        "user": person.user,
        "uid": person.uid,
        "name": person.name,
        "groups": list(person.groups),
        "state": "active" if person.active else "purged" if person.is_purged else "left",
        "quota_bytes": person.quota,
        "ssh_keys": list(person.ssh_keys),
    }
    if person.containers is not None:
        entry["containers"] = list(person.containers)
    elif podman_by_default:
        entry["containers"] = ["podman"]
    return entry


def _check(lab: Lab, person: Person, groups_by_number: dict[int, str], logins: set[str], problems: Problems) -> None:
    def refuse(column: str, reason: str, fix: str, found: object) -> None:
        problems.error(ROSTER, f"row {person.row}, {column}: {reason}", fix, found=found)

    for group in person.groups:
        if group not in lab.people_groups and not problems.reported(f"lab_people.groups.{group}"):
            fix = suggest(group, lab.people_groups, "Give it a number in lab_people.groups.")
            refuse("groups", "there is no such group", fix, group)
    if len(person.groups) > _MOST_GROUPS:
        refuse("groups", f"NFS carries only {_MOST_GROUPS} groups beside a person's own", "Drop some.", person.groups)
    if len(person.groups) == _MOST_GROUPS and "docker" in (person.containers or ()):
        refuse("containers", "the group docker is one more than NFS carries", "Drop one of their groups.", "docker")
    if person.user in lab.people_groups:
        refuse("user", "a group has this name, which the person's own group needs", "Rename one.", person.user)
    if group_name := groups_by_number.get(person.uid):
        refuse("uid", f"the group {group_name} has this number, which their own group needs", "Change one.", person.uid)
    if (holder := lab.declared.issued_uids.get(person.uid, person.user)) != person.user:
        refuse(
            "uid", f"it was given to {holder}, whose files it may still own", "Use one that was never used.", person.uid
        )
    if person.user in logins:
        refuse("user", "Ansible logs in as this user, so the roster cannot manage it", "Use another.", person.user)
    if person.uid == 1000:
        reason = f"row {person.row}, uid: the first user of every new desktop has it"
        problems.warn(ROSTER, reason, "Use one from 2000.", found=person.uid, kind="uid-1000")


def check_totals(shares: list[PlannedShare], people: list[planned.Person], problems: Problems) -> None:
    for share in shares:
        total, usual = share.declared.quota, share.declared.user_quota
        if not (share.volume_mount and share.declared.per_user and total) or share.declared.type == "cephfs":
            continue
        limits = [
            usual if each["quota_bytes"] is None else each["quota_bytes"]
            for each in people
            if each["state"] != "purged"
        ]
        if not all(limits) or sum(filter(None, limits)) > total:
            reason = "people's own quotas add up to more, and quotas cannot nest, so only `verify` watches this one"
            fix = "To enforce it, lower `user_quota`."
            problems.warn(f"lab_shares.{share.name}.quota", reason, fix, found=format_size(total), kind="only-watched")


def check_write_groups(lab: Lab, hosts: Mapping[str, HostStorage], problems: Problems) -> None:
    for name, share in lab.shares.items():
        write_group.check(name, share, problems)
    for host in hosts.values():
        for mount in host["mounts"]:
            if lab.shares[mount["share"]].write_group and "vers=4.1" in mount["options"] and "rw" in mount["options"]:
                reason = "with NFS 4.1 a writer's umask narrows new files, so others may not read or write them"
                path = f"lab_shares.{mount['share']}.write_group"
                problems.warn(path, reason, "Use NFS 4.2, or `umask 002`.", host=host["name"])


def without_drains_of_leavers(labdata: Labdata, host: str, people: list[planned.Person], problems: Problems) -> Labdata:
    """systemd would start such a service again, and it would go on writing in the leaver's name."""
    leavers = [person for person in people if person["state"] != "active"]
    left = {person["user"] for person in leavers} | {str(person["uid"]) for person in leavers}
    kept = {}
    for name, drain in labdata["drains"].items():
        if drain["user"] in left:
            reason, fix = "this person has left, so the service does not run", "Remove it, or give it another user."
            problems.warn(f"lab_data.drains.{name}.user", reason, fix, found=drain["user"], host=host)
        else:
            kept[name] = drain
    return {**labdata, "drains": kept}


def plan_accounts(lab: Lab, host: HostStorage, shares: list[PlannedShare]) -> planned.Accounts | None:
    """How one host treats the roster. A host that neither serves nor mounts people's files has no use for it."""
    name = host["name"]
    if name not in lab.group("nfs_servers") and name not in lab.group("clients"):
        return None
    mounted = [share for share in shares if name in share.clients and share.declared.per_user]
    served = [folder["path"] for folder in host["folders"] if folder["per_user"]]
    is_server, is_desktop = name in lab.group("nfs_servers"), name in lab.group("clients") and not host["retired"]
    return {
        "admits": is_desktop or is_server,
        "logins": is_desktop,
        "home": next((share.declared.mount for share in mounted if share.declared.home), None),
        "links": {share.name: share.declared.mount for share in mounted if not share.declared.home},
        # A Kerberos mount shows an owner whom the host does not know yet as nobody.
        "folders": served
        + ([] if is_server else [share.declared.mount for share in mounted if share.declared.security == "sys"]),
    }
