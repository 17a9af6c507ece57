DOCUMENTATION = """
module: ceph_grants
short_description: Internal. Issue and revoke hosts' keys to CephFS
description: >-
  On a monitor's host. Returns a grant for each request in C(survey), so use it with C(no_log) if there is one.
options:
  cluster:
    description: The plan's C(ceph).
    type: dict
    required: true
  requests:
    description: By host, the C(survey) of C(ceph_mounts).
    type: dict
    default: {}
  revoked:
    description: Hosts whose keys end, and whose sessions are evicted.
    type: list
    elements: str
    default: []
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.systems.ceph.rights import serve

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "cluster": {"type": "dict", "required": True},
    "requests": {"type": "dict", "default": {}},
    "revoked": {"type": "list", "elements": "str", "default": []},
}

if __name__ == "__main__":
    run_module(serve, OPTIONS)
