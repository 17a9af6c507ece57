"""Logins through the real sshd and PAM, on a desktop made of namespaces. A folder stands in for the share."""

import json
import os
import shlex
import subprocess
import sys

import pytest

from fake_desktop import DESKTOP, person
from labs import ROOT
from rendering import Role

pytestmark = pytest.mark.package
ADA, BO = person("ada", 20001, groups=["vision"]), person("bo", 20002)
SHARE = "/mnt/our people"
BOOT = f"""
ip link set lo up
mount -t tmpfs -o mode=755 none /mnt
mount -t tmpfs -o mode=755 none /run
for top in etc home usr var; do
    mkdir /mnt/$top /mnt/$top.work
    mount -t overlay -o lowerdir=/$top,upperdir=/mnt/$top,workdir=/mnt/$top.work none /$top
done
cp -a usr/. /usr
getent passwd sshd >/dev/null || useradd --system sshd
useradd --create-home --uid 30999 --password '*' boss
mkdir -p /run/sshd /etc/ssh/sshd_config.d '{SHARE}'
printf 'Include /etc/ssh/sshd_config.d/*.conf\\nListenAddress 127.0.0.1\\nUsePAM yes\\n' >/etc/ssh/sshd_config
ssh-keygen -q -N '' -t ed25519 -f /mnt/host
echo 'HostKey /mnt/host' >>/etc/ssh/sshd_config
for user in ada bo boss; do ssh-keygen -q -N '' -t ed25519 -f /mnt/$user; done
install -D -m 644 /mnt/boss.pub /home/boss/.ssh/authorized_keys
install -d -m 700 -o 20001 -g 20001 '{SHARE}/ada'
install -d -m 700 -o 20002 -g 20002 '{SHARE}/bo'
echo up
exec sh -c 'cat >/dev/null; :'
"""
APPLY = """
import json, sys
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.people.converge import converge
converge(Run(), *json.load(sys.stdin))
"""


class Desktop:
    def __init__(self, holder):
        spaces = f"/proc/{holder.pid}/ns"
        self.enter = ["nsenter", f"--mount={spaces}/mnt", f"--net={spaces}/net", f"--pid={spaces}/pid_for_children"]

    def run(self, script, given=""):
        words, path = [*self.enter, "sh", "-ec", script], {"PATH": "/usr/local/bin:/usr/sbin:/usr/bin"}
        return subprocess.run(words, input=given, env=path, capture_output=True, text=True, timeout=90, check=False)

    def do(self, script, given=""):
        done = self.run(script, given)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def apply(self, people=(ADA, BO), **place):
        host = DESKTOP | {"links": {"people": SHARE}} | place
        ((_, rules),) = Role("people", "desk", list=list(people), host=host).render("sshd.conf")
        arguments = json.dumps([people, {"vision": 30001}, host, {}, rules, False])
        self.do(f"PYTHONPATH={ROOT}/collections {sys.executable} -c {shlex.quote(APPLY)}", arguments)
        self.do("if [ -e /run/sshd.pid ]; then kill -HUP $(cat /run/sshd.pid); else /usr/sbin/sshd; fi; sleep 1")

    def at_screen(self, user, script):
        return self.run(f"runuser -l {user} -c {shlex.quote(script)}")

    def ssh(self, user, key):
        options = "-F none -oBatchMode=yes -oStrictHostKeyChecking=no -oUserKnownHostsFile=/dev/null"
        return self.run(f"ssh {options} -i /mnt/{key} {user}@127.0.0.1 id -un")

    def admits(self, user, key=None):
        return self.ssh(user, key or user).stdout == f"{user}\n"


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    if os.geteuid() or subprocess.run(["unshare", "--mount", "--net", "true"], check=False).returncode:
        pytest.skip("It needs root and namespaces.")
    folder = tmp_path_factory.mktemp("sshd")
    fetch = "apt-get -qq download openssh-server libwrap0; for each in *.deb; do dpkg -x $each .; done"
    subprocess.run(["sh", "-ec", fetch], cwd=folder, check=True, timeout=300)
    return folder


@pytest.fixture
def desktop(unpacked):
    words = ["unshare", "--mount", "--net", "--pid", "--fork", "--kill-child", "--mount-proc", "sh", "-ec", BOOT]
    with subprocess.Popen(words, cwd=unpacked, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as holder:
        assert holder.stdout.readline() == "up\n"
        made = Desktop(holder)
        made.apply()
        for user in ("ada", "bo"):
            assert not made.admits(user)
            assert "works at every desktop" in made.at_screen(user, f"add-ssh-key /mnt/{user}.pub").stdout
        yield made


def test_a_key_that_was_added_once_works_until_it_is_taken_back_or_its_owner_leaves(desktop):
    assert desktop.admits("ada") and desktop.admits("bo") and desktop.admits("boss")
    assert not desktop.admits("ada", "bo") and not desktop.admits("boss", "ada")
    desktop.at_screen("ada", "add-ssh-key </mnt/ada.pub")
    assert desktop.do(f"cat '{SHARE}/ada/.ssh/authorized_keys'") == desktop.do("cat /mnt/ada.pub")
    for wrong in ("ssh-ed25519 AAAA", "-----BEGIN OPENSSH PRIVATE KEY-----", ""):
        assert desktop.at_screen("ada", f"echo '{wrong}' | add-ssh-key").returncode == 2

    desktop.at_screen("ada", "rm people/.ssh/authorized_keys")
    assert not desktop.admits("ada")
    desktop.apply([ADA, BO | {"state": "left"}])
    desktop.do(f"umask 077; mv '{SHARE}' /mnt/away")
    assert not desktop.admits("bo") and not desktop.admits("ada")


def test_keys_that_another_person_could_have_written_are_not_used(desktop):
    keys = f"'{SHARE}/ada/.ssh/authorized_keys'"
    desktop.do(f"chmod 664 {keys}")
    assert desktop.admits("ada")
    desktop.do(f"chmod 755 '{SHARE}/ada' '{SHARE}/ada/.ssh'")
    assert not desktop.admits("ada")
    desktop.do(f"chmod 644 {keys}; chown bo {keys}")
    assert not desktop.admits("ada")
    desktop.do(f"rm {keys}; mkfifo {keys}; chown ada {keys}")
    assert not desktop.admits("ada")


def test_with_a_share_that_never_answers_the_keys_last_seen_work(desktop):
    assert desktop.admits("ada")
    options = "fd=3,rootmode=40000,user_id=0,group_id=0,allow_other"
    hang = f"exec 3<>/dev/fuse; mount -i -t fuse -o {options} none '{SHARE}'; sleep 600 >/dev/null 2>&1 &"
    if desktop.run(hang).returncode:
        pytest.skip("FUSE cannot be mounted here.")
    assert desktop.run(f"timeout -s KILL 1 ls '{SHARE}/ada'").returncode in (-9, 124, 137)
    assert desktop.admits("ada") and desktop.admits("boss")
    assert not desktop.admits("bo")
    assert desktop.do("ls /home/ada/.mountwright-keys").count(".silent") == 1


def test_a_broken_key_command_costs_the_administrator_nothing(desktop):
    desktop.do("rm /usr/local/lib/mountwright/key_command.py")
    assert desktop.admits("boss") and not desktop.admits("ada")


def test_a_reserved_desktop_turns_others_away_and_lets_their_jobs_run(desktop):
    def console_admits(user):
        """su asks the same PAM stack as login and the display manager, and `boss` needs no password here."""
        desktop.do("sed -i '1i auth sufficient pam_permit.so' /etc/pam.d/su")
        return desktop.at_screen("boss", f"su {user} -c true").returncode == 0

    desktop.at_screen("bo", "setsid sleep 600 >/dev/null 2>&1 &")
    desktop.apply(reserved_for=["vision"])
    refused = desktop.ssh("bo", "bo")
    assert refused.returncode and not refused.stdout and "reserved for vision" in refused.stderr
    assert desktop.admits("ada") and desktop.admits("boss")
    assert console_admits("ada") and not console_admits("bo")
    assert desktop.do("pgrep --uid 20002 --count sleep") == "1\n"
    desktop.apply()
    assert desktop.admits("bo") and console_admits("bo")
