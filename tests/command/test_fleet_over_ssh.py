"""`rejoin` and `reboot` through their real playbooks and modules, on several hosts that are sshd on loopback."""

import json
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pexpect
import pytest

import labs
from ansible_collections.mountwright.storage.plugins.plugin_utils.enrolment import known_hosts
from loopback_hosts import PASSWORD, Loopback
from mountwright.commands.run import TAGS
from mountwright.twin.access import make_key

PROGRAM = str(Path(sys.executable).with_name("mountwright"))


@pytest.fixture
def loopback(tmp_path):
    with Loopback(tmp_path) as hosts:
        yield hosts


def lab_of(loopback, desktops, **own):
    """With no share and no link, which these hosts could not have."""
    changes = {"groups/clients": desktops, "lab_shares": {}, "store/ansible_ssh_executable": "/bin/false"}
    return labs.write(loopback.folder / "lab", changes | dict.fromkeys(desktops, loopback.variables() | own))


def on_a_terminal(words, answers, **options):
    with pexpect.spawn(PROGRAM, words, timeout=300, encoding="utf-8", dimensions=(50, 200), **options) as run:
        said = ""
        for question, answer in answers:
            run.expect(question)
            said += run.before + run.after
            run.sendline(answer)
        said += run.read()
    return run.exitstatus, said


@pytest.mark.package
def test_a_group_rejoins_with_one_question_and_one_password_and_a_failure_stops_no_other(loopback, tmp_path):
    hosts = {name: loopback.start(name, is_fresh=True) for name in ("spark-02", "spark-03", "spark-04")}
    (hosts["spark-04"].folder / "etc/shadow").write_text("root:*:20000:0:99999:7:::\n")
    (tmp_path / "known_hosts").write_text(f"spark-02 {make_key(tmp_path / 'former')}")
    usual = ["rejoin", "clients", "-i", str(lab_of(loopback, ["spark-01", *hosts], lab_staged=True))]
    # Of site.yml, these hosts can only take what every run does, and the verification.
    environment = os.environ | {"ANSIBLE_SKIP_TAGS": ",".join(set(TAGS) - {"verify"})}

    unasked = json.loads(labs.command("mountwright", *usual, "--json", env=environment).stdout)
    assert unasked["untrusted"] == [{"host": name, "fingerprint": host.fingerprint} for name, host in hosts.items()]
    assert not any("Accepted" in (host.folder / "log").read_text() for host in hosts.values())

    code, said = on_a_terminal([*usual, "-k"], [("Does it", "y"), ("password: ", PASSWORD)], env=environment)
    assert f"spark-02  CHANGED  {hosts['spark-02'].fingerprint}" in said
    assert f"spark-03  unknown  {hosts['spark-03'].fingerprint}" in said
    assert (code, "Rejoined: 2 of 4. Not yet: spark-01, spark-04." in said, PASSWORD in said) == (1, True, False), said
    names = [(host.folder / "etc/hostname").read_text().strip() for host in hosts.values()]
    assert names == ["spark-02", "spark-03", "factory"]
    for name, host in hosts.items():
        assert known_hosts.keys_of(tmp_path / "known_hosts", name) == [" ".join(host.key.split()[:2])]

    again = json.loads(labs.command("mountwright", *usual, "!spark-01,!spark-04", "--json", env=environment).stdout)
    assert (again["ok"], again["rejoined"], again["changes"]) == (True, ["spark-02", "spark-03"], [])


def test_keys_that_are_filed_side_by_side_are_all_kept(tmp_path):
    names = [f"spark-{number}" for number in range(40)]
    with ProcessPoolExecutor(4) as pool:
        for each in [pool.submit(known_hosts.replace_entry, tmp_path / "k", name, ["a b"], False) for name in names]:
            each.result()
    assert sorted((tmp_path / "k").read_text().split()[::3]) == sorted(names)


@pytest.mark.package
def test_desktops_reboot_in_turns_up_to_one_that_does_not_come_back_and_the_next_run_goes_on(loopback, tmp_path):
    hosts = {name: loopback.start(name, has_job=name == "busy") for name in ("busy", "first", "stuck", "tail")}
    (tmp_path / "known_hosts").write_text("".join(f"{name} {host.key}" for name, host in hosts.items()))
    (stuck := hosts["stuck"].folder / "home/stuck").touch()
    usual = ["reboot", "clients", "-i", str(lab_of(loopback, list(hosts))), "--at-once=1", "--wait=1"]

    with_server = labs.command("mountwright", "reboot", "store", "first", *usual[2:], "--yes")
    assert "Nothing was rebooted, since store could not be asked" in with_server.stdout

    code, said = on_a_terminal(usual, [(r"Reboot first, stuck, tail\?", "y")])
    assert (tmp_path / "reboots").read_text().split() == ["first", "stuck"], said
    assert code == 1
    for words in ("sleep (PID", "in use by ada", "stuck: It did not come back", "verified: first.", "to reboot: tail."):
        assert words in said

    stuck.unlink()
    again = [*usual, "--json", "--yes", "--end-jobs=busy", "--at-once=2"]
    result = json.loads(labs.command("mountwright", *again).stdout)
    assert result["ok"], result["failures"]
    assert [(each["host"], each["turn"], each["state"]) for each in result["hosts"]] == [
        ("first", 1, "finished"),
        ("busy", 2, "rebooted"),
        ("stuck", 3, "rebooted"),
        ("tail", 3, "rebooted"),
    ]
    assert sorted((tmp_path / "reboots").read_text().split()[2:]) == ["busy", "stuck", "tail"]


@pytest.mark.slow
def test_the_reboot_playbook_takes_only_hosts_that_are_named(tmp_path):
    words = ["-i", labs.write(tmp_path), labs.ROOT / "playbooks/reboot.yml", "-e", "ansible_ssh_executable=/bin/false"]
    assert "Name the hosts or groups" in labs.command("ansible-playbook", *words).stdout
