---
# List every mount: one of this role's that is left out is withdrawn.
- name: Mount a share
  hosts: clients
  gather_facts: false
  become: true
  roles:
    - role: mountwright.storage.nfs_client
      vars:
        nfs_client_mounts:
          - share: models
            path: /shared/models
            source: 192.0.2.11:/srv/pool/models
            options: [vers=4.2, proto=tcp, nconnect=8, hard, rw, nosuid, nodev]
            read_ahead_kib: 16384
