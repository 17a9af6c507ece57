"""site.yml on the scenario's lab, with a stand-in for the hosts' Python that notes what each module is sent."""

import json
import subprocess
import sys

import pytest

from labs import ROOT
from mountwright.playbook import run_playbook

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recorded")
    (python := folder / "python").write_text(
        f"#!/bin/sh\nRECORDED={folder} exec {sys.executable} -I {ROOT}/tests/recording_python.py\n"
    )
    python.chmod(0o700)
    stand_in = {"connection": "local", "become": False, "pipelining": True, "python_interpreter": str(python)}
    variables = {f"ansible_{name}": value for name, value in stand_in.items()} | {"lab_lustre": {"packages": "/debs"}}
    words = [f"-i{ROOT}/molecule/lustre/lab", "--tags=lustre", "--limit=!spark-03", f"-e{json.dumps(variables)}"]
    outcome = run_playbook("site", words, {})
    assert outcome.ok, outcome.failures
    return folder


def sent(folder, module):
    return [json.loads(path.read_text()) for path in folder.glob(f"lustre_{module}.*.json")]


def test_each_host_gets_the_modules_of_its_part(folder):
    runs = {"packages": 3, "network": 2, "management": 1, "targets": 2, "folders": 1, "mounts": 1, "access": 1}
    assert {module: len(sent(folder, module)) for module in runs} == runs


def test_an_object_server_hears_what_the_management_host_has_registered(folder):
    assert [each["registered"] for each in sent(folder, "targets")] == [[], []]


def test_a_group_reaches_the_management_host_as_a_number(folder):
    (given,) = sent(folder, "folders")
    assert {each["share"]: each["group"] for each in given["folders"]}["team"] == "30001"
    assert [each["user"] for each in given["people"]] == ["ada", "ben"]


def test_the_program_that_starts_a_target_needs_nothing_beside_it(folder):
    words = [sys.executable, "-I", "-S", folder / "starter.zip", "start", "none-OST0000"]
    assert "does not list none-OST0000" in subprocess.run(words, capture_output=True, text=True, check=False).stderr
