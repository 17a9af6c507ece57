"""The alert rules under promtool: each fires on its fault, and none on a healthy host."""

import json
import shutil
import subprocess

import pytest
import yaml

from mountwright.commands.monitoring import RULES
from mountwright.locations import cache

pytestmark = pytest.mark.package


def disk(device, latency):
    return {
        f'mountwright_disk_info{{device="{device}",peers="pool"': "1x90",
        f'node_disk_reads_completed_total{{device="{device}"': "0+6000x90",
        f'node_disk_writes_completed_total{{device="{device}"': "0x90",
        f'node_disk_read_time_seconds_total{{device="{device}"': f"0+{6 * latency}x90",
        f'node_disk_write_time_seconds_total{{device="{device}"': "0x90",
    }


# Each is the name and first labels of a series, with a healthy value, a faulty one, and the alert for that.
GAUGES = [
    ('node_md_disks{device="md127",state="active"', 3, 2, "ArrayDegraded"),
    ('mountwright_graid_degraded{device="gdg0"', 0, 1, "ArrayDegraded"),
    ('node_filesystem_avail_bytes{mountpoint="/srv/pool"', 11, 9, "VolumeNearlyFull"),
    ('node_filesystem_files_free{mountpoint="/srv/pool"', 11, 9, "VolumeNearlyFull"),
    ('mountwright_quota_used_bytes{share="work",user="ada"', 89, 91, "QuotaNearlyFull"),
    ('mountwright_mount_ok{path="/m"', 1, 0, "MountMissing"),
    ('mountwright_mount_transport_ok{path="/m",planned="rdma",found="tcp"', 1, 0, "MountOnWrongTransport"),
    ("node_nfs_rpc_retransmissions_total{", 500, "0+5", "NfsRetransmissions"),
    ('node_network_speed_bytes{device="eth1"', 100, 25, "LinkBelowPlan"),
    ('mountwright_check_ok{check="minio",subject="drives"', 1, 0, "MinioDrivesOffline"),
    ('mountwright_check_ok{check="beegfs",subject="targets"', 1, 0, "BeegfsTargetsOffline"),
    ('mountwright_check_ok{check="ceph",subject="quorum"', 1, 0, "CephFault"),
    ('mountwright_check_ok{check="osd",subject="nvme-A"', 1, 0, "CephFault"),
    ('mountwright_check_ok{check="ceph",subject="space"', 1, 0, "VolumeFull"),
    ('mountwright_check_ok{check="lustre",subject="targets of campus"', 1, 0, "LustreTargetsOffline"),
    ('mountwright_check_ok{check="lustre",subject="pool mw-lab-ost0"', 1, 0, "LustrePoolFails"),
    ('mountwright_check_ok{check="lustre",subject="space"', 1, 0, "VolumeFull"),
    ('mountwright_lustre_target_free_bytes{target="lab-OST0000"', 11, 9, "LustreTargetNearlyFull"),
    ('mountwright_check_ok{check="volume",subject="drives"', 1, 0, "CheckFails"),
    ('mountwright_check_ok{check="space",subject="pool"', 1, 0, "VolumeFull"),
    ('mountwright_check_ok{check="minio",subject="space"', 1, 0, "VolumeFull"),
    ('mountwright_check_ok{check="smart",subject="nvme-A"', 1, 0, "DiskFailing"),
    ('mountwright_check_ok{check="files",subject="ours"', 1, 0, "FilesEdited"),
    ('mountwright_check_ok{check="backup",subject="home"', 1, 0, "BackupFails"),
    ('mountwright_check_ok{check="restore",subject="home"', 1, 0, "RestoreNotProven"),
    ('mountwright_certificate_days_left{service="MinIO"', 30, 29, "CertificateNearExpiry"),
    ("mountwright_collected_timestamp_seconds{", "0+60", 0, "ChecksStale"),
    ("up{", 1, 0, "ServerSilent"),
]
HEALTHY = {series: f"{value}x90" for series, value, _, _ in GAUGES} | disk("a", 1) | disk("b", 1) | disk("c", 1.9)
HEALTHY |= dict.fromkeys(
    [
        'node_filesystem_size_bytes{mountpoint="/srv/pool"',
        'mountwright_lustre_target_size_bytes{target="lab-OST0000"',
        'node_filesystem_files{mountpoint="/srv/pool"',
        'mountwright_quota_limit_bytes{share="work",user="ada"',
        'mountwright_backup_age_seconds{check="backup",subject="home"',
        'mountwright_backup_age_seconds{check="restore",subject="home"',
        'mountwright_link_planned_bytes{device="eth1"',
    ],
    "100x90",
) | {
    'node_md_disks_required{device="md127"': "3x90",
    'mountwright_volume_info{mountpoint="/srv/pool",volume="pool"': "1x90",
}
CASES = [
    (None, "server", {}),
    ("DiskSlowerThanPeers", "server", disk("c", 2.1)),
    ("DesktopSilent", "client", {"up{": "0x90"}),
    ("DiskWearing", "server", {'mountwright_check_status{check="smart",subject="nvme-A",status="warning"': "1x90"}),
    ("CheckWarns", "server", {'mountwright_check_status{check="array",subject="pool",status="warning"': "1x90"}),
    ("CephWarning", "server", {'mountwright_check_status{check="ceph",subject="flags",status="warning"': "1x90"}),
    ("CheckWarns", "server", {'mountwright_check_status{check="ceph",subject="release",status="warning"': "1x90"}),
    (None, "server", {'mountwright_check_status{check="array",subject="pool",status="unchecked"': "1x90"}),
]
CASES += [(alert, "server", {series: f"{value}x90"}) for series, _, value, alert in GAUGES]


@pytest.fixture(scope="module")
def promtool():
    """Unpacked from the distribution's package, since installing that would start a server."""
    unpacked = cache() / "downloads/promtool"
    if found := shutil.which("promtool") or shutil.which("promtool", path=unpacked / "usr/bin"):
        return found
    unpacked.mkdir(parents=True, exist_ok=True)
    fetch = "apt-get download promtool || apt-get download prometheus; dpkg-deb --extract prom*.deb ."
    subprocess.run(["sh", "-c", fetch], cwd=unpacked, check=True, timeout=600)
    return unpacked / "usr/bin/promtool"


@pytest.mark.slow
@pytest.mark.parametrize(("alert", "role", "fault"), CASES, ids=[str(case[0]) for case in CASES])
def test_a_fault_fires_its_alert_and_no_other(promtool, tmp_path, alert, role, fault):
    target = f'instance="i",host="h",mountwright="{role}"}}'
    series = [
        {"series": f"{name},{target}".replace("{,", "{"), "values": values}
        for name, values in (HEALTHY | fault).items()
    ]
    firing = [{"labels": f'{{alertname="{alert}",host="h"}}', "value": 1}] if alert else []
    asked = {
        "expr": 'count by (alertname, host) (ALERTS{alertstate="firing"})',
        "eval_time": "80m",
        "exp_samples": firing,
    }
    case = {
        "rule_files": [str(RULES)],
        "tests": [{"interval": "1m", "input_series": series, "promql_expr_test": [asked]}],
    }
    (tmp_path / "case.yml").write_text(json.dumps(case))
    done = subprocess.run(
        [promtool, "test", "rules", tmp_path / "case.yml"], capture_output=True, text=True, timeout=120, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_every_alert_has_a_case():
    rules = yaml.safe_load(RULES.read_text())["groups"][0]["rules"]
    assert {rule.get("alert") for rule in rules} == {case[0] for case in CASES}
