DOCUMENTATION = """
module: folders
short_description: Keep the folders and quotas of shares
description: >-
  An existing folder is changed only in what is given. No data is removed.
options:
  folders:
    description: The server's folders, as in the plan.
    type: list
    elements: dict
    required: true
  people:
    description: Who gets a folder in a per-user share.
    type: list
    elements: dict
    required: true
"""

from ..module_utils.adapter import ITEMS, run_module
from ..module_utils.folders import converge

if __name__ == "__main__":
    run_module(converge, folders=ITEMS, people=ITEMS)
