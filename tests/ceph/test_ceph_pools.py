"""Pools and their redundancy, on a stand-in for cephadm."""

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.run import Run
from ansible_collections.mountwright.storage.plugins.module_utils.systems.ceph import (
    admin,
    pools,
)
from ceph_labs import Lab, make_pool, planned
from fake_cephadm import Killed


@pytest.fixture
def lab(machines):
    lab = Lab(machines, planned())
    lab.apply()
    return lab


def test_a_pool_whose_name_starts_with_a_dot_is_made(lab):
    lab.on("ceph-1")
    with admin.connect() as ceph:
        pools.keep(Run(), ceph, lab.cluster, ".rgw.root", "rgw", "metadata")
    assert lab.pools[".rgw.root"]["size"] == 3


def test_an_erasure_coded_pool_is_finished_after_a_kill_and_keeps_its_profile(lab):
    lab.cluster["data"], lab.kill_at = {"size": 6, "min_size": 5, "erasure": {"data": 4, "parity": 2}}, "pool create"
    with pytest.raises(Killed):
        make_pool(lab)
    assert [make_pool(lab), make_pool(lab), lab.apply()] == [["make the pool files"], [], []]
    assert (lab.pools["files"]["min_size"], lab.pools["files"]["allow_ec_overwrites"]) == (5, "true")
    lab.cluster = planned()
    assert "is erasure-coded as 4+2, and the inventory says replicated" in lab.refusal()


def test_redundancy_is_never_lowered(lab):
    make_pool(lab)
    lab.cluster = planned(data={"size": 2, "min_size": 2, "erasure": None})
    assert "first run `ceph osd pool set files size 2`." in lab.refusal()
    lab.cluster = planned(failure_domain="osd")
    assert "survives the loss of a host" in lab.refusal()


def test_redundancy_rises_with_the_hosts_and_never_stops_writes(machines):
    one = {"size": 1, "min_size": 1, "erasure": None}
    lab = Lab(machines, planned(1, failure_domain="osd", replicated=one, data=one))
    lab.apply()
    make_pool(lab)
    lab.cluster, pool = planned(), lab.pools["files"]
    lab.apply(limit=["ceph-1", "ceph-2"])
    assert pool["size"] == 1 and "until 3 hosts can take data" in lab.warnings[0]
    assert "spread the pool files over hosts" in lab.apply()
    lab.pg_state = "active+undersized+degraded"
    assert lab.apply() == [] and (pool["size"], pool["min_size"]) == (3, 1)
    lab.pg_state = "active+clean"
    assert lab.apply() == ["set min_size 2 in the pool files"]
