"""The modules that real playbooks send a desktop, to a stand-in for its Python that answers as a converged one."""

import json

import pytest

from labs import write
from mountwright.playbook import run_playbook
from recording_python import ANSWERS

pytestmark = pytest.mark.slow

SURVEY = {"has_exported": False, "is_paused": False, "folders": {}, "planned": {}, "sessions": {}}
SURVEY |= {name: [] for name in ("served", "export_objections", "mounts", "addresses", "leaving", "trunks")}
CONVERGED = ANSWERS | {"preflight": ANSWERS["preflight"] | {"survey": SURVEY}, "people": {}, "batch": {}, "status": {}}
PYTHON = """#!/bin/sh
cd "$(dirname "$0")"
module=$(tee -a payloads | sed -n "s/^module_fqn=.*[.]\\(.*\\)',/\\1/p")
echo "$module" >>runs
cat "$module.json"
"""


def modules_of(playbook, folder, *options, **facts):
    answers = CONVERGED | {"preflight": CONVERGED["preflight"] | facts, "snap_homes": {}, "ceph_mounts": {}}
    for module, answer in answers.items():
        if not (given := folder / f"{module}.json").exists():
            given.write_text(json.dumps(answer))
    (python := folder / "python").write_text(PYTHON)
    python.chmod(0o700)
    (lab := folder / "lab").mkdir()
    stand_in = {"connection": "local", "become": False, "pipelining": True, "python_interpreter": str(python)}
    variables = json.dumps({f"ansible_{name}": value for name, value in stand_in.items()})
    inventory = write(lab, {}) / "hosts.yml"
    outcome = run_playbook(playbook, [f"-i{inventory}", "--limit=spark-01", f"-e{variables}", *options], {})
    assert outcome.ok, outcome.failures
    return (folder / "runs").read_text().split()


def test_an_unchanged_desktop_costs_five(tmp_path):
    assert modules_of("site", tmp_path) == ["preflight", "people", "batch", "batch", "verify"]
    assert "wait-online.service.d" not in (tmp_path / "payloads").read_text()


@pytest.mark.parametrize("has_roce", [False, True])
def test_without_roce_in_the_plan_only_a_desktop_that_still_has_it_is_cleaned(tmp_path, has_roce):
    modules_of("site", tmp_path, "--tags=links", has_roce=has_roce)
    assert ('"module": "roce"' in (tmp_path / "payloads").read_text()) == has_roce


def test_roles_go_on_for_the_few_desktops_that_need_their_last_task(tmp_path):
    modules = modules_of("site", tmp_path, "--tags=links,mounts", system="debian-12", has_snap_homes=True)
    assert modules == ["preflight", "batch", "batch", "snap_homes"]
    assert "wait-online.service.d" in (tmp_path / "payloads").read_text()


def test_links_do_not_wait_for_ever_when_hardening_is_skipped(tmp_path):
    assert modules_of("site", tmp_path, "--skip-tags=mounts,people,verify") == ["preflight", "batch"]


def test_a_desktop_that_has_let_go_of_mounts_waits_for_no_other_host_to_get_them_back(tmp_path):
    verdict = json.dumps({"mountwright_verdict": {"releases": {"spark-01": ["/shared/models"]}}})
    hardening, mounts, model_library = ["batch"] * 3
    assert modules_of("site", tmp_path, "--tags=mounts", f"-e{verdict}")[1:] == [hardening, mounts, model_library]


@pytest.mark.parametrize("has_ceph", [False, True])
def test_without_ceph_in_the_lab_only_a_desktop_that_still_has_it_is_cleaned(tmp_path, has_ceph):
    installed = CONVERGED["preflight"]["installed"] | {"ceph": has_ceph}
    (tmp_path / "people.json").write_text('{"more_to_do": true}')
    modules = modules_of("site", tmp_path, "--tags=ceph,people", installed=installed)
    assert modules == ["preflight", "people", *["ceph_mounts"] * has_ceph, "people"]


def test_status_costs_one(tmp_path):
    assert modules_of("status", tmp_path, "--skip-tags=show") == ["status"]
