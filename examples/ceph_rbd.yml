---
- name: Check and plan
  ansible.builtin.import_playbook: mountwright.storage.inventory

- name: Make pools and images of block devices
  hosts: ceph_servers
  gather_facts: false
  become: true
  roles:
    - role: mountwright.storage.ceph_rbd
      vars:
        ceph_rbd_cluster: "{{ mountwright_lab.plan.ceph }}"
