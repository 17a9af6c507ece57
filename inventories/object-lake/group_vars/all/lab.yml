---
lab_networks:
  lake: {subnet: 192.0.2.0/24, mtu: 9000}

lab_minio:
  network: lake
  # To grow, append a pool on new hosts. A pool that has started never changes.
  pools:
    - hosts: [lake-1, lake-2, lake-3, lake-4]
      drive_size: 20 TB
  buckets:
    datasets: {versioning: true, old_version_expiry: 90 days}
    checkpoints: {quota: 100 TB}
    scratch: {expiry: 30 days}
  users:
    curator: {write: [datasets]}
    trainer: {read: [datasets], write: [checkpoints, scratch]}

# The secrets go beside this file. Run `ansible-vault create group_vars/all/vault.yml`, and write:
#   lab_minio_root_password: ...
#   lab_minio_secret_keys: {curator: ..., trainer: ...}
