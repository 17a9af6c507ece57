---
argument_specs:
  main:
    short_description: Install Lustre's client, bring LNet up, and mount shares
    options:
      lustre_client_shares:
        description: The host's mounts of that type in the plan. Managed mounts that are not listed are removed.
        type: list
        elements: dict
        required: true
      lustre_client_cluster:
        description: The plan's C(lustre).
        type: dict
        required: true
      lustre_client_host:
        description: The C(lustre) of the host's plan. An empty one takes LNet down.
        type: dict
        required: true
      lustre_client_staged:
        description: Install and configure without activating.
        type: bool
        default: false
