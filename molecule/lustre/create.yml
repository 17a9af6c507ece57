---
- name: Create the twin
  ansible.builtin.import_playbook: "{{ '../rehearsal/create.yml' if lookup('ansible.builtin.env', 'LUSTRE_PACKAGES') else 'skip.yml' }}"
  vars:
    twin_of: lab
    twin_machines: true
    twin_spares: true
