DOCUMENTATION = """
module: move_share
short_description: Internal. Do a host's part in one step of moving a share
description: >-
  As C(move_decide) directs. What the other end needs is returned as C(answers). Only C(make_subvolume),
  C(measure) and C(prepare) are for check mode.
options:
  step:
    description: Which one, as C(playbooks/move_share.yml) names it.
    type: str
    required: true
  route:
    description: The share, and its two ends.
    type: dict
    default: {}
  handed:
    description: The C(answers) of the other end.
    type: dict
    default: {}
  mounts:
    description: The mount points to pause, each with its source.
    type: dict
    default: {}
  new_mounts:
    description: The mounts to switch to, each with its units as C(files). With none, C(switch) only ends the pause.
    type: list
    elements: dict
    default: []
  ceph:
    description: The plan's C(ceph), for a move to CephFS. C(switch) then makes the units itself.
    type: dict
  share:
    description: For C(make_subvolume).
    type: str
    default: ""
"""

from ..module_utils.changes.moving.steps import take_step
from ..module_utils.core.adapter import run_module

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "step": {"type": "str", "required": True},
    "route": {"type": "dict", "default": {}},
    "handed": {"type": "dict", "default": {}},
    "mounts": {"type": "dict", "default": {}},
    "new_mounts": {"type": "list", "elements": "dict", "default": []},
    "ceph": {"type": "dict"},
    "share": {"type": "str", "default": ""},
}

if __name__ == "__main__":
    run_module(take_step, OPTIONS)
