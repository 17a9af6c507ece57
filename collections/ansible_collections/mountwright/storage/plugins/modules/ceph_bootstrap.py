DOCUMENTATION = """
module: ceph_bootstrap
short_description: Internal. Start a new Ceph cluster
description: >-
  Only for the host that C(ceph_decide) names as C(founder).
options:
  cluster:
    description: The plan's C(ceph).
    type: dict
    required: true
  host:
    description: This host's name in it.
    type: str
    required: true
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.systems.ceph.bootstrap import converge

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "cluster": {"type": "dict", "required": True},
    "host": {"type": "str", "required": True},
}

if __name__ == "__main__":
    run_module(converge, OPTIONS)
