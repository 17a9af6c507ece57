import json
import os
import sys
from pathlib import Path

import pexpect
import pytest

from ansible_collections.mountwright.storage.plugins.plugin_utils.core.problems import Problems
from labs import command
from loopback_hosts import PASSWORD, Loopback
from mountwright.discovery.targets import read_hosts
from mountwright.twin.access import make_key

WRONG_KEY = "SHA256:" + "A" * 43


@pytest.fixture
def nowhere(tmp_path):
    (tmp_path / "nowhere").write_text(f'ProxyCommand touch "{tmp_path}/contacted"\nUserKnownHostsFile {tmp_path}/k\n')
    return f"--ssh-config={tmp_path}/nowhere"


def test_hosts_are_names_addresses_and_ranges():
    problems = Problems()
    found = read_hosts(["store", "192.0.2.9", "s-[09:10]=192.0.2.[1:2]", "store"], problems)
    assert found == {"store": "store", "192.0.2.9": "192.0.2.9", "s-09": "192.0.2.1", "s-10": "192.0.2.2"}
    assert problems.errors == []


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["admin@store"], "--user"),
        (["192.0.2.0/24"], "not a host"),
        (["store=-oProxyCommand"], "not a host"),
        (["clients"], "needs this name"),
        (["store.lab.example"], "never contacted"),
        (["s[1:2]=192.0.2.1"], "its range"),
        (["s[9:1]"], "its range"),
        (["s[1:5000]"], "at most 4096"),
        (["a=b", "a=c"], "once"),
        (["store", f"--host-key={WRONG_KEY}"], "HOST=SHA256"),
        (["store", f"--host-key=stor={WRONG_KEY}"], "Did you mean store?"),
        (["store", "-o", "."], "nothing is overwritten"),
        (["store", "-o", "nowhere"], "nothing is overwritten"),
        (["store", "-o", "nowhere/lab"], "cannot be written"),
    ],
)
def test_wrong_input_contacts_no_host(mountwright, tmp_path, nowhere, arguments, words):
    done = mountwright("discover", nowhere, *arguments, cwd=tmp_path)
    assert (done.returncode, words in done.stderr, os.listdir(tmp_path)) == (2, True, ["nowhere"])


def test_nothing_is_written_when_no_host_answers(mountwright, tmp_path, nowhere):
    done = mountwright("discover", nowhere, "store", "--json", cwd=tmp_path)
    result = json.loads(done.stdout)
    assert (done.returncode, result["folder"], sorted(os.listdir(tmp_path))) == (1, None, ["contacted", "nowhere"])
    assert "cannot be reached" in result["failures"][0]["message"]


@pytest.fixture
def sshd(tmp_path):
    """The fingerprint of the one host, `here`."""
    with Loopback(tmp_path) as loopback:
        yield loopback.start("here").fingerprint


@pytest.mark.package
def test_over_real_ssh_a_key_is_accepted_first_and_a_failed_host_stops_no_other(tmp_path, sshd):
    usual = ["discover", "-F", "config", "-u", "root", "--lldp-wait=0", "here"]

    def discover(*more):
        done = command("mountwright", *usual, "--private-key=key", "--json", *more, cwd=tmp_path)
        result = json.loads(done.stdout)
        return done.returncode, list(result["hosts"]), {each["host"]: each["message"] for each in result["failures"]}

    assert f"--host-key here={sshd}" in discover()[2]["here"]
    assert "Nothing was sent" in discover(f"--host-key=here={WRONG_KEY}")[2]["here"]
    assert "Accepted" not in (tmp_path / "here/log").read_text()
    assert not (tmp_path / "known_hosts").exists() and not (tmp_path / "lab").exists()

    code, drafted, failures = discover("gone", f"--host-key=here={sshd}")
    assert (code, drafted, list(failures)) == (1, ["here"], ["gone"])
    assert "DECIDE: gone is left out" in (tmp_path / "lab/hosts.yml").read_text()
    assert command("mountwright", "check", "-i", tmp_path / "lab").returncode == 0

    (tmp_path / "known_hosts").write_text(f"here {make_key(tmp_path / 'former')}")
    program = str(Path(sys.executable).with_name("mountwright"))
    with pexpect.spawn(program, [*usual, "-k", "-o", "again"], cwd=tmp_path, timeout=300, encoding="utf-8") as asked:
        for question, answer in (("CHANGED.*Does it", "y"), ("SSH password: ", PASSWORD)):
            asked.expect(question)
            asked.sendline(answer)
        said = asked.read()
    assert "Wrote again" in said and PASSWORD not in said
    assert list((tmp_path / "here/home").iterdir()) == []
