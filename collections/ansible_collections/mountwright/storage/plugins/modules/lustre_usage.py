DOCUMENTATION = """
module: lustre_usage
short_description: Internal. Measure the space that shares and people use in Lustre
description: >-
  On the management host. Changes nothing, and returns C(usage).
options:
  shares:
    description: The C(folders) of the plan's C(lustre.file_system).
    type: list
    elements: dict
    required: true
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.systems.lustre.usage import measure

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "shares": {"type": "list", "elements": "dict", "required": True},
}

if __name__ == "__main__":
    run_module(measure, OPTIONS)
