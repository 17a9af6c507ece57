DOCUMENTATION = """
module: status
short_description: Internal. Look at a host, quickly
description: >-
  Changes no configuration. Refuses a host as C(preflight) does, and returns C(status).
options:
  plan:
    description: The host's part of the plan.
    type: dict
    required: true
  clusters:
    description: The storage systems' parts of the plan, by name.
    type: dict
    required: true
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.verify.status import look_if_fit

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "plan": {"type": "dict", "required": True},
    "clusters": {"type": "dict", "required": True},
}

if __name__ == "__main__":
    run_module(look_if_fit, OPTIONS)
