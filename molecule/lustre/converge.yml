---
- name: Build the lab
  ansible.builtin.import_playbook: "{{ '../../playbooks/site.yml' if lookup('ansible.builtin.env', 'LUSTRE_PACKAGES') else 'skip.yml' }}"
