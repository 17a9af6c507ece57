---
# Needs its links and volumes.
- name: Check and plan
  ansible.builtin.import_playbook: mountwright.storage.inventory

- name: Run BeeGFS's services
  hosts: beegfs_mgmt:beegfs_meta:beegfs_storage
  gather_facts: false
  become: true
  roles:
    - role: mountwright.storage.beegfs_server
      vars:
        beegfs_server_cluster: "{{ mountwright_lab.plan.beegfs }}"
        beegfs_server_device: "{{ mountwright_lab.plan.hosts[inventory_hostname].beegfs.device }}"
