---
- name: Refuse hosts that are not supported
  hosts: nfs_servers:clients
  gather_facts: false
  become: true
  roles:
    - role: mountwright.storage.preflight
