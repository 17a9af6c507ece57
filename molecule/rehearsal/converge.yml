---
- name: Build the lab
  ansible.builtin.import_playbook: ../../playbooks/site.yml
