DOCUMENTATION = """
module: enrol
short_description: Internal. Name a fresh machine and admit its administrator
description: >-
  Refuses a machine that is another member of the lab.
options:
  name:
    description: The host's name in the inventory.
    type: str
    required: true
  others:
    description: The lab's members, each with its addresses. The host itself may be among them.
    type: dict
    required: true
  admin:
    description: The user that Ansible logs in as.
    type: str
    required: true
  key:
    description: Their public key, or nothing if it is in place.
    type: str
    required: true
  new_identity:
    description: Make new SSH host keys and a new machine ID, once.
    type: bool
    default: false
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.enrolment.desktop import enrol

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "name": {"type": "str", "required": True},
    "others": {"type": "dict", "required": True},
    "admin": {"type": "str", "required": True},
    "key": {"type": "str", "required": True},
    "new_identity": {"type": "bool", "default": False},
}

if __name__ == "__main__":
    run_module(enrol, OPTIONS)
