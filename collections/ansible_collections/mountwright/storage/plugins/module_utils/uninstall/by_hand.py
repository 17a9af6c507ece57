"""How to reach the data without Mountwright, from the config files that a host had."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from ..encryption import unlock
from ..encryption.places import HEADERS, TANG_KEYS, UNLOCK_LIST
from ..people import containers
from ..people.databases import Databases
from ..systems.archive.places import CATALOGUE
from ..systems.beegfs.places import CONFIGS as BEEGFS_CONFIGS
from ..systems.beegfs.places import DATABASE
from ..systems.ceph.rbd_keys import Key
from ..systems.ceph.reports import SHELL
from ..systems.ceph.server_checks import daemons
from ..systems.lustre.lnet import OPTIONS as LNET_OPTIONS
from ..systems.nfs.exports import DROP_IN
from .traces import COPIES, Config, copies_of_moves, files_that_stay

_OF_ROLES = {
    "minio_server": (
        "MinIO's objects are erasure-coded, and only MinIO reads them. Start it on every server with the unit, config "
        f"and environment in {COPIES}, the same root login, and a certificate."
    ),
    "beegfs_server": (
        f"BeeGFS's files are striped, and only BeeGFS reads them. Its database is {DATABASE}. Start its services with "
        f"the files in {COPIES}{BEEGFS_CONFIGS}, and one new conn.auth on every host."
    ),
    "beegfs_client": f"To mount BeeGFS, use the config in {COPIES}{BEEGFS_CONFIGS} and the servers' conn.auth.",
    "lustre_server": (
        "Lustre's files are striped, and only Lustre reads them. Its pools stay, and no longer start at boot. With "
        "LNet up at the same addresses, run `zpool import POOL` and `mount -t lustre POOL/DATASET FOLDER` for each, "
        "the management target first. Its nodemaps stay in force. The kernel stays held: see `apt-mark showhold`."
    ),
    "archive": f"The archive's files lie whole on its disks. {CATALOGUE} says which disk has each.",
    "snapshots": (
        "Snapshots stay in .mountwright-snapshots on each volume, and no longer expire. They are immutable: run "
        "`chattr -R -i` on that folder before you remove it."
    ),
    "backup": "Backups have stopped. restic reads their repositories, with lab_backup_password.",
    "tang": f"Tang has stopped. Its keys stay in {TANG_KEYS}.",
    "people": (
        "People's accounts and local homes stay, and leavers stay locked. Of their SSH keys, only those in "
        "~/.ssh/authorized_keys still work."
    ),
    "directory": "The directory's people can no longer log in here.",
}


def instructions(configs: list[Config]) -> str:
    roles = {each.role for each in configs}
    parts = [
        *_volumes(configs),
        *_exports(configs),
        *_shares(configs),
        *ceph_cluster(),
        *_cephfs(configs),
        *_rbd(configs),
        *_lustre_shares(configs),
    ]
    parts += [text for role, text in _OF_ROLES.items() if role in roles]
    for rule in (each for each in configs if each.remainder):
        parts.append(
            "SSH goes on refusing people's passwords, since some may still be the first ones, which were mailed. "
            f"To allow them, delete {rule.path} and run `systemctl try-reload-or-restart ssh`."
        )
    if users := containers.with_docker(Databases(Path("/etc"))):
        heading = "These people keep Docker, which is as good as root. To take it away:"
        parts.append(_block(heading, [f"gpasswd --delete {user} docker" for user in users]))
    if copies := copies_of_moves():
        parts.append(_block("These copies from `move-share` stay, until you delete them:", list(map(str, copies))))
    if staying := files_that_stay():
        parts.append(_block("These files stay, for the host's addresses, sudo, or Podman's images:", staying))
    parts.append(f"Packages and all data stay. {COPIES} has a copy of each config file that was removed.")
    return "\n\n".join(parts) + "\n"


def _block(heading: str, lines: list[str]) -> str:
    return "\n    ".join([heading, *lines])


def _fstab_line(unit: Config, more: str = "") -> str:
    fields = [unit.setting("What"), unit.setting("Where"), unit.setting("Type"), unit.setting("Options") + more]
    return " ".join(field.replace(" ", "\\040") for field in fields) + " 0 0"


def _mount_command(unit: Config) -> str:
    kind, options = unit.setting("Type"), unit.setting("Options")
    return shlex.join(["mount", "-t", kind, "-o", options, unit.setting("What"), unit.setting("Where")])


def _mount_units(configs: list[Config], role: str) -> list[Config]:
    return [each for each in configs if each.role == role and each.path.suffix == ".mount"]


def _volumes(configs: list[Config]) -> Iterator[str]:
    if not (units := _mount_units(configs, "volumes")):
        return
    heading = "Volumes stay mounted until the next boot. Their arrays assemble by themselves. Add to /etc/fstab:"
    yield _block(heading, list(map(_fstab_line, units)))
    if locked := [volume for each in configs if each.path == UNLOCK_LIST for volume in unlock.from_text(each.text)]:
        heading = (
            "Encrypted volumes no longer unlock at boot. Open each with its passphrase from lab_volume_passphrases, "
            f"and then mount it. Keep those passphrases. Copies of the headers stay in {HEADERS}."
        )
        yield _block(heading, [f"cryptsetup open UUID={each.luks_uuid} {each.name}" for each in locked])


def _exports(configs: list[Config]) -> Iterator[str]:
    for each in configs:
        if each.path == DROP_IN and any(line.strip() and line[0] != "#" for line in each.text.splitlines()):
            own = DROP_IN.with_name("storage.exports")
            steps = [f"tail -n +2 {each.copy} >{own}", "systemctl enable --now nfs-server", "exportfs -ra"]
            yield _block("To export the shares again:", steps)


def _lustre_shares(configs: list[Config]) -> Iterator[str]:
    if units := _mount_units(configs, "lustre_client"):
        heading = "To keep Lustre on the storage link after the next boot, and to mount its shares:"
        pin = f"tail -n +2 {COPIES}{LNET_OPTIONS} >{LNET_OPTIONS.with_name('lnet.conf')}"
        yield _block(heading, [pin, *map(_mount_command, units)])


def _shares(configs: list[Config]) -> Iterator[str]:
    if units := _mount_units(configs, "nfs_client"):
        yield _block(
            "To mount the shares, while their server exports them to this host:", list(map(_mount_command, units))
        )
        yield _block("Or add to /etc/fstab:", [_fstab_line(unit, ",x-systemd.automount") for unit in units])


def ceph_cluster() -> Iterator[str]:
    if daemons():
        yield (
            "Ceph runs on, also after a reboot, since only it can read its disks. cephadm keeps its login, and ufw its "
            f"rules. See `{SHELL} status` on a monitor's host. Clients' keys stay valid until `{SHELL} auth rm NAME`. "
            "To end the cluster and erase ALL its data, see `cephadm rm-cluster --help`."
        )


def _cephfs(configs: list[Config]) -> Iterator[str]:
    if not (units := _mount_units(configs, "ceph_client")):
        return
    keys = {
        found[1]: f"client.{unit.setting('What').partition('@')[0]}"
        for unit in units
        if (found := re.search(r"secretfile=([^,]+)", unit.setting("Options")))
    }
    heading = "To mount CephFS, save what each command prints on a monitor's host as that file here, for root alone:"
    yield _block(heading, [f"{SHELL} auth get-key {entity}    # {path}" for path, entity in keys.items()])
    yield _block("And then:", list(map(_mount_command, units)))


def _rbd(configs: list[Config]) -> Iterator[str]:
    for settings in (each for each in configs if each.role == "ceph_rbd"):
        entity = Key(pool := settings.path.stem, "HOST").entity
        heading = (
            f"Mapped images of the pool {pool} go on until the next boot. To map one again, save what the first "
            "command prints on a monitor's host as a file KEY here. HOST is this host's name in the inventory."
        )
        mapping = f"rbd --conf {settings.copy} --keyfile KEY --id {entity.removeprefix('client.')} map IMAGE"
        yield _block(heading, [f"{SHELL} auth get-key {entity}", mapping])
