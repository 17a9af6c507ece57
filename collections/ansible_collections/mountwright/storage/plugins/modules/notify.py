DOCUMENTATION = """
module: notify
short_description: Internal. Send a test message through the host's Alertmanager
description: Fails unless every mail server and webhook accepts it.
options:
  planned:
    description: The C(notifications) of the host's Prometheus, as in the plan.
    type: dict
    required: true
"""

from ..module_utils.core.adapter import run_module
from ..module_utils.monitoring.notifications import notify

# Generated from DOCUMENTATION by scripts/generate.py.
OPTIONS = {
    "planned": {"type": "dict", "required": True},
}

if __name__ == "__main__":
    run_module(notify, OPTIONS)
