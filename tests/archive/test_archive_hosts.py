"""The roles archive and labdata and their checks. The archive's services and the `labdata` command are stand-ins."""

import grp
import json
import os
import shutil
import zipfile
from io import BytesIO
from pathlib import Path
from types import SimpleNamespace

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.files import CHECKSUMS, read
from ansible_collections.mountwright.storage.plugins.module_utils.disks import filesystem_checks
from ansible_collections.mountwright.storage.plugins.module_utils.labdata import checks as client_checks
from ansible_collections.mountwright.storage.plugins.module_utils.labdata import client
from ansible_collections.mountwright.storage.plugins.module_utils.systems.archive import checks, server
from ansible_collections.mountwright.storage.plugins.module_utils.systems.archive.entry import SYSTEM
from ansible_collections.mountwright.storage.plugins.plugin_utils.labdata.credentials import client_secrets
from ansible_collections.mountwright.storage.plugins.plugin_utils.systems.archive.keys import archive_keys
from fake_host import failing
from labs import lake, plan
from stand_in_debian import Debian, judged, rendered

SHELF, CLIENT, DRIVE = "shelf-5", "spark-01", "/srv/drives/1"
WEB, WRITER, DRAIN = (f"mountwright-{name}.service" for name in ("archive-web", "archive", "drain-run"))
SETTINGS, CATALOGUE = "/etc/mountwright/archive/settings.json", "/var/lib/mountwright-archive/catalogue.sqlite"
WRITE_KEY = "k" * 24
LAB = lake((1, 4)) | {
    "lab_minio/buckets": ["saves"],
    "lab_minio/users": {"trainer": {"write": ["saves"]}},
    "groups/archive_servers": [SHELF],
    "lab_archive": {"network": "a", "writers": [CLIENT], "writer_group": "staff"},
    f"{SHELF}/lab_links": [{"interface": "eth1", "network": "a"}],
    f"{SHELF}/lab_drives": ["/dev/disk/by-id/ata-1", "/dev/disk/by-id/ata-2"],
    f"{CLIENT}/lab_data": {
        "cache": "/scratch/cache",
        "drains": {
            "run": {
                "user": "alice",
                "local": "/scratch/a",
                "pool": "/shared/work/a",
                "store": "saves",
                "minio_user": "trainer",
            }
        },
    },
}
HOSTS = json.dumps(plan(LAB)["hosts"])


class StandInArchive(Debian):
    def __init__(self, machines):
        super().__init__(machines)
        self.hosts, self.staged, self.sources = json.loads(HOSTS), False, {"labdata/cli.py": "first"}
        self.groups = {"staff": SimpleNamespace(gr_gid=50)}
        self.seen = {
            "links": {"good": 404, "old": 410, "forged": 403},
            "drives": [
                {"slot": slot, "id": slot, "writable": True, "free": 10**12, "size": 2 * 10**12} for slot in "12"
            ],
            "catalogue": {
                "drives": [{"id": "1"}, {"id": "2"}],
                "silent": {},
                "unread": [],
                "lost": [],
                "unreadable": [],
            },
        }
        machines.replace(grp, SimpleNamespace(getgrnam=self.groups.__getitem__))
        machines.replace(filesystem_checks.filesystem, lambda *_: ("ok", "xfs"))
        desktop = self.on(CLIENT)
        desktop.accounts["alice"] = 2001
        desktop.answer("/usr/local/bin/labdata", "")
        self.on(SHELF).answer("/usr/bin/python3 -m labdata.archive look", lambda *_: json.dumps(self.seen))
        for path in self.hosts[SHELF]["archive"]["drives"].values():
            self.mount_disk(path)

    def server(self, play):
        planned = self.hosts[SHELF]["archive"] or {}
        names = {
            "settings": "settings.json.j2",
            "writer": "writer.service",
            "nginx": "nginx.conf.j2",
            "web": "web.service",
        }
        files = {key: rendered("archive", name, archive_server=planned) for key, name in names.items() if planned}
        keys = json.dumps(archive_keys(WRITE_KEY))
        play.task(
            SHELF, server.converge, planned, files, self.sources, keys, ["nginx", "python3-tqdm"], 801, self.staged
        )

    def client(self, play):
        planned = self.hosts[CLIENT]["labdata"] or {}
        drains = [{"key": key, "value": value} for key, value in planned.get("drains", {}).items()]
        for drain in drains:
            drain["files"] = {"unit": rendered("labdata", "drain.service.j2", drain=drain)}
        config = rendered("labdata", "labdata.conf.j2", labdata_client=planned)
        secrets = client_secrets(planned, WRITE_KEY, {"trainer": "a $ecret key"})
        play.task(CLIENT, client.converge, planned, config, drains, self.sources, secrets, ["rclone"], self.staged)

    def verdicts(self, name):
        self.on(name)
        found = judged((checks if name == SHELF else client_checks).of_host(self.hosts[name]))
        return {subject: ": ".join(verdict) for (_, subject), verdict in found.items()}


@pytest.fixture
def lab(machines):
    return StandInArchive(machines)


def test_a_first_run_serves_the_drives_and_passes_its_checks(lab):
    assert not SYSTEM.is_installed()
    lab.converge(lab.server)
    assert (SYSTEM.is_installed(), "drive" in SYSTEM.status_kinds(lab.hosts[SHELF])) == (True, True)
    assert [said.partition(":")[0] for said in lab.verdicts(SHELF).values()] == ["ok"] * 5
    keys = os.stat("/etc/mountwright/archive/keys.json")
    assert (keys.st_mode & 0o777, keys.st_gid, os.stat(f"{DRIVE}/archive/files").st_uid) == (0o640, 801, 801)
    assert os.readlink("/etc/systemd/system/nginx.service") == os.devnull
    shutil.rmtree(CHECKSUMS)
    assert (lab.run(lab.server), lab.drift(SHELF)[0]) == ({}, "ok")


def test_staging_touches_no_drive_and_starts_nothing(lab):
    lab.staged = True
    lab.converge(lab.server)
    assert (lab.on(SHELF).active, os.listdir(DRIVE)) == (set(), [])


def test_a_new_program_restarts_the_writer_and_a_server_that_leaves_keeps_its_files(lab):
    lab.run(lab.server)
    lab.on(SHELF).write(f"{DRIVE}/archive/files/thesis.tar", "kept")
    lab.sources = {"labdata/cli.py": "second"}
    assert [change for change in lab.converge(lab.server)[SHELF] if change.startswith("st")] == [
        f"stop {WRITER}",
        f"start {WRITER}",
    ]
    lab.hosts[SHELF]["archive"] = None
    lab.converge(lab.server)
    assert (lab.on(SHELF).active, os.listdir("/etc/mountwright/archive")) == (set(), [])
    assert read(f"{DRIVE}/archive/files/thesis.tar") == "kept"


def test_only_a_catalogue_from_an_earlier_turn_is_set_aside(lab):
    lab.on(SHELF).write(CATALOGUE, "stale")
    lab.on(SHELF).write(f"{CATALOGUE}-wal")
    lab.converge(lab.server)
    assert sorted(os.listdir(Path(CATALOGUE).parent)) == ["former-catalogue.sqlite", "former-catalogue.sqlite-wal"]
    lab.on(SHELF).write(CATALOGUE, "live")
    assert (lab.run(lab.server), read(CATALOGUE)) == ({}, "live")


@pytest.mark.parametrize("path", [SETTINGS, "/etc/mountwright/archive/nginx.conf"])
def test_a_file_without_its_first_line_is_refused_while_the_archive_goes_on(lab, path):
    lab.run(lab.server)
    lab.on(SHELF).write(CATALOGUE, "live")
    lab.on(SHELF).write(path, read(path).partition("\n")[2])
    assert "was not written by Mountwright" in lab.refusal(lab.server)


def test_a_catalogue_is_not_moved_under_a_running_service(lab):
    lab.run(lab.server)
    host = lab.on(SHELF)
    host.write(CATALOGUE, "live")
    os.unlink(SETTINGS)
    host.on_stop.append(lambda _: host.write("/tmp/at-its-stop", read(CATALOGUE)))
    lab.converge(lab.server)
    assert (read("/tmp/at-its-stop"), WRITER in host.active) == ("live", True)


def of_another_user(lab):
    server.prepare_drive(Path(DRIVE, "archive"), (999, 999))


def on_root_filesystem(lab):
    lab.machines.filesystem.get_object(DRIVE).st_dev = os.stat("/").st_dev


@pytest.mark.parametrize(
    ("harm", "words"),
    [
        (of_another_user, "its files belong to UID 999"),
        (on_root_filesystem, "a part of the root filesystem"),
        (lambda _: os.mkdir(f"{DRIVE}/minio"), "it holds MinIO's data"),
    ],
)
def test_an_unfit_drive_is_left_out_and_the_others_are_served(lab, harm, words):
    harm(lab)
    changes = lab.run(lab.server)[SHELF]
    assert [change for change in changes if "slot" in change] == ["prepare slot 2 for the archive"]
    assert words in lab.warnings[0]


def test_each_check_of_a_server_fails_when_its_subject_does(lab):
    lab.run(lab.server)
    catalogue, drives = lab.seen["catalogue"], lab.seen["drives"]
    for key, value, start in [
        ("unread", ["1"], "warning: It has yet to read 1"),
        ("lost", [{"slot": "3", "server": SHELF}], "warning: It lists lost files, from slot 3"),
        ("unreadable", ["slot 1"], "fault: It could not read all of slot 1"),
        ("silent", {"shelf-6": "refused"}, "fault: It cannot reach shelf-6"),
    ]:
        catalogue[key] = value
        assert lab.verdicts(SHELF)["catalogue"].startswith(start)
    lab.seen["catalogue"], drives[0]["fault"], drives[1]["free"], drives[1]["writable"] = None, "I/O error", 0, False
    found = lab.verdicts(SHELF)
    assert found["catalogue"].startswith("fault: This server does not keep")
    assert found["1"].startswith("fault: Slot 1 (/dev/disk/by-id/ata-1): I/O error.")
    assert "it is read-only" in found["2"]
    assert found["space"].startswith("fault: This server's archive is full")
    drives[1]["fault"] = "I/O error"
    assert lab.verdicts(SHELF)["space"].startswith("unchecked: 0 of 2 drives")
    lab.hosts[SHELF]["archive"]["servers"]["shelf-6"] = "http://192.0.2.16:9400"
    assert "other drives or servers" in lab.verdicts(SHELF)["service"]
    lab.seen["links"]["forged"] = 404
    assert "forged signed links wrongly" in lab.failure(lab.server)
    lab.on(SHELF).active.remove(WEB)
    found = lab.verdicts(SHELF)
    assert (found["service"].startswith(f"fault: {WEB} is not active"), found["space"][:9]) == (True, "unchecked")


def test_a_client_gets_the_program_its_keys_and_its_services_until_it_leaves(lab):
    lab.converge(lab.client)
    host, key = lab.on(CLIENT), os.stat("/etc/labdata/archive-write.key")
    assert "labdata/cli.py" in zipfile.ZipFile(BytesIO(Path("/usr/local/bin/labdata").read_bytes())).namelist()
    assert (key.st_mode & 0o777, key.st_gid, os.stat("/scratch/cache").st_mode & 0o7777) == (0o640, 50, 0o1777)
    assert 'AWS_SECRET_ACCESS_KEY="a \\$ecret key"' in read(f"/etc/labdata/{DRAIN}.env")
    lab.sources = {"labdata/cli.py": "second"}
    assert lab.converge(lab.client)[CLIENT][-1] == f"start {DRAIN}"
    lab.hosts[CLIENT]["labdata"] = None
    lab.converge(lab.client)
    lab.on(CLIENT)
    assert (host.active, os.listdir("/etc/labdata"), os.listdir("/usr/local/bin")) == (set(), [], [])
    assert os.path.isdir("/scratch/cache")


def test_a_program_of_someone_else_is_not_replaced(lab):
    lab.on(CLIENT).write("/usr/local/bin/labdata", "#!/bin/sh\n")
    assert "was not written by Mountwright" in lab.refusal(lab.client)


def test_an_unknown_account_fails_a_run_but_not_check_mode_since_the_roster_may_bring_it(lab):
    lab.on(CLIENT).accounts.clear()
    lab.on(CLIENT).write("/scratch/cache/theirs")
    assert "lab_data.drains.run: this host has no user alice" in lab.failure(lab.client)
    lab.groups.clear()
    assert "this host has no group staff" in lab.failure(lab.client)
    assert f"start {DRAIN}" in lab.run(lab.client, check_mode=True)[CLIENT]
    assert "chmod 1777 /scratch/cache" in lab.warnings[0]


def test_each_check_of_a_client_fails_when_its_subject_does(lab):
    assert [said[:5] for said in lab.verdicts(CLIENT).values()] == ["fault", "fault"]
    lab.run(lab.client)
    assert lab.verdicts(CLIENT) == {
        "command": "ok: it reads the archive at http://192.0.2.15:9400",
        "run": "unchecked: It has yet to finish a pass.",
    }
    host = lab.on(CLIENT)
    host.answer("systemctl show", "drained 3\n")
    assert lab.verdicts(CLIENT)["run"] == "ok: its last pass went well"
    host.answer("systemctl show", "failing: The pool is full.\n")
    host.answer("/usr/local/bin/labdata", failing("It does not answer."))
    assert lab.verdicts(CLIENT) == {
        "command": "fault: It does not answer.",
        "run": f"fault: The pool is full. See `journalctl -u {DRAIN}`.",
    }
