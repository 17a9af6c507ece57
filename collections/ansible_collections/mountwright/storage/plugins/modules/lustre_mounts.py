DOCUMENTATION = """
module: lustre_mounts
short_description: Internal. Bring LNet up on a client, and automount its shares of Lustre
description: >-
  Managed mounts that are not listed are removed. None is unmounted while it is in use.
options:
  shares:
    description: The host's mounts of that type in the plan, each with the texts of its units as C(files).
    type: list
    elements: dict
    required: true
  host:
    description: The C(lustre) of the host's plan. Without it, LNet is taken down.
    type: dict
    default: {}
  subnet:
    description: Where the firewall admits Lustre from.
    type: str
    default: ""
  network:
    description: The texts of LNet's C(unit) and C(options).
    type: dict
    default: {}
  staged:
    description: Install and configure without activating.
    type: bool
    default: false
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.systems.lustre.mounts import converge

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "shares": {"type": "list", "elements": "dict", "required": True},
    "host": {"type": "dict", "default": {}},
    "subnet": {"type": "str", "default": ""},
    "network": {"type": "dict", "default": {}},
    "staged": {"type": "bool", "default": False},
}

if __name__ == "__main__":
    run_module(converge, OPTIONS)
