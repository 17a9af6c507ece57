DOCUMENTATION = """
module: usage
short_description: Measure the space that shares and people use
description: >-
  Changes nothing. Returns C(usage).
options:
  shares:
    description: The server's folders, as in the plan.
    type: list
    required: true
"""

from ..module_utils.adapter import ITEMS, run_module
from ..module_utils.space import measure

if __name__ == "__main__":
    run_module(measure, shares=ITEMS)
