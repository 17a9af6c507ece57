DOCUMENTATION = """
module: purge
short_description: Internal. Remove named leavers' folders and accounts from a host
description: >-
  Refuses before the first change while an account is open, a process runs, or files would be lost without consent.
options:
  request:
    description: The C(leavers), C(grace_days), C(without_backup) and C(with_local_homes).
    type: dict
    required: true
  shares:
    description: The per-user shares that this host keeps, each with its C(share), C(path) and C(volume).
    type: list
    elements: dict
    required: true
  only_judge:
    description: Refuse or agree, and remove nothing.
    type: bool
    default: false
"""

from ..module_utils.changes.purge import serve
from ..module_utils.core.adapter import run_module

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "request": {"type": "dict", "required": True},
    "shares": {"type": "list", "elements": "dict", "required": True},
    "only_judge": {"type": "bool", "default": False},
}

if __name__ == "__main__":
    run_module(serve, OPTIONS)
