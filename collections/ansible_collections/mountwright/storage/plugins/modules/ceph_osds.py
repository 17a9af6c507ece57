DOCUMENTATION = """
module: ceph_osds
short_description: Internal. Make OSDs of a server's listed disks
description: >-
  Only of those that are blank, half made by an earlier run, or named for erasing. Returns the disks as C(survey).
options:
  cluster:
    description: The plan's C(ceph).
    type: dict
    required: true
  host:
    description: This host's name in it.
    type: str
    required: true
  overview:
    description: The cluster, as C(ceph_decide) gave it. Absent while there is none.
    type: dict
  erase:
    description: The disks that may be erased.
    type: list
    elements: str
    default: []
  secrets:
    description: What C(ceph_keys) read, as JSON.
    type: str
    default: ""
    no_log: true
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.systems.ceph.osds import converge

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "cluster": {"type": "dict", "required": True},
    "host": {"type": "str", "required": True},
    "overview": {"type": "dict"},
    "erase": {"type": "list", "elements": "str", "default": []},
    "secrets": {"type": "str", "default": "", "no_log": True},
}

if __name__ == "__main__":
    run_module(converge, OPTIONS)
