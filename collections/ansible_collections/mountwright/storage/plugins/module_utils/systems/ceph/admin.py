"""Ceph's commands, from inside the cluster's own image, since a host's programs may be too old for its keys.

One container and one connection serve a whole module run. `cephadm shell -- ceph` would start both for each command.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...core.commands import Conversation, Output, conversation
from ...core.faults import Fault
from ...core.files import read
from .places import ADMIN_KEYRING, DAEMONS, SETTINGS

SECONDS = 120
"""Without a quorum or a manager, Ceph would wait for ever."""

# It reads the words as the `ceph` command does, with that command's own library.
_RELAY = """
import errno, itertools, json, subprocess, sys, time
import ceph_argparse, rados

name, conffile, keyring = sys.argv[1:] or (None, "", None)
settings = {"client_mount_timeout": "60", **({"keyring": keyring} if keyring else {})}

def connect():
    cluster = rados.Rados(name=name, conffile=conffile, conf=settings)
    cluster.connect()
    return cluster

try:
    cluster = connect()
except (rados.PermissionDeniedError, rados.ObjectNotFound):
    # cephadm moves new copies of the key and the settings here from /tmp, and for a moment they are empty or gone.
    time.sleep(5)
    cluster = connect()
known = {}

def learn():
    known.update(json.loads(ceph_argparse.json_command(cluster, prefix="get_command_descriptions")[1]))

def fits(signature, words):
    name = list(itertools.takewhile(lambda part: isinstance(part, str), signature))
    return words[: len(name)] == name

def parse(words):
    # To read all of a thousand signatures would take longer than most commands.
    close = {tag: each for tag, each in known.items() if fits(each["sig"], words)}
    return close and ceph_argparse.validate_command(ceph_argparse.parse_json_funcsigs(json.dumps(close), "cli"), words)

def ceph(words, given):
    # A manager's module brings its commands when it is turned on.
    if not (command := known and parse(words)):
        known.clear()
        learn()
        command = parse(words)
    if not command:
        return errno.EINVAL, "", "Ceph has no such command."
    code, text, said = ceph_argparse.json_command(cluster, argdict={**command, "format": "json"}, inbuf=given.encode())
    return abs(code), text.decode(errors="replace"), said

def program(words, given):
    done = subprocess.run(words, input=given, capture_output=True, text=True, errors="replace")
    return done.returncode, done.stdout, done.stderr

answers, sys.stdout = sys.stdout, sys.stderr
for line in sys.stdin:
    words, given = json.loads(line)
    print(json.dumps(ceph(words[1:], given) if words[0] == "ceph" else program(words, given)), file=answers, flush=True)
"""


class Admin:
    """Secrets go in `stdin`: the words are shown in errors, and a program's also in the list of processes."""

    def __init__(self, relay: Conversation) -> None:
        self._relay = relay

    def execute(self, *words: str, stdin: str = "", seconds: int = SECONDS, check: bool = True) -> Output:
        """`ceph`, whose exit status is an errno, or another program of the image, such as `rbd`."""
        shown = f"`{' '.join(words)}`"
        output = Output(*json.loads(self._relay.ask(json.dumps([words, stdin]), shown, seconds)))
        if check and output.code:
            raise Fault(f"{shown} failed: {output.complaint}")
        return output

    def ask(self, *words: str, seconds: int = SECONDS) -> Any:
        """The JSON of a `ceph` command. Give the result a type where it is assigned."""
        return json.loads(self.execute("ceph", *words, seconds=seconds).text)

    def tell(self, *words: str, stdin: str = "", seconds: int = SECONDS) -> None:
        self.execute("ceph", *words, stdin=stdin, seconds=seconds)


def running_image() -> str:
    """That of this host's monitor, which an upgrade may have taken beyond the inventory's. Empty without one."""
    return next((read(path).strip() for path in sorted(DAEMONS.glob("*/mon.*/unit.image"))), "")


def can_connect() -> bool:
    return bool(running_image()) and ADMIN_KEYRING.exists()


@contextmanager
def connect() -> Iterator[Admin]:
    if not can_connect():
        raise Fault("This host has no Ceph monitor with the administrator's key yet. Run site.yml, without --check.")
    with conversation(*_relay_command(running_image())) as relay:
        yield Admin(relay)


@contextmanager
def connect_to_read() -> Iterator[Admin]:
    """On any server. Without the administrator's key, a daemon's own may read the monitors' maps."""
    if can_connect():
        with connect() as ceph:
            yield ceph
        return
    # A metadata server's key is the one that may also ask about those.
    keys = (key for kind in ("mds", "osd", "mgr", "rgw") for key in sorted(DAEMONS.glob(f"*/{kind}.*/keyring")))
    if not (key := next(keys, None)):
        raise Fault("This host has no daemon of Ceph yet. Run site.yml, without --check.")
    name, image = read(key).partition("]")[0].lstrip("["), read(key.with_name("unit.image")).strip()
    with conversation(*_relay_command(image, key.parent), name, str(key.with_name("config")), str(key)) as relay:
        yield Admin(relay)


def _relay_command(image: str, settings: Path = SETTINGS) -> list[str]:
    # With --init, a relay that hangs can be ended: as process 1 it would ignore the signal.
    options = ["--rm", "--init", "--interactive", "--network=host", "--pull=never", "--log-driver=none"]
    return [
        "podman",
        "run",
        *options,
        f"--volume={settings}:{settings}:ro",
        "--entrypoint=python3",
        image,
        "-c",
        _RELAY,
    ]
