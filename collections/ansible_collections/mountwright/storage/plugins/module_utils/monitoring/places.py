"""Where monitoring's files lie on a host."""

from pathlib import Path

CONFIGS = Path("/etc/mountwright/monitoring")
PLAN = CONFIGS / "plan"
PROGRAM = Path("/usr/local/lib/mountwright/collect.pyz")
METRICS = Path("/run/mountwright-metrics/lab.prom")
EXPORTER, PROMETHEUS = "mountwright-exporter.service", "mountwright-prometheus.service"
COLLECTOR, TIMER = "mountwright-collect.service", "mountwright-collect.timer"
