DOCUMENTATION = """
module: ceph_usage
short_description: Internal. Measure the space that shares and people use in CephFS
description: >-
  On a monitor's host. Changes nothing, and returns C(usage).
options:
  shares:
    description: The C(folders) of the plan's C(ceph).
    type: list
    elements: dict
    required: true
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.systems.ceph.usage import measure

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "shares": {"type": "list", "elements": "dict", "required": True},
}

if __name__ == "__main__":
    run_module(measure, OPTIONS)
