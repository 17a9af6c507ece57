"""The exporter, the collector and Prometheus on a fake host. No socket is opened: pages come from a dictionary."""

import json
import os
import time
from types import SimpleNamespace

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.monitoring import checks, pages, services
from ansible_collections.mountwright.storage.plugins.module_utils.monitoring.places import (
    COLLECTOR,
    EXPORTER,
    METRICS,
    PROMETHEUS,
    TIMER,
)
from ansible_collections.mountwright.storage.plugins.module_utils.verify import drift
from fake_desktop import add_packages, verdicts

TARGET = "192.0.2.11:19100"
OWN = {
    "exporter": {"address": "192.0.2.1", "port": 19100, "peers": []},
    "prometheus": {
        "port": 19090,
        "notifications": None,
        "targets": [{"targets": [TARGET], "labels": {"host": "spark-01"}}],
    },
}
FILES = dict.fromkeys([COLLECTOR, EXPORTER, PROMETHEUS, TIMER, "prometheus.yml", "targets.yml", "rules.yml"], "text\n")


def apply(run, own=OWN, staged=False, files=FILES):
    planned = {"plan": {"monitoring": own, "staged": staged}, "minio": {}, "beegfs": {}, "ceph": {}, "lustre": {}}
    services.converge(run, planned, files, "", ["prometheus"], lambda: b"program")


def rules(**values):
    return {"/api/v1/rules": json.dumps({"data": {"groups": [{"rules": [{"name": "Full", **values}]}]}})}


def targets(*instances):
    listed = [{"labels": {"instance": instance}} for instance in instances]
    return {"/api/v1/targets": json.dumps({"data": {"activeTargets": listed}})}


@pytest.fixture
def server(host, monkeypatch):
    class Connection:
        def __init__(self, address, port, timeout):
            self.page = None

        def request(self, method, path, body, headers):
            self.page = host.pages[path]
            if isinstance(self.page, OSError):
                raise self.page

        def getresponse(self):
            return SimpleNamespace(status=200 if self.page else 404, reason="Not Found", read=self.page.encode)

        def close(self):
            pass

    def connect(address, *_):
        if "{}:{}".format(*address) not in host.listening:
            raise ConnectionRefusedError
        return SimpleNamespace(close=lambda: None)

    host.pages = {"/metrics": f"mountwright_collected_timestamp_seconds {time.time()}\n"} | rules() | targets(TARGET)
    host.listening = {TARGET}
    add_packages(host)
    host.on_start.append(lambda unit: host.write(METRICS) if unit == COLLECTOR else None)
    monkeypatch.setattr(pages, "HTTPConnection", Connection)
    monkeypatch.setattr(checks, "create_connection", connect)
    monkeypatch.setattr(checks, "time", SimpleNamespace(time=time.time, monotonic=lambda: host.uptime))
    host.uptime = 10_000
    return host


def test_the_packaged_unit_is_masked_before_it_is_installed_and_ours_run(server):
    changes = server.converge(apply)
    assert changes[:2] == ["mask prometheus.service", "install prometheus"] and "collect the first figures" in changes
    assert {TIMER, EXPORTER, PROMETHEUS} <= server.active
    assert {status for status, _ in verdicts(checks.of_host(OWN)).values()} == {drift.check()[0]} == {"ok"}


def test_a_staged_host_starts_nothing(server):
    server.converge(apply, staged=True)
    assert server.active == set()


def test_new_rules_restart_prometheus_alone(server):
    apply(Run())
    changes = server.converge(apply, files=FILES | {"rules.yml": "new\n"})
    assert [change for change in changes if change.startswith("st")] == [f"stop {PROMETHEUS}", f"start {PROMETHEUS}"]


def test_a_deleted_program_is_drift_that_a_run_mends(server):
    apply(Run())
    os.unlink("/usr/local/lib/mountwright/collect.pyz")
    assert drift.check()[0] == "fault"
    assert (len(server.converge(apply)), drift.check()[0]) == (1, "ok")


def test_removal_keeps_the_stored_figures_and_leaves_no_checksum(server):
    apply(Run())
    server.write("/var/lib/mountwright-prometheus/wal")
    server.converge(apply, None)
    assert server.active <= {COLLECTOR} and os.path.exists("/var/lib/mountwright-prometheus/wal")
    assert drift.check() == ("unchecked", "No run has noted a file of ours on this host.")


def test_a_run_fails_if_the_exporter_never_answers(server):
    server.pages["/metrics"] = ConnectionRefusedError("refused")
    with pytest.raises(Fault, match=r"does not answer at 192\.0\.2\.1:19100: refused"):
        apply(Run())


@pytest.mark.parametrize(
    ("pages", "subject", "status", "words"),
    [
        ({"/metrics": ""}, "exporter", "fault", "Not Found"),
        ({"/metrics": "up 1"}, "exporter", "fault", "results are stale"),
        ({"/metrics": "mountwright_collected_timestamp_seconds 1"}, "exporter", "fault", "results are stale"),
        ({"/api/v1/rules": "<html>"}, "prometheus", "fault", "Something else answers"),
        (rules(lastError="bad"), "prometheus", "fault", "A rule fails: Full: bad"),
        (targets(), "prometheus", "fault", "not those of the plan"),
        (rules(state="firing"), "prometheus", "warning", "Firing: Full."),
    ],
)
def test_verify_names_what_is_wrong(server, pages, subject, status, words):
    apply(Run())
    server.pages |= pages
    found, detail = verdicts(checks.of_host(OWN))[subject]
    assert found == status and words in detail


def test_a_host_that_has_just_started_or_is_switched_off_is_only_a_warning(server):
    apply(Run())
    server.pages["/metrics"], server.uptime, server.listening = "up 1", 20, set()
    found = verdicts(checks.of_host(OWN))
    assert found["exporter"][0] == "warning"
    assert found["prometheus"] == ("warning", "Switched off, or out of Prometheus's reach: spark-01.")


def test_an_exporter_that_is_stopped_or_answers_anyone_is_a_fault(server):
    apply(Run())
    server.listening.add("127.0.0.1:19100")
    assert "The exporter answers anyone" in checks.exporter(OWN["exporter"] | {"address": "0.0.0.0"})[1]
    server.active.remove(EXPORTER)
    assert "is not running" in verdicts(checks.of_host(OWN))["exporter"][1]
