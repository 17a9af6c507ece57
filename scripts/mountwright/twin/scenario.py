"""Run the scenario `rehearsal` or `drills` through Molecule, showing its steps and keeping the rest in a log."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from ansible import constants

from ansible_collections.mountwright.storage.plugins.plugin_utils.core.lab_folder import CI_CHECKOUTS
from mountwright.locations import COLLECTIONS, PROJECT, search_path
from mountwright.progress import Progress
from mountwright.twin.blueprint import Blueprint
from mountwright.twin.causes import cause_of
from mountwright.twin.lifecycle import Twin
from mountwright.twin.machines import kernel_crashes

_STEPS = {
    "create": "Starting the twin",
    "converge": "Running site.yml",
    "idempotence": "Running site.yml again, which must change nothing",
    "verify": "Verifying, and using the shares",
    "destroy": "Removing the twin",
}
_DRILL_STEPS = _STEPS | {"verify": "Breaking the twin, and recovering it"}
DRILL_MARK = "Drill: "
_AFTER_A_CRASH = "Emulation can cause that, so the failure may say nothing of your lab. Rehearse again."
_MOST_SECONDS = 4 * 3600
_TIMED_OUT = 124


def run_scenario(name: str, twin: Twin, blueprint: Blueprint, keep: bool, report: Path, log: TextIO) -> str | None:
    """None if it passed, or else the cause. Keep `report` and `log` out of the home, which Molecule empties."""
    source = twin.home / "blueprint.json"
    source.write_text(blueprint.model_dump_json())
    (twin.home / "ansible.cfg").write_text("")
    # The user's own settings could add their real inventory, or a vault prompt that nobody sees.
    # A twin's secrets end with it, so it may make them in the checkout of a CI job too.
    withheld = ("ANSIBLE_", "MOLECULE_", *CI_CHECKOUTS)
    environment = {key: value for key, value in os.environ.items() if not key.startswith(withheld)}
    environment |= {
        "PATH": search_path(),
        "NO_COLOR": "1",
        "PYTHONUNBUFFERED": "1",
        # Only then does Ansible name a task as it starts.
        "ANSIBLE_DISPLAY_SKIPPED_HOSTS": "true",
        "ANSIBLE_COLLECTIONS_PATH": os.pathsep.join([str(COLLECTIONS), *constants.COLLECTIONS_PATHS]),
        "MOLECULE_GLOB": str(PROJECT / "molecule/*/molecule.yml"),
        "MOLECULE_EPHEMERAL_DIRECTORY": str(twin.home),
        "MOUNTWRIGHT_TWIN_OF": str(source),
        "MOUNTWRIGHT_TWIN_REPORT": str(report),
    }
    base = PROJECT / ".config/molecule/config.yml"
    command = [sys.executable, "-m", "molecule", f"--base-config={base}", "test", f"--scenario-name={name}"]
    command += [*(["--destroy=never"] if keep else []), "--", f"--extra-vars={json.dumps(blueprint.consent)}"]
    molecule = subprocess.Popen(
        ["timeout", str(_MOST_SECONDS), *command],
        cwd=twin.home,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        start_new_session=True,
    )
    steps, progress = dict(_DRILL_STEPS if name == "drills" else _STEPS), Progress()
    if keep:
        del steps["destroy"]  # Molecule announces it, and then skips it
    try:
        cause = _follow(molecule, twin, steps, progress, log)
        status = molecule.wait()
        if status == _TIMED_OUT:
            return f"The rehearsal did not end in {_MOST_SECONDS // 3600} hours."
        return (cause or f"Molecule ended with status {status}, and said nothing.") if status else None
    finally:
        progress.task_ends()
        with suppress(ProcessLookupError):
            os.killpg(molecule.pid, signal.SIGKILL)


def _follow(molecule: subprocess.Popen[str], twin: Twin, steps: dict[str, str], progress: Progress, log: TextIO) -> str:
    """What to tell if it failed."""
    said, step, crashes = [], "", []
    for line in molecule.stdout or ():
        print(line, end="", file=log, flush=True)
        if found := re.search(r"(?:rehearsal|drills) [➜>] (\w+)\W+Executing$", line):
            step = found[1]
            progress.task_ends()
            if step in steps:
                progress.say(steps[step], "bold")
            if step == "destroy":
                crashes = kernel_crashes(twin.folder)  # while the consoles are still there
        elif line.startswith(DRILL_MARK):
            progress.say(f"  {line.strip()}")
        elif step == "converge":
            _follow_tasks(line, progress)
        if step != "destroy":
            said.append(line)
    crashes = crashes or kernel_crashes(twin.folder)
    return "\n".join([*crashes, *([_AFTER_A_CRASH] if crashes else []), cause_of("".join(said))])


def _follow_tasks(line: str, progress: Progress) -> None:
    if task := re.match(r"TASK \[\S+ : (?!Validating|Show)(.*)\]", line):
        progress.task_starts(task[1])
    elif line.startswith(("TASK [", "PLAY ")):
        progress.task_ends()
    elif line.startswith(("ok: [", "changed: [", "fatal: [", "failed: [")):
        progress.task_ran()
