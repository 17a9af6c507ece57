---
argument_specs:
  main:
    short_description: Keep CephFS, its shares with their quotas, and the rights of its clients
    options:
      ceph_shares_cluster:
        description: The plan's C(ceph). The first of its C(monitors) in the play does the work for all.
        type: dict
        required: true
      ceph_shares_people:
        description: The roster, as in the plan, for per-user shares.
        type: list
        elements: dict
        default: []
