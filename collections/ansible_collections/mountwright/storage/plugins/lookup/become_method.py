DOCUMENTATION = """
name: become_method
short_description: Internal. The become method of our plays
description: >-
  The method that the command line or the configuration asks for, with C(mountwright.storage.sudo) in place of sudo.
  A host's own C(ansible_become_method) comes before it.
# Ansible parses this text for each task until it has found options in it.
options: {}
"""

from ansible import constants, context
from ansible.plugins.lookup import LookupBase


class LookupModule(LookupBase):  # type: ignore[misc]
    def run(self, terms: list[str], variables: object = None, **_: object) -> list[str]:
        asked = context.CLIARGS.get("become_method") or constants.DEFAULT_BECOME_METHOD
        return ["mountwright.storage.sudo" if asked in ("sudo", "ansible.builtin.sudo") else asked]
