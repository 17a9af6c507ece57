from pathlib import Path

import pytest

# Reads its shards, and saves the step after the one that it resumes from.
TRAIN = """
tar -tf "$DATA/shard-000000.tar" >/dev/null
step=$(($(cat "${RESUME:-/none}/step" 2>/dev/null || echo 0) + 1))
mkdir "$CHECKPOINTS/step-$step"; echo $step >"$CHECKPOINTS/step-$step/step"; touch "$CHECKPOINTS/step-$step/.complete"
"""


@pytest.fixture(scope="module")
def node(twin, run_script):
    scripts = twin.mountwright("export slurm")
    for name, path in (("health_check", "/usr/local/sbin/mountwright-health-check"), ("job", "/opt/job.sh")):
        (saved := twin.folder / name).write_text(scripts[name])
        twin.put(saved, "desk-2", path)
    run_script("desk-2", Path(__file__).parent.parent / "services/slurm.sh")
    return twin.host("desk-2")


def state(node):
    return node.check_output("sinfo --noheader --Node --format=%s", "%T %E")


def test_the_example_job_stages_drains_and_resumes(twin, node, log_in, eventually):
    eventually(lambda: state(node).startswith("idle "))
    (train := twin.folder / "train.sh").write_text(TRAIN)
    twin.put(train, "desk-2", "/opt/train.sh")
    submit = "sbatch --wait --job-name=demo --output=job.log /opt/job.sh sh -e /opt/train.sh || cat job.log >&2"
    prepare = "mkdir -p loose; echo x >loose/a.txt; labdata pack loose /shared/data/shards"
    done = log_in("desk-2", "alice", "alice-password", f"{prepare}; {submit}; {submit}; labdata latest people/demo")
    assert done.stdout.split()[-1] == "/shared/people/alice/demo/step-2", done.stderr
    assert node.file("/var/tmp/checkpoints-20001/demo").listdir() == []


def test_a_node_with_a_wrong_or_dead_mount_is_drained_until_that_is_mended(twin, node, eventually):
    node.check_output("mount -o remount,bind,ro /shared/data")
    eventually(lambda: state(node) == "drained mountwright: /shared/data lacks rw")
    node.check_output("mount -o remount,bind,rw /shared/data")
    eventually(lambda: state(node).startswith("idle "))
    twin.host("store-1").check_output("ip link set eth1 down")
    try:
        eventually(lambda: "/shared/data does not answer" in state(node))
    finally:
        twin.host("store-1").check_output("ip link set eth1 up")
    eventually(lambda: state(node).startswith("idle "))
    node.check_output("scontrol update NodeName=desk-2 State=DRAIN Reason=fan")
    node.check_output("mountwright-health-check")
    assert state(node) == "drained fan"
    node.check_output("scontrol update NodeName=desk-2 State=RESUME")
    node.check_output("mount -o remount,bind,ro /shared/data")
    eventually(lambda: state(node) == "drained mountwright: /shared/data lacks rw")
    node.check_output("mount -o remount,bind,rw /shared/data")
