"""A stand-in for cephadm and the cluster that it runs, on fake hosts. `Lab.apply` takes the steps of the role."""

import errno
import json
import pwd
import socket
import uuid
from copy import deepcopy
from functools import partial
from pathlib import Path
from shutil import rmtree

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault, raise_all
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.systems.ceph import (
    bootstrap,
    orchestration,
    osd_disks,
    osds,
    preparation,
    survey,
)
from ansible_collections.mountwright.storage.plugins.plugin_utils.systems.ceph.precheck import Judgement
from fake_ceph import make_monitor
from fake_disks import Filesystem, Shelf
from fake_host import failing

IMAGE = "localhost/ceph:20"
THREE_COPIES = {"size": 3, "min_size": 2, "erasure": None}


class Killed(Exception):
    pass


def planned(hosts=3, **more):
    names = [f"ceph-{number}" for number in range(1, hosts + 1)]
    monitors = more.get("monitors", names[: 3 if hosts >= 3 else 1])
    servers = {
        name: {
            "address": f"192.0.2.{number}",
            "services": ["mon", "mgr", "mds"] if name in monitors else [],
            "disks": [f"/dev/disk/by-id/{name}"],
        }
        for number, name in enumerate(names, 1)
    }
    return {
        "subnet": "192.0.2.0/24",
        "cluster_subnet": None,
        "image": {"name": IMAGE, "file": None},
        "s3": None,
        "servers": servers,
        "monitors": monitors,
        "has_named_monitors": "monitors" in more,
        "staged": False,
        "failure_domain": "host",
        "replicated": THREE_COPIES,
        "data": THREE_COPIES,
        "config": {},
        "encrypts_disks": False,
        **more,
    }


def lvm_text(volume=None, **tags):
    listed = ", ".join(f'"ceph.{key}={value}"' for key, value in tags.items())
    volumes = f"logical_volumes {{\n\n{volume} {{\ntags = [{listed}]\nsegment1 {{\n}}\n}}\n}}\n" if volume else ""
    return f'ceph-1f {{\nid = "x"\n\nphysical_volumes {{\n\npv0 {{\ndev_size = 1\n}}\n}}\n\n{volumes}\n}}\n'


def physical_volume(text):
    return Filesystem("LVM2_member", "x", "", text)


def _options(words):
    return dict(word[2:].split("=", 1) for word in words if word.startswith("--") and "=" in word)


class Lab:
    def __init__(self, machines, cluster):
        self.machines, self.cluster, self.hostnames, self.mounted = machines, cluster, {}, {}
        self.kill_at, self.warnings, self.is_silent, self.cannot_deploy = None, [], False, set()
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

    def judge(self, limit=None, erase=()):
        surveys = {}
        for name in limit or self.cluster["servers"]:
            self.on(name)
            survey.survey(run := Run(), self.cluster, name, list(erase), asks=True)
            surveys[name] = json.loads(json.dumps(run.result["survey"]))
        return Judgement(self.cluster, surveys, self.mounted)

    def apply(self, limit=None, erase=(), check_mode=False):
        """Returns the changes."""
        run, cluster = Run(check_mode=check_mode), self.cluster

        def begin():
            judgement = self.judge(limit, erase)
            raise_all(judgement.objections())
            for name in judgement.surveys:
                self.on(name)
                preparation.converge(run, cluster, name, judgement.decision()["overview"], ["podman"], [], None)
            return judgement

        judgement = begin()
        if founder := judgement.decision()["founder"]:
            self.on(founder)
            bootstrap.converge(run, cluster, founder)
            judgement = judgement if check_mode else begin()
        if silence := judgement.silence():
            raise Fault(silence)
        decision, surveys, keys = judgement.decision(), deepcopy(judgement.surveys), Run()
        lead = partial(self._lead, decision["leader"])
        if decision["unfinished"]:
            lead(orchestration.converge, run, cluster, surveys, True)
            lead(osds.hand_out_keys, keys)
        for name in decision["unfinished"]:
            self.on(name)
            osds.converge(run, cluster, name, decision["overview"], erase, json.dumps(keys.result.get("answers", {})))
            surveys[name]["disks"] = run.result["survey"]
        if not (check_mode and decision["unfinished"]):
            lead(orchestration.converge, run, cluster, surveys, False)
        self.warnings = [*judgement.warnings(), *run.warnings]
        return run.changes

    def _lead(self, leader, function, *arguments):
        if leader:
            self.on(leader)
            function(*arguments)

    def state(self):
        hosts = {
            name: (self.on(name).state(), deepcopy(self.on(name).shelf.devices)) for name in self.cluster["servers"]
        }
        return hosts, deepcopy([self.fsid, self.keys, self.config, self.hosts, self.specs, self.osds, self.pools])

    def refusal(self, **arguments):
        """Returns the message, having seen that nothing changed."""
        before = self.state()
        try:
            self.apply(**arguments)
        except Fault as fault:
            assert self.state() == before
            return str(fault)
        raise AssertionError("It was not refused.")


def foreign_osd():
    name = str(uuid.uuid4())
    return physical_volume(lvm_text(f"osd-block-{name}", osd_id=7, osd_fsid=name, cluster_fsid=uuid.uuid4()))
