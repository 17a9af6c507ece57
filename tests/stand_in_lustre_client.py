"""A stand-in for what a host has of Lustre: apt's and DKMS's work, LNet, and the mounts. It follows 2.17's source."""

import json
import re
from pathlib import Path

import labs
from ansible_collections.mountwright.storage.plugins.module_utils.core.files import read
from ansible_collections.mountwright.storage.plugins.module_utils.shares import share_probe, use_checks
from ansible_collections.mountwright.storage.plugins.module_utils.systems.lustre import lnet, mounts, packages
from ansible_collections.mountwright.storage.plugins.module_utils.systems.lustre.entry import SYSTEM
from fake_host import Hangs, failing
from stand_in_debian import KERNEL, Debian, judged, rendered

CLIENT, SHARE, SOURCE = "spark-01", "/shared/campus", "192.0.2.5@tcp:192.0.2.6@tcp:/campus/lab"
CAMPUS = {
    "lab_lustre": {"network": "a", "packages": "/debs"},
    "lab_shares/campus": {"type": "lustre", "source": SOURCE, "mount": SHARE, "access": "read-write"},
    "spark-02/lab_links": [{"interface": "eth1", "network": "a"}],
}
_UNITS = Path("/etc/systemd/system")


def debs(*names, version="2.17.0-1"):
    return [f"{name}_{version}_amd64.deb" for name in names]


class StandInClient(Debian):
    def __init__(self, machines):
        super().__init__(machines)
        self.changes, self.staged, self.is_server = dict(CAMPUS), False, False
        self.files = debs("lustre-client-utils", f"lustre-client-modules-{KERNEL}")
        self.modules, self.interfaces, self.compiles = {}, [], True
        """The files of modules by kernel and name, and LNet's NIDs with their states and devices."""
        self.route, self.is_hung, self.mount_error = "eth1", False, ""
        self.targets = dict.fromkeys(["MDT0000", "OST0000", "OST0001"], "")
        """The flags of each, or None for one that is away."""
        self.deactivated = []
        machines.replace(share_probe.reach, self._reach)
        machines.replace(use_checks.use, lambda *_: ("ok", "used"))
        self.host = self.on(CLIENT)
        self.edit({})

    def boot(self, host):
        super().boot(host)
        host.answer("modinfo", self._modinfo)
        host.answer("dkms install", lambda name, _, kernel: self._build(name.partition("/")[0], kernel))
        host.answer("ip -json route get", lambda _: json.dumps([{"dev": self.route}]))
        host.answer("umount", lambda *words: host.unmount(words[-1]))
        host.on_start.append(self._start)

    def edit(self, changes):
        self.changes |= changes
        self.plan = labs.plan(self.changes)

    def packages(self, play):
        arguments = self.plan["lustre"]["packages"], self.is_server, "KEY", self.files
        lacks = play.task(CLIENT, packages.converge, *arguments, [], self.staged).get("lacks")
        if lacks and not play.check_mode:
            play.task(CLIENT, packages.converge, *arguments, lacks, self.staged)

    def role(self, play):
        planned = self.plan["hosts"][CLIENT]
        own, network = planned["lustre"] or {}, {}
        if own:
            self.packages(play)
            names = {"unit": "lnet.service.j2", "options": "lnet.conf.j2"}
            network = {key: rendered("lustre_client", name, lustre_client_host=own) for key, name in names.items()}
        shares = [
            {
                **each,
                "files": {k: rendered("lustre_client", f"share.{k}.j2", mount=each) for k in ("mount", "automount")},
            }
            for each in planned["mounts"]
            if each["type"] == "lustre"
        ]
        play.task(CLIENT, mounts.converge, shares, own, "192.0.2.0/24", network, self.staged)

    def verdicts(self, roster=None):
        checks = SYSTEM.checks(self.plan["hosts"][CLIENT], self.plan, roster)
        return judged(check for check in checks if check[0] != "frames")

    def install(self, given):
        name, version = [*re.split("[_=]", given), "1.0"][:2]
        self.host.packages[name] = version
        if name.endswith("-utils"):
            self._install_tools(version)
        elif name == "zfsutils-linux":
            self.host.answer("zpool", "")
        elif name.endswith("-dkms"):
            self.host.write(f"/usr/src/{name.removesuffix('-dkms')}-{version.partition('-')[0]}/dkms.conf")
        elif found := re.fullmatch(r"(.*)-modules-(.*)", name):
            inside = {"zfs": ["zfs"], "lustre-client": ["lustre", "ko2iblnd"], "lustre-server": ["lustre", "osd_zfs"]}
            self.modules |= {(found[2], each): version for each in inside[found[1]]}

    def _build(self, name, kernel):
        version = self.host.packages[f"{name}-dkms"].partition("-")[0]
        if self.compiles:
            self.modules[kernel, name.partition("-")[0]] = version
        else:
            self.host.write(f"/var/lib/dkms/{name}/{version}/build/make.log", "CC file.o\nfile.c:1: error: no field\n")

    def _modinfo(self, *words):
        version = self.modules.get((words[1] if words[0] == "-k" else KERNEL, words[-1]))
        if not version:
            return failing("modinfo: ERROR: Module not found.")
        return version if "--field=version" in words else f"/lib/modules/{KERNEL}/updates/{words[-1]}.ko"

    def _install_tools(self, version):
        host = self.host
        host.answer("mount.lustre", "")
        host.answer("lfs --version", f"lfs {version.partition('-')[0]}\n")
        host.answer("lfs df --lazy", self._df)
        host.answer("lctl get_param", self._active)
        host.answer("lctl ping", self._ping)
        host.answer("lnetctl net show", self._show)
        # The module ptlrpc holds LNet for as long as it is loaded.
        host.answer("lnetctl lnet unconfigure", failing("LNet unconfigure error: Device or resource busy"))
        host.answer("lustre_rmmod", lambda: None if lnet.lustre_mounts() else self.interfaces.clear())

    def _ping(self, nid, _seconds):
        return f"failed to ping {nid}: Input/output error\n" if nid in self.unreachable else f"12345-0@lo\n{nid}\n"

    def _show(self):
        text = "net:\n-     net type: lo\n      local NI(s):\n      -     nid: 0@lo\n            status: up\n"
        for nid, state, device in self.interfaces:
            text += f"-     net type: {nid.partition('@')[2]}\n      local NI(s):\n      -     nid: {nid}\n"
            text += f"            status: {state}\n            interfaces:\n                  0: {device}\n"
        return text

    def _active(self, *patterns):
        name = patterns[0].split(".")[1].removesuffix("-*")
        kinds = {target: "mdc" if "MDT" in target else "osc" for target in [*self.targets, *self.deactivated]}
        return "".join(
            f"{kind}.{name}-{target}-{kind}-ffff8ee8c4a3b000.active={int(target in self.targets)}\n"
            for target, kind in kinds.items()
        )

    def _df(self, path):
        if self.is_hung:
            raise Hangs
        name = mounts.file_system_of(self.host.mounts[path][3])
        rows = [
            f"{name}-{target}_UUID     2097152     1048576     1048576  50% {path}[{target[:3]}:{target[-1]}] {flags}"
            for target, flags in self.targets.items()
            if flags is not None
        ]
        return "\n".join(["UUID 1K-blocks Used Available Use% Mounted on", *map(str.rstrip, rows), ""])

    def _start(self, unit):
        text = read(_UNITS / unit)
        if unit == lnet.LNET_UNIT and unit not in self.host.active:
            Path("/sys/module/lnet").mkdir(parents=True, exist_ok=True)
            for device, nid in re.findall(r"--if (\S+).*\n.*grep -Fx (\S+)'", text):
                if nid not in [each[0] for each in self.interfaces]:
                    self.interfaces.append((nid, "up", device))
        elif unit.endswith(".mount"):
            if self.mount_error and self.mount_error in text:
                return failing("Job failed.")
            settings = dict(re.findall(r"^(\w+)=(.*)$", text, re.MULTILINE))
            self.host.mount(settings["Where"], settings["What"], "lustre", settings["Options"])
        return None

    def _reach(self, path):
        if path in self.unreachable:
            raise Hangs
