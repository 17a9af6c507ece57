DOCUMENTATION = """
module: plan
short_description: Check the inventory and return its plan
description: >-
  An action on the controller. It fails on every error that C(mountwright check) reports, on a host under
  C(.example), on consent that names nothing in the inventory, and when Dell's collection is needed and missing.
  Returns C(plan).
options:
  job:
    description: With C(rejoin) and C(retire), also check that the hosts of the run fit that job.
    type: str
    default: site
"""
