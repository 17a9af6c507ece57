import json
import os
import subprocess
import time

import pytest

import mountwright.inventory  # noqa: F401 - sets up Ansible's importer before any test imports from the collection
from mountwright.playbook import run_playbook
from mountwright.twin.driver import Driver


def note(outcome, test):
    """For scripts/test, which takes a skip for no pass."""
    if path := os.environ.get("MOUNTWRIGHT_TEST_OUTCOMES"):
        with open(path, "a", encoding="utf-8") as outcomes:
            print(outcome, test, file=outcomes)


def pytest_deselected(items):
    for item in items:
        note("deselected", item.nodeid)


def pytest_collectreport(report):
    if report.skipped:
        note("skipped", report.nodeid)


def pytest_runtest_logreport(report):
    if report.when == "call" or not report.passed:
        note(report.outcome, report.nodeid)


@pytest.fixture(scope="session")
def twin():
    return Driver()


@pytest.fixture(scope="session")
def store(twin):
    return twin.host("store")


@pytest.fixture(scope="session")
def fingerprint(twin):
    """Changes when any configuration, package, address or the start of any NVMe disk changes."""
    script = """
        find /etc /var/lib/mountwright /var/lib/dpkg/status /shared /srv -xdev -printf '%p %T@ %m\\n' | sort | cksum
        ip -4 -oneline address | cut -d' ' -f1-8
        for disk in /dev/disk/by-id/nvme-QEMU*; do
            # A mounted filesystem rewrites its own first blocks, so its files stand for them. MinIO rewrites its own.
            if at=$(findmnt -fn -o TARGET -S "$disk")
            then find "$at" -name .minio.sys -prune -o -printf '%p %T@ %m\\n' | sort
            else head -c 1M "$disk"; fi | cksum
        done
    """
    return lambda name: twin.host(name).run("sh -c %s", script).stdout


@pytest.fixture(scope="session")
def said():
    """All that a run failed with, or warned of, as one text."""
    return lambda result, kind="failures": " ".join(entry["message"] for entry in result[kind])


@pytest.fixture(scope="session")
def rows():
    """The details of a run's checks that have one status, by kind and subject."""
    return lambda result, status: {
        (check["check"], check["subject"]): check["detail"] for check in result["checks"] if check["status"] == status
    }


@pytest.fixture(scope="session")
def login(twin):
    """Runs a script in a person's login shell."""
    return lambda user, host, script: twin.host(host).run("timeout -s KILL 180 runuser -l %s -c %s", user, script)


@pytest.fixture(scope="session")
def log_in(twin, tmp_path_factory):
    """Over SSH with a password, as a person would."""
    asker = tmp_path_factory.mktemp("askpass") / "ask"
    asker.write_text('#!/bin/sh\necho "$PASSWORD"\n')
    asker.chmod(0o700)

    def run(host, user, password, script):
        options = ["-oPreferredAuthentications=password", "-oNumberOfPasswordPrompts=1", f"-l{user}"]
        asking = os.environ | {"SSH_ASKPASS": str(asker), "SSH_ASKPASS_REQUIRE": "force", "PASSWORD": password}
        words = ["ssh", "-F", twin.ssh_config, *options, host, script]
        return subprocess.run(words, env=asking, input="", capture_output=True, text=True, timeout=400, check=False)

    return run


@pytest.fixture(scope="session")
def eventually():
    def wait(condition, seconds=600):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(3)

    return wait


@pytest.fixture(scope="session")
def run_script(twin):
    def run(host, path):
        twin.put(path, host, f"/root/{path.name}")
        twin.host(host).check_output(f"sh /root/{path.name}")

    return run


@pytest.fixture(scope="session")
def run_example(twin):
    def run(role, *words, **variables):
        given = [f"--inventory={twin.inventory}", f"--extra-vars={json.dumps(variables)}", *words]
        outcome = run_playbook(f"../examples/{role}", given, {})
        assert outcome.ok, outcome.failures
        assert twin.deprecations(each["message"] for each in outcome.warnings) == []
        return outcome

    return run


@pytest.fixture(scope="session")
def build_alone(twin, run_example, fingerprint):
    """Check mode changes nothing and predicts the role's example, before it has run and after."""

    def build(role, **variables):
        def changes(*words):
            return sorted((each["host"], each["change"]) for each in run_example(role, *words, **variables).changes)

        hosts = [guest.name for guest in twin.blueprint.guests]
        before = list(map(fingerprint, hosts))
        predicted = changes("--check", "--diff")
        assert list(map(fingerprint, hosts)) == before
        assert predicted
        assert changes() == predicted
        assert changes("--check") == []

    return build
