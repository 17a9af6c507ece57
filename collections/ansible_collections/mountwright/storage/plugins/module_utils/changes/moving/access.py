"""The target's way to the source: an sshd of its own, on the storage network, that only lets rsync read the share."""

from __future__ import annotations

import shlex
import shutil
from pathlib import Path

from ...core.commands import execute, wait_until
from ...core.faults import Fault
from ...core.plan.audit import log_of
from ...core.run import Run
from ...host import firewall, systemd
from ...net import rdma
from ...systems.nfs import exports
from .route import LISTING, LOGIN, OFFER, Route

PORT = 922
UNIT = "mountwright-move.service"
_RULE = "mountwright move-share"
_IDLE_SECONDS = 900

_SSHD = """\
ListenAddress {address}:{port}
HostKey {folder}/key
PidFile none
AuthorizedKeysFile {folder}/authorized_keys
AllowUsers root@{peer}
PermitRootLogin forced-commands-only
AuthenticationMethods publickey
UsePAM yes
DisableForwarding yes
"""
_RSYNCD = """\
uid = 0
gid = 0
read only = yes
use chroot = yes
numeric ids = yes
munge symlinks = no
reverse lookup = no
"""
# It ends by itself, should the controller never come back.
_WATCH = """\
mkdir -p /run/sshd
/usr/sbin/sshd -D -e -f {folder}/sshd_config &
idle=0
while [ $idle -lt {seconds} ] && kill -0 $!; do
    sleep 5
    if pgrep -P $! >/dev/null; then idle=0; else idle=$((idle + 5)); fi
done
kill $!
rm -f {folder}/key {folder}/authorized_keys
{close_firewall}
"""


def folders(route: Route) -> dict[str, str]:
    """All that can be read, by the name of its rsync module."""
    source = route["source"]
    log = log_of({"share": route["share"], "path": source["path"], "volume": source["volume"]})
    return {"share": source["path"], "notes": str(LISTING.parent), "audit": log}


def new_key(folder: Path) -> str:
    """Returns the public half. The other never leaves this host's memory."""
    folder.mkdir(mode=0o700, exist_ok=True)
    for name in ("key", "key.pub"):
        (folder / name).unlink(missing_ok=True)
    execute("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "move-share", "-f", str(folder / "key"))
    return (folder / "key.pub").read_text().strip()


def grant(run: Run, route: Route, key: str) -> str:
    """Returns the host key that the target is to expect."""
    address, peer = route["source"]["address"], route["target"]["address"]
    execute("systemctl", "stop", UNIT, check=False)
    host_key = new_key(OFFER)
    modules = "".join(f"[{name}]\npath = {path}\n" for name, path in folders(route).items())
    rule = f"ufw delete allow from {peer} to any port {PORT} proto tcp" if firewall.is_active() else ""
    files = {
        "sshd_config": _SSHD.format(address=address, port=PORT, folder=OFFER, peer=peer),
        "rsyncd.conf": _RSYNCD + modules,
        "authorized_keys": f'restrict,command="rsync --server --daemon --config={OFFER}/rsyncd.conf ." {key}\n',
        "watch": _WATCH.format(folder=OFFER, seconds=_IDLE_SECONDS, close_firewall=rule),
    }
    for name, text in files.items():
        (OFFER / name).write_text(text)
    firewall.keep_if_active(run, [peer], [(PORT, "tcp")], _RULE)
    start = ("systemd-run", "--collect", f"--unit={UNIT}", "sh", str(OFFER / "watch"))
    run.command(f"let {peer} read share {route['share']} at {address}:{PORT}", *start)
    if not wait_until(lambda: rdma.answers_on_tcp(address, PORT), 60):
        raise Fault(f"Nothing listens on {address}:{PORT}: {systemd.last_words(UNIT, 3)}")
    return host_key


def withdraw(run: Run) -> None:
    if systemd.active([UNIT]):
        run.command("end the move's access to this host", "systemctl", "stop", UNIT)
    if OFFER.exists() or exports.DROP_IN.exists():  # a reboot empties /run, and keeps the rule
        firewall.keep_if_active(run, [], [], _RULE)
    for folder in (OFFER, LOGIN):
        if folder.exists() and not run.check_mode:
            shutil.rmtree(folder)


def remote_shell(route: Route, host_key: str) -> str:
    (LOGIN / "known_hosts").write_text(f"source {host_key}\n")
    options = {
        "BatchMode": "yes",
        "IdentitiesOnly": "yes",
        "IdentityFile": LOGIN / "key",
        "UserKnownHostsFile": LOGIN / "known_hosts",
        "HostKeyAlias": "source",
        "StrictHostKeyChecking": "yes",
        "BindAddress": route["target"]["address"],
        "Ciphers": "aes128-gcm@openssh.com",
        "ConnectTimeout": 60,
        "ServerAliveInterval": 30,
    }
    words = ["ssh", "-F", "/dev/null", "-p", str(PORT), "-l", "root"]
    return shlex.join([*words, *(f"-o{name}={value}" for name, value in options.items())])
