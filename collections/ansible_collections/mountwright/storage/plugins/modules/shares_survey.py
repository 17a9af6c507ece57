DOCUMENTATION = """
module: shares_survey
short_description: Internal. Say what a host serves and mounts today
description: >-
  For C(judge_changes). It changes nothing.
options:
  plan:
    description: The host's part of the plan.
    type: dict
    required: true
  beegfs_folders:
    description: The planned folders in BeeGFS.
    type: list
    elements: str
    default: []
  cephfs_folders:
    description: The paths of the shares that the plan has in CephFS.
    type: list
    elements: str
    default: []
"""

from ..module_utils.changes.shares_survey import survey
from ..module_utils.core.adapter import run_module

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "plan": {"type": "dict", "required": True},
    "beegfs_folders": {"type": "list", "elements": "str", "default": []},
    "cephfs_folders": {"type": "list", "elements": "str", "default": []},
}

if __name__ == "__main__":
    run_module(survey, OPTIONS)
