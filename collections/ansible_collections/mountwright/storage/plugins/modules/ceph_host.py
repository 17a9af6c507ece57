DOCUMENTATION = """
module: ceph_host
short_description: Internal. Prepare a server for cephadm
description: >-
  Its packages, firewall, image and cephadm's login. Its action sends the image's file to a host that lacks it.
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
  tools:
    description: The packages that cephadm needs.
    type: list
    elements: str
    default: []
  time_packages:
    description: Those for a host without a time service.
    type: list
    elements: str
    default: []
  upload:
    description: Set by its action. The image's file on this host.
    type: str
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.systems.ceph.preparation import converge

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "cluster": {"type": "dict", "required": True},
    "host": {"type": "str", "required": True},
    "overview": {"type": "dict"},
    "tools": {"type": "list", "elements": "str", "default": []},
    "time_packages": {"type": "list", "elements": "str", "default": []},
    "upload": {"type": "str"},
}

if __name__ == "__main__":
    run_module(converge, OPTIONS)
