"""What a retired desktop had. Its own plan is empty by now, so this goes by what the inventory still says of it."""

from collections.abc import Iterator
from typing import NamedTuple

from ...module_utils.core.plan.lab import Plan
from ...module_utils.core.plan.object_store import object_store
from ...module_utils.encryption.places import TANG_KEYS
from ..core.problems import Problems, some
from ..lab import Lab
from ..labdata.settings import DataTools
from .encryption import encrypted
from .kerberos import how_to_revoke


class Leftover(NamedTuple):
    what: str
    remedy: str
    secret: str | None = None
    """The variable to change, if there is one."""


def warn_of_last_writer(lab: Lab, plan: Plan, host: str, problems: Problems) -> None:
    hosts = plan["hosts"].values()
    written = {mount["share"] for each in hosts for mount in each["mounts"] if "rw" in mount["options"]}
    # Hosts outside the inventory are in the exports alone.
    written |= {export["share"] for each in hosts for export in each["exports"] if "rw" in export["options"]}
    for name in _shares_of(lab, host):
        share = lab.shares[name]
        is_open = share.access == "read-write" or share.per_user
        if (is_open or host in share.writers) and name not in written:
            key = "clients" if is_open else "writers"
            reason = f"share {name} loses its only writer, so no host can change its files"
            problems.warn(f"lab_shares.{name}.{key}", reason, f"Add another to its `{key}`, and apply.", host=host)
    writers = plan["archive"]["writers"] if plan["archive"] else []
    if host in writers and all(lab.hosts[each].retired for each in writers):
        reason = "the archive loses its only writer, so no client can add to it"
        problems.warn("lab_archive.writers", reason, "Add another, and apply.", host=host)


def warn_of_tang(plan: Plan, host: str, problems: Problems) -> None:
    """The inventory cannot name a retired host in `tang`, so it no longer shows whether this one ran it."""
    if any(map(encrypted, plan["hosts"].values())):
        reason = f"if it ran Tang, its keys stay in {TANG_KEYS}, and `retire` binds no volume anew"
        fix = "Run `mountwright apply` before a server next boots, and then delete that folder."
        problems.warn("lab_state", reason, fix, host=host, kind="tang")


def left_on(lab: Lab, plan: Plan, host: str) -> list[Leftover]:
    """Where the inventory no longer shows whether the desktop got a secret, it is taken to have it."""
    return [
        *_logins(lab, plan, host),
        *_storage_keys(lab, plan, host),
        *_backup_keys(lab, host),
        *_data(lab, plan, host),
    ]


def _shares_of(lab: Lab, host: str) -> list[str]:
    return [name for name, share in lab.shares.items() if host in lab.group(share.clients) or host in share.writers]


def _mounted_beegfs(lab: Lab, host: str) -> bool:
    return any(lab.shares[name].type == "beegfs" for name in _shares_of(lab, host))


def _tools(lab: Lab, host: str) -> DataTools:
    tools = lab.hosts[host].data_tools
    return tools if isinstance(tools, DataTools) else DataTools()


def _logins(lab: Lab, plan: Plan, host: str) -> Iterator[Leftover]:
    login = lab.declared.logins.get(host, "your login")
    yield Leftover(f"The password hash of {login}, if it has one", "Change that password wherever else it is used.")
    yield Leftover("Its SSH host keys", f"Forget them: ssh-keygen -R {lab.declared.addresses.get(host, host)}")
    if plan["people"]:
        what = f"The accounts of the roster's people ({len(plan['people'])}), with any password hashes"
        yield Leftover(what, "Give those who have a hash new passwords, and apply.", "lab_password_hashes")
    if directory := plan["directory"]:
        yield Leftover("Cached password hashes of those who logged in there", "Have them change their passwords.")
        if directory["bind_dn"]:
            remedy = "Change it in the directory and in the vault, and apply."
            yield Leftover(f"The password of {directory['bind_dn']}", remedy, "lab_directory_password")
    if realm := plan["kerberos"]:
        yield Leftover("Its keytab", f"Revoke it: {how_to_revoke(realm, host)}")
        if realm["admin"] and host in (lab.group("nfs_servers") or [host]):
            what = f"The password of {realm['admin']}, which it was sent in order to issue keytabs"
            yield Leftover(what, "Change it in the realm and in the vault.", "lab_kerberos_password")


def _storage_keys(lab: Lab, plan: Plan, host: str) -> Iterator[Leftover]:
    if _mounted_beegfs(lab, host) and plan["beegfs"] and plan["beegfs"]["authentication"]:
        what = "BeeGFS's secret, with which root can read and write all of BeeGFS"
        yield Leftover(what, "Change it, with BeeGFS stopped everywhere; see docs/beegfs.md.")
    if any(lab.shares[name].type == "cephfs" for name in _shares_of(lab, host)):
        yield Leftover("Its key to CephFS", "It has been revoked, unless this run failed on Ceph's servers.")
    if plan["ceph"] and plan["ceph"]["rbd"]:
        what = "Its keys to pools of block devices, if it had any"
        yield Leftover(what, "They have been revoked, unless this run failed on Ceph's servers.")
    if archive := plan["archive"]:
        writes = host in archive["writers"] or host in lab.group("archive_servers")
        if writes or lab.hosts[host].data_tools is not False:
            remedy = "Change the write key, from which the read key follows, and apply. All links end."
            yield Leftover(f"The archive's {'write' if writes else 'read'} key", remedy, "lab_archive_write_key")
    drains, store = _tools(lab, host).drains.values(), object_store(plan)
    variable = store.keys_variable if store else "lab_minio_secret_keys"
    for user in sorted({drain.minio_user for drain in drains if drain.store and drain.minio_user}):
        yield Leftover(f"The S3 key of {user}", "Change it, and apply.", f"{variable}.{user}")
    if host in lab.group("minio_servers"):
        yield Leftover("MinIO's root password", "Change it, and apply.", "lab_minio_root_password")
        yield Leftover("Its key for MinIO's TLS", "Give no other server its address or name; see docs/minio.md.")
    if any(map(encrypted, plan["hosts"].values())):
        what = "The keys of Tang, if a volume ever named it in `tang`"
        yield Leftover(what, "Run apply, which removes the bindings to it; see docs/encryption.md.")
    if encrypted(plan["hosts"][host]):
        what = "Encrypted volumes, whose recovery passphrases it was sent"
        yield Leftover(what, "Change them where another server has the same.", "lab_volume_passphrases")


def _backup_keys(lab: Lab, host: str) -> Iterator[Leftover]:
    serves = host in lab.group("nfs_servers")
    if not (backup := lab.backup) or not (serves or _mounted_beegfs(lab, host)):
        return
    unless_sure = "" if serves else ", if it backed up BeeGFS"
    remedy = "Add a new one to each repository, apply, and remove the old; see docs/backup.md."
    yield Leftover(f"The password of all backups{unless_sure}", remedy, "lab_backup_password")
    kind = backup.repository.partition(":")[0]
    key = f"lab_{kind}_secret_keys.{backup.login}" if kind in ("minio", "ceph") else "lab_backup_key"
    yield Leftover(f"The login to the backups' server{unless_sure}", "Change it there and here, and apply.", key)


def _data(lab: Lab, plan: Plan, host: str) -> Iterator[Leftover]:
    if foreign := [name for name in _shares_of(lab, host) if lab.shares[name].source]:
        yield Leftover(f"Access to {some(foreign)}, which others serve", "Ask them to stop exporting to it.")
    tools, declared = _tools(lab, host), lab.hosts[host].data_tools
    for drain in tools.drains.values():
        what = f"Checkpoints of {drain.user} in {drain.local} that had not yet reached {drain.pool}"
        yield Leftover(what, f"Tell {drain.user}. They may exist nowhere else.")
    if declared or (plan["archive"] and declared is None):
        yield Leftover(f"Staged copies of data in {tools.settings.cache}", "Erase its disk if it turns up.")
    if served := [name for name, share in lab.shares.items() if share.server == host]:
        yield Leftover(f"The files of {some(served)}, which it served", "Restore them on another server.")
    homes = "Its people's own files, keys and tokens, in local homes and caches"
    yield Leftover(homes, "Have those who worked there replace what they kept on it.")
