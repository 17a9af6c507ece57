"""The program that runs in Ceph's image, here with stand-ins for Ceph's two libraries."""

import json
import subprocess
import sys

from ansible_collections.mountwright.storage.plugins.module_utils.systems.ceph import admin

RADOS = """
import os, time
time.sleep = lambda seconds: None
class PermissionDeniedError(Exception): pass
class ObjectNotFound(Exception): pass
refusals = list(range(int(os.environ["REFUSALS"])))
class Rados:
    def __init__(self, **settings): pass
    def connect(self):
        if refusals:
            raise PermissionDeniedError(refusals.pop())
"""
ARGPARSE = """
import json
COMMANDS = {"a": ["osd", "dump"], "b": ["osd", "pool", "ls", {"name": "detail"}], "c": ["osd", "pool", "create"]}
def json_command(cluster, prefix=None, argdict=None, inbuf=b""):
    return 0, json.dumps(argdict or {tag: {"sig": sig} for tag, sig in COMMANDS.items()}).encode(), ""
def parse_json_funcsigs(text, consumer): return json.loads(text)
def validate_command(signatures, words): return {"read": sorted(signatures)}
"""


def relay(folder, words, refusals=0):
    (folder / "rados.py").write_text(RADOS)
    (folder / "ceph_argparse.py").write_text(ARGPARSE)
    return subprocess.run(
        [sys.executable, "-c", admin._RELAY],
        input=json.dumps([words.split(), ""]),
        env={"PYTHONPATH": str(folder), "REFUSALS": str(refusals)},
        capture_output=True,
        text=True,
        timeout=60,
        check=False,
    )


def test_only_the_signatures_that_fit_are_read(tmp_path):
    code, text, _ = json.loads(relay(tmp_path, "ceph osd pool ls detail").stdout)
    assert (code, json.loads(text)) == (0, {"read": ["b"], "format": "json"})
    assert json.loads(relay(tmp_path, "ceph osd pool").stdout) == [22, "", "Ceph has no such command."]


def test_a_key_that_cephadm_is_just_replacing_is_read_again_and_a_wrong_one_fails(tmp_path):
    assert json.loads(relay(tmp_path, "ceph osd dump", refusals=1).stdout)[0] == 0
    assert "PermissionDeniedError" in relay(tmp_path, "ceph osd dump", refusals=2).stderr
