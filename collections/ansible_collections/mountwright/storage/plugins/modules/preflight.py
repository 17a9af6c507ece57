DOCUMENTATION = """
module: preflight
short_description: Refuse a host that is not supported
description: >-
  Changes nothing. What it returns beside the values below is for this collection's own roles.
options:
  staged:
    description: Accept a host on which systemd is not running.
    type: bool
    default: false
  survey_for:
    description: For this collection's own playbooks. The host's plan, to spare it a run of C(shares_survey).
    type: dict
"""

EXAMPLES = """
- name: The host is supported
  mountwright.storage.preflight:
  become: true
  register: machine
"""

RETURN = """
system:
  description: C(ubuntu-24.04), C(ubuntu-26.04), C(debian-12) or C(debian-13).
  type: str
  returned: success
renderer:
  description: What netplan hands links to, C(networkd) or C(NetworkManager).
  type: str
  returned: success
ufw:
  description: Whether ufw is active.
  type: bool
  returned: success
nfsd_threads:
  description: How many NFS server threads suit its processors.
  type: int
  returned: success
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.verify.preflight import inspect

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "staged": {"type": "bool", "default": False},
    "survey_for": {"type": "dict"},
}

if __name__ == "__main__":
    run_module(inspect, OPTIONS)
