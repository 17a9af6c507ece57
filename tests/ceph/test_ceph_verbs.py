"""The verbs that were made for volumes and NFS, given a lab with Ceph."""

import pytest

from ansible_collections.mountwright.storage.plugins.plugin_utils.core.problems import Problems
from ansible_collections.mountwright.storage.plugins.plugin_utils.inventory.growing import find_volume
from ansible_collections.mountwright.storage.plugins.plugin_utils.inventory.guards import find_new_disk
from fake_ceph_reports import ceph_lab
from labs import said
from mountwright.bench.schedule import links_between, servers_of, writers_by_share

LAB, DISK = ceph_lab(3), "/dev/disk/by-id/nvme-ceph-2-0"


@pytest.mark.parametrize("disk", [DISK, "/dev/disk/by-id/nvme-new"])
def test_replace_disk_leads_to_cephs_way(disk):
    assert find_new_disk(LAB, [disk], problems := Problems()) == {}
    assert "docs/ceph" in said(problems.errors)


@pytest.mark.parametrize("asked", ["ceph", "ceph-2", "team", DISK, f"ceph-2:{DISK}"])
def test_grow_leads_to_cephs_way(asked):
    assert find_volume(LAB, [asked], list(LAB["hosts"]), problems := Problems()) == {}
    assert "lab_drives" in said(problems.errors)


def test_a_bench_has_the_shares_writers_servers_links_and_ceiling():
    clients, servers = writers_by_share(LAB, list(LAB["hosts"]))["team"], servers_of(LAB, "team")
    assert (clients, servers) == (["spark-01", "spark-02"], ["ceph-1", "ceph-2", "ceph-3"])
    assert {each["server"] for each in links_between(LAB, clients, servers)} == set(servers)
    assert [each["clients"] for each in LAB["ceilings"] if "team" in each["shares"]] == [2]
