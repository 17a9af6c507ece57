DOCUMENTATION = """
module: ceph_decide
short_description: Internal. Refuse a run that would harm the Ceph cluster
description: >-
  An action on the controller. Returns the C(founder) of a new cluster or the C(leader) and C(overview) of one that
  exists, and the hosts that are C(unfinished).
options:
  cluster:
    description: The plan's C(ceph).
    type: dict
    required: true
  surveys_in:
    description: Registered variables that may hold a host's C(survey). The first that does is used.
    type: list
    elements: str
    default: []
  leave_behind:
    description: With C(ceph), a new cluster may take the place of one that clients still mount.
    type: list
    elements: str
    default: []
  must_answer:
    description: Also refuse a cluster that does not answer.
    type: bool
    default: false
"""
