"""Disks, md and mount units for the fake host. They answer the commands that module_utils runs, as the tools do."""

import json
import os
import re
import stat
import uuid
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import jinja2

from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.disks import signatures, volume_mounts, volumes
from fake_host import failing
from labs import ROOT

_TEMPLATES = {
    name: jinja2.Template((ROOT / "roles/volumes/templates" / name).read_text(), trim_blocks=True)
    for name in ("volume.mount.j2", "md.rules.j2")
}
_ON_MOUNT = {"unit": "[Service]\n", "script": "true\n"}
_PARITY = {"raid5": 1, "raid6": 2}


@dataclass
class Filesystem:
    kind: str
    uuid: str
    label: str
    folder: object = None
    """Its files. Every place where it is mounted shows this one folder."""


@dataclass
class Member:
    array: "Md"
    role: int
    events: int = 10
    state: str = "clean"


@dataclass
class Luks:
    uuid: str
    label: str
    passphrases: list
    offset: int
    inside: "Device"
    kind: str = "crypto_LUKS"


@dataclass
class Device:
    node: str
    number: int
    content: Filesystem | Member | Luks | None = None
    zeroed: bool = True
    broken: bool = False
    can_discard: bool = True
    is_discarded: bool = False


@dataclass
class Md:
    name: str
    uuid: str
    level: str
    size: int
    device: Device
    lost: set = field(default_factory=set)
    members: list = field(default_factory=list)
    """Those that the kernel holds."""
    running: bool = False


def _ask_current(machines, question, path):
    return getattr(machines.current.shelf, question)(path)


class Shelf:
    def __init__(self, host):
        self.host, self.devices, self.arrays, self._count = host, {}, [], 0
        host.shelf = self
        host.answer("wipefs --no-act --json", self._signatures)
        host.answer("wipefs --all", self._wipe)
        host.answer("lsblk", self._labels)
        host.answer("mount -o", self._remount)
        host.answer("blkdiscard", self._discard)
        host.answer("mdadm --create", self._create)
        host.answer("mdadm --assemble", self._assemble)
        host.answer("mdadm --examine", self._examine)
        host.answer("mdadm --stop", lambda path: self._stop(next(a for a in self.arrays if a.device is self.at(path))))
        host.answer("mkfs.xfs", lambda *words: self._format("xfs", words))
        host.answer("mkfs.ext4", lambda *words: self._format("ext4", words))
        host.answer("cryptsetup luksFormat", self._luks_format)
        host.answer("cryptsetup open", self._luks_open)
        host.answer("cryptsetup luksDump", self._luks_dump)
        host.on_start.append(self._start_unit)
        machines = host.machines
        machines.replace(signatures._read_edges, partial(_ask_current, machines, "edges"))
        machines.replace(signatures.is_busy, partial(_ask_current, machines, "is_busy"))
        machines.replace(signatures.erase, lambda disk: machines.current.execute("wipefs", "--all", disk.path))

    def plug(self, path, content=None, **state):
        device = self._device("sd", content, **state)
        self._show(device)
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).symlink_to(f"/dev/{device.node}")
        return device

    def pull(self, path):
        device = self.devices.pop(self.at(path).node)
        Path(path).unlink()
        Path("/dev", device.node).unlink()
        return device

    def at(self, path):
        return self.devices[Path(path).resolve().name]

    def fail(self, path):
        """md drops the member, and the others note that."""
        array = (device := self.at(path)).content.array
        array.lost.add(device.content.role)
        array.members.remove(device)
        for member in array.members:
            member.content.events += 5

    def power_off(self, during_a_write=False):
        for path in list(self.host.mounts):
            self.unmount(path)
        self.host.active.clear()
        for device in list(self.devices.values()):
            self.lock(device)
        for array in self.arrays:
            for member in array.members:
                member.content.state = "active" if during_a_write else "clean"
            self._stop(array)

    def boot(self):
        """udev assembles what it can, and leaves the rest inactive. systemd then mounts what is enabled."""
        for array in self.arrays:
            self._run(array, [each for each in self.devices.values() if getattr(each.content, "array", None) is array])
        for link in sorted(Path("/etc/systemd/system").glob("*.wants/*")):
            self.host.execute("systemctl", "start", link.name, check=False)

    def mount(self, path, device, options="rw"):
        number = os.stat(f"/dev/{device.node}").st_rdev
        self.host.mount(
            path, f"/dev/{device.node}", device.content.kind, options, f"{os.major(number)}:{os.minor(number)}"
        )
        point = self.host.machines.filesystem.get_object(path)
        if device.content.folder is None:
            device.content.folder = {}
        point._entries = device.content.folder

    def _remount(self, options, path):
        number, _, kind, source, _ = self.host.mounts[path]
        self.host.mount(path, source, kind, {"remount,sync": "rw,sync", "remount,async": "rw"}[options], number)

    def unmount(self, path):
        self.host.unmount(path)
        self.host.machines.filesystem.get_object(path)._entries = {}

    def edges(self, path):
        if self.at(path).broken:
            raise OSError("Input/output error")
        return self.at(path).zeroed and not self.at(path).content, False

    def is_busy(self, path):
        device = self.devices.get(Path(path).resolve().name)
        mounted = [source for _, _, _, source, _ in self.host.mounts.values()]
        is_held = any(device in array.members for array in self.arrays) or self._is_unlocked(device)
        return bool(device) and (f"/dev/{device.node}" in mounted or is_held)

    def lock(self, device):
        if self._is_unlocked(device):
            node = self.devices.pop(device.content.inside.node).node
            for path in (f"/dev/{node}", f"/sys/class/block/{node}", f"/sys/class/block/{device.node}/holders/{node}"):
                self.host.machines.filesystem.remove_object(path)

    def _is_unlocked(self, device):
        return bool(device) and isinstance(device.content, Luks) and device.content.inside.node in self.devices

    def _luks_format(self, *words):
        assert not self.is_busy(words[-1])
        options, device = dict(word[2:].split("=") for word in words if "=" in word), self.at(words[-1])
        inside = self._device("dm-", zeroed=False)
        device.content = Luks(
            options["uuid"], options["label"], [self.host.stdin], int(options["offset"]) * 512, inside
        )
        Path("/dev/disk/by-uuid").mkdir(parents=True, exist_ok=True)
        Path("/dev/disk/by-uuid", options["uuid"]).symlink_to(f"/dev/{device.node}")

    def _luks_open(self, *words):
        device = self.at(next(word for word in words if word.startswith("/")))
        if self.host.stdin not in device.content.passphrases:
            return failing("No key available with this passphrase.", 2)
        if "--test-passphrase" not in words:
            self._show(inside := device.content.inside)
            self.host.write(f"/sys/class/block/{device.node}/holders/{inside.node}")
            for name, text in {"dm/uuid": "CRYPT-LUKS2-", "dm/name": words[-1], f"slaves/{device.node}": ""}.items():
                self.host.write(f"/sys/class/block/{inside.node}/{name}", f"{text}\n")
        return None

    def _luks_dump(self, *words):
        return json.dumps({"keyslots": dict(enumerate(self.at(words[-1]).content.passphrases)), "tokens": {}})

    def _device(self, prefix, content=None, **state):
        self._count += 1
        return Device(f"{prefix}{self._count}", self._count, content, **state)

    def _show(self, device):
        self.devices[device.node] = device
        node = self.host.machines.filesystem.create_file(f"/dev/{device.node}", st_mode=stat.S_IFBLK | 0o660)
        node.st_mode = stat.S_IFBLK | 0o660
        node.stat_result.st_rdev = os.makedev(8, device.number)
        self.host.write(f"/sys/class/block/{device.node}/size", "2097152\n")
        self.host.write(f"/sys/class/block/{device.node}/queue/discard_max_bytes", f"{device.can_discard * 2**31}\n")

    def _signatures(self, path):
        content = self.at(path).content
        if isinstance(content, Member):
            found = [{"type": "linux_raid_member", "uuid": content.array.uuid, "label": f"any:{content.array.name}"}]
        else:
            found = [{"type": content.kind, "uuid": content.uuid, "label": content.label}] if content else []
        return json.dumps({"signatures": found})

    def _wipe(self, path):
        assert not self.is_busy(path)
        self.at(path).content, self.at(path).zeroed = None, True

    def _discard(self, path):
        assert not self.is_busy(path)
        self.at(path).is_discarded = True

    def _labels(self, *_):
        rows = [{"kname": node, "label": getattr(each.content, "label", None)} for node, each in self.devices.items()]
        return json.dumps({"blockdevices": rows})

    def _format(self, kind, words):
        assert not self.is_busy(words[-1])
        text = " ".join(words)
        self.at(words[-1]).content = Filesystem(
            kind, re.search(r"(?:uuid=|-U )(\S+)", text)[1], re.search(r"-L (\S+)", text)[1]
        )

    def _create(self, path, *words):
        options = dict(word[2:].split("=") for word in words if "=" in word)
        members = [self.at(word) for word in words if word.startswith("/")]
        assert not any(self.is_busy(f"/dev/{each.node}") for each in members)
        identity = str(uuid.UUID(options["uuid"].replace(":", "")))
        array = Md(Path(path).name, identity, f"raid{options['level']}", len(members), self._device("md"))
        for role, member in enumerate(members):
            member.content = Member(array, role)
        self.arrays.append(array)
        self._run(array, members)

    def _assemble(self, _, *words):
        members = [self.at(word) for word in words if word.startswith("/")]
        if any(self.is_busy(f"/dev/{each.node}") for each in members):
            return failing("mdadm: it is busy - skipping")
        for member in members if "--force" in words else ():
            assert member.content.role not in member.content.array.lost, "a stale member was offered to --force"
            member.content.state = "clean"
        self._run(array := members[0].content.array, members)
        return None if array.running else failing("mdadm: not enough to start the array while not clean")

    def _run(self, array, members):
        array.members = [each for each in members if each.content.role not in array.lost]
        if not array.members:
            return
        missing, is_clean = array.size - len(array.members), all(e.content.state == "clean" for e in array.members)
        bearable = _PARITY[array.level] if is_clean and array.level in _PARITY else array.level in ("raid1", "raid10")
        array.running = missing <= bearable
        self._show(array.device)
        settings = {"array_state": "inactive"}
        if array.running:
            settings = {"array_state": "clean", "uuid": array.uuid, "level": array.level, "raid_disks": array.size}
            settings |= {"degraded": missing, "sync_speed_max": "200000 (system)"} if array.level != "raid0" else {}
            settings |= {"group_thread_cnt": 0, "stripe_cache_size": 256} if array.level in _PARITY else {}
        for member in array.members:
            settings[f"dev-{member.node}/state"] = "in_sync"
            self.host.write(f"/sys/class/block/{member.node}/holders/{array.device.node}")
        for name, value in settings.items():
            self.host.write(f"/sys/block/{array.device.node}/md/{name}", f"{value}\n")
        self.host.write(f"/sys/block/{array.device.node}/queue/optimal_io_size", "1048576\n")
        self._apply_rules(array)

    def _apply_rules(self, array):
        rules = Path("/etc/udev/rules.d/99-mountwright-md.rules")
        found = re.findall(r'MD_UUID}=="(.*?)", ATTR{md/(\w+)}="(\d+)"', rules.read_text() if rules.exists() else "")
        for identity, name, value in found:
            if array.running and identity.replace(":", "") == array.uuid.replace("-", ""):
                origin = " (local)" if name == "sync_speed_max" else ""
                self.host.write(f"/sys/block/{array.device.node}/md/{name}", f"{value}{origin}\n")

    def _stop(self, array):
        filesystem = self.host.machines.filesystem
        for member in array.members:
            Path(f"/sys/class/block/{member.node}/holders/{array.device.node}").unlink()
        if self.devices.pop(array.device.node, None):
            for place in ("/dev", "/sys/block", "/sys/class/block"):
                filesystem.remove_object(f"{place}/{array.device.node}")
        array.members, array.running = [], False

    def _examine(self, *words):
        array = (member := self.at(words[-1]).content).array
        if "--export" in words:
            return f"MD_LEVEL={array.level}\nMD_DEVICES={array.size}\n"
        lost = () if member.role in array.lost else array.lost
        places = "".join("." if role in lost else "A" for role in range(array.size))
        return (
            f"{words[-1]}:\n     Raid Level : {array.level}\n   Raid Devices : {array.size}\n\n"
            f"          State : {member.state}\n         Events : {member.events}\n\n"
            f"   Device Role : Active device {member.role}\n"
            f"   Array State : {places} ('A' == active, '.' == missing, 'R' == replacing)\n"
        )

    def _start_unit(self, unit):
        if not unit.endswith(".mount"):
            return None
        keys = dict(re.findall(r"^(\w+)=(.*)$", Path("/etc/systemd/system", unit).read_text(), re.MULTILINE))
        stopped = [array.device for array in self.arrays if not array.running]
        for device in self.devices.values():
            content = device.content
            is_ready = isinstance(content, Filesystem) and device not in stopped
            if is_ready and Path(keys["What"]).name in (content.uuid, content.label):
                if keys["Where"] not in self.host.mounts:
                    self.mount(keys["Where"], device, f"rw,{keys['Options']}")
                return None
        return failing("Dependency failed")


def role_volumes(run, wanted, erase=(), force_start=(), passphrases=None):
    """The two modules of the role `volumes`, with its templates between them."""
    volumes.converge(run, wanted, list(erase), force_start, json.dumps(passphrases) if passphrases else "")
    found = run.result["volumes"]
    with_units = [each | {"files": {"unit": _TEMPLATES["volume.mount.j2"].render(volume=each)}} for each in found]
    rules = _TEMPLATES["md.rules.j2"].render({"__volumes_found": {"volumes": found}})
    mounting = Run(check_mode=run.check_mode)
    volume_mounts.converge(mounting, with_units, rules, _ON_MOUNT)
    run.changes += mounting.changes
    run.warnings += mounting.warnings
