---
lab_networks:
  storage: {subnet: 192.0.2.0/24, mtu: 9000}

# NO REDUNDANCY: when a disk dies, every file on it is gone for good.
lab_archive:
  catalogue: shelf-1
  writers: [spark-11]
  writer_group: sudo
  drive_size: 24 TB

# The key goes beside this file. Run `ansible-vault create group_vars/all/vault.yml`, and write:
#   lab_archive_write_key: ...  # from `openssl rand -base64 32`
