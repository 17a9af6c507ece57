"""A roster's accounts, keys and local folders on a fake desktop."""

import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.people import databases, login_checks
from ansible_collections.mountwright.storage.plugins.module_utils.people.converge import check, converge
from ansible_collections.mountwright.storage.plugins.module_utils.verify import drift
from fake_desktop import DESKTOP, add_accounts, person, verdicts
from fake_host import failing

KEY, HASH = "ssh-ed25519 AAAA ada", f"$6$salt${'x' * 86}"
ADA, BO = person("ada", 20001, ssh_keys=[KEY], groups=["vision"]), person("bo", 20002)
GROUPS, RULES = {"vision": 30001}, "AuthorizedKeysFile /etc/ssh/mountwright-keys/%u\n"
DROP_IN = "/etc/ssh/sshd_config.d/mountwright-people.conf"
RECORD = "/var/lib/mountwright/passwords.json"


def apply(run, people=(ADA, BO), hashes=None, part="all", **place):
    converge(run, list(people), GROUPS, DESKTOP | place, hashes or {}, RULES, False, part)


@pytest.fixture
def desktop(host):
    add_accounts(host)
    host.write("/etc/skel/.profile", "umask 077\n")
    host.active.add("ssh.service")
    host.answer("sshd -t", "")
    host.answer("sshd -T", lambda *_: Path(DROP_IN).read_text())
    host.answer("nscd", "")
    return host


def test_people_get_accounts_keys_homes_and_links(desktop):
    assert desktop.converge(apply, links={"work": "/shared/work"}) == [
        "add the accounts of ada, bo",
        "update the groups vision",
        "set the SSH keys of ada",
        "write /usr/local/lib/mountwright/key_command.py",
        "write /usr/local/bin/add-ssh-key",
        f"write {DROP_IN}",
        "reload sshd, which ends no session",
        "make the local homes of ada, bo",
        "link ~/work to /shared/work for ada, bo",
    ]
    home, profile = os.stat("/home/ada"), os.stat("/home/ada/.profile")
    assert (home.st_mode & 0o777, home.st_uid, profile.st_uid) == (0o700, 20001, 20001)
    assert os.readlink("/home/bo/work") == "/shared/work/bo"
    assert Path("/etc/ssh/mountwright-keys/ada").read_text() == f"{KEY}\n"
    assert check([ADA, BO], GROUPS, DESKTOP) == ("ok", "2 active, with logins")
    assert drift.check()[0] == "ok"


def test_with_homes_on_a_share_a_desktop_keeps_only_caches(desktop):
    assert desktop.converge(apply, home="/shared/home")[-1] == "make the local caches of ada, bo"
    assert (os.listdir("/home"), os.listdir("/var/cache/mountwright/ada")) == ([], [])


def test_a_link_follows_its_share_and_a_persons_own_folder_stays(desktop):
    apply(Run(), links={"work": "/shared/work"})
    os.unlink("/home/bo/work")
    os.mkdir("/home/bo/work")
    assert desktop.converge(apply, links={"work": "/lab/work"})[-1] == "link ~/work to /lab/work for ada"
    assert '"/lab/work/%u"' in Path(DROP_IN).read_text()


def test_a_key_command_of_the_hosts_own_stays_in_force(desktop):
    desktop.write("/etc/ssh/sshd_config", "AuthorizedKeysCommand /usr/bin/sss_ssh_authorizedkeys\n")
    apply(run := Run(), links={"work": "/shared/work"})
    assert "of its own, which stays" in run.warnings[0] and "AuthorizedKeysCommand" not in Path(DROP_IN).read_text()


def test_a_link_in_place_of_a_persons_ssh_folder_is_not_followed(desktop):
    apply(Run())
    os.symlink("/shared/work/bo/.ssh", "/home/bo/.ssh")
    assert verdicts(login_checks.of_host({"accounts": DESKTOP, "directory": None}))["logins"][0] == "ok"


def test_a_leavers_key_goes_and_is_not_missed(desktop):
    apply(Run())
    assert "remove the SSH keys of ada" in desktop.converge(apply, [ADA | {"state": "left"}, BO])
    assert (os.listdir("/etc/ssh/mountwright-keys"), drift.check()[0]) == ([], "ok")


def test_a_retired_desktop_closes_every_account_and_keeps_the_homes(desktop):
    apply(Run())
    retired = {"admits": False, "logins": False}
    assert {"lock the accounts of ada, bo", f"remove {DROP_IN}"} < set(desktop.converge(apply, **retired))
    assert check([ADA, BO], GROUPS, DESKTOP | retired) == ("ok", "nobody from the roster has an active account here")
    assert (sorted(os.listdir("/home")), drift.check()[0]) == (["ada", "bo"], "unchecked")


def test_the_first_part_tells_whether_the_rest_has_work(desktop):
    def more_to_do(people):
        apply(run := Run(), people, part="leavers")
        return run.result["more_to_do"]

    assert more_to_do([ADA])
    desktop.converge(apply, [ADA], part="rest")
    assert not more_to_do([ADA])
    assert more_to_do([ADA, person("admin", 20009)])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"people": [person("admin", 20009)]}, "its own account admin"),
        ({"hashes": {"ada": "hunter2"}}, "not a password hash"),
        ({"people": [person("cy", 20003)]}, "/home/cy belongs to UID 0"),
        ({"folders": ["/srv/home"]}, "UID 20001 of ada still owns /srv/home/old"),
        ({"people": [person("old", 20004)], "folders": ["/srv/home"]}, "Put 20001 back"),
    ],
)
def test_a_clash_changes_nothing(desktop, arguments, words):
    os.makedirs("/home/cy")
    os.makedirs("/srv/home/old")
    os.chown("/srv/home/old", 20001, 20001)
    assert words in desktop.refusal(apply, **arguments)


def test_a_hash_for_a_stranger_is_named(desktop):
    apply(run := Run(), hashes={"zed": HASH})
    assert run.warnings == ["lab_password_hashes has users who are not in the roster: zed"]


def test_rules_that_sshd_refuses_are_taken_away_before_a_reload(desktop):
    desktop.answer("sshd -t", failing("Bad configuration option"))
    with pytest.raises(Fault, match="taken away again: Bad configuration option"):
        apply(Run())
    assert not os.path.exists(DROP_IN) and ["systemctl", "reload", "ssh.service"] not in desktop.ran


def test_an_sshd_that_reads_no_drop_in_is_a_fault(desktop):
    desktop.answer("sshd -T", "authorizedkeysfile .ssh/authorized_keys")
    with pytest.raises(Fault, match="sshd does not use"):
        apply(Run())


def test_a_run_gives_way_to_another_program_that_changes_accounts(desktop, monkeypatch):
    def busy(*_):
        raise BlockingIOError

    monkeypatch.setattr(databases, "fcntl", SimpleNamespace(lockf=busy, LOCK_EX=2, LOCK_NB=4))
    with pytest.raises(Fault, match="Another program has been changing accounts"):
        apply(Run())


def test_whoever_has_neither_key_nor_password_is_named(desktop):
    def verdict():
        return verdicts(login_checks.of_host({"accounts": DESKTOP, "directory": None}))

    assert verdict() == {}
    apply(Run())
    assert "lets these people log in: bo." in verdict()["logins"][1]
    assert "`mountwright people passwords`" in verdict()["logins"][1]
    apply(Run(), hashes={"bo": HASH})
    assert verdict() == {"logins": ("ok", "all 2 have a key or a password")}


def test_rules_are_tested_while_only_sshds_socket_listens(desktop):
    desktop.active = {"ssh.socket"}
    desktop.answer("sshd -t", failing("Bad configuration option"))
    with pytest.raises(Fault, match="taken away again"):
        apply(Run())
    desktop.answer("sshd -t", "")
    apply(Run())
    assert os.path.exists(DROP_IN) and ["systemctl", "reload", "ssh.service"] not in desktop.ran


OWN, RESET = f"$y$j9T$own${'c' * 43}", f"$6$anew${'r' * 86}"


def passwd(user, chosen=OWN):
    """As the command does, which also notes the day."""
    shadow = databases.Database(Path("/etc/shadow"))
    shadow.put([user, chosen, "20800", *shadow.rows[user][3:]])
    shadow.write()


def password_of(user):
    return databases.Database(Path("/etc/shadow")).rows[user][1]


@pytest.fixture
def changed_by_bo(desktop):
    desktop.converge(apply, hashes={"bo": HASH})
    passwd("bo")


def test_a_password_that_its_owner_changed_is_no_fault_and_stays(desktop, changed_by_bo):
    assert check([ADA, BO], GROUPS, DESKTOP) == ("ok", "2 active, with logins")
    apply(run := Run(), hashes={"bo": f"{HASH}\n"})
    assert run.changes == []
    desktop.converge(apply, [ADA, BO | {"name": "Bo Renamed"}], hashes={"bo": HASH})
    assert password_of("bo") == OWN
    assert HASH[-20:] not in Path(RECORD).read_text()


@pytest.mark.parametrize(("hashes", "then"), [({"bo": RESET}, RESET), ({}, "*")], ids=["reset", "removed"])
def test_a_change_in_the_vault_replaces_it_and_says_so(desktop, changed_by_bo, hashes, then):
    assert desktop.converge(apply, hashes=hashes) == ["replace the passwords that were changed here, of bo"]
    assert password_of("bo") == then
    passwd("bo")
    assert check([ADA, BO], GROUPS, DESKTOP)[0] == ("ok" if hashes else "fault")
    apply(Run(), hashes=hashes)
    assert password_of("bo") == (OWN if hashes else "*")


@pytest.mark.parametrize("people", [[ADA], [ADA, BO | {"state": "left"}]], ids=["row gone", "left"])
def test_a_leaver_is_locked_whatever_they_chose_and_returns_with_the_vaults(desktop, changed_by_bo, people):
    for _ in range(2):  # the second time, from a session that stayed open
        assert check(people, GROUPS, DESKTOP)[0] == "fault"
        desktop.converge(apply, people, hashes={"bo": HASH})
        assert "\nbo:!::::::1:\n" in Path("/etc/shadow").read_text()
        passwd("bo")
    desktop.converge(apply, hashes={"bo": HASH})
    assert password_of("bo") == HASH


def test_an_empty_password_does_not_stay(desktop, changed_by_bo):
    passwd("bo", "")
    assert check([ADA, BO], GROUPS, DESKTOP)[0] == "fault"
    desktop.converge(apply, hashes={"bo": HASH})
    assert password_of("bo") == HASH


def test_a_desktop_without_the_record_gets_the_vaults_since_a_reset_must_not_be_lost(desktop, changed_by_bo):
    os.unlink(RECORD)
    desktop.converge(apply, hashes={"bo": RESET})
    assert password_of("bo") == RESET
    os.unlink(RECORD)
    assert check([ADA, BO], GROUPS, DESKTOP)[0] == "ok"
    assert desktop.converge(apply, hashes={"bo": RESET}) == ["record which passwords came from the vault"]
    passwd("bo")
    apply(Run(), hashes={"bo": RESET})
    assert password_of("bo") == OWN


def test_a_reset_that_was_killed_before_its_record_can_be_taken_back(desktop):
    apply(Run(), hashes={"bo": HASH})
    before = Path(RECORD).read_text()
    apply(Run(), hashes={"bo": RESET})
    Path(RECORD).write_text(before)
    desktop.converge(apply, hashes={"bo": HASH})
    assert password_of("bo") == HASH
