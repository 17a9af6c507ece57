DOCUMENTATION = """
module: reboot_order
short_description: Internal. Put the hosts that may reboot in a safe order
description: >-
  An action on the controller. It reads each host's C(mountwright_reboot),
  and returns C(hosts) and the C(sizes) of turns.
options:
  at_once:
    description: The most desktops in one turn.
    type: int
    required: true
"""
