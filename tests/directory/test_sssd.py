"""A fake desktop that takes its people from a directory."""

import os
from pathlib import Path

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.people import converge as roster
from ansible_collections.mountwright.storage.plugins.module_utils.people import directory, directory_checks
from ansible_collections.mountwright.storage.plugins.module_utils.verify import drift
from fake_desktop import DESKTOP, add_accounts, add_packages, person, verdicts

SERVERS = ["ldaps://a.test:636", "ldap://b.test:389"]
SETTINGS = {"groups": ["lab"], "servers": SERVERS, "ca_file": "ca.crt"}
FILES = {"config": "[domain/lab]\nsimple_allow_groups = lab\n", "authority": "CA\n"}
ADA, BO, GROUPS = person("ada", 20001, gid=100), person("bo", 20002, gid=100), {"lab": 30001}
CONFIG, AUTHORITY = "/etc/sssd/sssd.conf", "/etc/sssd/conf.d/mountwright-ca.crt"
SSHD = "/etc/ssh/sshd_config.d/mountwright-people.conf"
LOGIN, FILTER = (f"/etc/sssd/conf.d/mountwright-{name}.conf" for name in ("login", "local"))


def apply(run, people=(ADA, BO), settings=SETTINGS, password="secret", staged=False, files=FILES):
    directory.converge(run, settings, DESKTOP, list(people), GROUPS, files, password, ["sssd-ldap"], staged)


def from_a_roster(*people, groups=GROUPS):
    roster.converge(Run(), list(people), groups, DESKTOP, {}, "rules\n", False)


def checked(people=(ADA, BO), logins=True):
    return verdicts(directory_checks.of_host({"directory": SETTINGS, "accounts": {"logins": logins}}, list(people)))


@pytest.fixture
def desktop(host):
    def install(_):
        host.enabled.add("sssd.service")
        host.answer("sssd", "")
        host.write("/etc/nsswitch.conf", "passwd: files systemd sss\n")
        host.write("/etc/pam.d/common-account", "account [default=bad] pam_sss.so\n")

    def greet(url, has_authority):
        if url in host.unreachable:
            raise ConnectionRefusedError("refused")

    add_accounts(host)
    add_packages(host, on_install=install)
    host.unreachable = []
    host.machines.replace(directory_checks._greet, greet)
    host.answer("systemctl reset-failed", "")
    host.answer("getent", "ada:*:20001:100::/home/ada:/bin/bash\nbo:*:20002:100::/home/bo:/bin/bash\n")
    return host


def test_a_desktop_is_connected_and_its_password_is_in_no_diff(desktop):
    apply(trial := Run(check_mode=True))
    assert "secret" not in str(trial.diffs)
    changes = desktop.converge(apply)
    assert (changes[0], changes[-2:]) == (
        "install sssd-ldap",
        ["start sssd.service", "make the local homes of ada, bo"],
    )
    assert Path(FILTER).read_text().endswith("filter_users = admin, root\n")
    assert {status for status, _ in checked().values()} == {drift.check()[0]} == {"ok"}


def test_a_disabled_account_cannot_use_the_key_in_its_home_until_it_is_enabled(desktop, monkeypatch):
    def denied():
        return [line for line in Path(SSHD).read_text().splitlines() if line.startswith("DenyUsers")]

    # The directory's namesake of a local account, and the login of this very run.
    others = [person(user, uid, state="left") for user, uid in (("admin", 20003), ("boss", 20004))]
    monkeypatch.setenv("SUDO_USER", "boss")
    desktop.answer("getent", "ada:*:20001:100::/home/ada:/bin/bash\nboss:*:20004:100::/home/boss:/bin/bash\n")
    desktop.converge(apply, [ADA, BO | {"state": "left"}, *others])
    assert denied() == ["DenyUsers bo"]
    apply(Run(), [])
    assert denied() == ["DenyUsers bo"]
    apply(Run(), [ADA])
    assert not Path(SSHD).exists() or denied() == []


def test_a_staged_desktop_starts_nothing(desktop):
    assert desktop.converge(apply, staged=True)[-1] == f"write {CONFIG}"
    assert desktop.active == set()


def test_the_modes_that_sssd_gives_its_files_are_neither_drift_nor_undone(desktop):
    apply(Run())
    for path in (CONFIG, LOGIN, FILTER):
        os.chown(path, 0, 120)
        os.chmod(path, 0o640)
    assert (desktop.converge(apply), drift.check()[0]) == ([], "ok")


def test_new_settings_stop_sssd_first_and_drop_its_old_answers(desktop):
    apply(Run())
    desktop.write("/var/lib/sss/mc/passwd")
    assert desktop.converge(apply, password="", files=FILES | {"authority": ""}) == [
        "stop sssd.service",
        f"remove {AUTHORITY}",
        f"remove {LOGIN}",
        "reload systemd's units",
        "start sssd.service",
    ]
    assert (os.listdir("/var/lib/sss/mc"), drift.check()[0]) == ([], "ok")


def test_leaving_the_directory_takes_the_cached_passwords_along_and_no_home(desktop):
    apply(Run())
    desktop.write("/var/lib/sss/db/cache_lab.ldb")
    assert "remove /var/lib/sss/db/cache_lab.ldb" in desktop.converge(apply, settings={})
    assert not any(map(os.path.exists, (CONFIG, LOGIN, FILTER, AUTHORITY)))
    assert (sorted(os.listdir("/home")), drift.check()[0]) == (["ada", "bo"], "unchecked")


def test_a_rosters_accounts_are_handed_over_and_the_others_locked_with_their_jobs_running(desktop):
    from_a_roster(person("ada", 20001, ssh_keys=["ssh-ed25519 AAAA"]), person("cy", 20003))
    jobs = [desktop.process("train", uid) for uid in (20001, 20003)]
    expected = {"leave to the directory ada, lab", "lock the accounts of cy", "remove the SSH keys of ada"}
    assert expected < set(desktop.converge(apply))
    assert "ada:" not in Path("/etc/passwd").read_text()
    assert all(job.exists() for job in jobs) and drift.check()[0] == "ok"


def test_accounts_stay_until_sssd_knows_the_people(desktop):
    from_a_roster(person("ada", 20001))
    desktop.answer("getent", "")
    apply(run := Run())
    assert "SSSD does not know ada" in run.warnings[0]
    assert "ada:" in Path("/etc/passwd").read_text()


def test_a_home_of_someone_elses_is_named_and_holds_nobody_else_up(desktop):
    os.mkdir("/home/ada")
    apply(run := Run())
    assert run.warnings == ["/home/ada belongs to UID 0, not to ada. Move it away."]
    assert run.changes[-1] == "make the local homes of bo"


@pytest.mark.parametrize(
    ("people", "number", "words"),
    [
        ([person("ada", 20009)], 30001, "ada has UID 20001 from the roster, and 20009 in the directory"),
        ([person("zed", 20001)], 30001, "UID 20001 is ada from the roster, and zed in the directory"),
        ([ADA], 30002, "The group lab is 30002 from the roster"),
        ([], 30001, "a directory that gave no answer"),
    ],
)
def test_numbers_that_differ_change_nothing(desktop, people, number, words):
    from_a_roster(person("ada", 20001), groups={"lab": number})
    assert words in desktop.refusal(apply, people)


def test_a_group_that_shows_nobody_locks_nobody(desktop):
    from_a_roster(person("ada", 20001))
    assert "shows nobody in lab" in desktop.refusal(directory.compare, [BO], GROUPS, ["lab"])


def test_the_campuss_own_sssd_is_left_alone(desktop):
    desktop.write(CONFIG, "[sssd]\n")
    assert "was not written by Mountwright" in desktop.refusal(apply)
    assert desktop.converge(apply, settings={}) == []


@pytest.mark.parametrize(
    ("damage", "subject", "status", "words"),
    [
        (lambda host: host.active.clear(), "logins", "fault", "not active"),
        (lambda host: host.write("/etc/nsswitch.conf", "passwd: sss files\n"), "logins", "fault", "`files` first"),
        (lambda host: host.write("/etc/pam.d/common-account"), "logins", "fault", "PAM does not ask"),
        (lambda host: host.write("/etc/passwd", "eve:x:5:5:::/bin/sh\n"), "logins", "fault", "of the same name"),
        (lambda host: host.write(CONFIG), "logins", "fault", "does not admit the groups"),
        (lambda host: host.unreachable.append(SERVERS[0]), "servers", "warning", "a.test:636: refused."),
        (lambda host: host.unreachable.extend(SERVERS), "servers", "fault", "in the last 7 days"),
        (lambda host: host.write("/etc/passwd", "eve:x:20002:5:::\n"), "accounts", "fault", "or the UID of bo"),
        (lambda host: host.answer("getent", "ada:*:7:7:::\n"), "accounts", "fault", "gives ada UID 7"),
    ],
)
def test_verify_names_what_is_wrong(desktop, damage, subject, status, words):
    apply(Run())
    damage(desktop)
    found, detail = checked()[subject]
    assert found == status and words in detail


@pytest.mark.parametrize("path", [CONFIG, LOGIN, FILTER, AUTHORITY])
@pytest.mark.parametrize("mode", [0o660, 0o604])
def test_a_run_mends_every_mode_that_verify_calls_drift(desktop, path, mode):
    apply(Run())
    os.chmod(path, mode)
    assert drift.check()[0] == "fault"
    assert f"write {path}" in desktop.converge(apply)
    assert drift.check()[0] == "ok"


def test_check_mode_foretells_that_sssd_is_enabled_again(desktop):
    apply(Run())
    desktop.enabled.clear()
    assert desktop.converge(apply) == ["enable sssd.service"]


def test_the_ca_leaves_the_place_that_sssds_apparmor_profile_does_not_allow(desktop):
    apply(Run())
    desktop.write(former := "/etc/mountwright/directory-ca.crt", Path(AUTHORITY).read_text())
    assert desktop.converge(apply) == [f"remove {former}"]


@pytest.mark.parametrize(
    ("password", "keyboard", "logins", "status"),
    [("no", "no", True, "warning"), ("yes", "no", True, "ok"), ("no", "yes", True, "ok"), ("no", "no", False, "ok")],
)
def test_verify_notices_an_sshd_that_takes_no_password(desktop, password, keyboard, logins, status):
    apply(Run())
    desktop.answer("sshd -T", f"passwordauthentication {password}\nkbdinteractiveauthentication {keyboard}\n")
    assert checked(logins=logins)["accounts"][0] == status


def test_members_use_the_keys_in_their_folders_and_a_local_namesake_does_not(desktop):
    host, rules = DESKTOP | {"links": {"people": "/shared/people"}}, "/etc/ssh/sshd_config.d/mountwright-people.conf"
    people = [ADA, BO | {"state": "left"}, person("admin", 20009, gid=100)]
    directory.converge(Run(), SETTINGS, host, people, GROUPS, FILES, "secret", [], False)
    assert "\nMatch User ada\n" in Path(rules).read_text()
    directory.converge(Run(), {}, {}, [], {}, FILES, "", [], False)
    assert not os.path.exists(rules)
