---
# List every export: one of this role's that is left out is withdrawn.
- name: Export a folder
  hosts: nfs_servers
  gather_facts: false
  become: true
  roles:
    - role: mountwright.storage.nfs_server
      vars:
        nfs_server_exports:
          - share: models
            path: /srv/pool/models
            clients: [192.0.2.12]
            options: [rw, sync, secure, root_squash, no_subtree_check, sec=sys, mountpoint=/srv/pool]
        nfs_server_volume_mounts: [/srv/pool]
        nfs_server_subnets: [192.0.2.0/24]
