DOCUMENTATION = """
module: people
short_description: Internal. Keep the roster's accounts on a host
description: >-
  Refuses every clash before the first change. An account is locked, and not removed. Whoever is listed and not
  active also loses their sessions, lingering services and staged copies.
options:
  people:
    description: As in the plan.
    type: list
    elements: dict
    required: true
  groups:
    description: Their numbers, by name.
    type: dict
    required: true
  host:
    description: The host's C(accounts) in the plan.
    type: dict
    required: true
  hashes:
    description: Password hashes, by user.
    type: dict
    required: true
    no_log: true
  sshd_rules:
    description: The drop-in for sshd.
    type: str
    required: true
  part:
    description: C(all); C(leavers), which only shuts leavers out and returns C(more_to_do); or the C(rest).
    type: str
    required: true
  staged:
    description: Look at no share and no process.
    type: bool
    default: false
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.people.converge import converge

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "people": {"type": "list", "elements": "dict", "required": True},
    "groups": {"type": "dict", "required": True},
    "host": {"type": "dict", "required": True},
    "hashes": {"type": "dict", "required": True, "no_log": True},
    "sshd_rules": {"type": "str", "required": True},
    "part": {"type": "str", "required": True},
    "staged": {"type": "bool", "default": False},
}

if __name__ == "__main__":
    run_module(converge, OPTIONS)
