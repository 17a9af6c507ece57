DOCUMENTATION = """
module: ceph_mounts
short_description: Internal. Keep a client's CephFS automounts
description: >-
  Any other share of ours is withdrawn, never by force. Returns a C(survey) if it needs a grant from C(ceph_grants).
options:
  cluster:
    description: The plan's C(ceph).
    type: dict
    required: true
  host:
    description: This host's name in it.
    type: str
    required: true
  shares:
    description: The host's mounts of that type in the plan.
    type: list
    elements: dict
    required: true
  names:
    description: The packages that a mount needs.
    type: list
    elements: str
    required: true
  staged:
    description: Install without activating.
    type: bool
    default: false
  grant:
    description: This host's answer from C(ceph_grants).
    type: str
    default: ""
    no_log: true
  problem:
    description: Why there is no such answer.
    type: str
    default: ""
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.systems.ceph.client import converge

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "cluster": {"type": "dict", "required": True},
    "host": {"type": "str", "required": True},
    "shares": {"type": "list", "elements": "dict", "required": True},
    "names": {"type": "list", "elements": "str", "required": True},
    "staged": {"type": "bool", "default": False},
    "grant": {"type": "str", "default": "", "no_log": True},
    "problem": {"type": "str", "default": ""},
}

if __name__ == "__main__":
    run_module(converge, OPTIONS)
