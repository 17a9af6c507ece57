---
argument_specs:
  main:
    short_description: Build and keep a Ceph cluster with cephadm; put all its servers in one play
    options:
      ceph_server_cluster:
        description: The plan's C(ceph).
        type: dict
        required: true
