DOCUMENTATION = """
module: ceph_rbd_keys
short_description: Internal. Keep a client's keys to Ceph's pools of block devices
description: Returns a C(survey) if it needs keys from C(ceph_rbd).
options:
  cluster:
    description: The plan's C(ceph).
    type: dict
    required: true
  host:
    description: The client's name in its pools.
    type: str
    required: true
  names:
    description: The packages that have C(rbd).
    type: list
    elements: str
    required: true
  staged:
    description: Only install those.
    type: bool
    default: false
  grant:
    description: The keys from C(ceph_rbd), as JSON.
    type: str
    default: ""
    no_log: true
  problem:
    description: Why there are none.
    type: str
    default: ""
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.systems.ceph.rbd_client import converge

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "cluster": {"type": "dict", "required": True},
    "host": {"type": "str", "required": True},
    "names": {"type": "list", "elements": "str", "required": True},
    "staged": {"type": "bool", "default": False},
    "grant": {"type": "str", "default": "", "no_log": True},
    "problem": {"type": "str", "default": ""},
}

if __name__ == "__main__":
    run_module(converge, OPTIONS)
