DOCUMENTATION = """
module: reboot_verify
short_description: Internal. Wait until a rebooted host matches its plan
description: >-
  Changes no configuration. Returns C(checks), and fails on a fault that the host did not have before.
options:
  plan:
    description: The host's part of the plan.
    type: dict
    required: true
  people:
    description: The roster, as in the plan.
    type: list
    elements: dict
    required: true
  groups:
    description: Their numbers, by name.
    type: dict
    required: true
  clusters:
    description: The storage systems' parts of the plan, by name.
    type: dict
    required: true
  seconds:
    description: How long to wait for what is still starting.
    type: int
    required: true
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.reboot.steps import verify

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "plan": {"type": "dict", "required": True},
    "people": {"type": "list", "elements": "dict", "required": True},
    "groups": {"type": "dict", "required": True},
    "clusters": {"type": "dict", "required": True},
    "seconds": {"type": "int", "required": True},
}

if __name__ == "__main__":
    run_module(verify, OPTIONS)
