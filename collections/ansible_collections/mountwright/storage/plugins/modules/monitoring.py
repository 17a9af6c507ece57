DOCUMENTATION = """
module: monitoring
short_description: Internal. Run or remove a host's exporter, its collector, Prometheus and Alertmanager
description: >-
  Prometheus's stored figures are never removed.
options:
  planned:
    description: The host's part of the plan as C(plan), with the storage systems' parts by name.
    type: dict
    required: true
  files:
    description: The text of each unit and config file, by name.
    type: dict
    required: true
  secrets:
    description: With notifications, the C(webhooks) and the C(smtp_password), as JSON.
    type: str
    required: true
    no_log: true
  names:
    description: The packages.
    type: list
    elements: str
    default: []
"""

from functools import partial

from ..module_utils.core.adapter import run_module
from ..module_utils.monitoring.services import converge
from ..module_utils.verify import collector_program

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "planned": {"type": "dict", "required": True},
    "files": {"type": "dict", "required": True},
    "secrets": {"type": "str", "required": True, "no_log": True},
    "names": {"type": "list", "elements": "str", "default": []},
}

if __name__ == "__main__":
    run_module(partial(converge, build_collector=collector_program.build), OPTIONS)
