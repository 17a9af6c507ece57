"""A key that is renamed in the types of the plan or of results fails mypy wherever it is written or read."""

import re

import pytest

import labs

PLUGINS = labs.ROOT / "collections/ansible_collections/mountwright/storage/plugins"
RENAMED = {"links": "mtu", "volumes": "stripe_cache", "shares": "read_ahead_kib", "minio": "console_port"}
# Each with a file that writes it and those that read it.
RESULTS = {
    "lacks": ("beegfs/packages.py", "core/package_uploads.py"),
    "clock": ("minio/survey.py", "action/minio_survey.py"),
    "survey": ("changes/stores_survey.py", "plugin_utils/core/adapter.py", "action/judge_changes.py"),
    "usage": ("shares/space.py", "mountwright/playbook.py"),
}


@pytest.mark.slow
def test_the_planner_and_the_hosts_both_fail(tmp_path):
    shadows = []
    for subject, key in RENAMED.items():
        real, shadow = PLUGINS / f"module_utils/core/plan/{subject}.py", tmp_path / f"{subject}.py"
        shadow.write_text(real.read_text().replace(f"    {key}:", "    renamed:"))
        shadows += ["--shadow-file", real.relative_to(labs.ROOT), shadow]
    real, shadow = PLUGINS / "module_utils/core/returned.py", tmp_path / "returned.py"
    shadow.write_text(re.sub(rf"(?m)^    ({'|'.join(RESULTS)}):", r"    renamed_\1:", real.read_text()))
    shadows += ["--shadow-file", real.relative_to(labs.ROOT), shadow]
    checked = PLUGINS.relative_to(labs.ROOT), "scripts/mountwright/playbook.py"
    done = labs.command("mypy", f"--cache-dir={tmp_path}/cache", *shadows, *checked, cwd=labs.ROOT)
    errors = [line for line in done.stdout.splitlines() if ": error: " in line]
    unnoticed = [
        (key, side)
        for key in RENAMED.values()
        for side in ("/plugin_utils/", "/module_utils/")
        if not any(side in line.partition(":")[0] and f'"{key}"' in line for line in errors)
    ]
    unnoticed += [
        (key, file)
        for key, files in RESULTS.items()
        for file in files
        if not any(f"{file}:" in line and f'"{key}"' in line for line in errors)
    ]
    assert unnoticed == [], done.stdout + done.stderr
