DOCUMENTATION = """
module: grow
short_description: Internal. Grow a volume onto added or larger disks
description: >-
  Does what is left for the array, the encryption and the filesystem. Returns C(checks), and in C(measured) whether it
  has finished, or how far md is.
options:
  name:
    description: The volume's name.
    type: str
    required: true
  volume:
    description: The volume as in the plan, with the disks that it is to have.
    type: dict
    required: true
  erase:
    description: New disks that may be erased if they hold something.
    type: list
    elements: str
    default: []
  trusted_kernels:
    description: Kernel releases that may reshape an array, though they are not known to be safe.
    type: list
    elements: str
    default: []
  passphrases:
    description: The recovery passphrase of an encrypted volume, from the filter C(volume_passphrases).
    type: str
    default: ""
    no_log: true
  wait:
    description: How many seconds to wait for each stage of md's work.
    type: int
    default: 0
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.disks.growth import converge

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "name": {"type": "str", "required": True},
    "volume": {"type": "dict", "required": True},
    "erase": {"type": "list", "elements": "str", "default": []},
    "trusted_kernels": {"type": "list", "elements": "str", "default": []},
    "passphrases": {"type": "str", "default": "", "no_log": True},
    "wait": {"type": "int", "default": 0},
}

if __name__ == "__main__":
    run_module(converge, OPTIONS)
