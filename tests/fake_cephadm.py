"""A stand-in for cephadm and the cluster that it runs, on fake hosts."""

import errno
import json
import pwd
import socket
import uuid
from pathlib import Path
from shutil import rmtree

from ansible_collections.mountwright.storage.plugins.module_utils.systems.ceph import (
    osd_disks,
)
from fake_ceph import make_monitor
from fake_disks import Filesystem, Shelf
from fake_host import failing

IMAGE = "localhost/ceph:20"


class Killed(Exception):
    pass


def lvm_text(volume=None, **tags):
    listed = ", ".join(f'"ceph.{key}={value}"' for key, value in tags.items())
    volumes = f"logical_volumes {{\n\n{volume} {{\ntags = [{listed}]\nsegment1 {{\n}}\n}}\n}}\n" if volume else ""
    return f'ceph-1f {{\nid = "x"\n\nphysical_volumes {{\n\npv0 {{\ndev_size = 1\n}}\n}}\n\n{volumes}\n}}\n'


def physical_volume(text):
    return Filesystem("LVM2_member", "x", "", text)


def _options(words):
    return dict(word[2:].split("=", 1) for word in words if word.startswith("--") and "=" in word)


class Cephadm:
    def __init__(self, machines):
        self.machines, self.hostnames = machines, {}
        self.kill_at, self.is_silent, self.cannot_deploy = None, False, set()
        self.slow_answers, self.busy_once_added = 0, set()
        self._forget()
        machines.monkeypatch.setattr(socket, "gethostname", lambda: self._hostname(machines.current.name))
        machines.monkeypatch.setattr(pwd, "getpwnam", lambda name: machines.current.users[name])
        machines.replace(osd_disks._read_metadata, self._metadata)

    def _forget(self):
        self.fsid, self.keys, self.config, self.hosts, self.specs, self.believed = None, {}, {}, {}, {}, {}
        self.osds, self.pools, self.rules, self.profiles, self.monitors = [], {}, {}, {}, {}
        self.keyrings, self.pg_state = [], "active+clean"

    def _hostname(self, host):
        return self.hostnames.get(host, f"node{host[-1]}")

    def _host_at(self, hostname):
        return next(host for host in self.machines.hosts if self._hostname(host) == hostname)

    def _step(self, name):
        if self.kill_at == name:
            self.kill_at = None
            raise Killed

    def on(self, name):
        is_new = name not in self.machines.hosts
        host = self.machines.on(name)
        if is_new:
            host.users, host.images = {}, set()
            Shelf(host).plug(f"/dev/disk/by-id/{name}")
            host.answer("lsblk", self._lsblk)
            host.answer("dpkg-query", lambda *words: "".join(f"{word} installed\n" for word in words))
            host.answer("useradd", lambda *words: host.users.update({words[-1]: 1}))
            host.answer("podman image exists", lambda image: None if image in host.images else failing(""))
            host.answer("podman pull --quiet", host.images.add)
            host.answer("podman run", lambda *words: host.write(f"{_options(words)['volume'][:-5]}/cephadm"))
            host.answer("sync", "")
            host.answer("flock", self._cephadm)
            host.answer("vgchange", lambda *_: self._activate(f"/dev/disk/by-id/{name}"))
            host.answer("dmsetup remove --retry", lambda node: rmtree(f"/sys/class/block/{node}/holders"))
            host.answer("ceph", self._ceph)
        return host

    def reinstall(self, name):
        content = self.on(name).shelf.at(f"/dev/disk/by-id/{name}").content
        del self.machines.hosts[name]
        self.on(name).shelf.at(f"/dev/disk/by-id/{name}").content = content
        for osd in self.osds:
            osd["up"] &= osd["host"] != self._hostname(name)

    def _metadata(self, path):
        device = self.machines.current.shelf.at(path)
        if device.broken:
            raise OSError("Input/output error")
        return device.content.folder if device.content and device.content.kind == "LVM2_member" else ""

    def _lsblk(self, *_):
        devices = self.machines.current.shelf.devices.items()
        rows = [{"path": f"/dev/{node}", "fstype": each.content and each.content.kind} for node, each in devices]
        return json.dumps({"blockdevices": rows})

    def _activate(self, path):
        host, node = self.machines.current, Path(path).resolve().name
        host.write(f"/sys/class/block/{node}/holders/dm-{node}")
        host.write(f"/sys/class/block/dm-{node}/dm/name", node)

    def _cephadm(self, *words):
        host, given = self.machines.current, _options(words)
        if "rm-cluster" in words:
            rmtree(f"/var/lib/ceph/{given['fsid']}", ignore_errors=True)
            self._forget()
        elif "bootstrap" in words:
            assert not self.fsid and not Path("/etc/ceph/ceph.conf").exists()
            self._step("before bootstrap")
            self.fsid, self.first_config = given["fsid"], Path(given["config"]).read_text()
            self.config["global container_image"] = words[words.index("--image") + 1]
            self.monitors[self._hostname(host.name)] = given["mon-ip"]
            self._deploy(host, f"mon.{self._hostname(host.name)}")
            make_monitor(host)
            rmtree(next(path for path in Path("/var/lib/ceph").iterdir() if path.name != self.fsid))
            host.write("/etc/ceph/ceph.conf", f"fsid = {self.fsid}\n")
            self._step("in bootstrap")
        elif "prepare" in words:
            self._prepare(host.shelf.at(given["data"]), given["data"], given["osd-fsid"])

    def _prepare(self, device, path, name):
        assert not device.content and device.zeroed
        number = min(set(range(99)) - {osd["osd"] for osd in self.osds})
        self.osds.append({"osd": number, "uuid": name, "up": 0, "in": 1, "state": ["exists", "new"], "host": ""})
        self._step("osd new")
        device.content = physical_volume("")
        self._step("pvcreate")
        device.content = physical_volume(lvm_text())
        self._step("vgcreate")
        device.content = physical_volume(lvm_text(f"osd-block-{name}", osd_id="null"))
        self._activate(path)
        self._step("lvcreate")
        device.content.folder = lvm_text(f"osd-block-{name}", osd_id=number, osd_fsid=name, cluster_fsid=self.fsid)
        self._step("mkfs")

    def _deploy(self, host, name):
        for file, text in {"unit.image": IMAGE, "unit.configured": ""}.items():
            host.write(f"/var/lib/ceph/{self.fsid}/{name}/{file}", text)
        addresses = "".join(f"v2:{address}:3300/0," for address in self.monitors.values())
        host.write(f"/var/lib/ceph/{self.fsid}/{name}/config", addresses)
        self.believed.setdefault(self._hostname(host.name), set()).add(name)

    def _serve(self):
        """What a manager does in the background."""
        here = self.machines.current.name
        monitors = dict(each.split(":") for each in self.specs.get("mon", {}).get("placement", {}).get("hosts", ()))
        offline = {name for name, known in self.hosts.items() if known["status"]} - self.monitors.keys()
        left_out = self.cannot_deploy | offline
        self.monitors = {name: at for name, at in monitors.items() if name not in left_out} or self.monitors
        for name, known in self.hosts.items():
            if known["status"]:
                continue
            wanted = [f"mon.{name}"] if name in self.monitors else []
            wanted += [f"mgr.{name}.x"] if "mgr" in known["labels"] and "mgr" in self.specs else []
            wanted += [f"mds.lab.{name}.x"] if "mds" in known["labels"] and "mds.lab" in self.specs else []
            for daemon in {*wanted, f"crash.{name}"} - self.believed.get(name, set()):
                self._deploy(self.machines.on(self._host_at(name)), daemon)
        self.machines.on(here)

    def _running(self, kind):
        return sorted(name[4:] for names in self.believed.values() for name in names if name.startswith(kind))

    def _ceph(self, *words):
        if self.is_silent:
            return failing("timed out")
        answer = self._answer(words, self.machines.current.stdin)
        if words[0] == "orch":
            self._serve()
        return json.dumps(answer) if isinstance(answer, dict | list) else answer

    def _answer(self, words, stdin):
        match words:
            case "config-key", "get", key:
                return self.keys.get(key) or failing("no such key", errno.ENOENT)
            case "config-key", "set", key:
                self.keys[key] = stdin
            case "config", *rest:
                return self._config(*rest)
            case "cephadm", "get-pub-key":
                return "ssh-ed25519 AAAA ceph\n"
            case "cephadm", "osd", "activate", *hostnames:
                self._step("activate")
                if self.slow_answers:
                    self.slow_answers -= 1
                    self.hosts[hostnames[-1]]["status"] = "Offline"
                    self._start_osds(hostnames[:-1])
                    return failing("Cannot execute the command 'sudo which python3'")
                self._start_osds(hostnames)
            case "cephadm", "check-host", name:
                self.hosts[name]["status"] = ""
            case "cephadm", "generate-key" | "set-user", *_:
                self._step(words[1])
            case "auth", "get-key", _:
                return {"key": "a-secret"}
            case "orch", *rest:
                return self._orch(rest, stdin)
            case "osd", *rest:
                return self._osd(rest)
            case _:
                return self._map(words[0])
        return None

    def _map(self, name):
        placing = {"CEPHADM_DAEMON_PLACE_FAIL": {"detail": [{"message": "Failed while placing: port in use"}]}}
        monitors = [{"name": name, "public_addr": f"{at}:6789/0"} for name, at in self.monitors.items()]
        return {
            "mgr": {"available": True, "active_name": "", "standbys": [{"name": n} for n in self._running("mgr")]},
            "fs": {"filesystems": [], "standbys": [{"name": n} for n in self._running("mds")]},
            "mon": {"fsid": self.fsid, "mons": monitors},
            "quorum_status": {"quorum_names": list(self.monitors)},
            "health": {"checks": placing},
            "status": {"pgmap": {"pgs_by_state": [{"state_name": self.pg_state}]}},
        }[name]

    def _config(self, verb, *words):
        if verb == "set":
            self.config[" ".join(words[:2])] = _options(words)["value"].replace("G", "000000000")
        elif verb == "rm":
            del self.config[" ".join(words)]
        elif verb == "dump":
            parts = [(*key.split(" "), value) for key, value in self.config.items()]
            return [
                {"section": who.partition("/")[0], "mask": who.partition("/")[2], "name": name, "value": value}
                for who, name, value in parts
            ]
        return f"fsid = {self.fsid}\n"

    def _orch(self, words, stdin):
        match words:
            case "host", "ls":
                return list(self.hosts.values())
            case "host", "add", name, address, *labels:
                here = self.machines.current.name
                self.machines.on(self._host_at(name))
                is_open = Path("/var/lib/mountwright-cephadm/.ssh/authorized_keys").exists()
                self.machines.on(here)
                if not is_open or f"ssh {name}" in self.cannot_deploy:
                    return failing("Permission denied")
                self.hosts[name] = {"hostname": name, "addr": address, "labels": labels, "status": ""}
                if name in self.busy_once_added:
                    self.hosts[name]["status"] = "Offline"
                self._step("host add")
            case "host", "label", verb, name, label:
                (self.hosts[name]["labels"].append if verb == "add" else self.hosts[name]["labels"].remove)(label)
            case "ls", *_:
                spec = self.specs.get(_options(words)["service_name"])
                return [spec] if spec else "No services reported"
            case ["apply"]:
                spec = json.loads(stdin)
                self.specs[".".join(filter(None, [spec["service_type"], spec.get("service_id")]))] = spec
            case "client-keyring", verb, *rest:
                self.keyrings += [{"entity": rest[0]}] if verb == "set" else []
                return self.keyrings
            case "ps", name, "--refresh":
                here = self.machines.current.name
                self.machines.on(self._host_at(name))
                self.believed[name] = {path.name for path in Path("/var/lib/ceph").glob("*/*")}
                self.machines.on(here)
            case "ps", name:
                daemons = [each.split(".", 1) for each in self.believed.get(name, ())]
                return [{"daemon_type": kind, "daemon_id": identity} for kind, identity in daemons]
            case _:
                raise AssertionError(words)
        return None

    def _start_osds(self, hostnames):
        here = self.machines.current.name
        for hostname in hostnames:
            host = self.machines.on(self._host_at(hostname))
            for node in host.shelf.devices:
                found = osd_disks.osd_on(f"/dev/{node}") if not host.shelf.devices[node].broken else None
                for osd in self.osds:
                    is_here = found and found["uuid"] == osd["uuid"] and osd_disks.is_active(f"/dev/{node}")
                    if is_here and f"osd.{osd['osd']}" not in self.believed[hostname]:
                        self._deploy(host, f"osd.{osd['osd']}")
                        osd.update(up=1, state=["exists", "up"], host=hostname)
        self.machines.on(here)

    def _osd(self, words):
        match words:
            case ["dump"]:
                return {"osds": self.osds}
            case ["tree"]:
                return {"nodes": [{"type": "host", "name": o["host"], "children": [o["osd"]]} for o in self.osds]}
            case "purge-new", name, _:
                (osd,) = [each for each in self.osds if f"osd.{each['osd']}" == name and "new" in each["state"]]
                self.osds.remove(osd)
            case "crush", "rule", "dump":
                return [
                    {"rule_id": number, "rule_name": name, "steps": [{"op": "take"}, {"type": domain}]}
                    for number, (name, domain) in enumerate(self.rules.items())
                ]
            case "crush", "rule", kind, name, *rest:
                self.rules[name] = (
                    rest[1] if kind == "create-replicated" else self.profiles[name]["crush-failure-domain"]
                )
            case "erasure-code-profile", _, name, *values:
                return self.profiles.setdefault(name, dict(each.split("=") for each in values))
            case "pool", "ls", "detail":
                return list(self.pools.values())
            case "pool", "create", name, *rest if name.startswith(".") and "--yes-i-really-mean-it" not in rest:
                pass  # as Ceph does, with success
            case "pool", "create", name, *rest:
                given = _options(rest)
                profile = self.profiles.get(given.get("erasure_code_profile"))
                self.pools[name] = {
                    "pool_name": name,
                    "type": 3 if profile else 1,
                    "application_metadata": {},
                    "min_size": 1,
                    "size": int(profile["k"]) + int(profile["m"]) if profile else 1,
                    "crush_rule": list(self.rules).index(given["rule"]),
                    "erasure_code_profile": given.get("erasure_code_profile", ""),
                }
                self._step("pool create")
            case "pool", "set", name, key, value, *_:
                number = list(self.rules).index(value) if key == "crush_rule" else value
                self.pools[name][key] = value if value == "true" else int(number)
            case "pool", "application", "enable", name, application:
                self.pools[name]["application_metadata"][application] = {}
            case _:
                raise AssertionError(words)
        return None


def foreign_osd():
    name = str(uuid.uuid4())
    return physical_volume(lvm_text(f"osd-block-{name}", osd_id=7, osd_fsid=name, cluster_fsid=uuid.uuid4()))
