"""A lab in use gains a second link, and loses it."""

import json
from pathlib import Path

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.net import trunk_service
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
    assert "on servers and clients together" in failure_of(lab.apply, plan(), tags=("shares",))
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


@pytest.fixture
def stops(machines):
    """The purposes for which the service was stopped, with its connections gathered."""
    purposes = []
    machines.replace(trunk_service.stop, lambda _run, purpose: purposes.append(purpose))
    return purposes


def at_work_on_both(lab, edits=TRUNKED):
    lab.apply(wanted := plan(edits))
    desktop = lab.on("spark-01")
    configured = trunks.trunks_of(wanted["hosts"]["spark-01"]["mounts"])
    desktop.write(trunk_service.SETTINGS, f"# marker\n{json.dumps(configured)}")
    desktop.process("train", cwd="/shared/work")
    return configured[0]["links"][1]["client"]


@pytest.mark.parametrize("managed", [True, False])
def test_connections_leave_an_address_before_any_host_changes(lab, stops, managed):
    """The client may drop out of the run at any later step, and its server would go on."""
    at_work_on_both(lab, {"spark-01/lab_links": [FIRST, {"interface": "eth2", "network": "b", "managed": managed}]})
    assert unmounted(lab.apply(plan())) == [] and len(stops) == 1


def test_a_run_that_keeps_the_link_moves_no_connection(lab, stops):
    at_work_on_both(lab)
    lab.apply(plan(TRUNKED))
    assert stops == []


def test_an_address_stays_exported_while_its_connections_cannot_leave(lab, machines):
    def refuse(*_):
        raise Fault("jobs depend on its other links")

    second = at_work_on_both(lab)
    machines.replace(trunk_service.stop, refuse)
    assert "spark-01: jobs depend on its other links" in failure_of(lab.apply, plan())
    assert trunk_service.SERVICE in lab.on("spark-01").active
    lab.on("store")
    assert second in Path("/var/lib/nfs/etab").read_text()


def test_a_client_outside_the_run_keeps_a_link_whose_connections_are_idle(lab):
    """The kernel closes those, and opens them again for the next request. The service's pings go on."""
    second = at_work_on_both(lab)
    lab.on("store").answer("ip", json.dumps([{"dst": second, "lladdr": "x", "confirmed": 20}]))
    assert f"{second} has shares of store mounted" in failure_of(lab.apply, plan(), limit=["store"])
    lab.switch_off("spark-01")
    lab.on("store").answer("ip", json.dumps([{"dst": second, "lladdr": "x", "confirmed": 120}]))
    assert "reload the exports" in lab.apply(plan(), limit=["store"])
