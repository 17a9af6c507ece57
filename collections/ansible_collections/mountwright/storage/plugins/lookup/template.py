DOCUMENTATION = """
name: template
short_description: Internal. Render templates without copying the plan
description: >-
  C(ansible.builtin.template) makes a deep copy of all variables for each file. The plan is among them, so each host
  would pay for the size of the whole lab. This gives the same text.
options:
  _terms:
    description: The templates.
    required: true
"""

from collections.abc import Mapping

from ansible.plugins.lookup import LookupBase

from ..plugin_utils.core.templates import render


class LookupModule(LookupBase):  # type: ignore[misc]
    def run(self, terms: list[str], variables: Mapping[str, object]) -> list[str]:
        return render(self, terms, variables, {})
