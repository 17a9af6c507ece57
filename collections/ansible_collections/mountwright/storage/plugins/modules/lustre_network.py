DOCUMENTATION = """
module: lustre_network
short_description: Internal. Bring LNet up on the storage link
description: >-
  Another address or transport is refused while anything uses Lustre on the host.
options:
  host:
    description: The C(lustre) of the host's plan.
    type: dict
    required: true
  subnet:
    description: Where the firewall admits Lustre from.
    type: str
    required: true
  files:
    description: The texts of C(unit) and C(options).
    type: dict
    required: true
  staged:
    description: Install and configure without activating.
    type: bool
    default: false
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.systems.lustre.lnet import converge

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "host": {"type": "dict", "required": True},
    "subnet": {"type": "str", "required": True},
    "files": {"type": "dict", "required": True},
    "staged": {"type": "bool", "default": False},
}

if __name__ == "__main__":
    run_module(converge, OPTIONS)
