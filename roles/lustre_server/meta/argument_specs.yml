---
argument_specs:
  main:
    short_description: Run Lustre's targets on ZFS, and keep its shares; put all its servers in one play
    options:
      lustre_server_cluster:
        description: The plan's C(lustre).
        type: dict
        required: true
      lustre_server_host:
        description: The host's C(lustre) in the plan.
        type: dict
        required: true
      lustre_server_people:
        description: Those who get a folder in a per-user share.
        type: list
        elements: dict
        default: []
      lustre_server_staged:
        description: Install and configure without activating.
        type: bool
        default: false
