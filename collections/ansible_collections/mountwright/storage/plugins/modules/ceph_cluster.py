DOCUMENTATION = """
module: ceph_cluster
short_description: Internal. Keep Ceph's options, hosts, services and redundancy
description: >-
  It runs on one monitor's host, and waits until what it has started runs.
options:
  cluster:
    description: The plan's C(ceph).
    type: dict
    required: true
  surveys_in:
    description: Taken by its action. Registered variables that may hold a host's C(survey).
    type: list
    elements: str
    default: []
  disks_in:
    description: Taken by its action. Those that may hold a later look at its disks.
    type: list
    elements: str
    default: []
  surveys:
    description: Set by its action.
    type: dict
    required: true
  disks_follow:
    description: End once the monitors are there.
    type: bool
    default: false
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.systems.ceph.orchestration import converge

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "cluster": {"type": "dict", "required": True},
    "surveys": {"type": "dict", "required": True},
    "disks_follow": {"type": "bool", "default": False},
}

if __name__ == "__main__":
    run_module(converge, OPTIONS)
