DOCUMENTATION = """
module: ceph_s3
short_description: Internal. Converge Ceph's S3 gateways, users and buckets
description: >-
  On one monitor's host. Its action makes the lab's CA on first use. It never deletes a bucket.
options:
  cluster:
    description: The plan's C(ceph).
    type: dict
    required: true
  folder:
    description: Taken by its action. The inventory's folder, where the lab's CA is kept.
    type: path
    required: true
  secret_keys:
    description: Taken by its action. By user.
    type: dict
    required: true
  leave_behind:
    description: Buckets with objects that may leave the inventory, or C(s3) for all of the store.
    type: list
    elements: str
    default: []
  seconds:
    description: How long the gateways may take to answer.
    type: int
    required: true
  authority:
    description: Set by its action. The CA in PEM, or nothing.
    type: str
    required: true
  secrets:
    description: Set by its action. The certificate with its key, and the users' keys, as JSON.
    type: str
    required: true
    no_log: true
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.systems.ceph.s3_store import converge

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "cluster": {"type": "dict", "required": True},
    "leave_behind": {"type": "list", "elements": "str", "default": []},
    "seconds": {"type": "int", "required": True},
    "authority": {"type": "str", "required": True},
    "secrets": {"type": "str", "required": True, "no_log": True},
}

if __name__ == "__main__":
    run_module(converge, OPTIONS)
