DOCUMENTATION = """
module: ceph_rbd
short_description: Internal. Keep Ceph's pools of block devices, their images and their keys
description: >-
  On one monitor's host. It never shrinks or deletes an image.
options:
  cluster:
    description: The plan's C(ceph).
    type: dict
    required: true
  leave_behind:
    description: Pools with images that may leave the inventory.
    type: list
    elements: str
    default: []
  requests:
    description: >-
      By host, the C(survey) of C(ceph_rbd_keys). It then only issues those keys, and returns them in C(survey), so
      use it with C(no_log).
    type: dict
    default: {}
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.systems.ceph.rbd_pools import converge

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "cluster": {"type": "dict", "required": True},
    "leave_behind": {"type": "list", "elements": "str", "default": []},
    "requests": {"type": "dict", "default": {}},
}

if __name__ == "__main__":
    run_module(converge, OPTIONS)
