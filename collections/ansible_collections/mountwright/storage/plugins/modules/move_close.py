DOCUMENTATION = """
module: move_close
short_description: Internal. End what a move of a share has left running on a host
description: >-
  It stops the copying, withdraws the move's access, and exports the share again unless it has moved. C(measured) says
  whether the share is still here, and whether this host's programs are waiting.
options:
  share:
    description: Its name.
    type: str
    required: true
  planned:
    description: The folders that the plan has on this host.
    type: list
    elements: str
    required: true
"""

from ..module_utils.changes.moving.steps import close
from ..module_utils.core.adapter import run_module

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "share": {"type": "str", "required": True},
    "planned": {"type": "list", "elements": "str", "required": True},
}

if __name__ == "__main__":
    run_module(close, OPTIONS)
