DOCUMENTATION = """
module: minio_client
short_description: Internal. Give a client the object store's endpoint and CA
description: >-
  Writes a login profile, the CA, and marked lines of C(/etc/hosts).
options:
  store:
    description: The host's C(minio_client) in the plan. Empty takes all of it away.
    type: dict
    required: true
  authority:
    description: The CA in PEM, or nothing.
    type: str
    required: true
  profile:
    description: The text for C(/etc/profile.d).
    type: str
    required: true
  packages:
    description: To install.
    type: list
    elements: str
    default: []
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.s3.client import converge

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "store": {"type": "dict", "required": True},
    "authority": {"type": "str", "required": True},
    "profile": {"type": "str", "required": True},
    "packages": {"type": "list", "elements": "str", "default": []},
}

if __name__ == "__main__":
    run_module(converge, OPTIONS)
