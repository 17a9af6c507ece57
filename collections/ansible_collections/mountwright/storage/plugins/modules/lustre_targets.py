DOCUMENTATION = """
module: lustre_targets
short_description: Internal. Run a server's metadata and object targets
description: >-
  Pools are made of blank disks alone, and no target is formatted twice.
options:
  pools:
    description: The host's C(lustre.pools) in the plan.
    type: list
    elements: dict
    required: true
  services:
    description: Its targets, each with C(files.unit).
    type: list
    elements: dict
    required: true
  registered:
    description: What the management service knows. Without it, no target is made or stopped.
    type: list
    elements: str
  erase:
    description: Disks whose contents may be destroyed.
    type: list
    elements: str
    default: []
  staged:
    description: Install and configure without activating.
    type: bool
    default: false
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.systems.lustre.targets import serve

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "pools": {"type": "list", "elements": "dict", "required": True},
    "services": {"type": "list", "elements": "dict", "required": True},
    "registered": {"type": "list", "elements": "str"},
    "erase": {"type": "list", "elements": "str", "default": []},
    "staged": {"type": "bool", "default": False},
}

if __name__ == "__main__":
    run_module(serve, OPTIONS)
