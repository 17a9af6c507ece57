"""Hosts that are Debian's own sshd on loopback, each with a name, processes and an /etc of its own.

The rest of this machine is read-only to them, and they see none of its disks. Scripts stand in for systemd's commands,
and a reboot only gives a new boot ID.
"""

import os
import socket
import subprocess
import uuid
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.commands import wait_until
from ansible_collections.mountwright.storage.plugins.module_utils.host.fingerprints import fingerprint
from mountwright.twin.access import make_key

PASSWORD = "only for this test"
_APART = ["unshare", "--mount", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc"]
_STAND_INS = {
    "systemctl": 'case "$1" in is-active|is-enabled) exit 3; esac',
    "hostnamectl": 'echo "$3" >/etc/hostname; hostname "$3"',
    "systemd-run": (
        'hostname >>"$HOME/../../reboots"; [ -e "$HOME/stuck" ] || cat /proc/sys/kernel/random/uuid >"$HOME/../boot_id"'
    ),
}
_START = """
    mount --bind .. ..; cd "$PWD"
    mount -t overlay -o lowerdir=../stand-ins:/usr/bin none /usr/bin
    mount --bind etc /etc; mount --bind boot_id /proc/sys/kernel/random/boot_id; hostname --file /etc/hostname
    for each in /sys/block /sys/class/block /run /var/lib /var/log /var/tmp; do mount -t tmpfs none $each; done
    mkdir -p /run/sshd /run/systemd/system
    mount -o remount,bind,ro /
    [ ! -e job ] || setpriv --reuid=4242 sleep 900 &
    export LD_LIBRARY_PATH="$(echo "$PWD"/../usr/lib/*-linux-gnu)"
    exec "$PWD/../usr/sbin/sshd" -D -E "$PWD/log" -f "$PWD/sshd_config"
"""


@dataclass
class Host:
    folder: Path
    key: str

    @property
    def fingerprint(self):
        return fingerprint(self.key)


class Loopback(ExitStack):
    """Its folder gets `config` for ssh, and the administrator's `key`. A name that was not started leads nowhere."""

    def __init__(self, folder):
        super().__init__()
        if os.getuid() or subprocess.run([*_APART, "true"], check=False).returncode:
            pytest.skip("needs root and namespaces")
        self.folder, self.routes = folder, []
        fetch = "apt-get download openssh-server libwrap0 && for each in *.deb; do dpkg-deb --extract $each .; done"
        subprocess.run(fetch, shell=True, cwd=folder, check=True, timeout=300)
        self.admin_key = make_key(folder / "key")
        (folder / "stand-ins").mkdir()
        for name, script in _STAND_INS.items():
            (folder / "stand-ins" / name).write_text(f"#!/bin/sh\n{script}\n")
            (folder / "stand-ins" / name).chmod(0o755)

    def start(self, name, is_fresh=False, has_job=False):
        """A fresh one has a factory's name, and takes only root's password until it is given a key."""
        own = self.folder / name
        (own / "home").mkdir(parents=True)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        host = Host(own, make_key(own / "host_key"))
        self._write_files(own, "factory" if is_fresh else name)
        if has_job:
            (own / "job").touch()
        helpers = {"SshdSessionPath": "sshd-session", "SshdAuthPath": "sshd-auth"}  # in newer releases
        (own / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1:{port}\nHostKey {own}/host_key\nSetEnv TMPDIR=/var/tmp\n"
            f"AuthorizedKeysFile {'.ssh/authorized_keys' if is_fresh else self.folder / 'key.pub'}\n"
            "StrictModes no\nPermitRootLogin yes\nPidFile none\n"
            + "".join(f"{key} {path}\n" for key, file in helpers.items() for path in self.folder.glob(f"usr/**/{file}"))
        )
        self.routes.append(
            f"Host {name}\n HostName 127.0.0.1\n Port {port}\n HostKeyAlias {name}\n ProxyCommand none\n"
        )
        (self.folder / "config").write_text(
            f"{''.join(self.routes)}Host *\n ProxyCommand false\n UserKnownHostsFile {self.folder}/known_hosts\n"
            f" IdentitiesOnly yes\n IdentityFile {self.folder}/no_key\n"
        )
        server = self.enter_context(subprocess.Popen([*_APART, "sh", "-ec", _START], cwd=own))
        self.callback(server.kill)
        assert wait_until(lambda: any("listening" in log.read_text() for log in own.glob("log")), 30)
        return host

    def _write_files(self, own, hostname):
        hashed = subprocess.check_output(["openssl", "passwd", "-6", PASSWORD], text=True).strip()
        files = {
            "boot_id": f"{uuid.uuid4()}\n",
            "etc/passwd": f"root:x:0:0::{own}/home:/bin/sh\nsshd:x:99:99::/run/sshd:/bin/false\nada:x:4242:99::/:\n",
            "etc/group": "root:x:0:\n",
            "etc/shadow": f"root:{hashed}:20000:0:99999:7:::\n",
            "etc/hostname": f"{hostname}\n",
            "etc/hosts": f"127.0.0.1 localhost\n127.0.1.1 {hostname}\n",
            "etc/os-release": Path("/etc/os-release").read_text(),
            "etc/pam.d/other": "".join(f"{step} required pam_permit.so\n" for step in ("auth", "account", "session")),
        }
        for path, text in files.items():
            (own / path).parent.mkdir(parents=True, exist_ok=True)
            (own / path).write_text(text)

    def variables(self):
        """For each host of an inventory."""
        return {
            "ansible_user": "root",
            "ansible_ssh_private_key_file": f"{self.folder}/key",
            "ansible_ssh_args": f"-F {self.folder}/config -o ControlPath=none",
            "ansible_python_interpreter": "/usr/bin/python3",
            "ansible_pipelining": True,
        }
