import json
import subprocess
import sys

import pytest
import yaml
from typer.testing import CliRunner

import labs
from ansible_collections.mountwright.storage.plugins.module_utils.verify import collector
from labs import ROOT, plan
from mountwright.cli import app


def exporters(settings):
    hosts = plan({"lab_monitoring": settings})["hosts"]
    return {
        name: (own["address"], *own["peers"]) for name, host in hosts.items() if (own := host["monitoring"]["exporter"])
    }


def test_an_exporter_has_one_address_and_answers_prometheus_alone():
    assert exporters({"server": "store"}) == {
        "spark-01": ("192.0.2.11", "192.0.2.1"),
        "spark-02": ("198.51.100.12", "198.51.100.1"),
        "store": ("127.0.0.1",),
    }
    assert exporters({"scrapers": "10.0.0.5/24", "over": "management"})["store"] == ("0.0.0.0", "10.0.0.5")


def test_a_retired_desktop_is_not_watched():
    planned = plan({"lab_monitoring": {"server": "store"}, "spark-02/lab_state": "retired"})
    assert planned["hosts"]["spark-02"]["monitoring"] is None
    assert [each["labels"]["host"] for each in planned["monitoring"]["targets"]] == ["spark-01", "store"]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"retention": 7}, "addresses that are listed"),
        ({"server": "stor"}, "Did you mean store?"),
        ({"server": "spark-01"}, "no address on a storage network"),
        ({"server": "store", "over": "management"}, "addresses that are listed"),
        ({"scrapers": ["0.0.0.0/0"]}, "too many hosts"),
    ],
)
def test_wrong_settings_are_explained(settings, words):
    assert words in labs.said(labs.planned(labs.lab({"lab_monitoring": settings}))[2].errors)


def test_a_prometheus_of_ones_own_gets_targets_and_rules(tmp_path):
    lab = labs.write(tmp_path / "lab", {"lab_monitoring": {"scrapers": ["192.0.2.9", "198.51.100.9"]}})
    paths = json.loads(CliRunner().invoke(app, ["monitoring", str(tmp_path / "out"), "-i", str(lab), "--json"]).stdout)
    targets, rules = (yaml.safe_load((tmp_path / paths[key]).read_text()) for key in ("targets", "rules"))
    assert targets[0] == {"targets": ["192.0.2.11:19100"], "labels": {"host": "spark-01", "mountwright": "client"}}
    assert all(rule["annotations"]["action"] for rule in rules["groups"][0]["rules"] if "alert" in rule)


def test_a_mount_that_fell_back_is_told_apart_from_one_that_is_missing():
    mounts = [
        {"path": "/shared/models", "transport": "tcp", "status": "warning"},
        {"path": "/shared/work", "transport": None, "status": "fault"},
    ]
    status = {"mounts": mounts, "checks": [], "notes": [{"status": "fault"}]}
    assert collector.as_text(collector.of_status(status, plan()["hosts"]["spark-01"], {})).splitlines() == [
        'mountwright_check_ok{check="host",subject="services"} 0.0',
        'mountwright_mount_ok{path="/shared/models"} 1.0',
        'mountwright_mount_ok{path="/shared/work"} 0.0',
        'mountwright_mount_transport_ok{path="/shared/models",planned="rdma",found="tcp"} 0.0',
    ]


@pytest.mark.slow
def test_the_packed_collector_needs_nothing_but_python(tmp_path):
    package = collector.__name__.rpartition(".")[0]
    build = f"import sys; from {package}.collector_program import build; sys.stdout.buffer.write(build())"
    (tmp_path / "c.pyz").write_bytes(subprocess.check_output([sys.executable, "-c", build], cwd=ROOT))
    load = "import sys; sys.path.insert(0, 'c.pyz'); import host.verify.collector as found; print(found.__file__)"
    assert b"c.pyz" in subprocess.check_output([sys.executable, "-I", "-S", "-c", load], cwd=tmp_path)
