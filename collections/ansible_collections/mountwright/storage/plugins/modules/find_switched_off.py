DOCUMENTATION = """
module: find_switched_off
short_description: Internal. List the desktops of this run that do not answer
description: >-
  An action on the controller, after the plan. Returns C(off) and C(on), and fails if no host of the run answers.
"""
