---
- name: Check and plan
  ansible.builtin.import_playbook: mountwright.storage.inventory

- name: Mount CephFS's shares
  hosts: clients
  gather_facts: false
  become: true
  roles:
    - role: mountwright.storage.ceph_client
      vars:
        ceph_client_cluster: "{{ mountwright_lab.plan.ceph }}"
        ceph_client_shares: "{{ mountwright_lab.plan.hosts[inventory_hostname].mounts | selectattr('type', 'eq', 'cephfs') }}"
