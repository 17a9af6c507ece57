DOCUMENTATION = """
module: find_answering
short_description: Internal. List those of some hosts whose SSH answers
description: >-
  An action on the controller, for hosts that a task is to be delegated to. They need not be in the run.
  Returns C(hosts).
options:
  hosts:
    description: Names in the inventory.
    type: list
    elements: str
    required: true
"""
