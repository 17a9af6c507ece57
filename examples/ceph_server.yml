---
# Needs its links.
- name: Check and plan
  ansible.builtin.import_playbook: mountwright.storage.inventory

- name: Run Ceph
  hosts: ceph_servers
  gather_facts: false
  become: true
  roles:
    - role: mountwright.storage.ceph_server
      vars:
        ceph_server_cluster: "{{ mountwright_lab.plan.ceph }}"
