import contextlib
import json
import os
import random
import re
import signal
import subprocess
import time

from mountwright.drills.workload import Workload, writers_on_shares
from mountwright.locations import PROJECT

SEED = int(os.environ.get("MOUNTWRIGHT_DRILL_SEED", "1"))
KILLS = 4
# Those that the run started through sudo, whose command they carry.
END_OUR_MODULES = """
for id in $(pgrep --exact --full /usr/bin/python3); do grep -qa BECOME-SUCCESS /proc/$id/environ && kill -KILL $id; done
"""


def kill_with_workers(pid):
    """Each of Ansible's workers starts a session of its own, and would be left waiting for ever."""
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGSTOP)
    listing = subprocess.run(["pgrep", "--parent", str(pid)], capture_output=True, text=True, timeout=60, check=False)
    for group in (*map(int, listing.stdout.split()), pid):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(group, signal.SIGKILL)


def kill_a_run(twin, after_seconds, also_modules):
    """The task that it died in; None if it was done before."""
    consent = f"--extra-vars={json.dumps(twin.blueprint.consent)}"
    command = ["ansible-playbook", "-i", twin.inventory, PROJECT / "playbooks/site.yml", consent]
    environment = os.environ | {"ANSIBLE_DISPLAY_SKIPPED_HOSTS": "true", "PYTHONUNBUFFERED": "1"}
    with (twin.folder / "killed.log").open("w+") as log:
        run = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=environment, start_new_session=True
        )
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                run.wait(after_seconds)
        finally:
            kill_with_workers(run.pid)
        for guest in twin.blueprint.guests if also_modules else ():
            twin.host(guest.name).run("sh -c %s", END_OUR_MODULES)
        log.seek(0)
        said = log.read()
    assert run.wait() in (0, -signal.SIGKILL), f"A run failed after one was killed: {said[-3000:]}"
    return re.findall(r"TASK \[(?:\S+ : )?(.*)\]", said)[-1] if run.returncode else None


def test_killed_runs(twin, drill):
    """site.yml is killed during its first run."""
    consent = f"--extra-vars={json.dumps(twin.blueprint.consent)}"
    started = time.monotonic()
    # A host without its links would wait minutes for the backup server, and the points would come too late.
    predicted = drill.run("apply", "--check", "--skip-tags=backup", consent)
    # A real run takes longer than that, so the points are spread over the part that changes things.
    seconds, chance = time.monotonic() - started, random.Random(SEED)
    points = [seconds * (0.35 + 0.8 * (number + chance.random()) / KILLS) for number in range(KILLS)]
    tasks = []
    for number, point in enumerate(points):
        tasks.append(kill_a_run(twin, point, also_modules=number % 2))
        if number == 0:
            drill.verify_names(**{twin.blueprint.guests[0].name: "[Rr]un site.yml|[Nn]othing is mounted"})
    assert predicted and any(tasks), "No run was interrupted."
    drill.shown.insert(0, f"with seed {SEED}, killed at: {'; '.join(filter(None, tasks))}")

    assert not [change for change in drill.run("apply", consent) if "ERASE" in change]
    shares = {mount["share"] for host in drill.plan["hosts"].values() for mount in host["mounts"]}
    work = Workload(twin, writers_on_shares(twin, drill.plan, shares))
    assert drill.run("apply", "--skip-tags=verify") == []
    drill.shown += ["the next run finished the job, and the one after it changed nothing", work.audit()]
