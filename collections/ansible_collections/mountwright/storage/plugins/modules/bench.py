DOCUMENTATION = """
module: bench
short_description: Internal. One step of `mountwright bench`
description: >-
  Returns C(measured). Does nothing in check mode.
options:
  step:
    description: What to do.
    type: str
    choices: [look, equip, create, attach, links, round, stop, remove]
    required: true
  host:
    description: This host's name in the inventory.
    type: str
    required: true
  bench:
    description: The schedule that the command made.
    type: dict
    required: true
  number:
    description: Of the round.
    type: int
    default: 0
  tools:
    description: The packages to install.
    type: list
    elements: str
    default: []
  rdma_tools:
    description: Those to install too on a host with an RDMA device.
    type: list
    elements: str
    default: []
"""

from ..module_utils.bench.steps import do_step
from ..module_utils.core.adapter import run_module

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "step": {
        "type": "str",
        "choices": ["look", "equip", "create", "attach", "links", "round", "stop", "remove"],
        "required": True,
    },
    "host": {"type": "str", "required": True},
    "bench": {"type": "dict", "required": True},
    "number": {"type": "int", "default": 0},
    "tools": {"type": "list", "elements": "str", "default": []},
    "rdma_tools": {"type": "list", "elements": "str", "default": []},
}

if __name__ == "__main__":
    run_module(do_step, OPTIONS)
