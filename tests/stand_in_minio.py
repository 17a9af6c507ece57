"""A stand-in for MinIO on fake hosts. Its answers and its drives' format.json follow the release of 2025-01-20."""

import hashlib
import json
import os
from pathlib import Path

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.files import read
from ansible_collections.mountwright.storage.plugins.module_utils.s3 import client
from ansible_collections.mountwright.storage.plugins.module_utils.systems.minio import (
    api,
    health,
    service,
    staging,
    survey,
)
from ansible_collections.mountwright.storage.plugins.plugin_utils.systems.minio import growth
from labs import lake, plan
from stand_in_debian import Debian, certificate, rendered

FOLDER, SERVICE, AUTHORITY = "/etc/mountwright/minio", "minio.service", "the lab's CA"
_BUNDLE, _TRUSTED = "/etc/ssl/certs/ca-certificates.crt", "/usr/local/share/ca-certificates"


class StandInMinio(Debian):
    def __init__(self, machines, changes=None):
        super().__init__(machines)
        self.pools, self.drives, self.draining = [], {}, {}
        """The pools that it runs with. By host, what differs from a sound drive. By pool, its decommissionInfo."""
        self.has_quorum, self.clock_lead, self.admin_reply = True, 0, None
        self.authority, self.certificate_days, self.password = f"{AUTHORITY}\n", 800, "a-root-password"
        self.program = self.uploaded = "the server's program"
        machines.monkeypatch.setattr(api.Node, "get", lambda node, path, *_, **__: self._answer(node, path))
        self.edit(changes or {})

    def edit(self, changes, shapes=((2, 2),)):
        """Plans the lab with these changes, and mounts its drives."""
        self.plan = json.loads(json.dumps(plan(lake(*shapes) | changes)))
        self.cluster = self.plan["minio"]
        for name, server in self.cluster["servers"].items():
            for path in server["drives"]:
                if path not in self.on(name).mounts:
                    self.mount_disk(path)

    def _files(self, host):
        names = {"config": "config.yaml.j2", "environment": "environment.j2", "unit": "minio.service.j2"}
        values = {"minio_server_cluster": self.cluster, "inventory_hostname": host}
        return {key: rendered("minio_server", name, **values) for key, name in names.items()}

    def _secrets(self, key=""):
        return json.dumps({"root-user": "lab-root", "root-password": self.password, "key": key})

    def servers(self, play):
        """The role minio_server, without its gate."""
        cluster, active = self.cluster, self.cluster["servers"]
        hosts = [name for name in self.machines.hosts if name.startswith("lake-")]
        self.surveys, staged = {}, {}
        for host in hosts:
            files = self._files(host) if host in active else {}
            self.surveys[host] = play.task(host, survey.survey, cluster, host, files, self._secrets())["survey"]
        for host in active:
            has_pair = cluster["tls"] and self.certificate_days and self.authority
            names = [active[host]["known_as"], cluster["name"]]
            issued, key = certificate(AUTHORITY, names, self.certificate_days) if has_pair else ("", "")
            tls = {"authority": self.authority if cluster["tls"] else "", "certificate": issued}
            upload = {} if self.surveys[host]["has_program"] or play.check_mode else self._upload(host)
            given = self._files(host), self._secrets(key), tls, upload, growth.newest_record(self.surveys)
            packages = ["ca-certificates"], ["systemd-timesyncd"]
            try:
                staged[host] = play.task(host, staging.stage, cluster, host, *given, 800, *packages)
            finally:
                Path("/tmp/minio").unlink(missing_ok=True)
        self.before_switch()
        for host in hosts:
            own = staged.get(host, {})
            play.task(host, service.converge, cluster, host, own.get("staged", []), own.get("new_drive", False))
        for host in () if cluster["staged"] or play.check_mode else active:
            play.task(host, health.await_health, cluster, host, 300, False)

    def before_switch(self):
        """For a test to cut the run here."""

    def client(self, play):
        """The role minio_client."""
        store = self.plan["hosts"]["spark-01"]["minio_client"] or {}
        profile = rendered("minio_client", "profile.sh.j2", minio_client_store=store) if store else ""
        play.task("spark-01", client.converge, store, self.authority, profile, ["ca-certificates"])

    def _upload(self, name):
        host = self.on(name)
        host.write("/tmp/minio", self.uploaded)
        host.answer(f"/opt/mountwright/minio/{self.cluster['builds']['amd64']['sha256']}/arriving --version", "")
        return {"path": "/tmp/minio", "sha256": hashlib.sha256(self.program.encode()).hexdigest()}

    def boot(self, host):
        super().boot(host)
        host.answer("timedatectl", "yes\n")
        host.answer(
            "update-ca-certificates",
            lambda _: host.write(_BUNDLE, "".join(["others\n", *map(read, Path(_TRUSTED).glob("*"))])),
        )
        host.on_start.append(self._start)

    def _drives_of(self, pool):
        return [(host, mount) for host in pool["hosts"] for mount in self.cluster["servers"][host]["drives"]]

    def _start(self, _unit):
        host = self.machines.current
        self.pools = [pool | {"members": self._drives_of(pool)} for pool in self.cluster["pools"]]
        for pool in self.pools:
            uuids = [f"{name}{mount}" for name, mount in pool["members"]]
            for mount in (mount for name, mount in pool["members"] if name == host.name):
                stored = {"id": "store", "xl": {"this": f"{host.name}{mount}", "sets": [uuids]}}
                if not os.path.exists(path := f"{mount}/minio/.minio.sys/format.json"):
                    host.write(path, json.dumps(stored))

    def _answer(self, node, path):
        names = [name for name, each in self.cluster["servers"].items() if each["address"] == node.address]
        if not names or SERVICE not in self.machines.hosts[names[0]].active:
            raise Fault("Connection refused")
        if path == "/minio/health/cluster":
            return api.Reply(200 if self.has_quorum else 503, b"", self.clock_lead)
        if self.admin_reply:
            return api.Reply(*self.admin_reply, 0)
        states = [{"decommissionInfo": self.draining.get(index)} for index in range(len(self.pools))]
        answer = {"info": self._info(), "pools/list": states}[path.removeprefix("/minio/admin/v3/")]
        return api.Reply(200, json.dumps(answer).encode(), 0)

    def _info(self):
        drives = []
        for index, pool in enumerate(self.pools):
            for host, mount in pool["members"]:
                own = {"endpoint": f"https://{host}:9000{mount}/minio", "uuid": f"{host}{mount}", "pool_index": index}
                sound = {"state": "ok", "totalspace": 1000, "usedspace": 100}
                drives.append(own | sound | self.drives.get(host, {}))
        backend = {
            "totalSets": [pool["set_count"] for pool in self.pools],
            "totalDrivesPerSet": [pool["set_size"] for pool in self.pools],
            "standardSCParity": self.pools[0]["parity"],
        }
        return {"backend": backend, "servers": [{"drives": drives}]}
