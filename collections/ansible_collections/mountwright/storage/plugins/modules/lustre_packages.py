DOCUMENTATION = """
module: lustre_packages
short_description: Internal. Install Lustre's tools, and its modules for the running kernel
description: >-
  Ready-built modules come first, and otherwise DKMS builds them. It never upgrades.
options:
  source:
    description: The plan's C(lustre.packages).
    type: dict
    required: true
  is_server:
    description: Whether to install the server's packages, with ZFS.
    type: bool
    default: false
  key:
    description: Set by its action. The text of the repository's public key.
    type: str
    default: ""
    no_log: false
  files:
    description: Set by its action. The names of the packages in the folder.
    type: list
    elements: str
    default: []
  uploads:
    description: Set by its action. The copies of those that the host lacks.
    type: list
    elements: str
    default: []
  staged:
    description: Install and configure without activating.
    type: bool
    default: false
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.systems.lustre.packages import converge

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "source": {"type": "dict", "required": True},
    "is_server": {"type": "bool", "default": False},
    "key": {"type": "str", "default": "", "no_log": False},
    "files": {"type": "list", "elements": "str", "default": []},
    "uploads": {"type": "list", "elements": "str", "default": []},
    "staged": {"type": "bool", "default": False},
}

if __name__ == "__main__":
    run_module(converge, OPTIONS)
