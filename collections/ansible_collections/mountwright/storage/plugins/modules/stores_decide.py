DOCUMENTATION = """
module: stores_decide
short_description: Internal. Refuse a run that would put a volume, drive, target or store out of reach
description: An action on the controller, which runs once for all hosts.
options:
  surveys_in:
    description: Registered variables that may hold a host's C(survey).
    type: list
    elements: str
    required: true
  leave_behind:
    description: The drives, servers and stores that may go unserved.
    type: list
    elements: str
    required: true
"""
