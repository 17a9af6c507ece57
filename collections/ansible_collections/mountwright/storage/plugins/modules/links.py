DOCUMENTATION = """
module: links
short_description: Internal. Configure storage links through netplan
description: >-
  Changes only the listed devices, and refuses the one that Ansible came in by.
options:
  links:
    description: The host's links, as in the plan.
    type: list
    elements: dict
    required: true
  text:
    description: The netplan file.
    type: str
    required: true
  renderer:
    description: C(networkd) or C(NetworkManager).
    type: str
    required: true
  host:
    description: The name that LLDP tells the switch.
    type: str
    required: true
  packages:
    description: Installed first, unless there are no links.
    type: list
    elements: str
    default: []
  staged:
    description: Configure without activating.
    type: bool
    default: false
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.net.links import converge

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "links": {"type": "list", "elements": "dict", "required": True},
    "text": {"type": "str", "required": True},
    "renderer": {"type": "str", "required": True},
    "host": {"type": "str", "required": True},
    "packages": {"type": "list", "elements": "str", "default": []},
    "staged": {"type": "bool", "default": False},
}

if __name__ == "__main__":
    run_module(converge, OPTIONS)
