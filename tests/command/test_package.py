"""The project as users install it, run from another folder."""

import json
import shutil
import subprocess
import sys

import pytest

from labs import ROOT

pytestmark = pytest.mark.package


def run(*words, cwd, check=True):
    done = subprocess.run(words, cwd=cwd, input="", capture_output=True, text=True, timeout=1500, check=False)
    assert not (check and done.returncode), done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of the working tree, so that uncommitted work is tested too."""
    folder = tmp_path_factory.mktemp("source") / "mountwright"
    shutil.copytree(ROOT, folder, symlinks=True, ignore=shutil.ignore_patterns(".git", ".venv", ".*_cache", ".ansible"))
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", "test", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    run(sys.executable, "-m", "venv", folder, cwd=folder)
    return folder / "bin"


@pytest.mark.parametrize("kind", ["git", "wheel"])
def test_it_works_outside_the_checkout(source, programs, tmp_path, kind):
    requirement = f"git+file://{source}"
    if kind == "wheel":
        run(programs / "pip", "wheel", "--no-deps", source, cwd=tmp_path)
        requirement = f"{next(tmp_path.glob('*.whl'))}[rehearse]"
    run(programs / "pip", "uninstall", "--yes", "mountwright", cwd=tmp_path)
    run(programs / "pip", "install", "--constraint", ROOT / "requirements-dev.txt", requirement, cwd=tmp_path)

    run(programs / "mountwright", "init", cwd=tmp_path)
    played = run(programs / "ansible-playbook", "-i", "lab", "mountwright.storage.site", cwd=tmp_path, check=False)
    assert "never contacted" in played.stdout
    if kind == "wheel":
        report = json.loads(run(programs / "mountwright", "rehearse", "-i", "lab", "--json", cwd=tmp_path).stdout)
        assert {check["status"] for check in report["checks"]} == {"staged"}
