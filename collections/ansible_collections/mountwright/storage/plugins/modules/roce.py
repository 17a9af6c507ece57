DOCUMENTATION = """
module: roce
short_description: Internal. Make a host's NICs lossless for RoCE
description: >-
  Sets DSCP, priority and PFC now and whenever the NIC appears, and undoes them on NICs that are no longer listed.
options:
  nics:
    description: As in the plan, each with its rendered C(files).
    type: list
    elements: dict
    required: true
  packages:
    description: Installed first, unless there are no NICs.
    type: list
    elements: str
    default: []
  staged:
    description: Configure without activating.
    type: bool
    default: false
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.net.roce import converge

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "nics": {"type": "list", "elements": "dict", "required": True},
    "packages": {"type": "list", "elements": "str", "default": []},
    "staged": {"type": "bool", "default": False},
}

if __name__ == "__main__":
    run_module(converge, OPTIONS)
