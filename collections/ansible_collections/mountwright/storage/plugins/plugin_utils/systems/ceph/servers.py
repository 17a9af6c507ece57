"""What a host of `ceph_servers` must be, and which disks it gives."""

import re

from ...core.problems import Problems
from ...ground.volumes import Drives
from ...lab import Lab
from .settings import GROUP

_FOR_ALL_DRIVES = "lab_drives_encryption"


def disks_of(lab: Lab, host: str, drives: Drives, problems: Problems) -> list[str]:
    encryption = lab.declared.hosts[host].get(_FOR_ALL_DRIVES)
    for slot, drive in lab.hosts[host].drives.items():
        path = f"lab_drives.{slot}"
        if drive.disk and re.search(r"-part\d+$", drive.disk):
            problems.error(path, "Ceph takes a whole disk", "Name the disk itself.", found=drive.disk, host=host)
        asked, where = (encryption, _FOR_ALL_DRIVES) if drive.encryption is None else (drive.encryption, path)
        if asked not in (None, False) and not problems.reported(where, host):
            reason = "Ceph opens its disks itself, so neither Tang nor a TPM can"
            fix = "Set the encryption to `false` for this host, and see lab_ceph.encrypt_disks."
            problems.error(where, reason, fix, host=host)
    return [drive["device"] for drive in drives[host].values() if drive["device"]]


def check_servers(lab: Lab, disks: dict[str, list[str]], monitors: list[str], problems: Problems) -> None:
    short_names: dict[str, str] = {}
    with_drives = [host for host in disks if lab.hosts[host].drives or problems.reported("lab_drives", host)]
    for host, own in disks.items():
        if lab.hosts[host].retired:
            fix = f"Drain it as docs/ceph-cluster.md says, and take it out of {GROUP}."
            problems.error("lab_state", "a Ceph server cannot be retired", fix, host=host)
        elif not (host in with_drives or (host in monitors and with_drives)):
            fix = "List them. Only a monitor can do without, as long as other hosts have some."
            problems.error("lab_drives", "a Ceph server needs disks", fix, host=host)
        if own and host in lab.group("clients"):
            reason = "this client serves Ceph too, so its reboot takes a server away, and each disk needs 4 GiB"
            problems.warn("lab_drives", reason, "Leave Ceph that much memory.", host=host, kind="also-a-client")
        short = host if re.fullmatch(r"[\d.]+", host) else host.partition(".")[0].lower()
        if (first := short_names.setdefault(short, host)) != host:
            reason = f"cephadm names daemons by the first part of a host's name, and {first} has the same"
            problems.error("hosts", reason, "Rename one of the two.", found=host, host=host)
    if 0 < len(staged := [host for host in disks if lab.hosts[host].staged]) < len(disks):
        problems.error("lab_staged", "Ceph starts on all its servers or on none", "Stage all or none.", host=staged[0])
