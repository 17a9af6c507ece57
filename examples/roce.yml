---
# The values must be those of the switch.
- name: Make the storage NIC lossless
  hosts: nfs_servers:clients
  gather_facts: false
  become: true
  roles:
    - role: mountwright.storage.roce
      vars:
        roce_nics:
          - {interface: eth1, rdma: false, dscp: 26, priority: 3, notice_dscp: 48, notice_priority: 6, tos: 106}
