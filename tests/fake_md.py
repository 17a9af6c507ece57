"""A shelf whose arrays take spares, exchange disks and reshape, with sizes from the disks up to the filesystem."""

import json
import os
from pathlib import Path

from ansible_collections.mountwright.storage.plugins.module_utils.disks import capacity
from fake_disks import Luks, Member, Shelf
from fake_host import failing

GIB = 2**30
CHUNK = 512 * 1024
_OFFSET = 2**27
_LUKS_OFFSET = 2**24


class GrowingShelf(Shelf):
    """md's slow work ends at `finish`, or at once while `is_instant`. A member without a role is a spare."""

    def __init__(self, host):
        self.bytes, self.used, self.filesystems, self.states = {}, {}, {}, {}
        self.is_instant, self.is_reshaping, self.headroom = True, False, _OFFSET
        super().__init__(host)
        host.answer("mdadm", self._manage)
        host.answer("mdadm --grow", self._grow)
        host.answer("mdadm --zero-superblock", self._zero)
        host.answer("cryptsetup resize", self._resize)
        host.answer("xfs_info", self._xfs_info)
        host.answer("xfs_growfs", lambda path: self._fill(host.mounts[path][3]))
        host.answer("dumpe2fs -h", lambda path: f"Block count: {self._blocks(path)}\nBlock size: 4096\n")
        host.answer("resize2fs", self._fill)
        host.machines.replace(capacity._measure, lambda _: (GIB, sum(self.filesystems.values()), 0, 0))
        host.write("/proc/sys/kernel/osrelease", "6.12.48+deb13-amd64\n")

    @property
    def array(self):
        return self.arrays[-1]

    def plug(self, path, content=None, gib=1, **state):
        self.set_size(device := super().plug(path, content, **state), gib * GIB)
        return device

    def set_size(self, device, size):
        self.bytes[device.node] = size
        for folder in (f"/sys/class/block/{device.node}", f"/sys/dev/block/8:{device.number}"):
            self.host.write(f"{folder}/size", f"{size // 512}\n")

    def show(self, **values):
        for name, value in values.items():
            self.host.write(f"/sys/block/{self.array.device.node}/md/{name}", f"{value}\n")

    def with_places(self):
        return [each for each in self.array.members if each.content.role is not None and not self._is(each, "faulty")]

    def waiting(self):
        return [each for each in self.array.members if each.content.role is None and each.node not in self.states]

    def fail(self, path):
        self.states[(failed := self.at(path)).node] = "faulty"
        for spare in self.waiting()[:1]:
            spare.content.role = failed.content.role
        self._publish()

    def finish(self):
        for old in [each for each in self.array.members if self._is(each, "want_replacement")]:
            self.waiting()[0].content.role, self.states[old.node] = old.content.role, "faulty"
        self.is_reshaping = False
        self._publish()

    def _is(self, device, state):
        return state in self.states.get(device.node, "")

    def _show(self, device):
        super()._show(device)
        self.set_size(device, self.bytes.get(device.node, GIB))

    def _run(self, array, members):
        """As after a boot, which drops failed disks and forgets which were to be replaced."""
        super()._run(array, [each for each in members if not self._is(each, "faulty")])
        self.states = {node: state for node, state in self.states.items() if state == "faulty"}
        self.used.setdefault(array.uuid, min(self.bytes[each.node] for each in members) - _OFFSET)
        if array.running:
            self._publish()

    def _publish(self):
        array = self.array
        for each in array.members:
            role = each.content.role
            state = self.states.get(each.node, "spare" if role is None else "in_sync")
            slot = "none" if role is None or state == "faulty" else role
            self.show(**{f"dev-{each.node}/{k}": v for k, v in (("state", state), ("slot", slot), ("offset", 2**18))})
            self.host.write(f"/sys/class/block/{each.node}/holders/{array.device.node}")
            self.host.write(f"/sys/class/block/{array.device.node}/slaves/{each.node}")
        self.show(raid_disks=array.size, degraded=array.size - len(self.with_places()), chunk_size=CHUNK)
        self.show(component_size=self.used[array.uuid] // 1024)
        if self.is_reshaping:
            self.show(sync_action="reshape", reshape_position=9, sync_completed="1048576 / 2097152", sync_speed=4096)
        else:
            self.show(sync_action="idle", reshape_position="none", sync_completed="none", sync_speed="none")
            data = {"raid1": 1, "raid5": array.size - 1, "raid6": array.size - 2, "raid10": array.size // 2}
            self.set_size(array.device, self.used[array.uuid] * data.get(array.level, array.size))
            self.host.write(
                f"/sys/block/{array.device.node}/queue/optimal_io_size", str(CHUNK * data.get(array.level, array.size))
            )

    def _manage(self, _, verb, *names):
        disks = [
            self.at(os.path.join("/dev", name)) for name in names if name not in ("--remove", "detached", "failed")
        ]
        if "failed" in names:
            disks = [each for each in self.array.members if self._is(each, "faulty")]
        for disk in disks:
            if verb == "--remove":
                assert disk not in self.with_places()
                self.array.members.remove(disk)
                for path in (
                    "/sys/block/{}/md/dev-{}",
                    "/sys/class/block/{}/slaves/{}",
                    "/sys/class/block/{1}/holders/{0}",
                ):
                    self.host.machines.filesystem.remove_object(path.format(self.array.device.node, disk.node))
            elif verb == "--replace":
                self.states[disk.node] = "in_sync,want_replacement"
            else:
                assert not self.is_busy(f"/dev/{disk.node}")
                disk.content = Member(self.array, None)
                self.states.pop(disk.node, None)
                self.array.members.append(disk)
        self.finish() if self.is_instant else self._publish()

    def _grow(self, _, option):
        array = self.array
        outside = [each for each in self.devices.values() if each not in array.members]
        assert not any(isinstance(each.content, Member) for each in outside), "a stale superblock could block a boot"
        if option == "--size=max":
            self.used[array.uuid] = min(self.bytes[each.node] for each in array.members) - _OFFSET
        else:
            size = int(option.partition("=")[2])
            for role in range(array.size, size):
                self.waiting()[0].content.role = role
            array.size, self.is_reshaping = size, not self.is_instant
        self._publish()

    def _zero(self, path):
        assert not self.is_busy(path)
        self.at(path).content, self.at(path).zeroed = None, False

    def _examine(self, *words):
        said = super()._examine(*words).replace("Active device None", "spare")
        return (
            said if "--export" in words else f"{said}   Unused Space : before={self.headroom // 512} sectors, after=0\n"
        )

    def _labels(self, *_):
        rows = [
            {"kname": node, "label": each["label"]}
            for node in self.devices
            for each in json.loads(self._signatures(f"/dev/{node}"))["signatures"]
        ]
        return json.dumps({"blockdevices": rows})

    def _luks_open(self, *words):
        refusal = super()._luks_open(*words)
        return refusal if refusal or "--test-passphrase" in words else self._resize()

    def _luks_dump(self, *words):
        return json.dumps(json.loads(super()._luks_dump(*words)) | {"segments": {"0": {"offset": str(_LUKS_OFFSET)}}})

    def _resize(self, *_):
        outer = next(each for each in self.devices.values() if isinstance(each.content, Luks))
        if self.host.stdin not in outer.content.passphrases:
            return failing("No key available with this passphrase.", 2)
        return self.set_size(outer.content.inside, self.bytes[outer.node] - _LUKS_OFFSET)

    def _format(self, kind, words):
        super()._format(kind, words)
        self._fill(words[-1])
        self.width = next((int(word.rpartition("=")[2]) for word in words if ",sw=" in word), 0)
        link = Path("/dev/disk/by-uuid", self.at(words[-1]).content.uuid)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(Path(words[-1]).resolve())

    def _fill(self, path):
        self.filesystems[self.at(path).node] = self.bytes[self.at(path).node]

    def _blocks(self, path):
        return self.filesystems[self.at(path).node] // 4096

    def _xfs_info(self, path):
        unit = CHUNK // 4096 if self.width else 0
        blocks = self._blocks(self.host.mounts[path][3])
        return (
            f"data     =                       bsize=4096   blocks={blocks}, imaxpct=25\n"
            f"         =                       sunit={unit}    swidth={unit * self.width} blks\n"
        )
