---
argument_specs:
  main:
    short_description: Automount CephFS shares, with a key that reaches only those
    description: It also keeps the host's keys to the cluster's pools of block devices.
    options:
      ceph_client_shares:
        description: The host's mounts of that type in the plan. None takes all of them away, and the key.
        type: list
        elements: dict
        required: true
      ceph_client_cluster:
        description: The plan's C(ceph). A key is fetched from one of its C(monitors), which need not be in the play.
        type: dict
        required: true
      ceph_client_staged:
        description: Only install the packages, since an image must hold no key.
        type: bool
        default: false
