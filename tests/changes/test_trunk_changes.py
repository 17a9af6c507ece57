"""A lab in use gains a second link, and loses it."""

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.systems.nfs import trunks
from fake_lab import failure_of
from labs import plan

FIRST = {"interface": "eth1", "network": "a"}
TRUNKED = {"spark-01/lab_links": [FIRST, {"interface": "eth2", "network": "b"}]}


@pytest.fixture(autouse=True)
def without_the_service(machines):
    """It is tested with the kernel's transports, which this lab lacks."""
    machines.replace(trunks.converge, lambda *_: None)


def unmounted(changes):
    return [change for change in changes if change.startswith("unmount")]


def test_a_job_outlives_the_gain_and_the_loss_of_a_link(lab):
    lab.on("spark-01").process("train", cwd="/shared/work")
    assert unmounted(lab.apply(plan(TRUNKED))) == []
    assert "takes servers and clients together" in failure_of(lab.apply, plan(), tags=("shares",))
    assert unmounted(lab.apply(plan())) == []


def test_idle_rdma_mounts_are_made_anew_with_room_for_the_link(lab):
    assert len(unmounted(lab.apply(plan(TRUNKED)))) == 2
    assert "max_connect=2" in lab.on("spark-01").mounts["/shared/work"][-1]
    assert lab.apply(plan(TRUNKED)) == []


def test_the_link_that_a_busy_share_is_mounted_by_stays(lab):
    lab.apply(plan(TRUNKED))
    lab.on("spark-01").process("train", cwd="/shared/work")
    second_only = {"spark-01/lab_links": TRUNKED["spark-01/lab_links"][1:]}
    assert "is in use by train" in failure_of(lab.apply, plan(second_only))
