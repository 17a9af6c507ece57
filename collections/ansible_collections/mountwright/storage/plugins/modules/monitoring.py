DOCUMENTATION = """
module: monitoring
short_description: Run or remove a host's exporter, its collector, and Prometheus
description: >-
  Prometheus's stored figures are never removed.
options:
  planned:
    description: The host's part of the plan as C(plan), with C(minio) and C(beegfs).
    type: dict
    required: true
  files:
    description: The text of each unit and config file, by name.
    type: dict
    required: true
  names:
    description: The packages.
    type: list
    elements: str
    default: []
"""

from ..module_utils.adapter import MAPPING, WORDS, run_module
from ..module_utils.monitoring.services import converge

if __name__ == "__main__":
    run_module(converge, planned=MAPPING, files=MAPPING, names=WORDS)
