DOCUMENTATION = """
module: lustre_replace_disk
short_description: Internal. Rebuild a Lustre target's pool onto a new disk
description: >-
  The disk that it replaces is the one that the inventory no longer lists.
options:
  pools:
    description: The host's C(lustre.pools) in the plan.
    type: list
    elements: dict
    required: true
  disk:
    description: The new disk, as the inventory names it.
    type: str
    required: true
  erase:
    description: Disks whose contents may be destroyed.
    type: list
    elements: str
    default: []
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.systems.lustre.pools import replace_disk

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "pools": {"type": "list", "elements": "dict", "required": True},
    "disk": {"type": "str", "required": True},
    "erase": {"type": "list", "elements": "str", "default": []},
}

if __name__ == "__main__":
    run_module(replace_disk, OPTIONS)
