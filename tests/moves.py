"""A move between real folders, with the real rsync. Scripts stand in for systemd, exportfs, sync and apt.

As a program it moves a share through a real sshd on loopback, and needs mount and network namespaces of its own.
"""

import os
import struct
import subprocess
import sys
from pathlib import Path

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.changes.moving import (
    access,
    copying,
    source,
    steps,
    target,
)
from ansible_collections.mountwright.storage.plugins.module_utils.core import commands
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.systems.nfs import exports

_ENTRIES = [(1, 6, -1), (2, 4, 20002), (4, 0, -1), (0x10, 4, -1), (0x20, 0, -1)]
ACL = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in _ENTRIES)
_SCRIPTS = {
    "systemd-run": """
        case "$*" in *--on-active*) exit;; esac
        while [ "${1#--}" != "$1" ]; do shift; done
        if [ "$1" = sh ]; then setsid "$@" >"$HERE/sshd.log" 2>&1 & echo $! >"$HERE/pid"; else exec "$@"; fi""",
    "systemctl": """
        case "$*" in "stop mountwright-move.service")
            if [ -e "$HERE/pid" ]; then kill -TERM "-$(cat "$HERE/pid")"; rm "$HERE/pid"; sleep 0.2; fi
        esac""",
    "exportfs": 'case "$1" in -u) : >"$HERE/etab";; -ra) grep ^/ "$HERE/exports" >"$HERE/etab";; esac',
    "dpkg-query": "echo rsync installed",
    "sync": ":",  # it would wait for all else that this machine writes
}


class Move:
    def __init__(self, folder, patch, **changes):
        self.old, self.new = folder / "old/work", folder / "new/work"
        for each in (self.old, self.new.parent, folder / "bin"):
            each.mkdir(parents=True)
        for name, script in _SCRIPTS.items():
            (folder / "bin" / name).write_text(f"#!/bin/sh\nHERE={folder}\n{script}\n")
            (folder / "bin" / name).chmod(0o755)
        patch.setattr(commands, "_PATH", f"{folder}/bin:{commands._PATH}")
        patch.setattr(target, "mounted_at", lambda path: path == str(self.new.parent))
        patch.setattr(exports, "DROP_IN", folder / "exports")
        patch.setattr(exports, "live_table", lambda: exports.parse_table((folder / "etab").read_text()))
        patch.setattr(exports, "paths_of_others", set)
        for name in ("exports", "etab"):
            (folder / name).write_text(f"# work\n{self.old} 192.0.2.11(rw)\n")
        ends = {
            name: {"host": "store", "path": str(path), "volume": str(path.parent), "address": ""}
            for name, path in (("source", self.old), ("target", self.new))
        }
        self.route = {"share": "work", **ends, "wait_seconds": 0, "pause_seconds": 60, "asked": ["192.0.2.11"]}
        self.route |= dict.fromkeys(["to_beegfs", "has_quota", "per_user", "has_audit_log", "drop_attributes"], False)
        self.route |= {"to_cephfs": False, "cost": 1, **changes}
        self.answers = {}

    def keep_notes_in(self, folder, patch):
        patch.setattr(access, "OFFER", folder)
        patch.setattr(access, "LOGIN", folder / "login")
        for module in (access, copying):
            patch.setattr(module, "LISTING", folder / "notes/listing.gz")

    def take(self, *names, check_mode=False):
        """Hands on what the playbook does."""
        givers = {"prepare": "measure", "offer": "prepare", "copy": "offer", "fence": "prepare", "finish": "fence"}
        givers["retire"] = "fence"
        run = Run(check_mode=check_mode)
        for name in names:
            steps.take_step(run, name, self.route, self.answers.get(givers.get(name, "retire"), {}), {}, [])
            self.answers[name] = run.result["answers"]
        return run

    def copy(self):
        return self.take("measure", "prepare", "offer", "copy")

    def switch(self):
        return self.take("fence", "finish", "retire", "adopt")

    def close(self):
        steps.close(run := Run(), "work", [str(self.new)])
        return run.result["measured"][0]

    def fill(self):
        (self.old / "run 1").mkdir()
        odd = self.old / os.fsdecode(b"run 1/-a\n*\xff {{ b }}")
        odd.write_text("odd")
        os.chown(odd, 20001, 30001)
        os.setxattr(odd, "user.origin", b"camera")
        os.setxattr(odd, "system.posix_acl_access", ACL)
        os.link(odd, self.old / "second name")
        (self.old / "link").symlink_to("/etc/shadow")
        os.mkfifo(self.old / "pipe")
        with open(self.old / "sparse", "wb") as file:
            file.truncate(2**24)
        (self.old / "log").write_text("epoch 1")
        self.old.chmod(0o2770)


def described(top):
    names, found = {}, {".": top.stat().st_mode}
    for path, status in sorted(source.walk(str(top))):
        whole = top / path
        held = os.readlink(whole) if whole.is_symlink() else whole.is_file() and hash(whole.read_bytes())
        keys = os.listxattr(whole, follow_symlinks=False)
        attributes = {key: os.getxattr(whole, key, follow_symlinks=False) for key in keys}
        first_name = names.setdefault(status.st_ino, path)
        found[path] = status.st_mode, status.st_uid, status.st_gid, status.st_mtime_ns, held, attributes, first_name
    return found


def _between_servers(folder):
    move = Move(folder, pytest.MonkeyPatch())
    move.route["source"]["address"] = "127.0.0.1"
    move.route["target"] |= {"host": "other", "address": "127.0.0.2"}
    move.fill()
    move.copy()
    shell = access.remote_shell(move.route, move.answers["offer"]["public_key"])
    for forbidden in (
        ["rsync", f"--rsh={shell}", "/etc/hostname", "127.0.0.1::share/"],
        ["rsync", f"--rsh={shell}", "127.0.0.1:/etc/hostname", str(folder)],
        ["rsync", f"--rsh={shell.replace('127.0.0.2', '127.0.0.3')}", "127.0.0.1::share/"],
    ):
        assert subprocess.run(forbidden, check=False, timeout=60).returncode, forbidden
    (move.old / "log").write_text("epoch 2")
    before = described(move.old)
    move.switch()
    assert described(move.new) == before
    commands.execute("systemctl", "stop", access.UNIT)
    move.close()
    assert not list(Path("/run").glob("mountwright-move*"))


if __name__ == "__main__":
    _between_servers(Path(sys.argv[1]))
