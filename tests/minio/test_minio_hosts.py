"""The roles minio_server and minio_client and their checks, on a stand-in for MinIO."""

import os
import re
import shutil
from pathlib import Path

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.files import CHECKSUMS, read
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.core.verdicts import verdict_of
from ansible_collections.mountwright.storage.plugins.module_utils.s3 import client
from ansible_collections.mountwright.storage.plugins.module_utils.systems.minio import api, health
from ansible_collections.mountwright.storage.plugins.module_utils.systems.minio.entry import SYSTEM
from stand_in_debian import judged
from stand_in_minio import FOLDER, SERVICE, StandInMinio

FIRST, DRIVE, KEY = "lake-1", "/srv/drives/1", f"{FOLDER}/certs/private.key"
UNIT = f"/etc/systemd/system/{SERVICE}"


@pytest.fixture
def fresh(machines):
    return StandInMinio(machines)


@pytest.fixture
def lab(fresh):
    fresh.run(fresh.servers)
    return fresh


def verdicts(lab):
    lab.on(FIRST)
    checks = health.Health(lab.cluster, FIRST).checks()
    return {subject: verdict for (_, subject), verdict in judged(checks).items()}


def restarts(changes):
    return [host for host, own in changes.items() if "restart MinIO" in own]


def test_a_first_run_makes_a_store_that_passes_its_checks(fresh):
    host = fresh.on(FIRST)
    host.write("/etc/ufw/ufw.conf", "ENABLED=yes\n")
    assert "start MinIO" in fresh.converge(fresh.servers)[FIRST]
    assert {status for status, _ in verdicts(fresh).values()} == {"ok"}
    assert [(os.stat(path).st_mode & 0o777, os.stat(path).st_gid) for path in (KEY, f"{FOLDER}/root-password")] == [
        (0o640, 800)
    ] * 2
    assert list(host.rules) == ["allow from 192.0.2.0/24 to any port 9000 proto tcp"]
    found = fresh.surveys[FIRST]
    assert (found["differs"], found["record"]["is_live"], found["drives"][DRIVE]["format"]["deployment"]) == (
        [],
        True,
        "store",
    )
    assert fresh.drift(FIRST)[0] == "ok"


def test_the_entry_gives_each_host_its_own_checks_and_metrics(lab):
    def of(name):
        lab.on(name)
        kinds = {kind for kind, _, _ in SYSTEM.checks(lab.plan["hosts"][name], lab.plan, None)}
        values = {metric: value for metric, _, value in SYSTEM.metrics(lab.plan["hosts"][name], lab.plan)}
        return SYSTEM.is_installed(), kinds, values

    lab.cluster["buckets"] = {"saves": {"quota_bytes": 100}}
    lab.admin_reply = 200, b'{"bucketsUsageInfo": {"saves": {"size": 7}}}'
    days = {"certificate_days_left": 800}
    assert of(FIRST) == (True, {"drive", "frames", "minio"}, {"quota_used_bytes": 7, "quota_limit_bytes": 100, **days})
    assert (of("lake-2")[2], of("spark-01"), of("store")) == (days, (False, {"minio"}, {}), (False, set(), {}))
    lab.admin_reply = 503, b""
    assert of(FIRST)[2] == days
    assert SYSTEM.status_kinds(lab.plan["hosts"][FIRST]) == ("minio", "drive")


def test_staging_touches_no_drive_and_starts_nothing(fresh):
    fresh.cluster["staged"] = True
    fresh.converge(fresh.servers)
    assert (fresh.on(FIRST).active, os.listdir(DRIVE)) == (set(), [])


def test_check_mode_needs_neither_a_ca_nor_mounted_drives(fresh):
    fresh.authority = ""
    fresh.on(FIRST).unmount(DRIVE)
    assert f"stage {KEY}" in fresh.run(fresh.servers, check_mode=True)[FIRST]
    assert "No drive is mounted at /srv/drives/1" in fresh.failure(fresh.servers)


def test_servers_of_a_release_without_checksums_get_them_with_no_restart(lab):
    lab.on(FIRST)
    shutil.rmtree(CHECKSUMS)
    assert (lab.run(lab.servers), lab.drift(FIRST)[0]) == ({}, "ok")


def test_an_edit_is_drift_and_only_one_of_the_text_costs_a_restart(lab):
    lab.on(FIRST)
    os.chmod(KEY, 0o644)
    assert f"{KEY} has mode 0644" in lab.drift(FIRST)[1]
    assert lab.converge(lab.servers) == {FIRST: [f"give {KEY} its mode and owner again"]}
    lab.on(FIRST).write(f"{FOLDER}/environment", read(f"{FOLDER}/environment") + "MINIO_BROWSER=on\n")
    assert "environment was edited" in lab.drift(FIRST)[1]
    assert restarts(lab.converge(lab.servers)) == [FIRST]


def test_a_new_certificate_is_loaded_without_a_restart(fresh):
    fresh.certificate_days = 20
    fresh.run(fresh.servers)
    assert verdicts(fresh)["certificate"] == ("warning", "20 days left. Run site.yml, which renews it.")
    fresh.certificate_days = 0
    assert fresh.run(fresh.servers) == {}
    fresh.certificate_days = 800
    assert fresh.converge(fresh.servers)[FIRST][-1] == "let MinIO load its new certificate"
    fresh.certificate_days = 0
    fresh.on(FIRST).write(KEY, "another key", 0o640)
    assert "lacks the CA's key" in fresh.refusal(fresh.servers)


def test_a_given_certificate_that_clients_would_refuse_is_not_installed(lab):
    lab.cluster["certificates"], lab.authority = "/given", "another CA\n"
    assert "The certificate of lake-1 is not installed: unable to get local issuer" in lab.refusal(lab.servers)


def test_turning_tls_off_removes_its_files_and_leaves_no_drift(lab):
    lab.edit({"lab_minio/tls": False})
    assert restarts(lab.converge(lab.servers)) == ["lake-1", "lake-2"]
    assert ("certificate" in verdicts(lab), os.path.exists(KEY)) == (False, False)


def test_a_new_program_replaces_the_former_one_only_if_it_arrives_whole(lab):
    lab.cluster["builds"]["amd64"]["sha256"], lab.program = "f" * 64, "a newer program"
    assert "damaged on its way" in lab.failure(lab.servers)
    assert read(f"{FOLDER}/minio") == "the server's program"
    lab.uploaded = lab.program
    assert restarts(lab.converge(lab.servers)) == ["lake-1", "lake-2"]
    assert (read(f"{FOLDER}/minio"), os.listdir("/opt/mountwright/minio")) == ("a newer program", ["f" * 64])


def test_a_run_that_is_cut_before_the_switch_leaves_the_store_as_it_was(lab):
    def cut():
        raise Fault("cut")

    lab.password, lab.before_switch = "another-password", cut
    lab.failure(lab.servers)
    assert (read(f"{FOLDER}/root-password"), lab.drift(FIRST)[0]) == ("a-root-password", "ok")
    del lab.before_switch
    assert "discard what an earlier run staged" in lab.converge(lab.servers)[FIRST]


def test_a_restart_that_is_owed_is_made_up_for(lab):
    lab.on(FIRST).write(f"{FOLDER}/pending", "restart")
    assert "does not run the planned program and settings" in verdicts(lab)["service"][1]
    assert restarts(lab.converge(lab.servers)) == [FIRST]


def test_a_replaced_drive_is_prepared_and_opened(lab):
    lab.on(FIRST)
    for name in os.listdir(DRIVE):
        shutil.rmtree(f"{DRIVE}/{name}")
    changes = lab.converge(lab.servers)
    assert (restarts(changes), f"make {DRIVE}/minio" in changes[FIRST]) == ([FIRST], True)


def test_a_pool_is_added_drained_and_retired_and_its_drives_keep_their_files(lab):
    lab.edit({}, shapes=((2, 2), (2, 2)))
    lab.converge(lab.servers)
    lab.draining[1] = {"complete": True}
    lab.run(lab.servers)
    assert [pool["decommissioned"] for pool in lab.surveys[FIRST]["record"]["pools"]] == [False, True]
    lab.edit({})
    lab.run(lab.servers, check_mode=True)
    assert len(lab.surveys["lake-3"]["record"]["pools"]) == 2
    assert "stop MinIO; its drives keep what they hold" in lab.converge(lab.servers)["lake-3"]
    assert (lab.on("lake-3").active, os.path.exists(FOLDER), os.listdir(f"{DRIVE}/minio")) == (
        set(),
        False,
        [".minio.sys"],
    )


def on_root_filesystem(lab):
    lab.machines.filesystem.get_object(DRIVE).st_dev = os.stat("/").st_dev


def of_another_user(lab):
    lab.on(FIRST).write(f"{DRIVE}/minio/object")
    os.chown(f"{DRIVE}/minio", 999, 999)


@pytest.mark.parametrize(
    ("harm", "words"),
    [
        (on_root_filesystem, "is a part of the root filesystem"),
        (of_another_user, "belongs to UID 999, and the user minio has 800"),
        (lambda lab: Path(DRIVE, ".minio.sys").mkdir(), "a MinIO store that Mountwright did not make"),
        (lambda lab: lab.on(FIRST).write(f"/lib/systemd/system/{SERVICE}"), "This host has another MinIO"),
        (lambda lab: lab.on(FIRST).write("/usr/lib/systemd/system/silo.service"), "has Silo's own service"),
        (lambda lab: lab.on(FIRST).write(f"/etc/systemd/system/{SERVICE}"), "was not written by Mountwright"),
        (lambda lab: lab.cluster["servers"]["lake-2"].update(known_as="lake-2.example"), "resolves to 203.0.113.9"),
    ],
)
def test_what_is_not_ours_is_refused(fresh, harm, words):
    host = fresh.on(FIRST)
    host.packages.update({"ca-certificates": "1", "chrony": "1"})
    host.accounts["minio"], fresh.names["lake-2.example"] = 800, ["203.0.113.9"]
    harm(fresh)
    assert words in fresh.refusal(fresh.servers)


def test_silos_package_is_noticed_on_a_running_server_until_it_is_masked(lab):
    host = lab.on(FIRST)
    host.write("/usr/lib/systemd/system/silo.service")
    assert verdicts(lab)["service"][0] == "warning"
    host.active.add("silo.service")
    assert "keeps MinIO stopped" in verdicts(lab)["service"][1]
    os.symlink(os.devnull, "/etc/systemd/system/silo.service")
    assert (verdicts(lab)["service"][0], lab.run(lab.servers)) == ("ok", {})


def test_the_service_needs_no_drive_and_may_write_only_inside_each(lab):
    lab.on(FIRST)
    lines = read(UNIT).splitlines()
    assert not [line for line in lines if line.startswith(("Requires", "Assert", "Wants=srv"))]
    assert {"After=srv-drives-1.mount", "ProtectSystem=strict"} <= set(lines)
    # systemd forgives a path that is absent, and not one that gives I/O errors.
    assert not [line for line in lines if line.startswith("ReadWritePaths") and DRIVE in line]
    (link,) = re.findall(rf'ln -s {DRIVE}/minio (\S+)"', read(UNIT))
    assert f"ReadWritePaths=-{link}" in lines


def as_an_earlier_release_left_it(lab):
    """Its unit needed every drive, and named each in the sandbox."""
    for name in lab.cluster["servers"]:
        host = lab.on(name)
        text = re.sub(r"(?m)^(After=srv|ExecStartPre=-?\+|ReadWritePaths=).*\n", "", read(UNIT))
        text = text.replace("[Unit]\n", f"[Unit]\nRequiresMountsFor={DRIVE}\n")
        host.write(UNIT, text.replace("[Service]\n", f"[Service]\nReadWritePaths={DRIVE}/minio\n"))


def test_what_matters_only_at_the_next_start_restarts_nothing(lab):
    as_an_earlier_release_left_it(lab)
    changes = lab.converge(lab.servers)
    assert (restarts(changes), changes[FIRST][-1]) == ([], "reload systemd's units")
    assert verdicts(lab)["service"][0] == "ok" and "RequiresMountsFor" not in read(UNIT)
    as_an_earlier_release_left_it(lab)
    lab.run(lab.servers, check_mode=True)
    assert lab.surveys[FIRST]["differs"] == []  # or a run with --limit would be refused


def test_what_shapes_the_running_process_restarts_it(lab):
    lab.on(FIRST).write(UNIT, read(UNIT).replace("ProtectHome=yes", "ProtectHome=no"))
    assert restarts(lab.converge(lab.servers)) == [FIRST]


def test_a_store_that_stays_unhealthy_quotes_its_log_without_the_password(lab):
    lab.has_quorum = False
    lab.on(FIRST).answer("journalctl", f"Waiting for drives, with {lab.password}\n")
    assert lab.failure(lab.servers).endswith("has no write quorum.\nIts log ends:\nWaiting for drives, with ********")
    with pytest.raises(Fault, match="lake-1 has no write quorum"):
        health.await_health(Run(), lab.cluster, FIRST, 15, quorum_only=True)
    lab.has_quorum, lab.admin_reply = True, (503, b"")
    assert "status 503, and no JSON" in lab.failure(lab.servers)


def test_each_check_fails_when_its_subject_does(lab):
    def said(subject, **state):
        with pytest.MonkeyPatch.context() as patch:
            for name, value in state.items():
                patch.setattr(lab, name, value)
            return ": ".join(verdicts(lab)[subject])

    everywhere = dict.fromkeys(lab.cluster["servers"])
    assert said("drives", drives={"lake-2": {"state": "offline"}}).startswith("fault: 2 of 4 online: https://lake-2")
    assert said("drives", drives={"lake-2": {"healing": True}}).startswith("warning: 4 of 4 online; still healing")
    assert said("drives", admin_reply=(403, b'{"Message": "Access Denied."}')).endswith("its state: Access Denied.")
    assert said("drives", admin_reply=(200, b'{"backend": {}}')).endswith("it has not formed a cluster.")
    assert said("space", drives={"lake-2": {"usedspace": 990}}).startswith("warning: The fullest drive is at 99%")
    assert said("space", drives={name: {"usedspace": 990} for name in everywhere}).startswith(
        "fault: The store is full"
    )
    assert said("space", drives={name: {"totalspace": 0} for name in everywhere}).startswith("unchecked")
    assert said("layout", pools=[lab.pools[0] | {"parity": 1}]).startswith("fault: It runs with 1 x 4 drives, parity 1")
    assert [said("clock", clock_lead=lead).partition(":")[0] for lead in (2, -30, 300)] == ["ok", "warning", "fault"]
    host = lab.on(FIRST)
    host.answer("timedatectl", "no\n")
    assert said("clock").startswith("warning: No time server")
    host.write(KEY, "another key")
    assert said("certificate").startswith("fault: Clients refuse it")
    host.execute("systemctl", "disable", SERVICE)
    assert said("service").startswith("fault: MinIO would not start after a reboot")
    host.active.clear()
    assert said("service").startswith("fault: MinIO is not running")
    assert said("servers").endswith("does not answer (Connection refused). Reads and writes go on through the others.")


def test_a_client_finds_and_trusts_the_store_until_it_leaves(fresh):
    fresh.on("spark-01").write("/etc/hosts", "127.0.0.1 localhost\n")
    fresh.converge(fresh.client)
    assert (fresh.authority in read("/etc/ssl/certs/ca-certificates.crt"), fresh.drift("spark-01")[0]) == (True, "ok")
    fresh.authority = ""
    assert fresh.run(fresh.client) == {}
    fresh.plan["hosts"]["spark-01"]["minio_client"] = None
    fresh.converge(fresh.client)
    assert (read("/etc/hosts"), read("/etc/ssl/certs/ca-certificates.crt")) == ("127.0.0.1 localhost\n", "others\n")


def test_a_client_tries_every_server_by_the_name(fresh):
    def verdict():
        fresh.on("spark-01")
        return verdict_of(lambda: client.check(fresh.plan["hosts"]["spark-01"]["minio_client"], api.complaint_of))

    assert "does not name https://s3.lab.internal:9000" in verdict()[1]
    fresh.run(fresh.client)
    statuses = [verdict()[0]]
    for name in fresh.cluster["servers"]:
        fresh.on(name).active.add(SERVICE)
        statuses.append(verdict()[0])
    assert statuses == ["fault", "warning", "ok"]
    fresh.on("spark-01").write("/etc/hosts", "192.0.2.101 s3.lab.internal\n")
    assert "and not to every server" in verdict()[1]
