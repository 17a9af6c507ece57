"""Where monitoring's files lie on a host."""

from pathlib import Path

CONFIGS = Path("/etc/mountwright/monitoring")
PLAN = CONFIGS / "plan"
PROGRAM = Path("/usr/local/lib/mountwright/collect.pyz")
METRICS = Path("/run/mountwright-metrics/lab.prom")
EXPORTER, PROMETHEUS = "mountwright-exporter.service", "mountwright-prometheus.service"
ALERTMANAGER = "mountwright-alertmanager.service"
ALERTMANAGER_CONFIG, ALERTMANAGER_WEB = CONFIGS / "alertmanager.yml", CONFIGS / "alertmanager-web.yml"
ALERTMANAGER_PASSWORD = CONFIGS / "alertmanager-password"
PROVEN = Path("/var/lib/mountwright/notifications.json")
COLLECTOR, TIMER = "mountwright-collect.service", "mountwright-collect.timer"
