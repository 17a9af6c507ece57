---
argument_specs:
  main:
    short_description: Run Ceph's S3 gateways with their buckets and users, through the first monitor in the play
    options:
      ceph_s3_cluster:
        description: The plan's C(ceph).
        type: dict
        required: true
      ceph_s3_secret_keys:
        description: By user. By default C(lab_ceph_secret_keys).
        type: raw
        no_log: true
      ceph_s3_folder:
        description: Where the lab's CA is kept, in C(.mountwright). By default C(lab_folder), or the inventory's folder.
        type: path
      ceph_s3_seconds:
        description: How long the gateways may take to answer after a change.
        type: int
        default: 1200
