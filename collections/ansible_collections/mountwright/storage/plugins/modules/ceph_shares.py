DOCUMENTATION = """
module: ceph_shares
short_description: Internal. Mount all of CephFS on a monitor's host, and keep its shares
description: >-
  It removes no data. A server that is no monitor gives that mount up.
options:
  cluster:
    description: The plan's C(ceph).
    type: dict
    required: true
  host:
    description: This host's name in it.
    type: str
    required: true
  names:
    description: The packages that a mount needs.
    type: list
    elements: str
    required: true
  leads:
    description: Whether this host keeps the file system, the shares and the keys for all.
    type: bool
    default: false
  people:
    description: The roster, as in the plan.
    type: list
    elements: dict
    default: []
  leave_behind:
    description: Shares that may leave the inventory with files in them.
    type: list
    elements: str
    default: []
  is_judged:
    description: Whether this run has already compared the shares in CephFS with the plan.
    type: bool
    default: false
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.systems.ceph.keeper import converge

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "cluster": {"type": "dict", "required": True},
    "host": {"type": "str", "required": True},
    "names": {"type": "list", "elements": "str", "required": True},
    "leads": {"type": "bool", "default": False},
    "people": {"type": "list", "elements": "dict", "default": []},
    "leave_behind": {"type": "list", "elements": "str", "default": []},
    "is_judged": {"type": "bool", "default": False},
}

if __name__ == "__main__":
    run_module(converge, OPTIONS)
