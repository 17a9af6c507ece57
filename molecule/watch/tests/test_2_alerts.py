import json
import re
import time

from mountwright.locations import PROJECT

RULES = PROJECT / "roles/monitoring/files/rules.yml"

# The twin's NICs report no speed, and it has no certificates, Graid, backup or Lustre.
ABSENT = {
    "node_network_speed_bytes",
    "mountwright_link_planned_bytes",
    "mountwright_certificate_days_left",
    "mountwright_graid_degraded",
    "mountwright_backup_age_seconds",
    "mountwright_lustre_target_free_bytes",
    "mountwright_lustre_target_size_bytes",
}


def fetch(host, address):
    script = f"import urllib.request as web; print(web.urlopen('http://{address}', timeout=20).read().decode())"
    return host.run("python3 -c %s", script)


def ask(twin, path):
    return json.loads(fetch(twin.host("store-1"), f"127.0.0.1:9090/api/v1/{path}").stdout)["data"]


def await_alerts(twin, wanted):
    """`wanted` has the state of each alert and host."""
    deadline = time.monotonic() + 480
    while True:
        found = {
            (each["labels"]["alertname"], each["labels"]["host"], each["state"])
            for each in ask(twin, "alerts")["alerts"]
        }
        if wanted <= found:
            return
        assert time.monotonic() < deadline, found
        time.sleep(15)


def test_the_exporters_give_the_metrics_that_the_rules_use(twin):
    used = set(re.findall(r"\b(?:node|mountwright)_\w+", RULES.read_text()))
    assert used - set(ask(twin, "label/__name__/values")) <= ABSENT


def test_only_prometheus_is_answered(twin):
    assert fetch(twin.host("store-1"), "192.0.2.12:19100/metrics").succeeded
    assert "timed out" in fetch(twin.host("spark-03"), "192.0.2.12:19100/metrics").stderr
    for name in ("store-1", "spark-02"):
        listening = twin.host(name).check_output("ss -Hltnp | grep prometheus").splitlines()
        assert {line.split()[3] for line in listening} <= {"127.0.0.1:9090", "127.0.0.1:19100", "192.0.2.12:19100"}


def test_real_faults_raise_their_alerts(twin):
    assert twin.as_user(
        "spark-02", "head -c 7800k /dev/zero >/shared/models/big; sync /shared/models/big", 1000
    ).succeeded
    twin.host("spark-03").check_output("systemctl stop shared-models.automount shared-models.mount")
    twin.host("store-1").check_output("mdadm /dev/md/*pool --fail /dev/disk/by-id/nvme-QEMU_NVMe_Ctrl_twin1")
    wanted = {("ArrayDegraded", "store-1", "firing"), ("MountMissing", "spark-03", "firing")}
    await_alerts(twin, wanted | {("QuotaNearlyFull", "store-1", "pending")})


def test_without_the_setting_the_services_go_and_the_figures_stay(twin):
    result = twin.mountwright("apply", "--tags=monitoring", change=lambda lab: lab["vars"].pop("lab_monitoring"))
    assert result["exit"] == 0, result["failures"]
    assert [name for name in ("store-1", "spark-02") if twin.host(name).run("pgrep prometheus").succeeded] == []
    assert twin.host("store-1").file("/var/lib/mountwright-prometheus/wal").is_directory
