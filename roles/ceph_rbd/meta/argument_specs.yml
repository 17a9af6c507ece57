---
argument_specs:
  main:
    short_description: Make Ceph's pools of block devices and their images, through the first monitor in the play
    description: Hosts get their keys from the role C(ceph_client).
    options:
      ceph_rbd_cluster:
        description: The plan's C(ceph).
        type: dict
        required: true
