"""Which host backs up each share, and to where. A share that gets no backup is named, with the reason."""

from collections.abc import Iterator, Mapping

from ...module_utils.backup.places import is_only_declared_append_only, server_of, url_of
from ...module_utils.core.plan import backup as planned
from ...module_utils.core.plan.hosts import HostStorage
from ...module_utils.core.plan.lab import Plan
from ...module_utils.core.plan.object_store import object_store
from ...module_utils.core.plan.shares import Folder
from ...module_utils.core.plan.systems import Clusters
from ..backup.requests import as_backed_up
from ..backup.settings import Backup
from ..core.problems import Problems, suggest
from ..ground.system import Table
from ..lab import Lab

Hosts = Mapping[str, HostStorage]
_OWN_STORES = {"minio": ("MinIO", "lab_minio"), "ceph": ("Ceph", "lab_ceph.s3")}
_PATH = "lab_backup"


def plan_backup(
    lab: Lab, hosts: Hosts, clusters: Clusters, problems: Problems
) -> tuple[planned.Backup | None, dict[str, planned.BackupHost]]:
    if not (settings := lab.backup):
        for name, share in lab.shares.items():
            if share.backup and lab.declared.lab.get(_PATH) is None:
                problems.error(f"lab_shares.{name}.backup", "the lab has no backup", "Set lab_backup.", found=True)
        return None, {}
    target = _target(lab, settings, clusters, problems)
    whole: planned.Backup = {"hosts": {}, "left_out": {}}
    parts: dict[str, planned.BackupHost] = {}
    for host, folder in _folders(lab, settings, hosts, clusters, problems):
        whole["hosts"][folder["share"]] = host
        new = planned.BackupHost(
            target=target,
            schedule=settings.schedule,
            hour=settings.hour,
            keep_days=settings.keep,
            shares=[],
            secrets_on=_volumes_for_secrets(hosts[host]),
        )
        parts.setdefault(host, new)["shares"].append(as_backed_up(folder))
    for name, share in lab.shares.items():
        if share.backup is False:
            whole["left_out"][name] = "it has `backup: false`"
        elif name not in whole["hosts"] and (share.source or not problems.errors):
            reason = "it is on a server that others run" if share.source else "no active host of the lab can read it"
            whole["left_out"][name] = reason
            report = problems.error if share.backup else problems.warn
            fix = "See that it has one by other means, and give it `backup: false`."
            report(f"lab_shares.{name}.backup", f"the share gets no backup, since {reason}", fix)
    _check_it_is_elsewhere(lab, target, hosts, parts, problems)
    _check_secrets(lab, hosts, parts, problems)
    return whole, parts


def _folders(
    lab: Lab, settings: Backup, hosts: Hosts, clusters: Clusters, problems: Problems
) -> list[tuple[str, Folder]]:
    def is_wanted(folder: Folder) -> bool:
        return lab.shares[folder["share"]].backup is not False

    found = [(name, each) for name, host in hosts.items() if not host["retired"] for each in host["folders"]]
    if (ceph := clusters["ceph"]) and ceph["monitors"]:
        keeper = min(ceph["monitors"], key=lambda name: not _volumes_for_secrets(hosts[name]))
        found += [(keeper, each) for each in ceph["folders"]]
    if system := clusters["lustre"] and clusters["lustre"]["file_system"]:
        found += [(system["mgs"], each) for each in system["folders"] if system["mgs"] in hosts]
    found = [(name, each) for name, each in found if is_wanted(each)]
    beegfs, path = clusters["beegfs"], f"{_PATH}.beegfs_client"
    keepers = beegfs["keepers"] if beegfs else []
    if settings.beegfs_client and settings.beegfs_client not in keepers:
        if settings.beegfs_client in hosts and hosts[settings.beegfs_client]["retired"]:
            reason, fix = "this host is retired", "Name another client of BeeGFS."
        else:
            reason, fix = "this host does not mount BeeGFS", suggest(settings.beegfs_client, keepers, "Remove it.")
        problems.error(path, reason, fix, found=settings.beegfs_client)
        return found
    # A share has a further folder for each stripe pattern.
    tops = [each for each in beegfs["folders"] if each["path"] == f"{each['volume']}/{each['share']}"] if beegfs else []
    tops = [each for each in tops if is_wanted(each)]
    servers = [name for name in keepers if hosts[name]["is_server"]]
    servers.sort(key=lambda name: not _volumes_for_secrets(hosts[name]))
    reader = settings.beegfs_client or next(iter(servers), None)
    if tops and keepers and not reader and found:
        reason = (
            "only desktops mount BeeGFS, and the one that backs it up gets the password of the other shares' backups"
        )
        problems.error(path, reason, "Name one that you trust with that, or make a server a client too.")
    return found + ([(reader or keepers[0], each) for each in tops] if keepers else [])


def _volumes_for_secrets(host: HostStorage) -> list[str]:
    """The best protected of its encrypted ones. A TPM unlocks for a thief too, who could then read every backup."""
    shared = {each["path"] for each in host["folders"]}
    weakness = {
        each["mount"]: (each["encryption"]["tpm2"], each["mount"] in shared, bool(each["beegfs"]))
        for each in host["volumes"].values()
        if each["encryption"]
    }
    return sorted(mount for mount in weakness if weakness[mount] == min(weakness.values()))


def _check_secrets(lab: Lab, hosts: Hosts, parts: Mapping[str, planned.BackupHost], problems: Problems) -> None:
    has_beegfs = any(lab.shares[each["share"]].type == "beegfs" for own in parts.values() for each in own["shares"])
    targets = [each for host in hosts.values() for each in host["volumes"].values() if has_beegfs and each["beegfs"]]
    has_encryption = any(own["secrets_on"] for own in parts.values()) or any(each["encryption"] for each in targets)
    for name, own in parts.items():
        if has_encryption and not own["secrets_on"]:
            reason = (
                "this host keeps the backup's secrets unencrypted, and they can read the backup of encrypted volumes"
            )
            fix = "Give it an encrypted volume, or let no share be backed up from it."
            problems.warn(_PATH, reason, fix, host=name, kind="plain-secrets")
        trusting = (each for each in hosts[name]["exports"] if "no_root_squash" in each["options"])
        for share in sorted({each["share"] for each in trusting if each["path"] in own["secrets_on"]}):
            reason = "the share is a whole volume, so a client with `root` could read the backup's secrets on it"
            fix = "Remove `root`, or move the share into a folder of the volume."
            problems.error(f"lab_shares.{share}.other_clients", reason, fix)


def _target(lab: Lab, settings: Backup, clusters: Clusters, problems: Problems) -> planned.Target:
    kind, _, rest = settings.repository.partition(":")
    if kind != "rest" and not settings.login and not problems.reported(f"{_PATH}.login"):
        problems.error(f"{_PATH}.login", f"{kind} needs one", "Add the user's name, or the access key's ID.")
    if kind == "sftp" and not settings.host_key and not problems.reported(f"{_PATH}.host_key"):
        reason = "without the backup server's host key, any machine could pose as it"
        problems.error(f"{_PATH}.host_key", reason, "Copy its /etc/ssh/ssh_host_ed25519_key.pub.")
    if kind != "sftp" and settings.host_key:
        problems.error(f"{_PATH}.host_key", "only sftp has one", "Remove it.")
    if settings.ca_file and (kind in ("sftp", *_OWN_STORES) or rest.startswith("http:")):
        problems.error(f"{_PATH}.ca_file", "this repository needs none", "Remove it.", found=settings.ca_file)
    return {
        "repository": _in_own_store(settings, clusters, problems) if kind in _OWN_STORES else settings.repository,
        "login": settings.login,
        "host_key": settings.host_key,
        "ca_file": lab.path(settings.ca_file) if settings.ca_file else None,
        "is_own_minio": kind in _OWN_STORES,
        "append_only": settings.append_only,
    }


def _in_own_store(settings: Backup, clusters: Clusters, problems: Problems) -> str:
    system, _, place = settings.repository.partition(":")
    bucket, path, (title, setting) = place.partition("/")[0], f"{_PATH}.repository", _OWN_STORES[system]
    store = found if (found := object_store(clusters)) and found.system == system else None
    if not store or bucket not in store.buckets:
        fix = suggest(bucket, store.buckets if store else [], f"Declare it in {setting}.buckets.")
        problems.error(path, f"the lab's {title} has no such bucket", fix, found=bucket)
        return ""
    if store.buckets[bucket]["expiry_days"]:
        problems.error(
            path, "the bucket's objects expire, which would destroy the backup", "Use another.", found=bucket
        )
    if settings.login and bucket not in (store.users[settings.login]["write"] if settings.login in store.users else ()):
        reason = f"no such user of {setting} may write to {bucket}"
        problems.error(f"{_PATH}.login", reason, "Give the bucket in their `write`.", found=settings.login)
    if settings.append_only:
        problems.error(f"{_PATH}.append_only", "a user who may write to a bucket may delete in it", "Remove it.")
    return f"s3:{store.url}/{place}" if store.url else ""


def _check_it_is_elsewhere(
    lab: Lab, target: planned.Target, hosts: Hosts, parts: Mapping[str, planned.BackupHost], problems: Problems
) -> None:
    address = server_of(target)
    for name in parts:
        own = [
            name,
            lab.declared.addresses.get(name),
            *(link["address"].partition("/")[0] for link in hosts[name]["links"]),
        ]
        if address in (*own, "localhost", "127.0.0.1"):
            reason = "the backup would be lost together with this host"
            problems.warn(f"{_PATH}.repository", reason, "Use another machine.", found=address, host=name)


def table(plan: Plan) -> Table:
    return Table("Backup", ["Share", "Host", "Repository", "When", "Kept"], _rows(plan))


def _rows(plan: Plan) -> Iterator[list[object]]:
    for name, host in plan["hosts"].items():
        if own := host["backup"]:
            when = own["schedule"] + ("" if own["schedule"] == "hourly" else f" at {own['hour']:02}:00")
            kept = "append-only" if own["target"]["append_only"] else f"{own['keep_days']} days"
            kept += " (declared, not checked)" if is_only_declared_append_only(own["target"]) else ""
            for share in (each["share"] for each in own["shares"]):
                yield [share, name, url_of(own["target"], share), when, kept]
    for share, reason in (plan["backup"]["left_out"] if plan["backup"] else {}).items():
        yield [share, "", f"none: {reason}", "", ""]
