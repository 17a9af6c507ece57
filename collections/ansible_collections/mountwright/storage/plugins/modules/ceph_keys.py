DOCUMENTATION = """
module: ceph_keys
short_description: Internal. Read the keys that new OSDs and monitors' hosts need
description: >-
  Returns them as C(answers), so its task needs C(no_log).
options: {}
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.systems.ceph.osds import hand_out_keys

if __name__ == "__main__":
    run_module(hand_out_keys, {})
