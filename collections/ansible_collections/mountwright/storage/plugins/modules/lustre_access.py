DOCUMENTATION = """
module: lustre_access
short_description: Internal. Take away the access to Lustre that the inventory no longer gives
description: >-
  A host that has it mounted is cut off only if it is retired.
options:
  file_system:
    description: The plan's C(lustre.file_system).
    type: dict
    required: true
  settled:
    description: The clients that now mount only what is planned.
    type: list
    elements: str
    default: []
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.systems.lustre.nodemaps import withdraw

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "file_system": {"type": "dict", "required": True},
    "settled": {"type": "list", "elements": "str", "default": []},
}

if __name__ == "__main__":
    run_module(withdraw, OPTIONS)
