"""What a reboot would cut short on any host, and what would not come back after it."""

from __future__ import annotations

import base64
import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ..backup.places import RUNTIME as BACKUP_LOCKS
from ..changes.moving.route import LOGIN, OFFER
from ..core.commands import execute
from ..core.files import read
from ..core.plan.hosts import HostPlan
from ..core.plan.volumes import Filesystem
from ..core.reboot import Finding, finding
from ..core.verdicts import Row
from ..disks import arrays, luks, volume_record
from ..encryption import bindings
from ..host import busy, systemd
from ..host.mount_table import mounted_at
from ..host.unit_names import unit_name

_NEEDED_AT_BOOT = ("volume", "encryption")
"""Kinds of check. The second asks Tang and the TPM for each volume's key."""
_UNSAFE_ACTIONS = {"recover": "rebuilding", "reshape": "reshaping", "resync": "syncing", "frozen": "frozen"}
_PACKAGE_LOCKS = (Path("/var/lib/dpkg/lock-frontend"), Path("/var/lib/dpkg/lock"))
_MOVES = "mountwright-move*"
"""The units of a move: on its source, its target, and a client that it has paused."""
_NEEDS_NOBODY = re.compile(r"\b(noauto|nofail|tpm2-device|keyscript)\b")
_CLEVIS_AT_BOOT = ("/usr/share/initramfs-tools/hooks/clevis", "/usr/lib/dracut/modules.d/60clevis")


def findings(plan: HostPlan, rows: Iterable[Row]) -> Iterator[Finding]:
    yield from _arrays()
    for kind, subject, status, detail in rows:
        if kind in _NEEDED_AT_BOOT and status == "fault":
            yield finding("refusal", f"{kind} {subject}", detail)
    volumes: dict[str, Filesystem] = {**plan["volumes"], **plan["drives"]}
    for name, volume in volumes.items():
        if volume["encryption"] and _hangs_on_measurements(name):
            reason = "Only the TPM unlocks it, by a binding to this boot's measurements, which an update changes."
            yield finding("refusal", f"encryption {name}", f"{reason} Run `clevis luks unbind`, and then site.yml.")
        if volume["existing"] and _is_mounted_by_hand(volume["mount"]):
            yield finding("refusal", f"volume {name}", f"Nothing mounts {volume['mount']} at boot. Add it to fstab.")
    yield from _passphrases()
    yield from work_in_progress()


def _arrays() -> Iterator[Finding]:
    """Also those that are not ours, such as the system's mirror."""
    for array in arrays.live_arrays():
        if array.running and array.action in _UNSAFE_ACTIONS:
            state = f"{_UNSAFE_ACTIONS[array.action]} ({array.progress or 'not started'})"
            yield finding("refusal", "array", f"{array.device} is {state}. Wait until that is done.")
        elif array.running and (array.is_reshaping or array.is_replacing):
            yield finding("refusal", "array", f"{array.device} is being grown. Finish that with `mountwright grow`.")
        elif array.running and array.failed and arrays.health(array)[0] != "fault":
            reason = f"{array.device} still has {', '.join(array.failed)}, which another disk has taken over from."
            yield finding("refusal", "array", f"{reason} Finish with `mountwright grow` or `replace-disk`.")
        elif array.running and (array.degraded or array.failed):
            reason = f"{array.device} is degraded, and may not start after an unclean shutdown."
            yield finding("refusal", "array", f"{reason} Replace its disk first.")


def _hangs_on_measurements(name: str) -> bool:
    """Our own bindings do not, but one that was made by hand counts as the inventory's `tpm2`."""
    luks_uuid = volume_record.of(name).get("luks_uuid")
    if not luks_uuid or not Path(device := luks.device_of(luks_uuid)).exists():
        return False
    found = bindings.on(device)
    lasting = [each for each in found if not _is_measured(each)]
    return lasting != found and all(each.flaw(device) for each in lasting)


def _is_measured(binding: bindings.Binding) -> bool:
    header = json.loads(base64.urlsafe_b64decode(binding.jwe.partition(".")[0] + "=="))
    return bool(header["clevis"].get("tpm2", {}).get("pcr_ids"))


def _is_mounted_by_hand(path: str) -> bool:
    mount = mounted_at(path)
    # ZFS mounts its own. A line of fstab counts as enabled.
    return bool(mount and mount.kind != "zfs" and path != "/" and not systemd.is_enabled(unit_name(path, "mount")))


def _passphrases() -> Iterator[Finding]:
    if any(map(os.path.exists, _CLEVIS_AT_BOOT)):
        return
    for line in read("/etc/crypttab").splitlines():
        name, device, key, options = [*line.partition("#")[0].split(), "", "", "", ""][:4]
        if device and key in ("", "none", "-") and not _NEEDS_NOBODY.search(options):
            reason = f"{name} in /etc/crypttab asks for a passphrase at boot."
            yield finding("refusal", "encryption", f"{reason} Reboot this host at its screen.")


def work_in_progress() -> Iterator[Finding]:
    for lock in _held(sorted(BACKUP_LOCKS.glob("*.*"))):
        share, _, work = lock.name.rpartition(".")
        yield finding("refusal", work, f"A {work} of {share} is running. Wait for it to end.")
    marks = busy.marks()
    for work in sorted({marks[mark] for mark in _held(marks)}):
        yield finding("refusal", work, f"A {work} is running. Wait for it to end.")
    listing = ("systemctl", "list-units", "--plain", "--no-legend", "--state=active,activating", _MOVES)
    moving = execute(*listing).text if systemd.is_running() else ""
    # The target has a unit only while it copies, and its key from the first step to the last.
    if signs := [*moving.split()[:1], *filter(os.path.exists, (OFFER, LOGIN))]:
        reason = f"A share is being moved ({signs[0]})."
        yield finding("refusal", "move", f"{reason} Wait for `move-share` to end, or run it again.")
    if any(_held(_PACKAGE_LOCKS)):
        yield finding("refusal", "packages", "Packages are being installed. Wait for that to end.")


def _held(locks: Iterable[Path]) -> Iterator[Path]:
    """From the kernel's table. To try a lock would make its owner's next attempt fail."""
    table = read("/proc/locks").split()
    for lock in locks:
        with suppress(FileNotFoundError):
            found = lock.stat()
            if f"{os.major(found.st_dev):02x}:{os.minor(found.st_dev):02x}:{found.st_ino}" in table:
                yield lock
