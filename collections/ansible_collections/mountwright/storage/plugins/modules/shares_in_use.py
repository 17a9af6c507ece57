DOCUMENTATION = """
module: shares_in_use
short_description: Internal. Do a host's part in a change to shares that are in use
description: >-
  As C(judge_changes) directs. Nothing is unmounted by force.
options:
  questions:
    description: What to find out and return as C(answers).
    type: dict
    default: {}
  release:
    description: >-
      Mount points to let go of, and the service of the trunks if their connections are to return to the first link.
      The result's C(trouble) says why that failed, or is empty.
    type: list
    elements: str
    default: []
  minutes:
    description: After how long the automounts that were let go of start again by themselves.
    type: int
    default: 30
  take_back:
    description: What was let go of, and is to start again.
    type: list
    elements: str
    default: []
  unexport:
    description: Withdraw all our exports, from a host that is no longer an NFS server.
    type: bool
    default: false
"""

from ..module_utils.changes.shares_in_use import take_part
from ..module_utils.core.adapter import run_module

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "questions": {"type": "dict", "default": {}},
    "release": {"type": "list", "elements": "str", "default": []},
    "minutes": {"type": "int", "default": 30},
    "take_back": {"type": "list", "elements": "str", "default": []},
    "unexport": {"type": "bool", "default": False},
}

if __name__ == "__main__":
    run_module(take_part, OPTIONS)
