"""The figures that the collector adds to a host's checks."""

import json
import os
from types import SimpleNamespace

import pytest

from ansible_collections.mountwright.storage.plugins.module_utils.core.faults import Fault
from ansible_collections.mountwright.storage.plugins.module_utils.host import tls
from ansible_collections.mountwright.storage.plugins.module_utils.monitoring.places import METRICS, PLAN
from ansible_collections.mountwright.storage.plugins.module_utils.shares import folders, personal_folders, quotas
from ansible_collections.mountwright.storage.plugins.module_utils.systems.minio.api import Node
from ansible_collections.mountwright.storage.plugins.module_utils.verify import collector
from ansible_collections.mountwright.storage.plugins.module_utils.verify import status as verify_status
from labs import BEEGFS, DISKS, lake, plan

HOMES = {"server": "store", "volume": "pool", "mount": "/shared/home", "per_user": True}
CHECKS = [{"check": "use", "subject": name, "status": name} for name in ("fault", "unchecked")]


@pytest.fixture(scope="module")
def planned():
    changes = BEEGFS | lake((4, 4)) | {"lab_shares/home": HOMES, "store/lab_links/0/speed": "100G"}
    directory = {"type": "rfc2307", "servers": "ldap.test", "base": "dc=test", "groups": "lab"}
    return plan(changes | {"lab_people": {"directory": directory}})


@pytest.fixture
def collected(planned, host):
    def collected(name, minio=planned["minio"]):
        given = {"plan": planned["hosts"][name], "minio": minio, "beegfs": planned["beegfs"], "ceph": planned["ceph"]}
        host.write(PLAN, f"# header\n{json.dumps(given)}")
        collector.main()
        with open(METRICS) as file:
            lines = [line.removeprefix("mountwright_").rpartition(" ") for line in file]
        return {series: float(value) for series, _, value in lines}

    status = {"mounts": [], "checks": CHECKS, "notes": []}
    host.machines.replace(verify_status.of_host, lambda *_: status)
    host.machines.replace(tls.days_left, lambda *_: 30)
    host.write("/proc/self/mountinfo")
    return collected


def test_a_server_reports_its_links_disks_and_quotas(host, collected):
    host.mount("/srv/pool", "/dev/md0")
    host.write("/sys/class/block/nvme0n1/size")
    os.makedirs("/dev/disk/by-id")
    os.symlink("/dev/nvme0n1", DISKS[0])
    host.machines.replace(folders.usage, lambda folder: quotas.Usage(5, 0))
    host.machines.replace(personal_folders.usage, lambda folder: {"ada": quotas.Usage(1, 2), "bo": None})
    found = collected("store")
    assert {
        'link_planned_bytes{device="ens1"}': 12.5e9,
        'volume_info{volume="pool",mountpoint="/srv/pool"}': 1,
        'disk_info{device="nvme0n1",peers="store pool"}': 1,
        'quota_used_bytes{share="work",user=""}': 5120,
        'quota_limit_bytes{share="home",user="ada"}': 2048,
        'check_ok{check="use",subject="fault"}': 0,
    }.items() <= found.items()
    assert 'check_ok{check="use",subject="unchecked"}' not in found


def test_a_volume_that_is_not_mounted_has_no_quota_figures(collected):
    assert not [series for series in collected("store") if series.startswith("quota")]


def test_the_first_minio_server_reports_buckets_and_its_certificate(planned, collected, monkeypatch):
    node = SimpleNamespace(admin=lambda _: {"bucketsUsageInfo": {"raw": {"size": 7}}})
    monkeypatch.setattr(Node, "of", lambda *_: node)
    found = collected("lake-1", planned["minio"] | {"buckets": {"raw": {"quota_bytes": 9}}})
    assert found['quota_used_bytes{share="bucket raw",user=""}'] == 7
    assert found['certificate_days_left{service="MinIO"}'] == 30


def test_a_certificate_that_clients_refuse_has_no_days_left(host, collected):
    def refuse(*_):
        raise Fault("expired")

    host.machines.replace(tls.days_left, refuse)
    assert collected("bee-51")['certificate_days_left{service="BeeGFS"}'] == 0
