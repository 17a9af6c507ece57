DOCUMENTATION = """
module: lustre_folders
short_description: Internal. Keep the folders, layouts and quotas of Lustre's shares
description: >-
  It runs on the management host, and removes nothing.
options:
  folders:
    description: The plan's C(lustre.file_system.folders).
    type: list
    elements: dict
    required: true
  people:
    description: Those who get a folder in a per-user share.
    type: list
    elements: dict
    default: []
  files:
    description: The C(mount) and C(automount) units of the whole filesystem.
    type: dict
    required: true
  leave_behind:
    description: Shares whose files may be left unserved.
    type: list
    elements: str
    default: []
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.systems.lustre.share_folders import converge

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "folders": {"type": "list", "elements": "dict", "required": True},
    "people": {"type": "list", "elements": "dict", "default": []},
    "files": {"type": "dict", "required": True},
    "leave_behind": {"type": "list", "elements": "str", "default": []},
}

if __name__ == "__main__":
    run_module(converge, OPTIONS)
