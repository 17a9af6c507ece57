DOCUMENTATION = """
module: lustre_management
short_description: Internal. Run Lustre's management target, and admit the inventory's hosts
description: >-
  Returns the names of the targets that it knows as C(survey).
options:
  file_system:
    description: The plan's C(lustre.file_system).
    type: dict
    required: true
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
from ..module_utils.systems.lustre.targets import manage

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "file_system": {"type": "dict", "required": True},
    "pools": {"type": "list", "elements": "dict", "required": True},
    "services": {"type": "list", "elements": "dict", "required": True},
    "erase": {"type": "list", "elements": "str", "default": []},
    "staged": {"type": "bool", "default": False},
}

if __name__ == "__main__":
    run_module(manage, OPTIONS)
