DOCUMENTATION = """
module: old_copies
short_description: Internal. List the copies that moves of a share left behind, and remove one
description: >-
  Returns those that remain as C(measured).
options:
  share:
    description: Its name at the time of the move.
    type: str
    required: true
  volumes:
    description: The mount points to look in.
    type: list
    elements: str
    required: true
  remove:
    description: The name of the copy to remove for good.
    type: str
    default: ""
"""

from ..module_utils.changes.moving.steps import tend_old_copies
from ..module_utils.core.adapter import run_module

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "share": {"type": "str", "required": True},
    "volumes": {"type": "list", "elements": "str", "required": True},
    "remove": {"type": "str", "default": ""},
}

if __name__ == "__main__":
    run_module(tend_old_copies, OPTIONS)
