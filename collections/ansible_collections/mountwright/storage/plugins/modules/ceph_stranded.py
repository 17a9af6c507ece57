DOCUMENTATION = """
module: ceph_stranded
short_description: Internal. Refuse a run that would put Ceph's buckets or block devices out of reach
description: On one monitor's host. It changes nothing.
options:
  cluster:
    description: The plan's C(ceph).
    type: dict
    required: true
  leave_behind:
    description: Buckets and pools that may leave the inventory, or C(s3) for all of the object store.
    type: list
    elements: str
    default: []
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.systems.ceph.stranded import refuse

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "cluster": {"type": "dict", "required": True},
    "leave_behind": {"type": "list", "elements": "str", "default": []},
}

if __name__ == "__main__":
    run_module(refuse, OPTIONS)
