"""A stand-in for a server's disks, ZFS and Lustre on the fake host. Its output follows their source code."""

import copy
import os
import platform
import time
from fnmatch import fnmatchcase
from pathlib import Path

from ansible_collections.mountwright.storage.plugins.module_utils.core import packing
from ansible_collections.mountwright.storage.plugins.module_utils.core.commands import Output
from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.disks import signatures
from ansible_collections.mountwright.storage.plugins.module_utils.disks.signatures import Disk
from ansible_collections.mountwright.storage.plugins.module_utils.shares import quotas
from ansible_collections.mountwright.storage.plugins.module_utils.systems.lustre import lnet, starter, targets
from ansible_collections.mountwright.storage.plugins.module_utils.systems.lustre.places import ROOT
from fake_host import failing
from labs import plan


def _volume(name, role, index, **backing):
    backing = backing or {"device": f"/dev/disk/by-id/nvme-{name}"}
    return {"mount": f"/srv/{name}", "disk_size": "1 TB", "lustre": {"role": role, "index": index}, **backing}


def _server(address, **volumes):
    return {"lab_links": [{"interface": "eth1", "network": "a", "address": address}], "lab_volumes": volumes}


IMPORT_LOCK = "/run/mountwright-zpool-import.lock"
MIRROR = ["/dev/disk/by-id/nvme-a1", "/dev/disk/by-id/nvme-a2"]
# The changes that add Lustre to the lab of labs.py.
LUSTRE = {
    "groups/lustre_mgs": ["mds"],
    "groups/lustre_mds": ["mds"],
    "groups/lustre_oss": ["oss"],
    "lab_lustre": {"network": "a", "packages": "/packages"},
    "lab_shares/fast": {"type": "lustre", "mount": "/shared/fast", "access": "read-write", "quota": "1 GiB"},
    "lab_shares/data": {"type": "lustre", "mount": "/shared/data", "writers": ["spark-01"]},
    "spark-02/lab_links": [{"interface": "eth1", "network": "a"}],
    "mds": _server("192.0.2.2", meta=_volume("meta", "mdt", 0)),
    "oss": _server("192.0.2.3", a=_volume("a", "ost", 0, raid=1, disks=MIRROR), b=_volume("b", "ost", 1)),
}


def planned_with(changes=None):
    return plan(copy.deepcopy(LUSTRE) | (changes or {}))


class Killed(BaseException):
    pass


def _option(words, name):
    return words[words.index(name) + 1]


class FakeLustreServer:
    def __init__(self, host, whole_plan, name):
        self.host, self.plan, self.name = host, whole_plan, name
        self.pools, self.imported, self.foreign, self.dead = {}, set(), {}, set()
        self.registered, self.connected, self.enforcing, self.held = set(), set(), set(), set()
        self.nodemaps, self.is_active = {"default": self._nodemap()}, False
        self.projects, self.limits, self.used, self.layouts = {}, {}, {}, {}
        self.values = {"health_check": "healthy"}
        self.nids = [whole_plan["lustre"]["file_system"]["servers"][name]]
        self.after_each_change = lambda: None
        host.lustre, machines = self, host.machines

        def current():
            return machines.current.lustre

        for function, stand_in in (
            (signatures.probe, lambda path: current().probe(path)),
            (signatures.erase, lambda disk: current().foreign.pop(disk.path)),
            (packing.program, lambda _module: b"program"),
            (lnet.live_nids, lambda: current().nids),
            (quotas.project_of, lambda path: current().project_of(path)),
        ):
            if len(machines.hosts) == 1:
                machines.replace(function, stand_in)
        self._answer_commands()
        host.on_start.append(self._start)
        host.on_stop.append(self._stop)

    def _answer_commands(self):
        def changing(function):
            def call(*words):
                reply = function(*words)
                self.after_each_change()
                return reply

            return call

        changes = {
            "zpool create": self._create,
            "zpool set": lambda setting, pool: self.pools[pool].update([setting.split("=")]),
            "zpool add": lambda pool, _, disk: self.pools[pool]["spares"].append(disk),
            "zpool replace": self._replace,
            "zpool export": self.imported.remove,
            "zfs destroy": lambda name: self._datasets(name).__delitem__(name),
            "zfs rename": lambda old, new: self._datasets(old).update({new: self._datasets(old).pop(old)}),
            "mkfs.lustre": self._format,
            "mount -t lustre": self._mount,
            "lctl set_param": lambda setting: self.enforcing.add(setting.split(".")[1]),
            "lctl": self._change_nodemap,
            "lfs project -p": self._count,
            "lfs setquota -p": lambda *words: self.limits.update({int(words[0]): int(_option(words, "-B")[:-1])}),
            "lfs setstripe": lambda *words: self.layouts.update({words[-1]: words[:-1]}),
        }
        answers = {
            "modprobe": lambda *_: Path("/sys/module/zfs").mkdir(parents=True, exist_ok=True),
            "zgenhostid": lambda: self.host.write("/etc/hostid", "1234"),
            "umount": self.host.unmount,
            "apt-mark hold": lambda *names: self.held.update(names),
            "dpkg-query": self._kernels,
            "zpool list": lambda *_: "".join(f"{name}\t{self.pools[name]['comment']}\n" for name in self.imported),
            f"flock --close {IMPORT_LOCK} zpool import": self._import,
            "zpool status -P": self._status,
            "zfs list": self._list,
            "lctl get_param": self._get,
            "lctl --device MGS llog_catlist": "config_log: nodemap-client\nconfig_log: lab-client\n",
            "lctl --device MGS llog_print": failing("OBD_IOC_LLOG_PRINT failed: No such file or directory"),
            "lctl --device MGS llog_print lab-client": self._client_log,
            "lfs quota -q -p": self._quota,
            "lfs getstripe -d": self._layout,
        }
        for start, reply in ({key: changing(each) for key, each in changes.items()} | answers).items():
            self.host.answer(start, reply)

    @property
    def own(self):
        return self.plan["hosts"][self.name]["lustre"]["pools"]

    @property
    def system(self):
        return self.plan["lustre"]["file_system"]

    def converge(self, run, erase=(), staged=False, registered=()):
        """As the role does."""
        services = [{"name": each["name"], "files": {"unit": "[Service]\n"}} for each in self.system["targets"]]
        if self.name == self.system["mgs"]:
            targets.manage(run, self.system, self.own, services, list(erase), staged)
            registered = run.result["survey"]
        targets.serve(run, self.own, services, registered, list(erase), staged)

    def power_off(self):
        for path in list(self.host.mounts):
            self.host.unmount(path)
        self.host.active.clear()
        self.imported.clear()
        self.enforcing.clear()

    def _target_of(self, unit):
        found = [(pool, each) for pool in starter.configured() for each in pool["targets"]]
        return next(((pool, each) for pool, each in found if targets.unit_of(each) == unit), None)

    def _start(self, unit):
        if unit == "mnt-mountwright-lustre.automount":
            self.host.mount(ROOT, "192.0.2.2@tcp:/lab", "lustre")
        if found := self._target_of(unit):
            try:
                starter.start(*found)
            except Fault as fault:
                return failing(str(fault))
        return None

    def _stop(self, unit):
        if found := self._target_of(unit):
            starter.stop(found[1])

    def _kernels(self, *patterns):
        names = ["linux-image-amd64", f"linux-image-{platform.release()}", "linux-image-1.2.3-amd64", "zfs-dkms"]
        names = [name for name in names if any(fnmatchcase(name, each) for each in patterns)]
        return "".join(f"{'h' if name in self.held else 'i'}i {name}\n" for name in names)

    # Disks and ZFS

    def probe(self, path):
        whole = f"/dev/disk/by-id/{path[5:-2]}" if path.endswith("p1") else path
        node, pool = os.path.basename(whole), next((n for n, p in self.pools.items() if whole in self._disks(p)), None)
        if whole in self.dead:
            return Disk(path)
        if pool and whole != path:
            return Disk(path, f"{node}p1", signatures=["zfs_member"], label=pool)
        if pool:
            return Disk(path, node, signatures=["gpt"], partitions=[f"{node}p1"], busy=pool in self.imported)
        return self.foreign.get(path) or Disk(path, node, zeroed=True)

    def _disks(self, pool):
        return [word for word in (*pool["layout"], *pool["spares"]) if word.startswith("/")]

    def _create(self, *words):
        assert "-f" not in words and not self.foreign.keys() & set(words)
        name, *layout = words[words.index("-m") + 2 :]
        end = layout.index("spare") if "spare" in layout else len(layout)
        comment = next(word for word in words if word.startswith("comment=")).partition("=")[2]
        assert len(comment) <= 32 and name not in self.pools
        self.pools[name] = {"layout": layout[:end], "spares": layout[end + 1 :], "comment": comment, "scan": ""}
        self.pools[name]["datasets"] = {name: {"creation": str(int(time.time()))}}
        self.imported.add(name)

    def _replace(self, pool, old, new):
        layout = self.pools[pool]["layout"]
        layout[int(old) if old.isdigit() else layout.index(old.removesuffix("-part1"))] = new

    def _import(self, *words):
        if words[-1] in self.pools:
            return self.imported.add(words[-1])
        away = {name: pool["comment"] for name, pool in self.pools.items() if name not in self.imported}
        return "".join(f"  pool: {name}\n    id: 7\n state: ONLINE\ncomment: {away[name]}\n" for name in away)

    def _status(self, name):
        pool, lines = self.pools[name], []
        for place, word in enumerate(pool["layout"]):
            if word in self.dead:
                lines.append(f"\t    {place}  UNAVAIL      0     0     0  was {word}-part1")
            else:
                shown = f"  {word}-part1" if word.startswith("/") else f"{word}-{place}"
                lines.append(f"\t  {shown}  ONLINE       0     0  {pool.get('checksum_errors', 0)}")
        lines += ["\tspares", *(f"\t  {disk}-part1    AVAIL   " for disk in pool["spares"])] if pool["spares"] else []
        state = "DEGRADED" if self.dead.intersection(pool["layout"]) else "ONLINE"
        scan = f"  scan: {pool['scan']}\n" if pool["scan"] else ""
        table = "\n".join([f"\tNAME  STATE     READ WRITE CKSUM\n\t{name}  {state}       0     0     0", *lines])
        errors = pool.get("errors", "No known data errors")
        return f"  pool: {name}\n state: {state}\n{scan}config:\n\n{table}\n\nerrors: {errors}\n"

    def _datasets(self, name):
        assert name.partition("/")[0] in self.imported
        return self.pools[name.partition("/")[0]]["datasets"]

    def _list(self, *words):
        _, *columns = _option(words, "-o").split(",")
        rows = ([name, *(own.get(key, "-") for key in columns)] for name, own in self._datasets(words[-1]).items())
        return "".join("\t".join(row) + "\n" for row in rows)

    # Lustre

    def _format(self, *words):
        given, name = dict(word[2:].partition("=")[::2] for word in words[:-1]), words[-1]
        assert "reformat" not in given and name not in self._datasets(name)
        self.pools[name.partition("/")[0]]["multihost"] = "on"
        self._datasets(name)[name] = own = {}
        self.after_each_change()
        if "mgs" in given:
            own["lustre:svname"] = "MGS"
        else:
            own["lustre:svname"] = f"{given['fsname']}:{'MDT' if 'mdt' in given else 'OST'}{int(given['index']):04x}"
            own["lustre:mgsnode"] = given["mgsnode"]

    def _mount(self, dataset, path):
        own = self._datasets(dataset)[dataset]
        own["lustre:svname"] = name = own["lustre:svname"].replace(":", "-")
        if name != "MGS":
            assert self.is_active or self.name != self.system["mgs"], "a target started before strangers were refused"
            self.registered.add(name)
        self.host.mount(path, dataset, "lustre")

    def running(self):
        sources = [each[3] for each in self.host.mounts.values() if ":" not in each[3]]
        return sorted(self._datasets(source)[source]["lustre:svname"] for source in sources)

    def _client_log(self):
        line = "- {{ index: 9, event: attach, device: {}-{}, type: osc, UUID: lab-clilov_UUID }}\n"
        return "".join(line.format(name, "osc" if "OST" in name else "mdc") for name in self.registered)

    def _get(self, *patterns):
        values = {"nodemap.active": str(int(self.is_active))}
        for name in self.running():
            values |= {f"osd-zfs.{name}.kbytestotal": "100000000", f"osd-zfs.{name}.kbytesavail": "50000000"}
            values[f"osd-zfs.{name}.quota_slave_dt.enabled"] = "p" if name in self.enforcing else "none"
            if name == "MGS":
                values["mgs.MGS.uuid"] = "MGS"
                values |= {f"mgs.MGS.exports.{nid}.uuid": "1f2e" for nid in self.connected}
                values["mgs.MGS.exports.192.0.2.99@tcp.uuid"] = ""
            else:
                values[f"{'mdt' if 'MDT' in name else 'obdfilter'}.{name}.recovery_status"] = "status: INACTIVE"
        for name, own in self.nodemaps.items():
            values |= {f"nodemap.{name}.{key}": text for key, text in self._shown(own).items()}
        found = {
            key: text for key, text in (values | self.values).items() if any(fnmatchcase(key, p) for p in patterns)
        }
        text = "".join(f"{key}={chr(10) if chr(10) in text else ''}{text}\n" for key, text in found.items())
        return Output(0 if found else 2, text, "")

    def _nodemap(self, parent=None):
        flags = dict.fromkeys(("admin", "trusted", "deny_mount", "deny_unknown", "readonly_mount"), "0")
        flags = dict(parent["flags"]) if parent else flags | {"rbac": "file_perms,byfid_ops,server_upcall"}
        return {"flags": flags, "ranges": [], "banlist": [], "fileset": {}}

    def _shown(self, own):
        shown = {f"{key}_nodemap" if key in ("admin", "trusted") else key: text for key, text in own["flags"].items()}
        shown["rbac"] = ",".join(reversed(shown["rbac"].split(",")))
        lists = {
            key: [f"id: 1, start_nid: {nid}, end_nid: {nid}" for nid in own[key]] for key in ("ranges", "banlist")
        } | {"fileset": [f"alternate:   {path}{', mode: ro' if ro else ''}" for path, ro in own["fileset"].items()]}
        return shown | {key: "[" + ",".join(f"\n {{ {each} }}" for each in rows) + "\n]" for key, rows in lists.items()}

    def _change_nodemap(self, verb, *words):
        assert "MGS" in self.running()
        verb = verb.removeprefix("nodemap_")
        if verb == "activate":
            self.is_active = True
        elif verb == "add":
            assert words[1] not in self.nodemaps and len(words[1]) <= 16
            self.nodemaps[words[1]] = self._nodemap(self.nodemaps["default"])
        elif verb == "del":
            del self.nodemaps[words[1]]
        else:
            self._edit(self.nodemaps[words[1]], verb, words)

    def _edit(self, own, verb, words):
        if verb == "modify":
            own["flags"][_option(words, "--property")] = _option(words, "--value")
        elif verb == "fileset_del":
            del own["fileset"][words[-1]]
        elif verb in ("fileset_add", "fileset_modify"):
            assert (words[-1] in own["fileset"]) == (verb == "fileset_modify") == ("--alt" not in words)
            own["fileset"][words[-1]] = "--ro" in words
        elif verb in ("add_range", "banlist_add"):
            assert not any(words[-1] in each["ranges"] + each["banlist"] for each in self.nodemaps.values())
            own["ranges" if verb == "add_range" else "banlist"].append(words[-1])
        else:
            own[{"del_range": "ranges", "banlist_del": "banlist"}[verb]].remove(words[-1])

    def nodemap_of(self, nid):
        return next((each for each in self.nodemaps.values() if nid in each["ranges"]), self.nodemaps["default"])

    def mount_by(self, nid, folder):
        """`rw`, `ro`, or None if it is refused."""
        own = self.nodemap_of(nid)
        if not self.is_active:
            return "rw"
        if own["flags"]["deny_mount"] == "1" or (own["fileset"] and folder not in own["fileset"]):
            return None
        return "ro" if own["fileset"].get(folder) or own["flags"]["readonly_mount"] == "1" else "rw"

    def project_of(self, path):
        return next(
            (self.projects[str(each)] for each in (Path(path), *Path(path).parents) if str(each) in self.projects), 0
        )

    def _count(self, project, *words):
        assert os.path.isdir(words[-1])
        self.projects = {path: each for path, each in self.projects.items() if not path.startswith(f"{words[-1]}/")}
        self.projects[words[-1]] = int(project)

    def _quota(self, project, mount):
        used, limit = self.used.get(int(project), 0), self.limits.get(int(project), 0)
        return f"{mount} {used:>7}       0 {limit:>7}       -       1       0       0       - \n"

    def _layout(self, path):
        words, text = self.layouts.get(path, ("-c", "1", "-S", "4194304")), ""
        for option, value in zip(words[::2], words[1::2], strict=True):
            label = {"-E": "\n    lcme_extent.e_end:", "-c": "\n      stripe_count:", "-S": "       stripe_size:"}
            text += f"{label[option]}   {value.upper()}"
        return text + "       pattern:       raid0       stripe_offset: -1\n"
