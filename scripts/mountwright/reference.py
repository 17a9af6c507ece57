"""Print docs/inventory.md from the model: `python -m mountwright.reference >docs/inventory.md`."""

from collections.abc import Iterator

from pydantic.fields import FieldInfo

from ansible_collections.mountwright.storage.plugins.plugin_utils.audit.settings import Audit
from ansible_collections.mountwright.storage.plugins.plugin_utils.backup.settings import Backup
from ansible_collections.mountwright.storage.plugins.plugin_utils.core import model
from ansible_collections.mountwright.storage.plugins.plugin_utils.core.spellings import format_size
from ansible_collections.mountwright.storage.plugins.plugin_utils.directory.settings import Directory
from ansible_collections.mountwright.storage.plugins.plugin_utils.encryption.settings import Encryption, Tang
from ansible_collections.mountwright.storage.plugins.plugin_utils.kerberos.settings import Kerberos
from ansible_collections.mountwright.storage.plugins.plugin_utils.labdata import settings as labdata
from ansible_collections.mountwright.storage.plugins.plugin_utils.planner.groups import GROUPS
from ansible_collections.mountwright.storage.plugins.plugin_utils.systems import SYSTEMS

_SECTIONS: list[tuple[str, str, type[model.Entry]]] = [
    ("lab_networks", "Set on `all`. Networks by name.", model.Network),
    ("lab_links", "Set on a host or group. A list; a client mounts by the first that reaches the server.", model.Link),
    ("lab_volumes", "Set on a server. Volumes by name.", model.Volume),
    ("lab_volumes.encryption", "Also for drives. See [Encryption](encryption.md).", Encryption),
    ("lab_volumes.encryption.tang", "A list.", Tang),
    (
        "lab_drives",
        "Set on a Ceph, MinIO or archive server. Slot number: disk, or a list for slots 1, 2, 3 and so on. Ceph takes "
        "each as it is. For the others, each gets one XFS at `/srv/drives/SLOT`.",
        model.Drive,
    ),
    ("lab_shares", "Set on `all`. Shares by name.", model.Share),
    ("lab_switch", "Set on a switch. See [Switches](switches.md).", model.Switch),
    ("lab_people", "Set on `all`. See [People](people.md).", model.People),
    ("lab_people.directory", "See [The campus](campus.md).", Directory),
    ("lab_kerberos", "Set on `all`. See [The campus](campus.md#kerberos).", Kerberos),
    *(section for system in SYSTEMS for section in system.reference),
    (
        "lab_data",
        "Set on a client or group, to install [`labdata`](labdata.md): `true`, or these keys. Clients on the archive's "
        "network get it unless it is `false`.",
        labdata.Labdata,
    ),
    ("lab_data.drains", "By name.", labdata.Drain),
    ("lab_backup", "Set on `all`. See [Backup](backup.md).", Backup),
    ("lab_monitoring", "Set on `all`. See [Monitoring](monitoring.md).", model.Monitoring),
    ("lab_audit", "Set on `all`. See [Audit](audit.md).", Audit),
]

_INTRODUCTION = """# Inventory reference

<!-- Generated from the model by `python -m mountwright.reference`. -->

The groups are {groups}. A host may be in several, and an absent group is not used.
A lab may have {hosts} hosts and {shares} shares.

Values may be templates or vault strings, but cannot use facts. Sizes take a unit: `TB` is 10^12 bytes, and `TiB` or
a bare `T` is 2^40. Keep the settings in the inventory's own folder; `group_vars` beside a playbook are not read.
A number is read as it is written: `05000` is 5000 and not octal, and a name such as `3.10` keeps its zero.

## Files

Ansible skips some files and lets others override each other, without a word. `check`, and every playbook, names both.

| In the inventory | Result |
|---|---|
| `x.yml` beside `x/` or `x.yaml`, of which Ansible reads one; `x.yml.txt`; a broken link | Error |
| A `lab_` variable with two values for one host or group, in two hosts files or in two files of its folder | Error |
| A copy of a hosts file, such as `hosts.ini.example`, or `hosts_old.ini` with some of the same hosts | Error |
| Hosts in a `.txt` or `.cfg`; variables for no known host or group, or in a place that is not read | Warning |
| A value that loses to one in another `-i`, in `host_vars` or `group_vars`, or in an unrelated group | Warning |
| A host's value over its group's, or a group's over its parent's | Used |
| Hidden files and `.bak` files, a README, a Makefile, notes, pages, logs, and Mountwright's outputs | Passed over |

Plain `ansible-playbook` tries to read that last kind too. It warns, and the run is the same, but it also runs every
executable file in the folder. Inside `group_vars/GROUP/` and `host_vars/HOST/`, a README must end in `.md`.
"""

_CLOSING = """## Other variables

| Variable | Set on | Meaning |
|---|---|---|
| `lab_state` | client, MinIO or archive server | `active`, or `retired`: no mounts, no logins, no services, \
no switch port and no access. |
| `lab_folder` | all | Where relative paths start and `.mountwright` is kept, instead of the inventory's folder. \
See [AWX](automation.md#awx). |
| `lab_acknowledged` | all | The names of planning warnings that you [accept](commands.md#warnings). |
| `lab_password_hashes` | all | User: password hash, for logging in at the screen. Keep it in a vault. |
| `lab_minio_root_user`, `lab_minio_root_password` | all | MinIO's root login; the user is `lab-root` by default. \
Keep them in a vault. |
| `lab_minio_secret_keys`, `lab_ceph_secret_keys` | all | User: secret key of at least 8 characters. \
Keep it in a vault. |
| `lab_archive_write_key` | all | At least 24 characters, as from `openssl rand -base64 32`. Keep it in a vault. |
| `lab_smtp_password` | all | The password at the [mail relay](monitoring.md#mail). Keep it in a vault. |
| `lab_backup_password`, `lab_backup_key` | all | The secrets of the [backup](backup.md). Keep them in a vault. |
| `lab_directory_password`, `lab_kerberos_password` | all | Of `bind_dn` and of `admin`. Keep them in a vault. |
| `lab_drives_encryption` | MinIO or archive server | The `encryption` of each drive that has none of its own. |
| `lab_volume_passphrases` | all, or a server | Volume: recovery passphrase of at least 20 characters, with `drives` \
for all drives. Keep it in a vault. |
| `lab_beegfs_id` | BeeGFS server | 1 to 65535, unique in `beegfs_meta` and in `beegfs_storage`, and fixed for life. \
It is the number of the host's storage node. |
| `lab_reserved_for` | host | The only groups whose members may log in at this desktop. \
See [People](people.md#reserved-desktops). |
| `lab_staged` | host | `true` installs and configures without activating, for containers and image builds. \
Disks are left alone. The host is reported as staged, and `verify` fails on it. |"""


def _names(names: tuple[str, ...] | list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    if field.default in (None, ()):
        return ""
    is_size = isinstance(field.default, int) and field.default >= 2**20
    shown = str(field.default).lower() if isinstance(field.default, bool) else field.default
    return f"`{format_size(field.default) if is_size else shown}`"


def _lines() -> Iterator[str]:
    yield _INTRODUCTION.format(groups=_names(GROUPS), hosts=model.MAX_HOSTS, shares=model.MAX_SHARES)
    for variable, summary, entry in _SECTIONS:
        yield f"## {variable}\n\n{summary}\n\n| Key | Default | Meaning |\n|---|---|---|"
        for key, field in entry.model_fields.items():
            yield f"| `{key}` | {_default(field)} | {' '.join(str(field.description).split())} |"
        yield ""
    yield _CLOSING


def render() -> str:
    return "\n".join(_lines())


if __name__ == "__main__":
    print(render())
