"""The role beegfs_server and its checks, on a stand-in for BeeGFS."""

import os
import shutil
import urllib.request
from pathlib import Path

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.files import CHECKSUMS, read
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.systems.beegfs import (
    checks,
    database,
    packages,
    targets,
)
from ansible_collections.mountwright.storage.plugins.module_utils.systems.beegfs.entry import SYSTEM
from fake_host import failing
from labs import BEEGFS
from stand_in_beegfs import CONFIGS, DATABASE, LICENCE, MANAGER, StandInBeegfs
from stand_in_debian import judged

SECRET, KEY, CERTIFICATE = "/etc/beegfs/conn.auth", "/etc/beegfs/key.pem", "/etc/beegfs/cert.pem"
RDMA = {"lab_beegfs/transport": "rdma"}


@pytest.fixture
def fresh(machines):
    return StandInBeegfs(machines)


@pytest.fixture
def lab(fresh):
    fresh.run(fresh.servers)
    return fresh


def verdicts(lab, host=MANAGER):
    lab.on(host)
    return {subject: verdict for (_, subject), verdict in judged(checks.of_server(lab.cluster, host)).items()}


def meta_target(number):
    device = f"/dev/disk/by-id/nvme-meta-{number}"
    return {"mount": f"/srv/t{number}", "device": device, "beegfs": {"role": "meta", "id": number}}


def test_a_first_run_makes_a_file_system_that_passes_its_checks(fresh):
    fresh.on("bee-52").write("/etc/ufw/ufw.conf", "ENABLED=yes\n")
    fresh.converge(fresh.servers)
    assert "https://licences.example/first-file-system" in fresh.warnings[0]
    assert {name for name, (status, _) in verdicts(fresh).items() if status != "ok"} == {"licence"}
    assert database.targets(Path(DATABASE)) == [("meta", 1, 1), *(("storage", n, n // 100) for n in (101, 201, 202))]
    assert [os.stat(path).st_mode & 0o777 for path in (SECRET, KEY, CERTIFICATE)] == [0o400, 0o400, 0o644]
    assert targets.identity("/srv/t1") == ("meta", 1, 1)
    host = fresh.on("bee-52")
    assert (targets.identity("/srv/t202"), targets.identity("/srv"), os.path.exists(KEY)) == (
        ("storage", 202, 2),
        None,
        False,
    )
    assert set(host.rules) == {f"allow from 192.0.2.0/24 to any port 8003 proto {each}" for each in ("tcp", "udp")}
    config = read(f"{CONFIGS}/storage-2.conf")
    assert ("connMaxInternodeNum = 12" in config, config.count("uuid-of-"), config.count("sysMgmtdHost")) == (
        True,
        2,
        1,
    )
    assert fresh.surveys["bee-52"]["targets"]["/srv/t201"] == {
        "is_initialised": True,
        "is_served": True,
        "file_system": "first-file-system",
    }


def test_the_entry_gives_each_host_its_own_checks_and_metrics(lab):
    def of(name):
        lab.on(name)
        subjects = [subject for _, subject, _ in SYSTEM.checks(lab.plan["hosts"][name], lab.plan, None)]
        return subjects[:2], list(SYSTEM.metrics(lab.plan["hosts"][name], lab.plan))

    assert of(MANAGER) == (["beegfs-mgmtd", "beegfs-meta"], [("certificate_days_left", {"service": "BeeGFS"}, 800)])
    assert of("bee-52") == (["192.0.2.61", "beegfs-storage"], [])
    assert (of("store"), SYSTEM.is_installed()) == (([], []), False)


def test_staging_starts_and_initialises_nothing(fresh):
    fresh.staged = True
    fresh.converge(fresh.servers)
    assert (fresh.on(MANAGER).active, os.listdir("/srv/t1"), os.path.exists(DATABASE)) == (set(), [], False)
    assert "beegfs-mgmtd.service" in fresh.on(MANAGER).enabled


def test_check_mode_needs_neither_secrets_nor_mounted_targets(fresh):
    fresh.secret = fresh.authority = ""
    fresh.on("bee-52").unmount("/srv/t201")
    changes = fresh.run(fresh.servers, check_mode=True)
    assert "initialise storage target 201 at /srv/t201, if it is empty" in changes["bee-52"]
    assert f"write {KEY}" in changes[MANAGER]
    assert "would land on the system disk" in fresh.failure(fresh.servers)


def test_servers_of_a_release_without_checksums_get_them_with_no_restart(lab):
    for name in lab.cluster["servers"]:
        lab.on(name)
        shutil.rmtree(CHECKSUMS)
    assert lab.run(lab.servers) == {}
    lab.on(MANAGER).write(KEY, "edited")
    assert f"{KEY} was edited" in lab.drift(MANAGER)[1]


@pytest.mark.parametrize("path", [KEY, "/etc/apt/keyrings/mountwright-beegfs.asc"])
def test_a_changed_mode_of_a_key_is_drift_and_is_mended_with_no_restart(lab, path):
    lab.on(MANAGER)
    os.chmod(path, 0o666)
    assert f"{path} has mode 0666" in lab.drift(MANAGER)[1]
    assert len(lab.converge(lab.servers)[MANAGER]) == 1


def test_a_service_with_new_settings_is_stopped_and_started_and_check_mode_says_both(lab):
    lab.edit({"lab_beegfs/rdma_buffers": 80})
    changes = lab.converge(lab.servers)
    assert changes["bee-52"][0] == "stop beegfs-storage.service for its new settings"
    assert changes["bee-52"][-1] == "enable and start beegfs-storage.service"
    assert not any("mgmtd" in change for change in changes[MANAGER])


def test_a_certificate_is_renewed_before_it_ends_if_the_key_of_the_ca_is_at_hand(fresh):
    fresh.certificate_days = 20
    fresh.run(fresh.servers)
    assert verdicts(fresh)["certificate"] == ("warning", "20 days left. Run site.yml, which renews it.")
    fresh.certificate_days = 0
    assert fresh.run(fresh.servers) == {}
    fresh.certificate_days = 800
    assert "enable and start beegfs-mgmtd.service" in fresh.converge(fresh.servers)[MANAGER]
    fresh.certificate_days = 0
    fresh.on(MANAGER).write(KEY, "another key")
    assert "lacks the CA's key" in fresh.refusal(fresh.servers)


def test_without_tls_and_authentication_no_secret_is_needed(machines):
    lab = StandInBeegfs(machines, {"lab_beegfs/tls": False, "lab_beegfs/authentication": False})
    lab.secret = lab.authority = ""
    lab.converge(lab.servers)
    assert ("certificate" in verdicts(lab), os.path.exists(SECRET)) == (False, False)
    assert {"--tls-disable", "--auth-disable"} <= {word for words in lab.on(MANAGER).ran for word in words}


def test_a_lost_or_strange_secret_is_refused(lab):
    lab.secret = "another"
    assert "holds another secret" in lab.refusal(lab.servers)
    lab.secret = ""
    assert "lacks BeeGFS's secret or CA" in lab.failure(lab.servers)


def test_a_licence_is_loaded_once_and_stays_when_the_checkout_lacks_it(lab):
    lab.licence = lab.cluster["licence"] = "one for another file system\n"
    assert "does not accept the licence: no valid certificate. Request one at" in lab.failure(lab.servers)
    assert verdicts(lab)["licence"][0] == "fault"
    lab.licence = LICENCE
    assert lab.converge(lab.servers) == {MANAGER: ["write /etc/beegfs/license.pem", "load the licence"]}
    lab.licence = ""
    assert (lab.run(lab.servers), lab.warnings, verdicts(lab)["licence"]) == ({}, [], ("ok", "valid"))
    lab.on(MANAGER).write("/etc/beegfs/license.pem", "renewed by hand")
    assert lab.drift(MANAGER)[0] == "ok"


def test_a_target_that_holds_other_files_is_refused(fresh):
    fresh.on("bee-52").write("/srv/t201/thesis.tex")
    assert "/srv/t201 is not a BeeGFS target, and holds thesis.tex" in fresh.refusal(fresh.servers)


def test_a_wiped_target_is_not_initialised_again(lab):
    lab.on("bee-52")
    for name in os.listdir("/srv/t201"):
        (shutil.rmtree if name == ".mountwright" else os.unlink)(f"/srv/t201/{name}")
    assert "whose files would read as holes" in lab.refusal(lab.servers)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"bee-52/lab_beegfs_id": 3}, "put the inventory back"),
        (
            {"bee-52/lab_volumes": {"a": BEEGFS["bee-52"]["lab_volumes"]["a"]}},
            "storage target 202, which the inventory",
        ),
    ],
)
def test_an_edit_that_would_lose_a_target_is_refused(lab, changes, words):
    lab.edit(changes)
    assert words in lab.refusal(lab.servers)


def test_a_metadata_target_keeps_its_place_when_its_service_is_renamed(machines):
    lab = StandInBeegfs(machines, {"bee-51/lab_volumes/more": meta_target(5)})
    lab.run(lab.servers)
    (instance,) = (f"{node['service']}.service" for node in lab.cluster["nodes"] if node["id"] == 5)
    lab.edit({})
    assert "meta target 5, which the inventory lacks" in lab.refusal(lab.servers)
    del lab.registered["meta", 5]
    assert f"disable {instance}" in lab.converge(lab.servers)[MANAGER]
    assert instance not in lab.on(MANAGER).active


def test_a_file_of_someone_else_is_refused_before_a_service_stops(lab):
    lab.on("bee-52").write(f"{CONFIGS}/storage-2.conf", "theirs\n")
    assert "was not written by Mountwright" in lab.refusal(lab.servers)


@pytest.mark.parametrize("fallback", [False, True])
def test_a_server_without_rdma_is_refused_unless_it_may_fall_back(machines, fallback):
    lab = StandInBeegfs(machines, RDMA | {"lab_beegfs/fallback": fallback})
    lab.missing_rdma = "device: none."
    if fallback:
        lab.run(lab.servers)
        assert "BeeGFS serves over TCP" in lab.warnings[0]
        assert verdicts(lab)["addresses"][0] == "warning"
    else:
        assert "cannot serve over RDMA. Missing device" in lab.failure(lab.servers)
        assert os.listdir("/srv/t1") == []


def test_every_wait_ends_with_its_cause(lab):
    lab.rows["storage", 202] = {"reachability": "Offline"}
    lab.on("bee-52").answer("journalctl", "Couldn't find any usable NIC\n")
    assert lab.failure(lab.servers).endswith("not online within 300 s. Its log ends:\nCouldn't find any usable NIC")
    lab.unreachable.add(lab.cluster["management"]["address"])
    assert "The management service at 192.0.2.61 does not answer" in lab.failure(lab.servers)


@pytest.mark.parametrize(
    ("text", "words"),
    [("not a database", "cannot be read"), ("CREATE TABLE config (key, value);", "names no file system")],
)
def test_a_damaged_database_is_never_replaced(lab, text, words):
    lab.on(MANAGER).write(DATABASE, text)
    assert words in lab.refusal(lab.servers)


@pytest.mark.parametrize(
    ("harm", "subject", "status", "words"),
    [
        (lambda lab: lab.on(MANAGER).active.remove("beegfs-meta.service"), "beegfs-meta", "fault", "is not running"),
        (
            lambda lab: lab.on(MANAGER).execute("systemctl", "disable", "beegfs-meta.service"),
            "beegfs-meta",
            "fault",
            "reboot",
        ),
        (lambda lab: lab.on("bee-52").active.clear(), "targets", "fault", "beegfs-storage on bee-52 does not answer"),
        (lambda lab: lab.registered.pop(("storage", 201)), "targets", "fault", "target 201 is not registered"),
        (lambda lab: lab.registered.update({("storage", 9): 9}), "targets", "fault", "9 is not in the inventory"),
        (lambda lab: lab.rows.update({("meta", 1): {"consistency": "Bad"}}), "targets", "fault", "target 1 is bad"),
        (lambda lab: lab.rows.update({("meta", 1): {"inodes_free": "9"}}), "targets", "warning", "few inodes"),
        (lambda lab: lab.nics.update({"bee-52": "tcp:eth0 (203.0.113.9:8003)"}), "addresses", "fault", "advertises"),
        (lambda lab: shutil.rmtree(lab.cluster["copies"]), "copies", "fault", "has no copy"),
        (lambda lab: lab.on(MANAGER).active.remove("mountwright-beegfs-copy.timer"), "copies", "warning", "stopped"),
        (lambda lab: lab.on(MANAGER).active.remove("beegfs-mgmtd.service"), "targets", "fault", "connection refused"),
    ],
)
def test_a_check_fails_when_its_subject_does(lab, harm, subject, status, words):
    lab.on(MANAGER)
    harm(lab)
    found = verdicts(lab)[subject]
    assert (found[0], words in found[1]) == (status, True), found


def install(lab, uploads=(), check_mode=False):
    lab.on(MANAGER)
    packages.converge(run := Run(check_mode=check_mode), lab.cluster, ["beegfs-meta"], list(uploads), False)
    return run


def test_packages_come_from_a_folder_once_the_controller_has_sent_them(fresh):
    fresh.cluster["packages"] = {"url": None, "folder": "/debs"}
    asked = install(fresh)
    assert (asked.changes, asked.result) == ([], {"lacks": ["beegfs-meta"], "architecture": "amd64"})
    assert install(fresh, check_mode=True).changes == install(fresh, ["/tmp/beegfs-meta.deb"]).changes
    assert (install(fresh).changes, install(fresh).result) == ([], {})


def test_a_repository_is_trusted_only_with_the_right_key(fresh, monkeypatch):
    fresh.served_key = "0" * 40
    with pytest.raises(Fault, match="so it is not trusted"):
        install(fresh)

    def gone(*_, **__):
        raise OSError("HTTP Error 404")

    monkeypatch.setattr(urllib.request, "urlopen", gone)
    with pytest.raises(Fault, match=r"404. Check lab_beegfs\.version"):
        install(fresh)
    assert not os.path.exists("/etc/apt/sources.list.d/mountwright-beegfs.sources")


@pytest.mark.parametrize(
    ("command", "reply", "words"),
    [
        ("apt-cache policy", "  Candidate: 20:8.9.0\n", "no beegfs-meta 8.4.2 for this host. It offers 8.9.0"),
        ("apt-get --quiet", failing("E: Broken packages", 100), "Broken packages"),
        ("apt-get --quiet", "", "was not installed"),
        ("dpkg-query --show", "beegfs-meta installed 20:8.0.1-1\n", "does not upgrade BeeGFS"),
    ],
)
def test_only_the_planned_release_is_installed(fresh, command, reply, words):
    fresh.on(MANAGER).packages.update({"ca-certificates": "1", "gpg": "1"})
    fresh.on(MANAGER).answer(command, reply)
    with pytest.raises(Fault, match=words):
        install(fresh)
