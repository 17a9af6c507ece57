DOCUMENTATION = """
module: ceph_survey
short_description: Internal. Look at a Ceph server before anything changes
description: >-
  Returns C(survey), with its daemons and what its disks hold.
options:
  cluster:
    description: The plan's C(ceph).
    type: dict
    required: true
  host:
    description: This host's name in it.
    type: str
    required: true
  erase:
    description: The disks that may be erased.
    type: list
    elements: str
    default: []
  asks:
    description: Also ask the cluster, if this host has a monitor.
    type: bool
    default: false
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.systems.ceph.survey import survey

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "cluster": {"type": "dict", "required": True},
    "host": {"type": "str", "required": True},
    "erase": {"type": "list", "elements": "str", "default": []},
    "asks": {"type": "bool", "default": False},
}

if __name__ == "__main__":
    run_module(survey, OPTIONS)
