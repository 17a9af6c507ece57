DOCUMENTATION = """
module: reboot_prepare
short_description: Internal. Judge whether a host may reboot
description: >-
  Returns C(survey). It does not reboot the host.
options:
  plan:
    description: The host's part of the plan.
    type: dict
    required: true
  clusters:
    description: The storage systems' parts of the plan, by name.
    type: dict
    required: true
  controller_boot_id:
    description: The ID of the controller's own boot, or nothing.
    type: str
    required: true
  may_end_jobs:
    description: The operator lets this host's logins and jobs end.
    type: bool
    required: true
  may_cause_outage:
    description: The operator lets a pool stop while this host is down.
    type: bool
    required: true
  again_after_hours:
    description: For this long after a reboot the host counts as finished, unless an update waits.
    type: int
    required: true
  begin:
    description: Note that the host is about to reboot, if it may.
    type: bool
    default: false
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.reboot.steps import prepare

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "plan": {"type": "dict", "required": True},
    "clusters": {"type": "dict", "required": True},
    "controller_boot_id": {"type": "str", "required": True},
    "may_end_jobs": {"type": "bool", "required": True},
    "may_cause_outage": {"type": "bool", "required": True},
    "again_after_hours": {"type": "int", "required": True},
    "begin": {"type": "bool", "default": False},
}

if __name__ == "__main__":
    run_module(prepare, OPTIONS)
