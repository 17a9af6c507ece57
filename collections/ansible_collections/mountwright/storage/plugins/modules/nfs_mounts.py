DOCUMENTATION = """
module: nfs_mounts
short_description: Internal. Keep a client's NFS automounts
description: >-
  Remounts when an option changed, never by force, and fails unless the live mounts match.
options:
  mounts:
    description: The client's mounts, as in the plan, each with its unit C(files).
    type: list
    elements: dict
    required: true
  inodes:
    description: By source, the inode of the folder that a mount must hold. An idle one that does not is remounted.
    type: dict
    default: {}
  host:
    description: The name that its NFS client identity is made from.
    type: str
    required: true
  packages:
    description: Installed first, unless there are no mounts.
    type: list
    elements: str
    default: []
  staged:
    description: Configure without activating.
    type: bool
    default: false
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.systems.nfs.nfs_mounts import converge

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "mounts": {"type": "list", "elements": "dict", "required": True},
    "inodes": {"type": "dict", "default": {}},
    "host": {"type": "str", "required": True},
    "packages": {"type": "list", "elements": "str", "default": []},
    "staged": {"type": "bool", "default": False},
}

if __name__ == "__main__":
    run_module(converge, OPTIONS)
