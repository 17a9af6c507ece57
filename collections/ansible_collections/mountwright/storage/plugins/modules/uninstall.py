DOCUMENTATION = """
module: uninstall
short_description: Internal. Take Mountwright's files and services off a host
description: All data stays. The last step returns in C(measured) how to reach it by hand.
options:
  step:
    description: C(check) only refuses, C(unmount) lets go of the shares, and C(remove) does the rest.
    type: str
    required: true
  leaving:
    description: The storage addresses of all hosts that are being uninstalled.
    type: list
    elements: str
    default: []
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.uninstall.converge import converge

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "step": {"type": "str", "required": True},
    "leaving": {"type": "list", "elements": "str", "default": []},
}

if __name__ == "__main__":
    run_module(converge, OPTIONS)
