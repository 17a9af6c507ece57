DOCUMENTATION = """
module: directory_members
short_description: Ask a directory who is in its groups
description: >-
  Runs on the controller, through SSH. Returns C(people), C(groups), and the C(problem) if there is no whole answer.
options:
  directory:
    description: As in the plan.
    type: dict
    required: true
  password:
    description: Of the account that searches.
    type: str
    required: true
  servers:
    description: Hosts to ask through, if this one cannot reach it.
    type: list
"""
