"""A stand-in for the container that runs Ceph's commands. Each reaches the fake host as it would be typed there."""

import json
from contextlib import contextmanager
from types import SimpleNamespace

from ansible_collections.mountwright.storage.plugins.module_utils.core import commands
from ansible_collections.mountwright.storage.plugins.module_utils.systems.ceph import admin

FSID = "6f1c8a52-7c1e-4f0b-9d55-0c5d1c6a7e11"
IMAGE = "localhost/ceph:fake"


def make_monitor(host):
    """Then supply answers as for any program: `host.answer("ceph status", json.dumps(...))`."""

    def ask(question, _what, seconds):
        words, stdin = json.loads(question)
        output = host.machines.current.execute(*words, stdin=stdin, seconds=seconds, check=False)
        return json.dumps([output.code, output.text, output.errors])

    @contextmanager
    def conversation(*_words):
        yield SimpleNamespace(ask=ask)

    if admin.conversation is commands.conversation:
        host.machines.monkeypatch.setattr(admin, "conversation", conversation)
    host.write(f"/var/lib/ceph/{FSID}/mon.{host.name}/unit.image", f"{IMAGE}\n")
    host.write("/etc/ceph/ceph.client.admin.keyring", "[client.admin]\n", 0o600)
