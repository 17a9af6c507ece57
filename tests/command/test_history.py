"""Who ran what from which commit: git's answers, the way through ansible-playbook, and the verb."""

import getpass
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import labs
from ansible_collections.mountwright.storage.plugins.module_utils.core.history import past_runs
from ansible_collections.mountwright.storage.plugins.plugin_utils.core.history import checkout


def git(folder, *words):
    command = ["git", "-c", "user.name=Ada", "-c", "user.email=ada@lab.test", "-c", "commit.gpgsign=false", *words]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


def commit(folder):
    for words in (["init"], ["add", "."], ["commit", "-m", "Describe the lab"]):
        git(folder, *words)
    return git(folder, "rev-parse", "HEAD")


def test_a_checkout_is_clean_dirty_or_absent(tmp_path):
    (lab := tmp_path / "lab").mkdir()
    (hosts := lab / "hosts.yml").write_text("all:\n")
    assert checkout(lab) == {"path": str(lab), "commit": None, "dirty": False}
    head = commit(tmp_path)
    (elsewhere := tmp_path / "untracked.yml").write_text("all:\n")
    assert (checkout(hosts), checkout(elsewhere)["commit"]) == (
        {"path": str(hosts), "commit": head, "dirty": False},
        None,
    )
    (lab / "group_vars").mkdir()
    (lab / "group_vars/all.yml").write_text("lab_state: retired\n")
    assert checkout(hosts) == {"path": str(hosts), "commit": head, "dirty": True}


def test_a_controller_without_git_has_no_commit(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert checkout(tmp_path)["commit"] is None


# The real module, with its history moved out of this machine's /var/log.
PYTHON = """
import os, pathlib, sys
real = pathlib.Path.__new__, pathlib.Path.__init__
def moved(parts):
    return [os.environ["HISTORY"] if str(each).startswith("/var/log/mountwright-history") else each for each in parts]
pathlib.Path.__new__ = lambda cls, *parts: real[0](cls, *moved(parts))
if real[1] is not object.__init__:
    pathlib.Path.__init__ = lambda self, *parts: real[1](self, *moved(parts))
exec(compile(sys.stdin.read(), "module", "exec"), {"__name__": "__main__"})
"""
ACTION = """
from ansible.plugins.action import ActionBase
from ansible_collections.mountwright.storage.plugins.plugin_utils.core.adapter import attempt

class ActionModule(ActionBase):
    def run(self, *, task_vars):
        return attempt(self, lambda run: run.do("make bucket b", lambda: None), "Test")
"""


@pytest.mark.slow
def test_a_plain_playbook_leaves_one_run_on_the_host_and_the_controller(tmp_path):
    (lab := tmp_path / "lab").mkdir()
    (tmp_path / "action_plugins").mkdir()
    (tmp_path / "action_plugins/bucket.py").write_text(ACTION)
    (tmp_path / "python.py").write_text(PYTHON)
    (python := tmp_path / "python").write_text(f"#!/bin/sh\nexec {sys.executable} {tmp_path}/python.py\n")
    python.chmod(0o700)
    (lab / "hosts.ini").write_text(f"store ansible_connection=local ansible_python_interpreter={python}\n")
    head = commit(lab)

    def write(name, **keywords):
        return {"mountwright.storage.owned_files": {"role": "t", "files": {f"{tmp_path}/{name}": "{{ x }}"}}} | keywords

    tasks = [write("a"), write("a"), write("foretold", check_mode=True), {"bucket": None}, write("b")]
    tasks.append({"mountwright.storage.history": {"last": 5, "keeps_its_own": True}, "register": "read"})
    tasks.append({"assert": {"that": "read.measured | map(attribute='kept_on') == ['host', 'controller']"}})
    (tmp_path / "play.yml").write_text(json.dumps([{"hosts": "all", "gather_facts": False, "tasks": tasks}]))
    on_host = tmp_path / "log/history.jsonl"
    settings = {"HISTORY": str(on_host), "ANSIBLE_PIPELINING": "1", "SUDO_USER": ""}
    done = subprocess.run(
        [Path(sys.executable).with_name("ansible-playbook"), "-i", "lab", "-e", "x=hunter2", "play.yml"],
        cwd=tmp_path,
        env=os.environ | settings | {"ANSIBLE_COLLECTIONS_PATH": str(labs.ROOT / "collections")},
        input="",
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    [there], [here] = (past_runs(path, 5, pytest.fail) for path in (on_host, lab / ".mountwright/history/store.jsonl"))
    assert [each["change"] for each in there["changes"]] == [f"write {tmp_path}/a", f"write {tmp_path}/b"]
    assert ([each["change"] for each in here["changes"]], here["id"]) == (["make bucket b"], there["id"])
    assert (there["user"], there["playbooks"], there["extra_vars"]) == (getpass.getuser(), ["play.yml"], ["x"])
    assert there["inventories"] == [checkout(lab)] == [{"path": str(lab), "commit": head, "dirty": False}]
    assert "hunter2" not in on_host.read_text()


def past(time, change, state="done", **origin):
    return {
        "id": "one",
        "user": "ada",
        "controller": "laptop",
        "playbooks": ["site.yml"],
        "inventories": [{"path": "/lab", "commit": "a" * 40, "dirty": True}],
        "limit": None,
        "tags": [],
        "extra_vars": [],
        "changes": [{"time": time, "change": change, "state": state}],
    } | origin


def test_the_verb_shows_each_run_across_its_hosts_and_names_those_that_are_off(mountwright, hosts_return, tmp_path):
    outside = [{"path": "/copy", "commit": None, "dirty": False}]
    later = past("03", "stop [b]", "unfinished", id="two", limit="store", tags=["people"], inventories=outside)
    off = {"host": "spark-02", "check": "power", "subject": "ssh", "status": "off", "detail": ""}
    results = {"measured": [past("01", "write a")], "checks": [off]}
    hosts_return(**{"store": {"measured": [past("02", "write b"), later]}, "spark-01": results})
    lab = labs.write(tmp_path / "lab", {})
    done = mountwright("history", "-i", lab)
    assert [" ".join(line.split()) for line in done.stdout.splitlines() if "ada" in line or " 0" in line] == [
        "ada on laptop ran site.yml, from /lab at aaaaaaaaaaaa with uncommitted edits",
        "01 spark-01 write a done",
        "02 store write b done",
        "ada on laptop ran site.yml --limit store --tags people, from /copy (not in git)",
        "03 store stop [b] unfinished",
    ]
    assert (done.returncode, "switched off: spark-02" in done.stderr) == (0, True)
    document = json.loads(mountwright("history", "store", "--json", "-i", lab).stdout)
    assert (document["runs"][-1], document["off"]) == (later | {"host": "store"}, ["spark-02"])


def test_a_host_that_cannot_be_read_or_is_unknown_is_no_empty_history(mountwright, hosts_return, tmp_path):
    hosts_return(store="Connection refused")
    lab = labs.write(tmp_path / "lab", {})
    assert [mountwright("history", host, "-i", lab).returncode for host in ("store", "stroe")] == [1, 2]
