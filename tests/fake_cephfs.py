"""A stand-in for CephFS on fake hosts: the commands that we use, in the shapes that Ceph 18 gave, and kernel mounts.

Its tree lies on the one monitor's host. `apply` runs the real code of site.yml's steps for CephFS, in their order.
"""

import base64
import errno
import json
import os
import re
from functools import partial
from pathlib import Path

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.changes import shares_in_use, shares_survey
from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.files import read
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.host import packages
from ansible_collections.mountwright.storage.plugins.module_utils.host.unit_names import unit_name
from ansible_collections.mountwright.storage.plugins.module_utils.net import rdma
from ansible_collections.mountwright.storage.plugins.module_utils.shares import share_probe
from ansible_collections.mountwright.storage.plugins.module_utils.systems.ceph import client, keeper, pools, rights
from ansible_collections.mountwright.storage.plugins.module_utils.systems.ceph.places import ROOT
from ansible_collections.mountwright.storage.plugins.plugin_utils.changes.rounds import Round, conclude, steps_of
from ansible_collections.mountwright.storage.plugins.plugin_utils.changes.scene import Scene
from fake_ceph import FSID, make_monitor
from fake_host import Hangs, failing

MONITOR = "ceph-1"


class FakeCephfs:
    def __init__(self, machines):
        self.machines, self.plan, self.is_down = machines, None, False
        self.file_system, self.subvolumes, self.entities, self.evicted = None, {}, {}, []
        self.ciphers, self.makes_aes = [], False
        """The types of key that the cluster allows. Ceph 18 has no such list."""
        self.sessions = {}
        """By host and mount point: the key's name, and the path in CephFS."""
        self.addresses, self.blocklist, self._keys_made = {}, set(), 0
        machines.replace(pools.keep, lambda *_: None)
        machines.replace(packages.converge, lambda *_, **__: None)
        machines.replace(rdma.answers_on_tcp, lambda *_: pytest.fail("A CephFS mount was probed as if it were NFS."))
        machines.replace(share_probe.reach, self._reach)

    def on(self, name):
        is_new = name not in self.machines.hosts
        host = self.machines.on(name)
        if is_new:
            host.answer("systemd-run", "")
            host.answer("dpkg-query", "19.2.3-0ubuntu0.24.04.1")
            host.answer("umount --no-canonicalize --internal-only", self._unmount)
            host.on_start.append(self._start)
            if name == MONITOR:
                make_monitor(host)
                host.answer("ceph", self._ceph)
                host.answer("/usr/bin/ceph --format=json tell mds.lab:0", self._tell)
        return host

    def folder(self, share):
        self.on(MONITOR)
        return Path(ROOT + self.subvolumes[share])

    def caps(self, host):
        return self.entities[f"client.mountwright-host-{host}"]["caps"]

    def apply(self, plan, limit=None, tags=("all",), leave_behind=(), check_mode=False):
        """Returns the changes."""
        self.plan, run = plan, Run(check_mode=check_mode)
        self.addresses |= {name: own["ceph"]["address"] for name, own in plan["hosts"].items() if own["ceph"]}
        names = [name for name in plan["hosts"] if name != "store" and (limit is None or name in limit)]
        surveys = self._judge(run, names, tags, leave_behind)
        if MONITOR in names:
            self.on(MONITOR)
            is_judged = "cephfs_users" in surveys[MONITOR]
            keeper.converge(run, plan["ceph"], MONITOR, [], True, plan["people"], list(leave_behind), is_judged)
        for name in (name for name in names if name != MONITOR):
            self.mount(run, name)
        self.warnings = run.warnings
        return run.changes

    def mount(self, run, name):
        """The role ceph_client."""
        shares = [each for each in self.plan["hosts"][name]["mounts"] if each["type"] == "cephfs"]
        converge = partial(client.converge, run, self.plan["ceph"], name, shares, [], False)
        self.on(name)
        converge()
        if (request := run.result.pop("survey", None)) and not run.check_mode:
            self.on(MONITOR)
            try:
                rights.serve(run, self.plan["ceph"], {name: request}, [])
                answer = {"grant": run.result["survey"][name]}
            except Fault as fault:
                answer = {"problem": str(fault)}
            run.result.clear()
            self.on(name)
            if shares:
                converge(**answer)

    def _judge(self, run, names, tags, leave_behind):
        def survey(name):
            self.on(name)
            planned = [each["path"] for each in self.plan["ceph"]["folders"]]
            shares_survey.survey(own := Run(), self.plan["hosts"][name], [], planned)
            return own.result["survey"]

        def answer(name, questions):
            self.on(name)
            shares_in_use.take_part(own := Run(), questions, [], [], False)
            return own.result["answers"]

        scene = Scene(self.plan, {name: survey(name) for name in names}, steps_of(tags, ()), leave_behind)
        questions = conclude(scene, Round("survey")).questions
        answers = {name: answer(name, asked) for name, asked in questions.items()}
        verdict = conclude(scene, Round("answers", answers)).verdict
        if verdict.objections:
            raise Fault("\n".join(verdict.objections))
        for name, paths in verdict.releases.items():
            self.on(name)
            shares_in_use.take_part(run, {}, paths, [], False)
        return scene.surveys

    def _start(self, unit):
        if not unit.endswith(".mount"):
            return None
        host, settings = self.machines.current, dict(re.findall(r"^(\w+)=(.*)$", self._unit(unit), re.MULTILINE))
        name, path = settings["What"].partition("@")[0], settings["What"].partition("=")[2]
        entity = self.entities.get(f"client.{name}")
        key = read(re.search("secretfile=([^,]+)", settings["Options"])[1]).strip()
        if settings["Where"] in host.mounts:
            return None
        if self.is_down or not entity or entity["key"] != key:
            return failing("mount error: no mds server is up, or you are not authorized")
        if "path=" in entity["caps"]["mds"] and f"path={path}" not in entity["caps"]["mds"]:
            return failing("mount error 13 = Permission denied")
        host.mount(settings["Where"], settings["What"], "ceph", settings["Options"][:2])
        self.sessions[host.name, settings["Where"]] = name, path
        return None

    def _unit(self, name):
        return read(f"/etc/systemd/system/{name}")

    def _unmount(self, path):
        self.machines.current.unmount(path)
        self.sessions.pop((self.machines.current.name, path), None)

    def _reach(self, path):
        if self.is_down:
            raise Hangs
        if self._start(unit_name(path, "mount")) or (self.machines.current.name, path) not in self.sessions:
            raise OSError(errno.EACCES, "Permission denied")

    def _tell(self, *words):
        if words == ("session", "ls"):
            return json.dumps(
                [
                    {
                        "inst": f"client.4232 v1:{self.addresses[host]}:0/2362614546",
                        "client_metadata": {"entity_id": name, "root": path},
                    }
                    for (host, _), (name, path) in self.sessions.items()
                ]
            )
        assert words[:2] == ("client", "evict")
        self.evicted.append(name := words[2].removeprefix("auth_name="))
        self.sessions = {where: each for where, each in self.sessions.items() if each[0] != name}
        return ""

    def _ceph(self, *words):
        if self.is_down:
            raise Hangs
        answer = getattr(self, f"_{words[0]}")(*words[1:])
        return answer if hasattr(answer, "code") else json.dumps(answer)

    def _osd(self, verb, *words):
        if verb == "blocklist":
            (self.blocklist.add if words[0] == "add" else self.blocklist.remove)(words[1])
        return {"blocklist": dict.fromkeys(self.blocklist, "2027-01-01T00:00:00")}

    def _fsid(self):
        return {"fsid": FSID}

    def _mon(self, verb, *words):
        if verb == "set":
            self.ciphers = words[1].split(",")
        allowed = [{"name": each} for each in self.ciphers]
        return {"auth_allowed_ciphers": allowed, "auth_preferred_cipher": {"name": "aes256k"}} if allowed else {}

    def _config(self, *words):
        assert words[:3] == ("set", "mon", "mon_auth_allow_insecure_key")
        self.makes_aes = words[3] == "true"

    def _auth(self, verb, name=None, *words):
        kind = words[-1].removeprefix("--key_type=") if len(words) % 2 else None
        caps = dict(zip(words[::2], words[1::2], strict=False))
        if verb == "get-or-create":
            assert bool(kind) == bool(self.ciphers)
            if kind and (kind not in self.ciphers or (kind == "aes" and not self.makes_aes)):
                return failing("creating key with insecure key type not allowed", errno.EINVAL)
            self._keys_made += 1
            key = bytes([2 if kind == "aes256k" else 1, 0, self._keys_made, *range(25)])
            self.entities.setdefault(name, {"entity": name, "key": base64.b64encode(key).decode(), "caps": caps})
        elif verb == "caps":
            self.entities[name]["caps"] = caps
        elif verb == "rm":
            del self.entities[name]
        return {"auth_dump": list(self.entities.values())} if verb == "ls" else self.entities.get(name)

    def _fs(self, verb, *words):
        if verb == "new":
            active = {"gid_1": {"rank": 0, "state": "up:active"}}
            self.file_system = {"name": "lab", "data_pools": [words[2]], "max_file_size": 2**40, "info": active}
        elif verb == "add_data_pool":
            self.file_system["data_pools"].append(words[1])
        elif verb == "set":
            self.file_system[words[1]] = int(words[2])
        elif verb == "subvolumegroup":
            return [{"name": "shares"}] if self.subvolumes else []
        elif verb == "subvolume":
            return self._subvolume(words[0], words[2])
        return {"mdsmap": self.file_system} if verb == "get" else [each for each in [self.file_system] if each]

    def _subvolume(self, verb, share):
        if verb == "ls":
            return [{"name": each} for each in self.subvolumes]
        if verb == "create":
            assert share not in self.subvolumes, "A repeat resets the mode."
            path = self.subvolumes[share] = f"/volumes/shares/{share}/63f0e700"
            os.makedirs(ROOT + path, 0o755)
            Path(ROOT + path).with_name(".meta").write_text(f"[GLOBAL]\nversion = 2\npath = {path}\n")
        if share not in self.subvolumes:
            return failing(f"subvolume '{share}' does not exist", errno.ENOENT)
        return {"path": self.subvolumes[share], "pool_namespace": f"fsvolumens_{share}"}
