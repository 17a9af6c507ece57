---
- name: Create the twin
  ansible.builtin.import_playbook: ../ceph/create.yml
